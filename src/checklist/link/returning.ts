// Recognises a box that left the file and has come back, as after a switch of branch, so that its task keeps the same
// id.

import type { Task } from "../../host.ts";
import { childIds } from "../../list/nesting.ts";
import { pairBySubject } from "../../list/pair-by-subject.ts";
import { allTasks, findTasks, idsOf, withBlockedBy } from "../../list/tasks.ts";
import type { List, SyncedTask } from "../../list/types.ts";
import { detectCycle } from "../../upstream/intercept.ts";
import type { ChecklistItem } from "../parse.ts";

/** A box that has left the file, and what the session knew of it then. */
export interface GoneBox {
	task: Task;
	synced: SyncedTask;
	/** The tasks that it blocked. */
	blocks: number[];
}

/** A box that was cut may be pasted under any heading, so its subject is enough if its phase has no match. */
export function pairReturning(items: ChecklistItem[], gone: GoneBox[]): Map<ChecklistItem, GoneBox> {
	const pairs = pairBySubject(items, gone, ({ synced }) => synced);
	const taken = new Set(pairs.values());
	const elsewhere = pairBySubject(
		items.filter((item) => !pairs.has(item)),
		gone.filter((box) => !taken.has(box)),
		({ synced }) => ({ subject: synced.subject }),
	);
	return new Map([...pairs, ...elsewhere]);
}

/** Gives returning tasks their blockers again, in both directions, as far as those still exist and make no cycle. */
export function restoreBlockers(tasks: Map<number, Task>, returned: GoneBox[]): void {
	const links = returned.flatMap(({ task, blocks }) => [
		...(task.blockedBy ?? []).map((blocker) => [task.id, blocker]),
		...blocks.map((blocked) => [blocked, task.id]),
	]);
	if (links.length === 0) return;
	const restored = new Map(tasks);
	for (const [id, blocker] of links) {
		const task = restored.get(id);
		if (task && restored.has(blocker))
			restored.set(id, withBlockedBy(task, [...new Set([...(task.blockedBy ?? []), blocker])]));
	}
	if (!detectCycle([...restored.values()], 0, [])) for (const [id, task] of restored) tasks.set(id, task);
}

/** The boxes among these ids that one edit of the file has removed. */
export function removedBoxes(ids: number[], before: List, after: List): GoneBox[] {
	const remaining = findTasks(after, ids);
	if (remaining.size === ids.length || !before.link) return [];
	const removed = findTasks(before, new Set(ids).difference(remaining));
	const children = childIds(before.link.syncedTasks);
	const blocked = allTasks(before).filter(({ blockedBy }) => blockedBy);
	return before.link.syncedTasks.flatMap((synced) => {
		const task = removed.get(synced.id);
		if (!task) return [];
		// Blockers that come from nesting are left out, since the box may return under another parent.
		const blocks = blocked.filter(
			({ id, blockedBy }) => blockedBy?.includes(task.id) && !children.get(id)?.includes(task.id),
		);
		const blockedBy = task.blockedBy?.filter((id) => !children.get(task.id)?.includes(id)) ?? [];
		return { task: withBlockedBy(task, blockedBy), synced, blocks: idsOf(blocks) };
	});
}
