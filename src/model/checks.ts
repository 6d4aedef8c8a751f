import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../json.ts";
import { checksOf } from "../list/marks.ts";
import { findTasks, formatIds, type List } from "../list/tasks.ts";
import { park } from "../store/park.ts";
import type { Store } from "../store/store.ts";
import { resultText } from "../upstream/schema.ts";
import { sanitizeLines, sanitizeTerminalText } from "../upstream/text.ts";
import { whatIsLeft } from "./replies.ts";
import { inScope, introduceCurrent } from "./scope.ts";

const MOST_FAILURES = 3;
const OUTPUT = { lines: 30, characters: 2000 };

/** What it takes to run a check. Only a call of the tool has it, since only there can Pi's `bash` be called. */
export interface Checker {
	ctx: ExtensionToolContext;
	seconds: number;
	/** Resolves when the other tools that the message called have ended, since they may be the work that is checked. */
	otherTools(): Promise<unknown>;
}

/** The commands that have to pass for this change to stand, each with the tasks that need it. */
export function checksFor(ids: number[], before: List, after: List, runChecks: string[] = []): Map<string, number[]> {
	const checks = new Map<string, number[]>();
	const was = findTasks(before, ids);
	for (const [id, task] of findTasks(after, ids)) {
		if (task.status !== "completed" || was.get(id)?.status === "completed") continue;
		for (const command of new Set([...checksOf(task), ...runChecks]))
			checks.set(command, [...(checks.get(command) ?? []), id]);
	}
	return checks;
}

/** Gives the end of the output, unless the command has passed. Through Pi, so that permissions and sandboxes apply. */
export async function failureOf(command: string, { ctx, seconds }: Checker): Promise<string | undefined> {
	// Pi 0.87, which pi-web pins, cannot call a tool for us.
	if (!ctx.executeTool) return "This version of Pi cannot run a check.";
	const { result, isError } = await ctx.executeTool("bash", { command, timeout: seconds });
	const exitCode = isRecord(result.structuredContent) ? result.structuredContent.exit_code : undefined;
	if (!isError && !exitCode) return undefined;
	return sanitizeLines(resultText(result).slice(-OUTPUT.characters).toWellFormed())
		.split("\n")
		.slice(-OUTPUT.lines)
		.join("\n");
}

/** Counts a failure against the tasks, parks those that have had too many, and words it for the model. */
export async function afterFailure(
	store: Store,
	{ ctx }: Checker,
	{ command, output, ids, callId }: { command: string; output: string; ids: number[]; callId?: string },
): Promise<string> {
	const { failedChecks } = store;
	for (const id of ids) failedChecks.set(id, (failedChecks.get(id) ?? 0) + 1);
	const exhausted = ids.filter((id) => (failedChecks.get(id) ?? 0) >= MOST_FAILURES);
	const name = `\`${sanitizeTerminalText(command)}\``;
	const lines = [
		`the check ${name} did not pass, so ${formatIds(ids)} is not completed and the call was not applied`,
		output,
	];
	if (exhausted.length === 0) {
		return [
			...lines,
			"Fix it and try again. A task may be completed in one call with the one that makes the check pass",
		].join("\n");
	}
	await park(store, ctx, exhausted, `${name} failed ${MOST_FAILURES} times`, callId);
	const left = inScope(store.journal.list, store.run);
	const parked = `After ${MOST_FAILURES} failures ${formatIds(exhausted)} is waiting for the user`;
	return [...lines, parked, ...whatIsLeft(left, []), ...introduceCurrent(left, store.run)].join("\n");
}
