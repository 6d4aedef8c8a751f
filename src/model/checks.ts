import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../json.ts";
import { checksOf } from "../list/marks.ts";
import { currentTask, findTasks, formatIds, type List } from "../list/tasks.ts";
import type { Journal } from "../store/journal.ts";
import { park } from "../store/park.ts";
import type { Store } from "../store/store.ts";
import type { Terms } from "../store/terms.ts";
import { resultText, type Task } from "../upstream/schema.ts";
import { sanitizeLines, sanitizeTerminalText } from "../upstream/text.ts";
import { whatIsLeft } from "./replies.ts";
import { inScope } from "./scope.ts";

const MOST_FAILURES = 3;
const OUTPUT = { lines: 30, characters: 2000 };

/** What it takes to run a check. Only a call of the tool has it, since only there can Pi's `bash` be called. */
export interface Checker {
	ctx: ExtensionToolContext;
	seconds: number;
	/** Resolves when the other tools that the message called have ended, since they may be the work that is checked. */
	otherTools(): Promise<unknown>;
}

export const quoteCommand = (command: string): string => `\`${sanitizeTerminalText(command)}\``;

/** The commands that have to pass before a task is completed: its own, and the `--check` of the last run's terms. */
function checksGuarding(task: Task, terms: Terms | undefined): string[] {
	const isUnderTerms = terms && (terms.isRunning || terms.owed.has(task.id));
	return [...new Set([...checksOf(task), ...(isUnderTerms ? terms.options.checks : [])])];
}

/** The commands that have to pass for this change to stand, each with the tasks that need it. */
export function checksFor(ids: number[], { list: before, terms }: Journal, after: List): Map<string, number[]> {
	const checks = new Map<string, number[]>();
	const was = findTasks(before, ids);
	for (const [id, task] of findTasks(after, ids)) {
		if (task.status !== "completed" || was.get(id)?.status === "completed") continue;
		for (const command of checksGuarding(task, terms)) checks.set(command, [...(checks.get(command) ?? []), id]);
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

interface Failure {
	command: string;
	output: string;
	ids: number[];
	callId?: string;
}

function describeFailure({ command, output, ids }: Failure, parked: number[], left: List): string[] {
	const advice =
		parked.length > 0
			? [`After ${MOST_FAILURES} failures ${formatIds(parked)} is waiting for the user`, ...whatIsLeft(left, [])]
			: ["Fix it and try again. A task may be completed in one call with the one that makes the check pass"];
	return [
		`the check ${quoteCommand(command)} did not pass, so ${formatIds(ids)} is not completed and the call was not applied`,
		output,
		...advice,
	];
}

/** Counts a failure against its tasks, and parks those that have had too many. Gives the reply to the call. */
export async function recordFailure(store: Store, { ctx }: Checker, failure: Failure): Promise<string> {
	const { failedChecks, run } = store;
	const { command, ids, callId } = failure;
	for (const id of ids) failedChecks.set(id, (failedChecks.get(id) ?? 0) + 1);
	const parked = ids.filter((id) => (failedChecks.get(id) ?? 0) >= MOST_FAILURES);
	if (parked.length > 0)
		await park(store, ctx, parked, `${quoteCommand(command)} failed ${MOST_FAILURES} times`, callId);
	const left = inScope(store.journal.list, run);
	const briefing = run && parked.length > 0 ? run.takeBriefing(currentTask(left)) : [];
	return [...describeFailure(failure, parked, left), ...briefing].join("\n");
}
