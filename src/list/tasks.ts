import type { Task } from "../host.ts";
import { sameJson } from "../json.ts";
import { normalize, truncate } from "../text.ts";
import type { TaskState } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { isWaiting, marksOf, reasonOf, stateOf } from "./marks.ts";
import type { List, TaskContent } from "./types.ts";

export const emptyList = (): List => ({ tasks: [], nextId: 1, unlisted: [] });

/** The listed tasks, the backlog and the archive, in no useful order. */
export const allTasks = ({ unlisted, tasks }: List): Task[] => unlisted.concat(tasks);

export const isOpen = (task: Task): boolean => task.status === "pending" || task.status === "in_progress";

/** Open, and not waiting for anyone. */
export const isWorkable = (task: Task): boolean => isOpen(task) && !isWaiting(task);

export const isActive = (task: Task): boolean => task.status === "in_progress";

export const byId = (tasks: Task[]): Map<number, Task> => new Map(tasks.map((task) => [task.id, task]));

export const idsOf = (tasks: Task[]): number[] => tasks.map((task) => task.id);

export const findTask = (list: List, id: number | undefined): Task | undefined =>
	list.tasks.find((task) => task.id === id) ?? list.unlisted.find((task) => task.id === id);

/** Looks up many tasks in one pass over the list. */
export function findTasks(list: List, ids: Iterable<number | undefined>): Map<number, Task> {
	const wanted = new Set(ids);
	return wanted.size > 0 ? byId(allTasks(list).filter(({ id }) => wanted.has(id))) : new Map();
}

/** Open tasks, those in progress first. */
export const openTasks = ({ tasks }: TaskState): Task[] => [
	...tasks.filter(isActive),
	...tasks.filter((task) => task.status === "pending"),
];

/** Returns a function that gives those of a task's blockers that are still open. */
export function openBlockers({ tasks, unlisted = [] }: TaskState & Partial<List>): (task: Task) => number[] {
	let open: Set<number> | undefined;
	return ({ blockedBy }) => {
		if (!blockedBy) return [];
		const ids = open ?? new Set(idsOf(tasks.concat(unlisted).filter(isOpen)));
		open = ids;
		return blockedBy.filter((id) => ids.has(id));
	};
}

function isReadyIn(list: TaskState | List): (task: Task) => boolean {
	const blockersOf = openBlockers(list);
	return (task) => stateOf(task) === "pending" && blockersOf(task).length === 0;
}

/** Pending tasks that neither wait nor are blocked. */
export const readyTasks = (list: TaskState | List): Task[] => list.tasks.filter(isReadyIn(list));

/** The task in progress, or else the first that is ready. */
export const currentTask = (list: TaskState | List): Task | undefined =>
	list.tasks.find(isActive) ?? list.tasks.find(isReadyIn(list));

export function withBlockedBy({ blockedBy: _old, ...task }: Task, blockedBy: number[]): Task {
	return blockedBy.length > 0 ? { ...task, blockedBy } : task;
}

/** Drops tasks for good, and every reference to them. Their ids are not given out again. */
export function dropTasks(list: List, shouldDrop: (task: Task) => boolean): List {
	const dropped = new Set(idsOf(allTasks(list).filter(shouldDrop)));
	function unblocked(task: Task): Task {
		if (!task.blockedBy?.some((id) => dropped.has(id))) return task;
		const remaining = task.blockedBy.filter((id) => !dropped.has(id));
		return withBlockedBy(task, remaining);
	}
	const kept = (tasks: Task[]): Task[] => tasks.filter(({ id }) => !dropped.has(id)).map(unblocked);
	return { ...list, tasks: kept(list.tasks), unlisted: kept(list.unlisted) };
}

/** Compares field by field for speed, since a resume compares every saved list with the one before it. */
const isSameTask = (left: Task | undefined, right: Task | undefined): boolean =>
	left === right ||
	(!!left &&
		!!right &&
		left.id === right.id &&
		left.subject === right.subject &&
		left.status === right.status &&
		left.description === right.description &&
		left.activeForm === right.activeForm &&
		left.owner === right.owner &&
		(left.blockedBy === right.blockedBy || sameJson(left.blockedBy, right.blockedBy)) &&
		(left.metadata === right.metadata || sameJson(left.metadata, right.metadata)));

/**
 * The ids of the tasks that were added, removed or changed. Moving a task, also into or out of `unlisted`, does not
 * count.
 */
export function changedIds(before: List, after: List): number[] {
	const isUnlistedSame = before.unlisted === after.unlisted;
	const [old, current] = isUnlistedSame ? [before.tasks, after.tasks] : [allTasks(before), allTasks(after)];
	// Most tasks are the same object in the same place, and need no closer look.
	const was = byId(old.filter((task, index) => task !== current[index]));
	const is = byId(current.filter((task, index) => task !== old[index]));
	return [...new Set([...was.keys(), ...is.keys()])].filter((id) => !isSameTask(was.get(id), is.get(id)));
}

/** Those of these tasks that are completed in `after`, and were not in `before`. */
export function completedBy(ids: number[], before: List, after: List): Task[] {
	const completed = [...findTasks(after, ids).values()].filter(({ status }) => status === "completed");
	if (completed.length === 0) return completed;
	const was = findTasks(before, ids);
	return completed.filter(({ id }) => was.get(id)?.status !== "completed");
}

export const isSameList = (left: TaskState, right: TaskState): boolean =>
	left.nextId === right.nextId &&
	left.tasks.length === right.tasks.length &&
	left.tasks.every((task, index) => isSameTask(task, right.tasks[index]));

// A cache for `subjectKey`. Tasks are never changed in place, so each subject needs normalizing only once.
const subjectKeys = new WeakMap<Task, string>();

/** Equal for subjects that differ only in letter case, spacing or character width. */
export function subjectKey(task: Task): string {
	let key = subjectKeys.get(task);
	if (key === undefined) {
		key = normalize(task.subject);
		subjectKeys.set(task, key);
	}
	return key;
}

/** Other open tasks that have the subject of one of these. */
export function openTasksWithSameSubject(tasks: Task[], list: TaskState): Task[] {
	if (tasks.length === 0) return [];
	const [subjects, own] = [new Set(tasks.map(subjectKey)), new Set(tasks)];
	return list.tasks.filter((task) => subjects.has(subjectKey(task)) && isOpen(task) && !own.has(task));
}

/** Ids as `#1, #4-#7`. */
export function formatIds(ids: number[]): string {
	const runs: [number, number][] = [];
	for (const id of ids) {
		const run = runs.at(-1);
		if (run && run[1] === id - 1) run[1] = id;
		else runs.push([id, id]);
	}
	return runs.map(([first, last]) => (first === last ? `#${first}` : `#${first}-#${last}`)).join(", ");
}

export const fullName = (task: Task): string => `#${task.id} ${sanitizeTerminalText(task.subject)}`;

export const shortName = (task: Pick<Task, "id" | "subject">): string =>
	`#${task.id} ${truncate(sanitizeTerminalText(task.subject), 80)}`;

export const isVisibleText = (text: string): boolean =>
	/[^\s\p{Default_Ignorable_Code_Point}\u2800]/u.test(sanitizeTerminalText(text));

export const contentOfTask = (task: Task): TaskContent => ({
	subject: task.subject,
	status: stateOf(task),
	reason: reasonOf(task),
	description: task.description,
	...marksOf(task),
});
