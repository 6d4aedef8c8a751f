import type { ToolCall } from "@earendil-works/pi-ai";

export const MAX_REPEATING_TURNS = 10;
export const MAX_REQUESTS_FOR_TASK = 300;
/** A model can invent tasks of its own for ever, each within the limits above. */
const MAX_REQUESTS_WITHOUT_PROGRESS = 1000;

/** `warn` is halfway to `repeating`. `tooLong` is about one task, and `noProgress` about the whole run. */
export type LoopFinding = "warn" | "repeating" | "tooLong" | "noProgress";

/** Finds a model that never stops and gets nowhere. `stalls.ts` deals with one that keeps stopping. */
export interface LoopDetector {
	/** `taskId` is the task that was current when the turn began, if there was one. */
	afterTurn(taskId: number | undefined, calls: ToolCall[]): LoopFinding | undefined;
	/**
	 * `isRunTask` is true the first time that one of the run's owed tasks is settled, and false for a task that the model
	 * made up.
	 */
	onSettled(taskId: number, isRunTask: boolean): void;
	/** After compaction the model has to fetch again what it had, which is no loop. */
	forgetCalls(): void;
}

export function createLoopDetector(): LoopDetector {
	const efforts = new Map<number | undefined, { calls: Set<string>; requests: number; repeatingTurns: number }>();
	let requestsWithoutProgress = 0;

	return {
		afterTurn(taskId, calls) {
			const effort = efforts.get(taskId) ?? { calls: new Set(), requests: 0, repeatingTurns: 0 };
			efforts.set(taskId, effort);
			effort.requests++;
			requestsWithoutProgress++;
			if (calls.length === 0) return undefined;

			const knownCalls = effort.calls.size;
			for (const call of calls) effort.calls.add(JSON.stringify([call.name, call.arguments]));
			effort.repeatingTurns = effort.calls.size > knownCalls ? 0 : effort.repeatingTurns + 1;
			if (requestsWithoutProgress >= MAX_REQUESTS_WITHOUT_PROGRESS) return "noProgress";
			if (effort.requests >= MAX_REQUESTS_FOR_TASK) return "tooLong";
			if (effort.repeatingTurns >= MAX_REPEATING_TURNS) return "repeating";
			return effort.repeatingTurns === MAX_REPEATING_TURNS / 2 ? "warn" : undefined;
		},
		forgetCalls() {
			for (const effort of efforts.values()) effort.calls.clear();
		},
		onSettled(taskId, isRunTask) {
			efforts.delete(taskId);
			if (isRunTask) requestsWithoutProgress = 0;
		},
	};
}
