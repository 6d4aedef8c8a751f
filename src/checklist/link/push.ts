import { allTasks, byId, contentOfTask } from "../../list/tasks.ts";
import type { Link, List, SyncedTask, TaskContent } from "../../list/types.ts";
import { isSameStateInFile, openEditor } from "../editor.ts";
import type { Checklist, ChecklistItem } from "../parse.ts";
import { insertTasks, ownEnd } from "./insert.ts";
import { writeChecks, writeNotes } from "./under-box.ts";

const USUAL_BOXES = ["[ ]", "[x]"];

/** The file's new text, and what reading that text back should give. */
export interface Pushed {
	text: string;
	syncedTasks: SyncedTask[];
	/** The tasks whose lines it adds or changes. */
	writtenIds: number[];
}

/**
 * Works out the file's new text from what has changed in the list. `read` is the link as it was when the file was last
 * read, so its written tasks correspond one to one with the checklist's items. A task that is no longer in the list's
 * link has its lines removed. The tasks in `skipped` are left for later. Returns undefined if there is nothing to write.
 */
export function push(list: List, read: Link, checklist: Checklist, skipped = new Set<number>()): Pushed | undefined {
	const { lines, items } = checklist;
	const editor = openEditor(checklist);
	const tasks = byId(allTasks(list));
	const unclaimed = new Map(
		read.syncedTasks.filter(({ isUnwritten }) => !isUnwritten).map(({ id }, index) => [id, items[index]]),
	);
	let above: ChecklistItem | undefined;
	let added: TaskContent[] = [];

	function writeAdded(below?: ChecklistItem): void {
		if (added.length > 0) insertTasks(editor, checklist, added, above, below);
		added = [];
	}

	function write(due: SyncedTask): SyncedTask {
		const { dueNotes, areChecksDue } = due;
		let synced = dueNotes || areChecksDue ? { ...due, dueNotes: undefined, areChecksDue: undefined } : due;
		const [task, item] = [tasks.get(synced.id), unclaimed.get(synced.id)];
		const content = task ? contentOfTask(task) : synced;
		if (!item && skipped.has(due.id)) return due;
		if (!item) {
			added.push({ ...content, depth: synced.depth });
			return { id: synced.id, ...content };
		}
		writeAdded(item);
		above = item;
		unclaimed.delete(synced.id);
		if (skipped.has(due.id)) return due;
		if (dueNotes) writeNotes(editor, checklist, item, dueNotes);
		if (areChecksDue) {
			writeChecks(editor, checklist, item, content.checks ?? []);
			synced = { ...synced, checks: content.checks, hasIgnoredChecks: undefined };
		}
		const { subject, status, reason } = content;
		if (subject === synced.subject && isSameStateInFile(content, synced)) return synced;
		if (subject !== synced.subject) editor.reword(item, subject);
		if (isSameStateInFile(content, synced)) return { ...synced, subject };
		const oldBox = editor.setState({ ...item, subject }, content, synced.formerBox);
		return { ...synced, subject, status, reason, formerBox: USUAL_BOXES.includes(oldBox) ? synced.formerBox : oldBox };
	}

	const wanted = list.link?.syncedTasks ?? [];
	const syncedTasks = wanted.map(write);
	const writtenIds = syncedTasks.filter((synced, index) => synced !== wanted[index]).map(({ id }) => id);
	writeAdded();
	for (const { place } of unclaimed.values()) {
		const end = ownEnd(place);
		const leavesGap = lines[place.line - 1]?.kind === "blank" && (lines[end + 1]?.kind ?? "blank") === "blank";
		editor.remove(leavesGap ? place.line - 1 : place.line, end);
	}
	return writtenIds.length + unclaimed.size > 0 ? { text: editor.text(), syncedTasks, writtenIds } : undefined;
}
