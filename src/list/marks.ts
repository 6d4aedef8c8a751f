import type { Marks, SavedMarks, State, Task } from "../host.ts";
import { isRecord, sameJson } from "../json.ts";

/** Hosts know only upstream's fields and statuses, so what we add lives under this key of `metadata`. */
export const MARKS_KEY = "rpiv-todo-lean";

/** For each mark: the value that removes it, and a test of whether a saved value is valid and not empty. */
const MARKS: { [Name in keyof Required<Marks>]: { empty: Marks[Name]; isSet(value: unknown): boolean } } = {
	phase: { empty: "", isSet: (value) => typeof value === "string" && value !== "" },
	depth: { empty: 0, isSet: (value) => typeof value === "number" && value > 0 },
	checks: {
		empty: [],
		isSet: (value) => Array.isArray(value) && value.length > 0 && value.every((each) => typeof each === "string"),
	},
	optional: { empty: false, isSet: (value) => value === true },
};
const MARK_NAMES = Object.keys(MARKS) as (keyof Marks)[];

/** The marks that are set in a source. Of several sources, the last one that names a mark decides it. */
export function pickMarks(...sources: { [Name in keyof Marks]?: unknown }[]): Marks {
	const marks: Record<string, unknown> = {};
	for (const name of MARK_NAMES) {
		const value = sources.findLast((source) => source[name] !== undefined)?.[name];
		if (MARKS[name].isSet(value)) marks[name] = value;
	}
	return marks;
}

/** The fields of an update that turns one set of marks into another. */
export function markChanges(old: Marks, now: Marks): Marks {
	const changed = MARK_NAMES.filter((name) => !sameJson(old[name], now[name]));
	return Object.fromEntries(changed.map((name) => [name, now[name] ?? MARKS[name].empty]));
}

/** Beside the marks, this holds why a task is `waiting` or was `dropped`. A wait with no reason is "". */
function savedMarks(task: Task): Record<string, unknown> {
	const marks = task.metadata?.[MARKS_KEY];
	return isRecord(marks) ? marks : {};
}

export const marksOf = (task: Task): Marks => (task.metadata ? pickMarks(savedMarks(task)) : {});

function mark<Name extends keyof Marks>(task: Task, name: Name): Marks[Name] {
	if (!task.metadata) return undefined;
	const value = savedMarks(task)[name];
	return MARKS[name].isSet(value) ? (value as Marks[Name]) : undefined;
}

function savedReason(task: Task): string | undefined {
	const reason = savedMarks(task)[task.status === "deleted" ? "dropped" : "waiting"];
	return typeof reason === "string" ? reason : undefined;
}

// Upstream can change a task's status without touching our marks, so a saved reason counts only while the status fits
// it.
export const isWaiting = (task: Task): boolean =>
	task.status === "pending" && task.metadata !== undefined && savedReason(task) !== undefined;

export const stateOf = (task: Task): State => (isWaiting(task) ? "waiting" : task.status);

export const isFinished = (state: State): boolean => state === "completed" || state === "deleted";

export const takesReason = (state: State | undefined): boolean => state === "waiting" || state === "deleted";

export const reasonOf = (task: Task): string | undefined =>
	(takesReason(stateOf(task)) && savedReason(task)) || undefined;

export const phaseOf = (task: Task): string | undefined => mark(task, "phase");

export const depthOf = (task: Task): number => mark(task, "depth") ?? 0;

export const checksOf = (task: Task): string[] => mark(task, "checks") ?? [];

export const isOptional = (task: Task): boolean => mark(task, "optional") ?? false;

/**
 * Whether to show a heading above this task. Tasks without a phase need a heading only when they follow tasks that have
 * one.
 */
export const changesPhase = (tasks: Task[], index: number): boolean =>
	phaseOf(tasks[index]) !== (index > 0 ? phaseOf(tasks[index - 1]) : undefined);

/** What to save under `MARKS_KEY` for a task in this state, or undefined if there is nothing. */
export function marksToSave(state: State, reason: string | undefined, marks: Marks): SavedMarks | undefined {
	const saved: SavedMarks = {
		...(state === "waiting" && { waiting: reason ?? "" }),
		...(state === "deleted" && reason && { dropped: reason }),
		...marks,
	};
	return Object.keys(saved).length > 0 ? saved : undefined;
}

/** A task's metadata without our marks. */
export function ownMetadata({ metadata = {} }: Partial<Task> = {}): Record<string, unknown> | undefined {
	const { [MARKS_KEY]: _marks, ...own } = metadata;
	return Object.keys(own).length > 0 ? own : undefined;
}

/** How the reason for a wait ends if the task's edits were set aside. The stash's name follows. */
export const STASH_PHRASE = "edits are in git stash";
