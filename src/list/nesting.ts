import type { Task } from "../host.ts";
import { depthOf } from "./marks.ts";
import { allTasks, byId, idsOf } from "./tasks.ts";
import type { List } from "./types.ts";

/** For each entry of a nested list, the indexes of its direct children. */
export function childrenIn(entries: { depth?: number }[]): number[][] {
	const children = entries.map((): number[] => []);
	const lastAtDepth: number[] = [];
	for (const [index, { depth = 0 }] of entries.entries()) {
		if (depth > 0) children[lastAtDepth[depth - 1]]?.push(index);
		lastAtDepth[depth] = index;
	}
	return children;
}

/** For each box of a file, the ids of the boxes directly under it. */
export const childIds = (syncedTasks: { id: number; depth?: number }[]): Map<number, number[]> =>
	new Map(
		childrenIn(syncedTasks).map((children, index) => [
			syncedTasks[index].id,
			children.map((child) => syncedTasks[child].id),
		]),
	);

/** These ids, and those of all the tasks nested in them. */
export function withNested(list: List, ids: Iterable<number>): Set<number> {
	const found = new Set(ids);
	if (found.size === 0) return found;
	const tasks = byId(allTasks(list));
	const inFile = childIds(list.link?.syncedTasks ?? []);
	// An imported checklist has no link, so its nesting has to be recovered from blockers and depths.
	function deeperBlockers(task: Task | undefined): number[] {
		const blockers = task?.blockedBy?.flatMap((id) => tasks.get(id) ?? []) ?? [];
		return idsOf(blockers.filter((blocker) => task && depthOf(blocker) > depthOf(task)));
	}
	for (const id of found) for (const child of inFile.get(id) ?? deeperBlockers(tasks.get(id))) found.add(child);
	return found;
}
