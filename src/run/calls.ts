// What a run does inside the model's `todo` calls, which are the only moments when Pi lets us run a command.

import { isOptional } from "../list/marks.ts";
import { idsOf } from "../list/tasks.ts";
import { isDirect } from "../model/other-writers.ts";
import type { CallContext, CommandResult, Failure, RunRemarks } from "../store/active-run.ts";
import { commandsOf } from "../ui/task-text.ts";
import type { Task } from "../upstream/schema.ts";
import { stashAbandonedWork } from "./git/stashes.ts";
import { closingFailureLines, runMessage } from "./messages.ts";
import type { RunState } from "./state.ts";
import { haltOnGitError } from "./state.ts";

function recordCheckResult(state: RunState, result: Failure): void {
	const { status, command, output } = result;
	state.failures.onResult(result);
	if (status === "notRun") state.halt = { why: "notRun", values: { command: commandsOf([command]), cause: output } };
}

export async function runTaskCheck(
	state: RunState,
	command: string,
	ids: number[],
	callContext: CallContext,
): Promise<CommandResult> {
	const result = await state.closingCheck.runCheck(command, callContext);
	recordCheckResult(state, { ...result, command, ids });
	return result;
}

export async function commitTasks(
	state: RunState,
	tasks: Task[],
	callContext: CallContext,
): Promise<Failure | undefined> {
	await callContext.otherToolsEnded();
	const failure = await haltOnGitError(state, state.commits?.commitTasks(tasks, callContext));
	if (failure) recordCheckResult(state, failure);
	if (state.halt?.why !== "gitFailed") return failure;
	return { status: "notRun", command: "git commit", output: state.halt.values.cause, ids: idsOf(tasks) };
}

/** A commit's hook may change files, which then need their checks and their commit again. */
const MAX_CLOSING_ROUNDS = 4;

/** Runs the closing check and commits what remains, if nothing else stands in the way of success. */
async function closeIfDue(state: RunState, callContext: CallContext): Promise<RunRemarks> {
	await callContext.otherToolsEnded();
	const lines = new Set<string>();
	for (let round = 0; round < MAX_CLOSING_ROUNDS && !state.halt; round++) {
		const { isWorkDone, isSuccess, dueChecks } = await state.verdict(callContext.ctx);
		if (!isWorkDone || isSuccess) break;
		const failures = await state.closingCheck.runAll(dueChecks, callContext);
		const refusedCommit =
			failures.length === 0 && (await haltOnGitError(state, state.commits?.commitRemains(callContext)));
		if (refusedCommit) failures.push(refusedCommit);
		if (failures.length > 0) {
			state.closingCheck.onFailure();
			for (const failure of failures) recordCheckResult(state, failure);
			return { lines: closingFailureLines(failures), hasClosingCheckFailed: true };
		}
		if (dueChecks.size > 0) lines.add("The closing check passed");
	}
	return { lines: [...lines] };
}

/** If a script has left another tool running, the stash waits for the end of the turn. */
async function stashIfDue(state: RunState, callContext: CallContext): Promise<string[]> {
	if (!state.commits || state.abandoned.length === 0) return [];
	await callContext.otherToolsEnded();
	if (state.closingCheck.isToolRunning()) return [];
	return (await haltOnGitError(state, stashAbandonedWork(state, callContext.ctx, callContext))) ?? [];
}

export async function afterCall(
	state: RunState,
	callContext: CallContext,
	hasCompletedTasks: boolean,
): Promise<RunRemarks> {
	const stashLines = await stashIfDue(state, callContext);
	const next = state.currentTask();
	// With only optional tasks left the model may stop at any time, so the closing check does not wait for them.
	const mayClose = !state.halt && (!next || (hasCompletedTasks && isOptional(next)));
	const closing = mayClose ? await closeIfDue(state, callContext) : { lines: [] };
	const lines = [...stashLines, ...closing.lines];
	// The model does not see the reply to a call that a codemode script made, so it gets a message instead.
	if ((stashLines.length > 0 || closing.hasClosingCheckFailed) && !isDirect(state.store.journal, callContext.callId))
		state.pi.sendMessage(runMessage(lines.join("\n")), { triggerTurn: false });
	return { ...closing, lines };
}
