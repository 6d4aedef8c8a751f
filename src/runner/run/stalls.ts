import { MAX_STOPS_WITHOUT_PROGRESS } from "../state/outcome.ts";

const MAX_IDLE_STOPS = 2;
const MAX_STOPS_ON_TASK = 5;
const MAX_PARKED_IN_A_ROW = 3;

/** Decides what to do when the model stops although work is left. `loops.ts` deals with a model that never stops. */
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
