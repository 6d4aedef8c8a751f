import { currentTask, isOpen, type List, wholeName } from "../list/tasks.ts";
import { describePlan } from "./notes.ts";

export const MOST_CONTINUATIONS = 50;
const MOST_IDLE_STOPS = 2;

export type RunEnd = "done" | "stuck" | "idle" | "limit";

/** Where a run of the list stands. */
export interface Run {
	/** The tasks that were open at the last stop. */
	open: Set<number>;
	/** The id from which tasks are newer than that stop. */
	nextId: number;
	continuations: number;
	idleStops: number;
}

export const runFrom = ({ tasks, nextId }: List, continuations = 0, idleStops = 0): Run => ({
	open: new Set(tasks.filter(isOpen).map(({ id }) => id)),
	nextId,
	continuations,
	idleStops,
});

export function lackOfWork(list: List): RunEnd | undefined {
	if (currentTask(list)) return undefined;
	return list.tasks.some(isOpen) ? "stuck" : "done";
}

/** The run after the model has stopped once more, or the reason to end it. */
export function afterStop(run: Run, list: List): Run | RunEnd {
	const hasFinished = list.tasks.some((task) => !isOpen(task) && (run.open.has(task.id) || task.id >= run.nextId));
	const idleStops = hasFinished ? 0 : run.idleStops + 1;
	const end = lackOfWork(list) ?? (idleStops >= MOST_IDLE_STOPS ? "idle" : undefined);
	return end ?? (run.continuations >= MOST_CONTINUATIONS ? "limit" : runFrom(list, run.continuations + 1, idleStops));
}

const RULES = "Mark a task completed only when it is really done, or waiting with a reason if it needs the user.";

export const startMessage = (list: List): string =>
	`The user asks you to work through the open todo tasks, in order. ${RULES}\n${describePlan(list)}`;

export function continueMessage(list: List): string {
	const task = currentTask(list);
	const details = task?.description ? " Read its description with todo get." : "";
	return `Go on with ${task ? wholeName(task) : "the todo list"}.${details} ${RULES}`;
}
