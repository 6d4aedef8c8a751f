import type { Task, TaskState } from "../upstream/schema.ts";

export const isOpen = (task: Task): boolean => task.status === "pending" || task.status === "in_progress";

export const findTask = (list: TaskState, id: number | undefined): Task | undefined =>
	list.tasks.find((task) => task.id === id);

/** Open tasks, those in progress first. */
export const openTasks = ({ tasks }: TaskState): Task[] => [
	...tasks.filter((task) => task.status === "in_progress"),
	...tasks.filter((task) => task.status === "pending"),
];

/** Drops tasks for good, and every reference to them. Their ids are not given out again. */
export function dropTasks(list: TaskState, shouldDrop: (task: Task) => boolean): TaskState {
	const kept = list.tasks.filter((task) => !shouldDrop(task));
	const keptIds = new Set(kept.map((task) => task.id));
	const tasks = kept.map((task) => {
		if (!task.blockedBy || task.blockedBy.every((id) => keptIds.has(id))) return task;
		const { blockedBy, ...rest } = task;
		const remaining = blockedBy.filter((id) => keptIds.has(id));
		return remaining.length > 0 ? { ...rest, blockedBy: remaining } : rest;
	});
	return { tasks, nextId: list.nextId };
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
