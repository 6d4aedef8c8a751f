// `completion/` is what it takes to complete a task: its checks, its tick and, under `--commit`, its commit. Start
// here: `saveCompleting` is that whole sequence. `checks.ts` runs a check, and `commits.ts` makes a commit.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { revertTasks } from "../list/operations.ts";
import { refuse } from "../list/refusal.ts";
import { formatIds } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import type { CallContext, Remarks } from "../store/active-run.ts";
import type { Edit } from "../store/entries.ts";
import type { Journal } from "../store/journal.ts";
import { park } from "../store/park.ts";
import { type Saved, saveChange } from "../store/save-change.ts";
import { checksGuarding, groupByCheck } from "../store/terms.ts";
import type { Task } from "../upstream/schema.ts";
import { quoteCommand } from "./bash.ts";
import type { Failure } from "./failures.ts";
import { type Completion, recordResult } from "./state.ts";

export const MAX_FAILURES = 3;

export interface CompletingEdit extends Edit {
	before: List;
	/** The tasks that it completes, if any. */
	completed: Task[];
	/** The commands that passed, each with the tasks that needed it. */
	passedChecks?: Map<string, number[]>;
}

/** Why an edit was not saved. `parked` are the tasks that have now failed too often, and wait. */
export interface RefusedCompletion {
	failure: Failure;
	parked: number[];
}

/** Counts a failure against its tasks, and makes those wait that have failed too often. */
async function countFailure(
	{ store, failureCounts }: Completion,
	failure: Failure,
	{ ctx, callId }: CallContext,
): Promise<RefusedCompletion> {
	// A command that could not be run, or had no time left, is not the task's fault.
	const blamed = failure.status === "notRun" || store.run?.isOutOfTime() ? [] : failure.ids;
	for (const id of blamed) failureCounts.set(id, (failureCounts.get(id) ?? 0) + 1);
	const parked = blamed.filter((id) => (failureCounts.get(id) ?? 0) >= MAX_FAILURES);
	if (parked.length > 0)
		await park(store, ctx, parked, `${quoteCommand(failure.command)} failed ${MAX_FAILURES} times`, callId);
	return { failure, parked };
}

/**
 * Saves an edit that may complete tasks, once their checks have passed, and commits their work. `callContext` is given
 * for the model's edit, and not for another extension's.
 *
 * A check can be slow, so it runs outside the store's queue, where it does not block the person. `makeEdit` is called
 * again after each, since the list may have changed.
 */
export async function saveCompleting<T extends CompletingEdit>(
	completion: Completion,
	ctx: ExtensionContext,
	by: "model" | "extension",
	makeEdit: (journal: Journal) => Promise<T>,
	callContext?: CallContext,
): Promise<Saved<T> | RefusedCompletion> {
	const { store, checks, failureCounts } = completion;
	const passed = new Set<string>();
	// Saving a task as completed resets its count of failures, so the counts are copied first.
	const countsBefore = new Map(failureCounts);

	async function editIfChecked(journal: Journal): Promise<T & { dueCheck?: [command: string, ids: number[]] }> {
		callContext?.signal?.throwIfAborted();
		const edit = await makeEdit(journal);
		const needed = groupByCheck(edit.completed, (task) => checksGuarding(task, journal.terms));
		const dueCheck = [...needed].find(([command]) => !passed.has(command));
		if (dueCheck) return { ...edit, list: journal.list, dueCheck };
		return { ...edit, passedChecks: needed, checked: [...new Set([...needed.values()].flat())] };
	}

	let edit = await saveChange(store, ctx, by, editIfChecked);
	while (edit.dueCheck) {
		const [command, ids] = edit.dueCheck;
		if (!callContext)
			refuse({
				code: "unreadable",
				advice: `${formatIds(ids)} has a check, so only the model or the user can complete it`,
			});
		await callContext.otherToolsEnded();
		const result = { ...(await checks.run(command, callContext)), command, ids };
		recordResult(completion, result);
		if (result.status !== "passed") return countFailure(completion, result, callContext);
		passed.add(command);
		edit = await saveChange(store, ctx, by, editIfChecked);
	}

	if (!completion.commits || !callContext || edit.completed.length === 0) return edit;
	await callContext.otherToolsEnded();
	const failure = await completion.commits.commitTasks(edit.completed, callContext);
	if (!failure) return edit;
	recordResult(completion, failure);
	await saveChange(store, ctx, "run", ({ list }) => ({
		op: "reopen",
		call: { action: "update" },
		callId: callContext.callId,
		list: revertTasks(list, edit.before, edit.list),
	}));
	for (const id of failure.ids) failureCounts.set(id, countsBefore.get(id) ?? 0);
	return countFailure(completion, failure, callContext);
}

/** Follows every call of the model, also one that was refused. It sets work aside, and closes a run, if that is due. */
export async function afterCall(
	{ store, commits }: Completion,
	callContext: CallContext,
	hasCompletedTasks: boolean,
): Promise<Remarks> {
	const setAside = (await commits?.setAsideIfDue(callContext.ctx, callContext)) ?? [];
	const closing = (await store.run?.closeIfDue(callContext, hasCompletedTasks)) ?? { lines: [] };
	const lines = [...setAside, ...closing.lines];
	if (setAside.length > 0 || closing.hasClosingCheckFailed) callContext.tellIfScripted(lines.join("\n"));
	return { ...closing, lines };
}
