import type { Task } from "../../upstream/schema.ts";
import type { Content } from "../markdown/parse.ts";
import { byId, type List } from "../tasks.ts";

/** What the linked file said of a task when it was last read. Each side's changes are found by comparing with it. */
export interface Box extends Content {
	id: number;
	/** How the box was spelt before we changed it, if that was unusual. */
	formerBox?: string;
	/** The task belongs in the file, and has yet to be written there. */
	isUnwritten?: true;
	/** The file changed or removed a check while the model was at work, and the task has kept its own. */
	hasIgnoredChecks?: true;
	/** Lines that have yet to be written under the box, or to be taken out again. */
	answer?: { text: string; isUndone: boolean };
}

export interface Link {
	/** Relative to the session's folder, if it lies in it. */
	path: string;
	/** In the file's order. */
	boxes: Box[];
}

export const fileIds = ({ link }: List): Set<number> => new Set(link?.boxes.map(({ id }) => id));

/**
 * The list with those of the file's archived tasks that are `wanted` back in it. Each goes after the listed tasks that
 * come before it in the file.
 */
export function unfolded(list: List, isWanted: (task: Task) => boolean): List {
	const { link, tasks, archive } = list;
	if (!link || archive.length === 0) return list;
	const archived = byId(archive.filter(isWanted));
	const places = new Map(tasks.map(({ id }, index) => [id, index]));
	const ids = fileIds(list);
	const firstOfFile = tasks.findIndex(({ id }) => ids.has(id));
	const ahead: Task[][] = Array.from({ length: tasks.length + 1 }, () => []);
	let place = firstOfFile < 0 ? tasks.length : firstOfFile;
	for (const { id } of link.boxes) {
		const task = archived.get(id);
		if (task) ahead[place].push(task);
		else place = Math.max(place, (places.get(id) ?? -1) + 1);
	}
	return {
		...list,
		tasks: ahead.flatMap((entering, index) => entering.concat(tasks[index] ?? [])),
		archive: archive.filter(({ id }) => !(archived.has(id) && ids.has(id))),
	};
}
