// Finds a model that gets nowhere: one that never stops (a loop), or one that keeps stopping (a stall).

import type { ToolCall } from "@earendil-works/pi-ai";
import { MAX_STOPS_WITHOUT_PROGRESS } from "../state/outcome.ts";

export const MAX_REPEATING_TURNS = 10;
export const MAX_REQUESTS_FOR_TASK = 300;
/** A model can invent tasks of its own for ever, each within the limits above. */
const MAX_REQUESTS_WITHOUT_PROGRESS = 1000;

/** `warn` is halfway to `repeating`. `tooLong` is about one task, and `noProgress` about the whole run. */
export type LoopFinding = "warn" | "repeating" | "tooLong" | "noProgress";

/** Finds a model that never stops and gets nowhere. */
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

const MAX_IDLE_STOPS = 2;
const MAX_STOPS_ON_TASK = 5;
const MAX_PARKED_IN_A_ROW = 3;

/** Decides what to do when the model stops although work is left. */
export interface StallDetector {
	/** The model called a tool other than the list. */
	onWork(): void;
	/**
	 * A task was completed, dropped or made to wait. `isRunTask` is true the first time that happens to one of the run's
	 * owed tasks.
	 */
	onSettled(how: { isRunTask: boolean; isParkedByRun: boolean }): void;
	/** The model stopped while this task was the one to work on. */
	afterStop(taskId: number): "continue" | "park" | "limit";
	/** Resets the counts for the next task, after the run has made one wait or has skipped one. */
	moveOn(): void;
	hasParkedTooMany(): boolean;
}

/** What has happened since the last stop. */
const nothingYet = () => ({ hasWorked: false, hasSettled: false, hasSettledRunTask: false });

export function createStallDetector(): StallDetector {
	let since = nothingYet();
	let current = { taskId: 0, stops: 0 };
	let idleStops = 0;
	let stopsWithoutProgress = 0;
	let parkedInARow = 0;

	return {
		onWork() {
			since.hasWorked = true;
		},
		onSettled({ isRunTask, isParkedByRun }) {
			since.hasSettled = true;
			if (isRunTask) since.hasSettledRunTask = true;
			parkedInARow = isParkedByRun ? parkedInARow + 1 : 0;
		},
		afterStop(taskId) {
			const { hasWorked, hasSettled, hasSettledRunTask } = since;
			since = nothingYet();
			idleStops = hasWorked || hasSettled ? 0 : idleStops + 1;
			stopsWithoutProgress = hasSettledRunTask ? 0 : stopsWithoutProgress + 1;
			// A stop that follows the end of one task does not count against the next.
			if (taskId === current.taskId) current.stops++;
			else current = { taskId, stops: hasSettled ? 0 : 1 };
			if (stopsWithoutProgress > MAX_STOPS_WITHOUT_PROGRESS) return "limit";
			return idleStops >= MAX_IDLE_STOPS || current.stops >= MAX_STOPS_ON_TASK ? "park" : "continue";
		},
		moveOn() {
			if (since.hasSettledRunTask) stopsWithoutProgress = 0;
			since = nothingYet();
			current = { taskId: 0, stops: 0 };
			idleStops = 0;
		},
		hasParkedTooMany: () => parkedInARow >= MAX_PARKED_IN_A_ROW,
	};
}
