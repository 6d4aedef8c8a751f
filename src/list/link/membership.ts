// What belongs in the file after a person has added tasks, answered one, or taken a change back.
import type { Task } from "../../upstream/schema.ts";
import { contentOfTask } from "../markdown/format.ts";
import { depthOf } from "../marks.ts";
import { allTasks, byId, changedIds, findTask } from "../tasks.ts";
import type { Link, List, SyncedTask } from "../types.ts";

const unwritten = (task: Task, depth?: number): SyncedTask => ({
	id: task.id,
	...contentOfTask(task),
	depth,
	isUnwritten: true,
});

/** Gives each new task a box after that of the file's task above it in the list, or at the end of the file. */
export function withAddedTasks(list: List, link: Link, firstNewId: number): List {
	const added = list.tasks.filter(({ id }) => id >= firstNewId);
	if (added.length === 0) return list;
	const start = list.tasks.indexOf(added[0]);
	const places = new Map(link.syncedTasks.map(({ id }, index) => [id, index]));
	const isLast = start + added.length === list.tasks.length;
	const above = list.tasks.slice(0, start).findLast(({ id }) => places.has(id));
	const place = isLast ? link.syncedTasks.length : (places.get(above?.id ?? 0) ?? -1) + 1;
	// Below a parent it is the first of the nested tasks.
	const depth = isLast ? 0 : Math.max(link.syncedTasks[place - 1]?.depth ?? 0, link.syncedTasks[place]?.depth ?? 0);
	const syncedTasks = added.map((task) => unwritten(task, depth + depthOf(task)));
	return { ...list, link: { ...link, syncedTasks: link.syncedTasks.toSpliced(place, 0, ...syncedTasks) } };
}

/**
 * An undo restores the list, but the file is as it is now, so its last reading stays. A box that the undone change added
 * goes. If it was typed into the file by hand its words are in no other place, so it is dropped instead.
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

/** An answer goes into the file, since the next run may be another session's. */
export function withAnswer(list: List, before: List, after: List, isUndone: boolean): List {
	const [id] = changedIds(before, after);
	const [old = "", now = ""] = [before, after].map((each) => findTask(each, id)?.description);
	const answer = { text: now.slice(old.length).trim(), isUndone };
	const link = list.link && {
		...list.link,
		syncedTasks: list.link.syncedTasks.map((synced) => (synced.id === id ? { ...synced, answer } : synced)),
	};
	return { ...list, link };
}
