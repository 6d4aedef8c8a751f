import { truncateTail } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../json.ts";
import { currentTask, formatIds } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import type { CallContext, CommandResult, Failure } from "../store/active-run.ts";
import { park } from "../store/park.ts";
import type { Store } from "../store/store.ts";
import type { Terms } from "../store/terms.ts";
import { checksGuarding } from "../store/terms.ts";
import type { Task } from "../upstream/schema.ts";
import { resultText } from "../upstream/schema.ts";
import { sanitizeLines } from "../upstream/text.ts";
import { offeredList } from "./offered.ts";
import { quoteCommand, whatIsLeft } from "./replies.ts";

const MAX_FAILURES = 3;
const OUTPUT_LIMITS = { maxLines: 30, maxBytes: 2000 };

/** The commands that have to pass before these tasks are completed, each with the tasks that need it. */
export function checksFor(completed: Task[], terms: Terms | undefined): Map<string, number[]> {
	const checks = new Map<string, number[]>();
	for (const task of completed) {
		for (const command of checksGuarding(task, terms)) checks.set(command, [...(checks.get(command) ?? []), task.id]);
	}
	return checks;
}

/** Runs a command through Pi's `bash` tool, so that permission extensions and sandboxes apply. */
export async function runInBash(
	command: string,
	{ ctx, timeoutSeconds }: CallContext,
): Promise<CommandResult & { hasExitCode?: boolean }> {
	// Pi 0.87, which pi-web pins, cannot call a tool for us.
	if (!ctx.executeTool)
		return { status: "notRun", output: "This version of Pi cannot run a command for an extension." };
	const { result, isError, durationMs } = await ctx.executeTool("bash", { command, timeout: timeoutSeconds });
	ctx.signal?.throwIfAborted();
	const { content } = truncateTail(resultText(result), OUTPUT_LIMITS);
	const output = sanitizeLines(content);
	// Pi reports a duration only for a call that reached its tool, so an error without one means that the call was
	// blocked.
	if (isError && durationMs === undefined) return { status: "notRun", output };
	const exitCode = isRecord(result.structuredContent) ? result.structuredContent.exit_code : undefined;
	return { status: isError || exitCode ? "failed" : "passed", output, hasExitCode: typeof exitCode === "number" };
}

/**
 * Some extensions replace `bash` with one that reports success while a command is still running, and gives no exit
 * code. There, only a marker that is printed after the command has succeeded proves a pass.
 */
export async function runCheck(store: Store, command: string, callContext: CallContext): Promise<CommandResult> {
	if (!store.bashLacksExitCode) {
		const result = await runInBash(command, callContext);
		if (result.status !== "passed" || result.hasExitCode) return result;
		store.bashLacksExitCode = true;
	}
	// The quotes split the marker, so that a reply which repeats the command does not contain it.
	const result = await runInBash(`(\n${command}\n) && echo "todo-check"-passed`, callContext);
	if (result.status !== "passed" || result.output.includes("todo-check-passed")) return result;
	return { status: "failed", output: `${result.output}\nThe command was not seen to finish with success.` };
}

function describeFailure({ command, status, output, ids, advice }: Failure, parked: number[], offered: List): string[] {
	const what = status === "notRun" ? "could not be run" : "did not pass";
	const cause = [
		`the check ${quoteCommand(command)} ${what}, so ${formatIds(ids)} is not completed and the call was not applied`,
		output,
	];
	if (status === "notRun") return [...cause, "Only the user can mend that"];
	if (parked.length === 0)
		return [
			...cause,
			`Fix it and try again. ${advice ?? "A task may be completed in one call with the one that makes the check pass"}`,
		];
	return [
		...cause,
		`After ${MAX_FAILURES} failures ${formatIds(parked)} is waiting for the user`,
		...whatIsLeft(offered, []),
	];
}

/**
 * Counts a failure against its tasks, and makes those wait that have failed too often. Returns the reply to the call.
 */
export async function recordFailure(store: Store, { ctx, callId }: CallContext, failure: Failure): Promise<string> {
	const { failedChecks, run } = store;
	// A check that could not be run, or had no time left, is not the task's fault.
	const blamed = failure.status === "notRun" || run?.isOutOfTime() ? [] : failure.ids;
	for (const id of blamed) failedChecks.set(id, (failedChecks.get(id) ?? 0) + 1);
	const parked = blamed.filter((id) => (failedChecks.get(id) ?? 0) >= MAX_FAILURES);
	if (parked.length > 0)
		await park(store, ctx, parked, `${quoteCommand(failure.command)} failed ${MAX_FAILURES} times`, callId);
	const offered = offeredList(store.journal.list, run);
	const taskDetailLines = run && parked.length > 0 ? run.takeTaskDetails(currentTask(offered)) : [];
	return [...describeFailure(failure, parked, offered), ...taskDetailLines].join("\n");
}
