import { isSameStanding, marginUnder, openDraft } from "../markdown/draft.ts";
import { contentOfTask, descriptionLines, indented } from "../markdown/format.ts";
import type { Checklist, Item } from "../markdown/parse.ts";
import { allTasks, byId } from "../tasks.ts";
import type { Box, Content, Link, List } from "../types.ts";
import { insertTasks, ownEnd } from "./insert.ts";

const USUAL_BOXES = ["[ ]", "[x]"];

/** The text that the file should have, and its boxes as they should then be read. */
export interface Pushed {
	text: string;
	boxes: Box[];
}

/**
 * Writes what has changed in the list. `read` is the link as of the file's present text, so its written boxes are the
 * checklist's items, one for one. A box that `list` no longer has is removed. Undefined if there is nothing to write.
 */
export function push(list: List, read: Link, checklist: Checklist): Pushed | undefined {
	const { lines, items } = checklist;
	const draft = openDraft(checklist);
	const tasks = byId(allTasks(list));
	const unclaimed = new Map(
		read.boxes.filter(({ isUnwritten }) => !isUnwritten).map(({ id }, index) => [id, items[index]]),
	);
	let isChanged = false;
	let above: Item | undefined;
	let added: Content[] = [];

	function writeAdded(below?: Item): void {
		if (added.length > 0) insertTasks(draft, checklist, added, above, below);
		added = [];
	}

	function writeAnswer({ place }: Item, { text, isUndone }: NonNullable<Box["answer"]>): void {
		isChanged = true;
		const texts = indented(descriptionLines(text), marginUnder(lines[place.line].parts));
		const end = ownEnd(place);
		const first = end - texts.length + 1;
		if (!isUndone) draft.insert("below", end, texts);
		else if (texts.every((line, index) => lines[first + index]?.text === line)) draft.remove(first, end);
	}

	function write(wanted: Box): Box {
		const { answer, ...rest } = wanted;
		const box = answer ? rest : wanted;
		const [task, item] = [tasks.get(box.id), unclaimed.get(box.id)];
		const content = task ? contentOfTask(task) : box;
		if (!item) {
			isChanged = true;
			added.push({ ...content, depth: box.depth });
			return { id: box.id, ...content };
		}
		writeAdded(item);
		above = item;
		unclaimed.delete(box.id);
		if (answer) writeAnswer(item, answer);
		const { subject, status, reason } = content;
		if (subject === box.subject && isSameStanding(content, box)) return box;
		isChanged = true;
		if (subject !== box.subject) draft.reword(item, subject);
		if (isSameStanding(content, box)) return { ...box, subject };
		const oldBox = draft.setStanding({ ...item, subject }, content, box.formerBox);
		return { ...box, subject, status, reason, formerBox: USUAL_BOXES.includes(oldBox) ? box.formerBox : oldBox };
	}

	const boxes = (list.link?.boxes ?? []).map(write);
	writeAdded();
	for (const { place } of unclaimed.values()) {
		const end = ownEnd(place);
		const leavesGap = lines[place.line - 1]?.kind === "blank" && (lines[end + 1]?.kind ?? "blank") === "blank";
		draft.remove(leavesGap ? place.line - 1 : place.line, end);
	}
	return isChanged || unclaimed.size > 0 ? { text: draft.text(), boxes } : undefined;
}
