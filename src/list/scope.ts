import type { Task } from "../upstream/schema.ts";
import { headingsIn, isUnder } from "./headings.ts";
import { depthOf } from "./marks.ts";
import { allTasks, byId, idsOf } from "./tasks.ts";
import type { List } from "./types.ts";

/** The part of a list that `--only` chose. With neither field it is the whole list. */
export interface Scope {
	only?: number[];
	/**
	 * The heading that `--only` named, preceded by the headings above it. A box that is added under it later is in scope
	 * too.
	 */
	heading?: string[];
}

/** For each entry of a nested list, the indexes of its direct children. */
export function childrenIn(entries: { depth?: number }[]): number[][] {
	const children = entries.map((): number[] => []);
	const lastAtDepth: number[] = [];
	for (const [index, { depth = 0 }] of entries.entries()) {
		children[lastAtDepth[depth - 1]]?.push(index);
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

/** Returns a function that tells whether a task of this list is in scope. */
export function scopeTest(list: List, { only, heading }: Scope): (id: number) => boolean {
	if (!only) return () => true;
	const headingsOf = headingsIn(list);
	const underHeading = heading ? allTasks(list).filter((task) => isUnder(headingsOf(task), heading)) : [];
	const ids = withNested(list, [...only, ...idsOf(underHeading)]);
	return (id) => ids.has(id);
}
