import type { Task } from "../../host.ts";
import { sameJson } from "../../json.ts";
import { allTasks, byId, changedIds, contentOfTask, dropTasks, findTasks, withBlockedBy } from "../../list/tasks.ts";
import type { List, SyncedTask } from "../../list/types.ts";
import { boxesById, fileIds } from "../../list/views.ts";
import { sessionText, withDescription } from "./description.ts";
import { differences, inOrderOf, movedIds, updated } from "./pull.ts";

/** One task as it was `before` a change, with the edits that the file has made to it since that change left it `after`. */
async function withFileEditsOf(before: Task, after: Task, now: Task, boxes: (SyncedTask | undefined)[]): Promise<Task> {
	const [oldBox, box] = boxes;
	const task = await updated(before, differences(contentOfTask(after), contentOfTask(now)));
	const blockedBy = sameJson(after.blockedBy, now.blockedBy) ? task.blockedBy : now.blockedBy;
	return withDescription(withBlockedBy(task, blockedBy ?? []), box ?? {}, sessionText(before, oldBox ?? box));
}

/** The list from before a change, with every edit that the linked file has made since. `present` has those edits. */
export async function withLaterFileEdits(before: List, after: List, present: List): Promise<List> {
	const { link } = present;
	if (!link || link.path !== before.link?.path) return before;
	const [oldBoxes, boxes] = [boxesById(before), boxesById(present)];
	const editedIds = [...changedIds(after, present), ...fileIds(present).difference(oldBoxes)];
	const [tasks, left, now] = [byId(allTasks(before)), findTasks(after, editedIds), findTasks(present, editedIds)];
	for (const [id, task] of now) {
		const [old, changed] = [tasks.get(id), left.get(id)];
		tasks.set(id, old && changed ? await withFileEditsOf(old, changed, task, [oldBoxes.get(id), boxes.get(id)]) : task);
	}
	const listed = before.tasks.map((task) => tasks.get(task.id) ?? task);
	for (const { id } of listed) tasks.delete(id);
	const isReordered = movedIds(before.link.syncedTasks, link.syncedTasks).length > 0;
	const merged = {
		...before,
		link,
		tasks: isReordered ? inOrderOf(link.syncedTasks, listed) : listed,
		unlisted: [...tasks.values()],
	};
	return dropTasks(merged, ({ id }) => left.has(id) && !now.has(id));
}
