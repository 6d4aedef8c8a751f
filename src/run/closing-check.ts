import type { Failure } from "../completion/failures.ts";
import { recordResult } from "../completion/state.ts";
import type { Call } from "../list/call.ts";
import { isOptional } from "../list/marks.ts";
import { reopenTasks } from "../list/operations.ts";
import { findTasks } from "../list/tasks.ts";
import type { CallContext, Remarks } from "../store/active-run.ts";
import { saveChange } from "../store/save-change.ts";
import { closingFailureLines } from "./messages.ts";
import type { RunState } from "./state.ts";

const MAX_ATTEMPTS = 3;
/** A commit's hook may change files, which then need their checks and their commit again. */
const MAX_ROUNDS = 4;

/**
 * The closing check runs all of a run's checks on the final files. Pi lets us run a command only during a tool call, so
 * it normally happens in the call that completes the last task. Otherwise the model is asked for one more call.
 */
export interface ClosingCheck {
	/** Follows every call of the model. Runs the checks and commits what remains, if the work is done. */
	closeIfDue(callContext: CallContext, hasCompletedTasks: boolean): Promise<Remarks>;
	hasFailedTooOften(): boolean;
	/**
	 * Whether to ask the model for one more `todo` call. False once it has ignored such a request, or has been asked too
	 * often.
	 */
	mayRequestCall(): boolean;
	onCallRequested(): void;
}

export function createClosingCheck(state: RunState): ClosingCheck {
	const { store, completion } = state;
	let failedAttempts = 0;
	let requests = 0;
	let isAwaitingCall = false;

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
			const result = await completion.checks.run(command, callContext);
			if (result.status === "notRun") return [{ ...result, command, ids: [] }];
			if (result.status === "failed") failed.push({ ...result, command, ids });
		}
		const reopened = failed.flatMap(({ ids }) => ids);
		if (failed.length > 0) await reopen(reopened, callContext);
		return failed;
	}

	async function close(callContext: CallContext): Promise<Remarks> {
		await callContext.otherToolsEnded();
		const lines = new Set<string>();
		for (let round = 0; round < MAX_ROUNDS && !completion.halt; round++) {
			const { isWorkDone, isSuccess, dueChecks } = await state.verdict(callContext.ctx);
			if (!isWorkDone || isSuccess) break;
			const failures = await runAll(dueChecks, callContext);
			const refusedCommit = failures.length === 0 && (await completion.commits?.commitRemains(callContext));
			if (refusedCommit) failures.push(refusedCommit);
			if (failures.length > 0) {
				failedAttempts++;
				for (const failure of failures) recordResult(completion, failure);
				return { lines: closingFailureLines(failures), hasClosingCheckFailed: true };
			}
			if (dueChecks.size > 0) lines.add("The closing check passed");
		}
		return { lines: [...lines] };
	}

	return {
		async closeIfDue(callContext, hasCompletedTasks) {
			isAwaitingCall = false;
			const next = state.currentTask();
			// With only optional tasks left the model may stop at any time, so the closing check does not wait for them.
			const mayClose = !completion.halt && (!next || (hasCompletedTasks && isOptional(next)));
			return mayClose ? close(callContext) : { lines: [] };
		},
		hasFailedTooOften: () => failedAttempts >= MAX_ATTEMPTS,
		mayRequestCall: () => !isAwaitingCall && requests < MAX_ATTEMPTS,
		onCallRequested() {
			requests++;
			isAwaitingCall = true;
		},
	};
}
