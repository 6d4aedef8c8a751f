// The closing check runs all of a run's checks on the final files. Pi lets us run a command only during a tool call, so
// it normally happens in the call that completes the last task. Otherwise the model is asked for one more call.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Call } from "../../list/call.ts";
import { isOptional } from "../../list/marks.ts";
import { reopenTasks } from "../../list/operations.ts";
import { findTasks } from "../../list/tasks.ts";
import { saveChange } from "../../store/save-change.ts";
import type { CallContext, Failure } from "../checks/bash.ts";
import { showCheckOnCard } from "../checks/checks.ts";
import type { RunStore } from "../state/store.ts";
import { closingFailureLines } from "./messages.ts";
import type { Run } from "./run.ts";
import type { Verdict } from "./verdict.ts";

export const MAX_CLOSING_ATTEMPTS = 3;

/** What is added to the reply to a call. */
export interface Remarks {
	lines: string[];
	hasClosingCheckFailed?: boolean;
}

const isPastMending = ({ commits }: Run, { uncommitted, hasLooseEnds }: Verdict): boolean =>
	commits?.hasClosingCommit === true && (uncommitted.length > 0 || hasLooseEnds);

/**
 * Whether to ask the model for one more `todo` call. False once it has ignored such a request or has been asked too
 * often, and if files have changed after the closing commit.
 */
export const mayRequestCall = (run: Run, verdict: Verdict): boolean =>
	!run.closing.isAwaitingCall && run.closing.requests < MAX_CLOSING_ATTEMPTS && !isPastMending(run, verdict);

export function noteCallRequested({ closing }: Run): void {
	closing.requests++;
	closing.isAwaitingCall = true;
}

/** Takes note of how a check or a commit went. A command that could not be run at all ends the run. */
export function recordResult(store: RunStore, run: Run | undefined, result: Failure, ctx: ExtensionContext): void {
	const { status, command, output, ids } = result;
	if (status === "failed" && ids.length > 0) store.saveWork(ctx, { ids, failure: { command, output } });
	if (status === "notRun") run?.stop({ why: "notRun", command, cause: output });
}

function reopen({ store }: Run, ids: number[], { ctx, callId }: CallContext): Promise<unknown> {
	return saveChange(store, ctx, "run", async ({ list }) => {
		const listed = [...findTasks(list, ids).keys()];
		const call: Call = { action: "update", tasks: listed.map((id) => ({ id, status: "pending" })) };
		return { op: "reopen", call, callId, list: await reopenTasks(list, listed) };
	});
}

/** Runs these checks, and reopens each task whose own check fails. Returns the failures. */
async function runAll(run: Run, checks: Map<string, number[]>, callContext: CallContext): Promise<Failure[]> {
	const failed: Failure[] = [];
	for (const [command, ids] of checks) {
		const result = await run.checks.run(command, callContext, run.commits?.snapshot);
		showCheckOnCard(callContext, command, result);
		if (result.status === "notRun") return [{ ...result, command, ids: [] }];
		if (result.status === "failed") failed.push({ ...result, command, ids });
	}
	const reopened = failed.flatMap(({ ids }) => ids);
	if (failed.length > 0) await reopen(run, reopened, callContext);
	return failed;
}

/**
 * A check may change files, as a formatter does, so those that passed before it run once more. What that second round
 * changes, such as a log, needs no further check.
 */
async function passChecks(run: Run, verdict: Verdict, callContext: CallContext): Promise<Failure[]> {
	const failures = await runAll(run, verdict.dueChecks, callContext);
	if (failures.length > 0 || verdict.dueChecks.size === 0) return failures;
	const { dueChecks: again } = await run.verdict(callContext.ctx);
	const laterFailures = await runAll(run, again, callContext);
	if (laterFailures.length > 0 || again.size === 0 || !run.commits) return laterFailures;
	const passed = run.checks.passedOn(await run.commits.snapshot());
	for (const command of [...verdict.dueChecks.keys(), ...again.keys()]) passed.add(command);
	return [];
}

/** There is one closing commit at most, so it waits until no optional task is left either. */
async function commitRemains(run: Run, callContext: CallContext): Promise<Failure[]> {
	const { commits } = run;
	if (!commits || commits.hasClosingCommit || run.currentTask() || run.ending) return [];
	await run.store.reverts.undo(callContext.ctx);
	if ((await run.verdict(callContext.ctx)).isSuccess) return [];
	const refusal = await commits.land([], callContext, await commits.snapshot());
	if (refusal) return [refusal];
	// A hook may have changed what was committed.
	const verdict = await run.verdict(callContext.ctx);
	return verdict.uncommitted.length > 0 ? [] : runAll(run, verdict.dueChecks, callContext);
}

/** Follows every call of the model. Runs the checks and commits what remains, if the work is done. */
export async function closeIfDue(run: Run, callContext: CallContext, hasCompletedTasks: boolean): Promise<Remarks> {
	const { closing } = run;
	closing.isAwaitingCall = false;
	const next = run.currentTask();
	// With only optional tasks left the model may stop at any time, so the closing check does not wait for them.
	if (run.ending || (next && !(hasCompletedTasks && isOptional(next)))) return { lines: [] };
	await callContext.otherToolsEnded();
	const verdict = await run.verdict(callContext.ctx);
	if (!verdict.isWorkDone || verdict.isSuccess || isPastMending(run, verdict)) return { lines: [] };
	const failedChecks = await passChecks(run, verdict, callContext);
	const failures = failedChecks.length > 0 ? failedChecks : await commitRemains(run, callContext);
	if (failures.length === 0) return { lines: verdict.dueChecks.size > 0 ? ["The closing check passed"] : [] };

	closing.failures++;
	closing.output =
		failures.findLast(({ status, ids }) => status === "failed" && ids.length === 0)?.output ?? closing.output;
	for (const failure of failures) recordResult(run.store, run, failure, callContext.ctx);
	return { lines: closingFailureLines(failures), hasClosingCheckFailed: true };
}
