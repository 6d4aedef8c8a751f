// Writes a person's notes and checks under a task's box.

import type { DueNote } from "../../list/types.ts";
import { type ChecklistEditor, marginUnder } from "../editor.ts";
import { checkLine, descriptionLines, indented, withCheckCommand } from "../format.ts";
import { bodyLinesOf, type Checklist, type ChecklistItem, checkIn } from "../parse.ts";
import { ownEnd } from "./insert.ts";

/** An undo removes the lines that its note added, unless they have been edited since. */
export function writeNotes(
	editor: ChecklistEditor,
	{ lines }: Checklist,
	{ place }: ChecklistItem,
	notes: DueNote[],
): void {
	const linesOf = (text: string): string[] => indented(descriptionLines(text), marginUnder(lines[place.line].parts));
	const added: string[] = [];
	let inFile = place.body;
	for (const { text, isUndone } of notes) {
		if (!isUndone) added.push(text);
		else if (added.at(-1) === text) added.pop();
		else {
			const texts = linesOf(text);
			const first = inFile.findLast((start) => texts.every((line, index) => lines[start + index]?.text === line));
			if (first === undefined) continue;
			editor.remove(first, first + texts.length - 1);
			inFile = inFile.filter((index) => index < first);
		}
	}
	editor.insert("below", ownEnd(place), added.flatMap(linesOf));
}

/** A check line that is there already keeps its place and its spelling. */
export function writeChecks(
	editor: ChecklistEditor,
	{ lines }: Checklist,
	item: ChecklistItem,
	commands: string[],
): void {
	const places = item.copy ? [item.place, item.copy.place] : [item.place];
	const checkLines = places.flatMap(bodyLinesOf).filter((index) => checkIn(lines[index]));
	for (const [rank, index] of checkLines.entries()) {
		if (checkIn(lines[index]) === commands[rank]) continue;
		editor.remove(index, index);
		if (commands[rank]) editor.insert("above", index, [withCheckCommand(lines[index].text, commands[rank])]);
	}
	const margin = marginUnder(lines[item.place.line].parts);
	editor.insert("below", ownEnd(item.place), indented(commands.slice(checkLines.length).map(checkLine), margin));
}
