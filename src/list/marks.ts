import { isRecord } from "../json.ts";
import type { Task, TaskStatus } from "../upstream/schema.ts";

/** Hosts know only upstream's fields and statuses, so what we add lives under this key of `metadata`. */
export const MARKS_KEY = "rpiv-todo-lean";

export interface Marks {
	/** Why a pending task waits. Empty if no reason was given. */
	waiting?: string;
	/** Why a deleted task was dropped. */
	dropped?: string;
	phase?: string;
	/** How many tasks of its checklist it is nested in. */
	depth?: number;
	/** Commands that must succeed before the model may complete it. */
	checks?: string[];
}

export type State = TaskStatus | "waiting";

function marksOf(task: Task): Record<string, unknown> {
	const marks = task.metadata?.[MARKS_KEY];
	return isRecord(marks) ? marks : {};
}

function mark(task: Task, name: keyof Marks): string | undefined {
	const value = marksOf(task)[name];
	return typeof value === "string" ? value : undefined;
}

// Upstream changes a status and leaves the marks, so a mark counts only with its own status.
export const isWaiting = (task: Task): boolean =>
	task.status === "pending" && task.metadata !== undefined && mark(task, "waiting") !== undefined;

export const stateOf = (task: Task): State => (isWaiting(task) ? "waiting" : task.status);

export const isFinished = (state: State): boolean => state === "completed" || state === "deleted";

export const takesReason = (state: State | undefined): boolean => state === "waiting" || state === "deleted";

export const reasonOf = (task: Task): string | undefined =>
	(takesReason(stateOf(task)) && mark(task, task.status === "deleted" ? "dropped" : "waiting")) || undefined;

export const phaseOf = (task: Task): string | undefined => mark(task, "phase") || undefined;

export function depthOf(task: Task): number {
	const { depth } = marksOf(task);
	return typeof depth === "number" && depth > 0 ? depth : 0;
}

export function checksOf(task: Task): string[] {
	const { checks } = marksOf(task);
	return Array.isArray(checks) ? checks.filter((command) => typeof command === "string") : [];
}

/** Whether a heading goes above this task. Tasks with no phase need one only after some that have one. */
export const changesPhase = (tasks: Task[], index: number): boolean =>
	phaseOf(tasks[index]) !== (index > 0 ? phaseOf(tasks[index - 1]) : undefined);

/** The marks that a task needs in order to be in this state, or undefined if it needs none. */
export function marksFor(
	state: State,
	reason: string | undefined,
	phase: string | undefined,
	{ depth, checks }: Pick<Marks, "depth" | "checks"> = {},
): Marks | undefined {
	const marks = {
		...(state === "waiting" && { waiting: reason ?? "" }),
		...(state === "deleted" && reason && { dropped: reason }),
		...(phase && { phase }),
		...(depth && { depth }),
		...(checks?.length && { checks }),
	};
	return Object.keys(marks).length > 0 ? marks : undefined;
}

/** A task's metadata without our marks. */
export function ownMetadata({ metadata = {} }: Partial<Task> = {}): Record<string, unknown> | undefined {
	const { [MARKS_KEY]: _marks, ...own } = metadata;
	return Object.keys(own).length > 0 ? own : undefined;
}
