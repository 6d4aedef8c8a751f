// New text is written only if reading it again gives the tasks that were meant.
import { sameJson } from "../../json.ts";
import type { Link, List, SyncedTask } from "../../list/types.ts";
import { isSameStateInFile } from "../editor.ts";
import type { Checklist } from "../parse.ts";
import { type Pushed, push } from "./push.ts";

export interface ReadBack extends Pushed {
	checklist: Checklist;
}

type Parse = (text: string, syncedTasks: SyncedTask[]) => Checklist;

/** Undefined if the text would be read as something else. */
function readBack(pushed: Pushed, parse: Parse): ReadBack | undefined {
	const inFile = pushed.syncedTasks.filter(({ isUnwritten }) => !isUnwritten);
	const checklist = parse(pushed.text, inFile);
	const { items } = checklist;
	const isAsMeant = (synced: SyncedTask, index: number): boolean =>
		synced.subject === items[index].subject &&
		isSameStateInFile(synced, items[index]) &&
		sameJson(synced.checks, items[index].checks);
	if (items.length !== inFile.length || !inFile.every(isAsMeant)) return undefined;
	// The file does not tell pending from in progress, so the link remembers whichever of the two it shows.
	let place = 0;
	const syncedTasks = pushed.syncedTasks.map((synced) => {
		const { status } = synced.isUnwritten ? synced : items[place++];
		return status === synced.status ? synced : { ...synced, status };
	});
	return { ...pushed, syncedTasks, checklist };
}

/**
 * Like `push`, but leaves out the tasks whose lines would not read back, so that those hold up no others. `written` is
 * undefined if nothing is left to write.
 */
export function pushWhatReadsBack(
	list: List,
	read: Link,
	checklist: Checklist,
	parse: Parse,
): { written?: ReadBack; unwritableIds: number[] } {
	const all = push(list, read, checklist);
	let written = all && readBack(all, parse);
	if (!all || written) return { written, unwritableIds: [] };

	let skipped = new Set(all.writtenIds);
	/** Tries the tasks by halves, since each try reads the whole file. */
	function tryWriting(ids: number[]): void {
		const others = skipped.difference(new Set(ids));
		const pushed = push(list, read, checklist, others);
		const better = pushed && readBack(pushed, parse);
		if (better) [written, skipped] = [better, others];
		else if (ids.length > 1)
			for (const half of [ids.slice(0, ids.length / 2), ids.slice(ids.length / 2)]) tryWriting(half);
	}
	tryWriting(all.writtenIds);
	return { written, unwritableIds: [...skipped] };
}
