import { sameJson } from "../json.ts";
import { allTasks, byId, idsOf, isOpen, type List } from "./tasks.ts";

/** Archives the finished tasks from before `firstId`, all but the newest `keep`. */
export function archiveFinished(list: List, firstId: number, keep: number): List {
	const finished = list.tasks.filter((task) => task.id < firstId && !isOpen(task));
	const old = new Set(finished.sort((left, right) => right.id - left.id).slice(keep));
	if (old.size === 0) return list;
	const archive = list.archive.concat(list.tasks.filter((task) => old.has(task)));
	return { ...list, tasks: list.tasks.filter((task) => !old.has(task)), archive };
}

/** The list with these tasks out of the archive, for the length of an edit. */
export function withArchived(list: List, ids: number[]): List {
	if (list.archive.length === 0) return list;
	const missing = new Set(ids.filter((id) => id < list.nextId));
	for (const { id } of list.tasks) missing.delete(id);
	if (missing.size === 0) return list;
	const tasks = list.archive.filter(({ id }) => missing.has(id)).concat(list.tasks);
	return { ...list, tasks, archive: list.archive.filter(({ id }) => !missing.has(id)) };
}

/** These tasks and all that block them, however indirectly. A cycle may lead through the archive. */
export function withBlockers(list: List, ids: number[]): number[] {
	if (list.archive.length === 0 || ids.length === 0) return ids;
	const tasks = byId(allTasks(list));
	const found = new Set(ids);
	for (const id of found) for (const blocker of tasks.get(id)?.blockedBy ?? []) found.add(blocker);
	return [...found];
}

/** Ends `withArchived`: the tasks that the edit left as they were go back. */
export function returnArchived(original: List, edited: List): List {
	if (edited.archive === original.archive) return edited;
	const present = byId(allTasks(edited));
	const archive = original.archive.filter((task) => sameJson(task, present.get(task.id)));
	const archived = new Set(idsOf(archive));
	return { ...edited, tasks: edited.tasks.filter(({ id }) => !archived.has(id)), archive };
}
