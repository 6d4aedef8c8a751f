// What belongs in the file after a person has added tasks, answered one, or taken a change back.
import type { Task } from "../../upstream/schema.ts";
import { contentOfTask } from "../markdown/format.ts";
import { depthOf } from "../marks.ts";
import { allTasks, byId, changedIds, findTask } from "../tasks.ts";
import type { Box, Link, List } from "../types.ts";

const unwritten = (task: Task, depth?: number): Box => ({
	id: task.id,
	...contentOfTask(task),
	depth,
	isUnwritten: true,
});

/** Gives each new task a box after that of the file's task above it in the list, or at the end of the file. */
export function withAddedBoxes(list: List, link: Link, firstNewId: number): List {
	const added = list.tasks.filter(({ id }) => id >= firstNewId);
	if (added.length === 0) return list;
	const start = list.tasks.indexOf(added[0]);
	const places = new Map(link.boxes.map(({ id }, index) => [id, index]));
	const isLast = start + added.length === list.tasks.length;
	const above = list.tasks.slice(0, start).findLast(({ id }) => places.has(id));
	const place = isLast ? link.boxes.length : (places.get(above?.id ?? 0) ?? -1) + 1;
	// Below a parent it is the first of the nested tasks.
	const depth = isLast ? 0 : Math.max(link.boxes[place - 1]?.depth ?? 0, link.boxes[place]?.depth ?? 0);
	const boxes = added.map((task) => unwritten(task, depth + depthOf(task)));
	return { ...list, link: { ...link, boxes: link.boxes.toSpliced(place, 0, ...boxes) } };
}

/**
 * An undo restores the list, but the file is as it is now, so its last reading stays. A box that the undone change added
 * goes. If it was typed into the file by hand its words are in no other place, so it is dropped instead.
 */
export function withUndoneBoxes(restored: List, present: List, link: Link, keepsTypedBoxes: boolean): List {
	const [tasks, presentTasks] = [byId(allTasks(restored)), byId(allTasks(present))];
	const earlierBoxes = restored.link?.boxes ?? [];
	const earlierIds = new Set(earlierBoxes.map(({ id }) => id));
	const boxes = link.boxes.filter(({ id }) => earlierIds.has(id) || keepsTypedBoxes);
	const dropped = boxes.flatMap(({ id }): Task[] => {
		const task = presentTasks.get(id);
		return task && !tasks.has(id) ? [{ ...task, status: "deleted" }] : [];
	});
	const presentIds = new Set(boxes.map(({ id }) => id));
	for (const [index, { id, depth }] of earlierBoxes.entries()) {
		const task = tasks.get(id);
		if (!task || presentIds.has(id)) continue;
		boxes.splice(boxes.findIndex((box) => box.id === earlierBoxes[index - 1]?.id) + 1, 0, unwritten(task, depth));
	}
	return { ...restored, unlisted: [...restored.unlisted, ...dropped], link: { ...link, boxes } };
}

/** An answer goes into the file, since the next run may be another session's. */
export function withAnswer(list: List, before: List, after: List, isUndone: boolean): List {
	const [id] = changedIds(before, after);
	const [old = "", now = ""] = [before, after].map((each) => findTask(each, id)?.description);
	const answer = { text: now.slice(old.length).trim(), isUndone };
	const link = list.link && {
		...list.link,
		boxes: list.link.boxes.map((box) => (box.id === id ? { ...box, answer } : box)),
	};
	return { ...list, link };
}
