// Updates the link when a task is to get a box, or a person writes under one or undoes a change, so that `push.ts` then
// writes that to the file.

import type { Task } from "../../host.ts";
import { depthOf } from "../../list/marks.ts";
import { allTasks, byId, changedIds, contentOfTask, findTask } from "../../list/tasks.ts";
import type { Link, List, SyncedTask } from "../../list/types.ts";

export const unwritten = (task: Task, depth?: number): SyncedTask => ({
	id: task.id,
	...contentOfTask(task),
	depth,
	isUnwritten: true,
});

/**
 * Marks new tasks as belonging in the file. They go after the nearest task above them that is in the file, or at the
 * file's end.
 */
export function withAddedTasks(list: List, link: Link, firstNewId: number): List {
	const added = list.tasks.filter(({ id }) => id >= firstNewId);
	if (added.length === 0) return list;
	const start = list.tasks.indexOf(added[0]);
	const places = new Map(link.syncedTasks.map(({ id }, index) => [id, index]));
	const isLast = start + added.length === list.tasks.length;
	const above = list.tasks.slice(0, start).findLast(({ id }) => places.has(id));
	const place = isLast ? link.syncedTasks.length : (places.get(above?.id ?? 0) ?? -1) + 1;
	// A task that is added directly below a parent becomes its first child.
	const depth = isLast ? 0 : Math.max(link.syncedTasks[place - 1]?.depth ?? 0, link.syncedTasks[place]?.depth ?? 0);
	const syncedTasks = added.map((task) => unwritten(task, depth + depthOf(task)));
	return { ...list, link: { ...link, syncedTasks: link.syncedTasks.toSpliced(place, 0, ...syncedTasks) } };
}

/**
 * Adjusts the link after an undo. The undo restores an earlier list, but the file is still as it is now, so the present
 * link is kept. A box that the undone change had added is removed. If `keepsTypedTasks` is set, the box was typed by
 * hand and its text exists nowhere else, so it is marked as dropped instead.
 */
export function withUndoneTasks(restored: List, present: List, link: Link, keepsTypedTasks: boolean): List {
	const [tasks, presentTasks] = [byId(allTasks(restored)), byId(allTasks(present))];
	const earlierSynced = restored.link?.syncedTasks ?? [];
	const earlierIds = new Set(earlierSynced.map(({ id }) => id));
	const syncedTasks = link.syncedTasks.filter(({ id }) => earlierIds.has(id) || keepsTypedTasks);
	const dropped = syncedTasks.flatMap(({ id }): Task[] => {
		const task = presentTasks.get(id);
		return task && !tasks.has(id) ? [{ ...task, status: "deleted" }] : [];
	});
	const presentIds = new Set(syncedTasks.map(({ id }) => id));
	for (const [index, { id, depth }] of earlierSynced.entries()) {
		const task = tasks.get(id);
		if (!task || presentIds.has(id)) continue;
		syncedTasks.splice(
			syncedTasks.findIndex((synced) => synced.id === earlierSynced[index - 1]?.id) + 1,
			0,
			unwritten(task, depth),
		);
	}
	return { ...restored, unlisted: [...restored.unlisted, ...dropped], link: { ...link, syncedTasks } };
}

function withBox(list: List, id: number | undefined, change: (synced: SyncedTask) => SyncedTask): List {
	if (!list.link) return list;
	const syncedTasks = list.link.syncedTasks.map((synced) => (synced.id === id ? change(synced) : synced));
	return { ...list, link: { ...list.link, syncedTasks } };
}

/**
 * Marks what a note or an answer has added to a description, to be written under the box or removed again. It goes into
 * the file because the next run may be in another session.
 */
export function withDueNote(list: List, before: List, after: List, isUndone: boolean): List {
	const [id] = changedIds(before, after);
	const [old = "", now = ""] = [before, after].map((each) => findTask(each, id)?.description);
	const note = { text: now.slice(old.length).trim(), isUndone };
	return withBox(list, id, (synced) => ({ ...synced, dueNotes: [...(synced.dueNotes ?? []), note] }));
}

/** Marks a task's checks to be written under its box, in place of those that are there. */
export const withDueChecks = (list: List, id: number | undefined): List =>
	withBox(list, id, (synced) => ({ ...synced, areChecksDue: true }));
