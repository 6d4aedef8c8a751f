// Changes that a person or a run may make and the model's tool may not. Upstream's reducer has no rules for them.

import type { Task } from "../host.ts";
import { applyCall } from "./apply.ts";
import { bringIntoList } from "./archive.ts";
import { phaseOf } from "./marks.ts";
import type { Side } from "./order.ts";
import { dropTasks, isOpen } from "./tasks.ts";
import type { List } from "./types.ts";
import { fileIds } from "./views.ts";

export async function reopenTasks(list: List, ids: number[]): Promise<List> {
	const reopened = new Set(ids);
	const reachable = bringIntoList(list, ids);
	const tasks = reachable.tasks.map((task): Task => (reopened.has(task.id) ? { ...task, status: "pending" } : task));
	// An update to `pending` also removes the saved reason of a waiting or dropped task.
	const items = ids.map((id) => ({ id, status: "pending" as const }));
	return (await applyCall({ ...reachable, tasks }, { action: "update", tasks: items })).list;
}

/** Removes the finished tasks, except those of a linked file, which stay for as long as the file has them. */
export function dropFinished(list: List): List {
	const ofFile = fileIds(list);
	return dropTasks(list, (task) => !isOpen(task) && !ofFile.has(task.id));
}

/**
 * Goes back to an earlier list. `nextId` does not go back, so that an id that the model may have seen is never reused.
 */
export const restore = (list: List, earlier: List): List => ({
	...earlier,
	nextId: Math.max(earlier.nextId, list.nextId),
});

/** After a move: a task that has landed among another phase's tasks takes on that phase. */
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
