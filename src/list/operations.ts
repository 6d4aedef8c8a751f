// What only a person or a run may do. Upstream's reducer has no counterpart for these.
import type { Task } from "../upstream/schema.ts";
import { applyCall } from "./apply.ts";
import { bringIntoList } from "./archive.ts";
import { phaseOf } from "./marks.ts";
import type { Side } from "./order.ts";
import { changedIds, dropTasks, findTasks, isOpen } from "./tasks.ts";
import type { List } from "./types.ts";
import { fileIds } from "./views.ts";

export async function reopenTasks(list: List, ids: number[]): Promise<List> {
	const reopened = new Set(ids);
	const reachable = bringIntoList(list, ids);
	const tasks = reachable.tasks.map((task): Task => (reopened.has(task.id) ? { ...task, status: "pending" } : task));
	// Setting the status again takes off the marks of a wait or a drop.
	const items = ids.map((id) => ({ id, status: "pending" as const }));
	return (await applyCall({ ...reachable, tasks }, { action: "update", tasks: items })).list;
}

/** The tasks of a linked file stay for as long as it has them. */
export function dropFinished(list: List): List {
	const ofFile = fileIds(list);
	return dropTasks(list, (task) => !isOpen(task) && !ofFile.has(task.id));
}

/** An id that the model may have seen is never given out again, so `nextId` does not go back. */
export const restore = (list: List, earlier: List): List => ({
	...earlier,
	nextId: Math.max(earlier.nextId, list.nextId),
});

/** Gives tasks that were just put in a place the phase of that place, if neither neighbour shares theirs. */
export async function joinPhase(list: List, ids: number[], side: Side): Promise<List> {
	const moved = new Set(ids);
	const first = list.tasks.findIndex(({ id }) => moved.has(id));
	const last = list.tasks.findLastIndex(({ id }) => moved.has(id));
	const [above, below] = [list.tasks[first - 1], list.tasks[last + 1]];
	const beside = side === "before" ? below : above;
	if (!beside) return list;
	const phases = [above, below].flatMap((task) => (task ? [phaseOf(task)] : []));
	const strangers = list.tasks.filter((task) => moved.has(task.id) && !phases.includes(phaseOf(task)));
	const tasks = strangers.map(({ id }) => ({ id, phase: phaseOf(beside) ?? "" }));
	return (await applyCall(list, { action: "update", tasks })).list;
}

/** Takes back the changes that led from `before` to `after`, and keeps any that were made since to other tasks. */
export function revertTasks(list: List, before: List, after: List): List {
	const ids = changedIds(before, after);
	const [reachable, earlier] = [bringIntoList(list, ids), findTasks(before, ids)];
	const tasks = reachable.tasks.map((task) => earlier.get(task.id) ?? task);
	return dropTasks({ ...reachable, tasks }, ({ id }) => ids.includes(id) && !earlier.has(id));
}
