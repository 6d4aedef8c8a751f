import type { Call } from "../../list/call.ts";
import { isOptional } from "../../list/marks.ts";
import { reopenTasks } from "../../list/operations.ts";
import { findTasks } from "../../list/tasks.ts";
import { saveChange } from "../../store/save-change.ts";
import type { CallContext, Remarks } from "../checks/bash.ts";
import { type Failure, type RunControl, recordResult, showCheckOnCard } from "../completion/state.ts";
import { closingFailureLines } from "./messages.ts";
import type { RunState } from "./state.ts";
import type { Verdict } from "./verdict.ts";

const MAX_ATTEMPTS = 3;

/**
 * The closing check runs all of a run's checks on the final files. Pi lets us run a command only during a tool call, so
 * it normally happens in the call that completes the last task. Otherwise the model is asked for one more call.
 */
export interface ClosingCheck {
	/** Follows every call of the model. Runs the checks and commits what remains, if the work is done. */
	closeIfDue(callContext: CallContext, hasCompletedTasks: boolean): Promise<Remarks>;
	hasFailedTooOften(): boolean;
	/**
	 * Whether to ask the model for one more `todo` call. False once it has ignored such a request or has been asked too
	 * often, and if files have changed after the closing commit.
	 */
	mayRequestCall(verdict: Verdict): boolean;
	onCallRequested(): void;
}

export function createClosingCheck(state: RunState, control: RunControl): ClosingCheck {
	const { store } = state;
	let failedAttempts = 0;
	let requests = 0;
	let isAwaitingCall = false;

	const isPastMending = ({ uncommitted, hasLooseEnds }: Verdict): boolean =>
		state.commits?.hasClosingCommit() === true && (uncommitted.length > 0 || hasLooseEnds);

	function reopen(ids: number[], { ctx, callId }: CallContext): Promise<unknown> {
		return saveChange(store, ctx, "run", async ({ list }) => {
			const listed = [...findTasks(list, ids).keys()];
			const call: Call = { action: "update", tasks: listed.map((id) => ({ id, status: "pending" })) };
			return { op: "reopen", call, callId, list: await reopenTasks(list, listed) };
		});
	}

	/** Runs these checks, and reopens each task whose own check fails. Returns the failures. */
	async function runAll(checks: Map<string, number[]>, callContext: CallContext): Promise<Failure[]> {
		const failed: Failure[] = [];
		for (const [command, ids] of checks) {
			const { look: _look, ...result } = await state.checks.run(command, callContext, state.commits?.look);
			showCheckOnCard(callContext, command, result);
			if (result.status === "notRun") return [{ ...result, command, ids: [] }];
			if (result.status === "failed") failed.push({ ...result, command, ids });
		}
		const reopened = failed.flatMap(({ ids }) => ids);
		if (failed.length > 0) await reopen(reopened, callContext);
		return failed;
	}

	/**
	 * A check may change files, as a formatter does, so those that passed before it run once more. What that second round
	 * changes, such as a log, needs no further check.
	 */
	async function passChecks(verdict: Verdict, callContext: CallContext): Promise<Failure[]> {
		const failures = await runAll(verdict.dueChecks, callContext);
		if (failures.length > 0 || verdict.dueChecks.size === 0) return failures;
		const { dueChecks: again } = await state.verdict(callContext.ctx);
		const laterFailures = await runAll(again, callContext);
		if (laterFailures.length > 0 || again.size === 0 || !state.commits) return laterFailures;
		const passed = state.checks.passedOn(await state.commits.look());
		for (const command of [...verdict.dueChecks.keys(), ...again.keys()]) passed.add(command);
		return [];
	}

	/** There is one closing commit at most, so it waits until no optional task is left either. */
	async function commitRemains(callContext: CallContext): Promise<Failure[]> {
		const { commits } = state;
		if (!commits || commits.hasClosingCommit() || state.currentTask() || control.ending()) return [];
		await store.reverts.undo(callContext.ctx);
		if ((await state.verdict(callContext.ctx)).isSuccess) return [];
		const refusal = await commits.land([], callContext, await commits.look());
		if (refusal) return [refusal];
		// A hook may have changed what was committed.
		const verdict = await state.verdict(callContext.ctx);
		return verdict.uncommitted.length > 0 ? [] : runAll(verdict.dueChecks, callContext);
	}

	async function close(callContext: CallContext): Promise<Remarks> {
		await callContext.otherToolsEnded();
		const verdict = await state.verdict(callContext.ctx);
		if (!verdict.isWorkDone || verdict.isSuccess || isPastMending(verdict)) return { lines: [] };
		const failedChecks = await passChecks(verdict, callContext);
		const failures = failedChecks.length > 0 ? failedChecks : await commitRemains(callContext);
		if (failures.length === 0) return { lines: verdict.dueChecks.size > 0 ? ["The closing check passed"] : [] };
		failedAttempts++;
		state.closingOutput =
			failures.findLast(({ status, ids }) => status === "failed" && ids.length === 0)?.output ?? state.closingOutput;
		for (const failure of failures) recordResult(state, failure, callContext, control);
		return { lines: closingFailureLines(failures), hasClosingCheckFailed: true };
	}

	return {
		async closeIfDue(callContext, hasCompletedTasks) {
			isAwaitingCall = false;
			const next = state.currentTask();
			// With only optional tasks left the model may stop at any time, so the closing check does not wait for them.
			const mayClose = !control.ending() && (!next || (hasCompletedTasks && isOptional(next)));
			return mayClose ? close(callContext) : { lines: [] };
		},
		hasFailedTooOften: () => failedAttempts >= MAX_ATTEMPTS,
		mayRequestCall: (verdict) => !isAwaitingCall && requests < MAX_ATTEMPTS && !isPastMending(verdict),
		onCallRequested() {
			requests++;
			isAwaitingCall = true;
		},
	};
}
