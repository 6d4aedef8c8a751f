import { sameJson } from "../json.ts";
import { allTasks, byId, idsOf, isOpen } from "./tasks.ts";
import type { List } from "./types.ts";

/** Archives the finished tasks from before `firstId`, all but the newest `keep`. */
export function archiveFinished(list: List, firstId: number, keep: number): List {
	const finished = list.tasks.filter((task) => task.id < firstId && !isOpen(task));
	const old = new Set(finished.sort((left, right) => right.id - left.id).slice(keep));
	if (old.size === 0) return list;
	const unlisted = list.unlisted.concat(list.tasks.filter((task) => old.has(task)));
	return { ...list, tasks: list.tasks.filter((task) => !old.has(task)), unlisted };
}

/**
 * Upstream can edit only what is in `tasks`, so this moves these tasks there from `unlisted`. `returnUnchanged` moves
 * them back.
 */
export function bringIntoList(list: List, ids: number[]): List {
	if (list.unlisted.length === 0) return list;
	const missing = new Set(ids.filter((id) => id < list.nextId));
	for (const { id } of list.tasks) missing.delete(id);
	if (missing.size === 0) return list;
	const tasks = list.unlisted.filter(({ id }) => missing.has(id)).concat(list.tasks);
	return { ...list, tasks, unlisted: list.unlisted.filter(({ id }) => !missing.has(id)) };
}

/**
 * These tasks and everything that blocks them, directly or not. Upstream needs them all to detect a cycle that leads
 * through archived tasks.
 */
export function withBlockers(list: List, ids: number[]): number[] {
	if (list.unlisted.length === 0 || ids.length === 0) return ids;
	const tasks = byId(allTasks(list));
	const found = new Set(ids);
	for (const id of found) for (const blocker of tasks.get(id)?.blockedBy ?? []) found.add(blocker);
	return [...found];
}

/** Follows `bringIntoList`: moves the tasks that the edit did not change back to `unlisted`. */
export function returnUnchanged(original: List, edited: List): List {
	if (edited.unlisted === original.unlisted) return edited;
	const present = byId(allTasks(edited));
	const unlisted = original.unlisted.filter((task) => sameJson(task, present.get(task.id)));
	const archived = new Set(idsOf(unlisted));
	return { ...edited, tasks: edited.tasks.filter(({ id }) => !archived.has(id)), unlisted };
}
