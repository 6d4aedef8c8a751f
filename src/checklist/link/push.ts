// Works out a linked file's new text from a change of the list. `pull.ts` goes the other way.

import type { Task } from "../../host.ts";
import { sameJson } from "../../json.ts";
import { checksOf, reasonOf, stateOf } from "../../list/marks.ts";
import { allTasks, byId, changedIds, contentOfTask, findTasks, idsOf } from "../../list/tasks.ts";
import type { Link, List, SyncedTask, TaskContent } from "../../list/types.ts";
import { boxesById, fileIds } from "../../list/views.ts";
import { isSameStateInFile, openEditor } from "../editor.ts";
import type { Checklist, ChecklistItem } from "../parse.ts";
import { insertTasks } from "./insert.ts";
import { writeChecks, writeNote } from "./under-box.ts";

const USUAL_BOXES = ["[ ]", "[x]"];

/** What is to be written. */
export interface BoxEdits {
	/** The tasks whose boxes are added or changed, as they are to be. */
	tasks: Map<number, Task>;
	/** Those among them whose check lines are replaced. */
	checkIds: number[];
	note?: { id: number; text: string };
}

/** The file's new text, and what reading that text back should give. */
export interface Pushed {
	text: string;
	syncedTasks: SyncedTask[];
}

const isSameLine = (task: Task, box: TaskContent): boolean =>
	task.subject === box.subject && isSameStateInFile({ status: stateOf(task), reason: reasonOf(task) }, box);

/** The part of a change that belongs in the file. `checkedId` is the task whose checks the person has set. */
export function boxEditsBetween(before: List, after: List, note: BoxEdits["note"], checkedId?: number): BoxEdits {
	const [oldBoxes, ids] = [boxesById(before), fileIds(after)];
	const candidates = [...changedIds(before, after), ...ids.difference(oldBoxes), note?.id, checkedId];
	const [old, now] = [findTasks(before, candidates), findTasks(after, candidates)];
	const hasNewChecks = (task: Task): boolean =>
		task.id === checkedId && !sameJson(checksOf(task), oldBoxes.get(task.id)?.checks ?? []);
	function isWritten(task: Task): boolean {
		const was = oldBoxes.has(task.id) && old.get(task.id);
		return !was || !isSameLine(task, contentOfTask(was)) || task.id === note?.id || hasNewChecks(task);
	}
	const tasks = [...now.values()].filter((task) => ids.has(task.id) && isWritten(task));
	return { tasks: byId(tasks), checkIds: idsOf(tasks.filter(hasNewChecks)), note };
}

/**
 * The boxes that say something else than their tasks. That happens only where the runner has overruled the file, or a
 * commit has failed after its tick was written.
 */
export function boxesToRepair(list: List): BoxEdits {
	const boxes = boxesById(list);
	const checkIds = [...boxes.values()].filter((box) => box.hasIgnoredChecks).map(({ id }) => id);
	function differs(task: Task): boolean {
		const box = boxes.get(task.id);
		return box !== undefined && (box.hasIgnoredChecks === true || !isSameLine(task, box));
	}
	return { tasks: byId(allTasks(list).filter(differs)), checkIds };
}

/** `read` is the link as `checklist` gave it. `wanted` is the same, with any new boxes in their places. */
export function push({ tasks, checkIds, note }: BoxEdits, wanted: Link, read: Link, checklist: Checklist): Pushed {
	const editor = openEditor(checklist);
	const items = new Map(read.syncedTasks.map(({ id }, index) => [id, checklist.items[index]]));
	let above: ChecklistItem | undefined;
	let added: TaskContent[] = [];

	function writeAdded(below?: ChecklistItem): void {
		if (added.length > 0) insertTasks(editor, checklist, added, above, below);
		added = [];
	}

	function editBox(item: ChecklistItem, box: SyncedTask, content: TaskContent): SyncedTask {
		const { subject, status, reason } = content;
		const edited = checkIds.includes(box.id)
			? { ...box, subject, checks: content.checks, hasIgnoredChecks: undefined }
			: { ...box, subject };
		if (note?.id === box.id) writeNote(editor, checklist, item, note.text);
		if (checkIds.includes(box.id)) writeChecks(editor, checklist, item, content.checks ?? []);
		if (subject !== box.subject) editor.reword(item, subject);
		if (isSameStateInFile(content, box)) return edited;
		const oldBox = editor.setState({ ...item, subject }, content, box.formerBox);
		return { ...edited, status, reason, formerBox: USUAL_BOXES.includes(oldBox) ? box.formerBox : oldBox };
	}

	const syncedTasks = wanted.syncedTasks.map((box) => {
		const [task, item] = [tasks.get(box.id), items.get(box.id)];
		if (!item) {
			added.push(box);
			return box;
		}
		writeAdded(item);
		above = item;
		return task ? editBox(item, box, contentOfTask(task)) : box;
	});
	writeAdded();
	return { text: editor.text(), syncedTasks };
}

/** The boxes, if reading the new text has given the `items` that were meant. Otherwise it must not be written. */
export function readBack(
	{ syncedTasks }: Pushed,
	items: ChecklistItem[],
	{ note }: BoxEdits,
): SyncedTask[] | undefined {
	function isAsMeant(box: SyncedTask, index: number): boolean {
		const { subject, checks, description = "" } = items[index];
		const hasNote = note?.id !== box.id || note.text.split("\n").every((line) => description.includes(line.trim()));
		return hasNote && box.subject === subject && isSameStateInFile(box, items[index]) && sameJson(box.checks, checks);
	}
	if (items.length !== syncedTasks.length || !syncedTasks.every(isAsMeant)) return undefined;
	// The file does not tell pending from in progress, so the link remembers whichever of the two it shows.
	return syncedTasks.map((box, index) =>
		box.status === items[index].status ? box : { ...box, status: items[index].status },
	);
}
