import { diff } from "node:util";

/** What has become of each line of an older text, and which lines were put ahead of it. */
interface LineEdits {
	replacements: Map<number, string[]>;
	insertions: Map<number, string[]>;
}

const [ADDED, KEPT, REMOVED] = [-1, 0, 1];

function lineEdits(old: string[], now: string[]): LineEdits {
	const edits: LineEdits = { replacements: new Map(), insertions: new Map() };
	let index = 0;
	let removed: number[] = [];
	let added: string[] = [];
	for (const [operation, line] of [...diff(old, now), [KEPT, ""] as const]) {
		if (operation === ADDED) added.push(line);
		else if (operation === REMOVED) removed.push(index++);
		else {
			for (const place of removed) edits.replacements.set(place, added.splice(0, 1));
			edits.insertions.set(index++, added);
			[removed, added] = [[], []];
		}
	}
	return edits;
}

/**
 * Applies the edits that two texts have made to a common older one. Where both changed the same line, `winner` decides.
 * Git's merge will not do, since it takes edits of neighbouring lines for a conflict, and a checklist's usually are.
 */
export function mergeTexts(older: string, other: string, winner: string): string {
	const lines = older.split("\n");
	const [ofOther, ofWinner] = [other, winner].map((text) => lineEdits(lines, text.split("\n")));
	const merged: string[] = [];
	for (let index = 0; index <= lines.length; index++) {
		const inserted = ofWinner.insertions.get(index) ?? [];
		merged.push(...(ofOther.insertions.get(index) ?? []).filter((line) => !inserted.includes(line)), ...inserted);
		merged.push(
			...(ofWinner.replacements.get(index) ?? ofOther.replacements.get(index) ?? lines.slice(index, index + 1)),
		);
	}
	return merged.join("\n");
}
