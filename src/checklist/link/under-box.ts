// Writes a person's notes and checks under a task's box.

import { type ChecklistEditor, marginUnder } from "../editor.ts";
import { checkLine, descriptionLines, indented, withCheckCommand } from "../format.ts";
import { bodyLinesOf, type Checklist, type ChecklistItem, checkIn } from "../parse.ts";
import { ownEnd } from "./insert.ts";

export function writeNote(editor: ChecklistEditor, { lines }: Checklist, { place }: ChecklistItem, text: string): void {
	editor.insert("below", ownEnd(place), indented(descriptionLines(text), marginUnder(lines[place.line].parts)));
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
