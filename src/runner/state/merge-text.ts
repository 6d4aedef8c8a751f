import { diff } from "node:util";

/** What has become of each line or word of an older text, and which were put ahead of it. */
interface Edits {
	replacements: Map<number, string[]>;
	insertions: Map<number, string[]>;
}

const [ADDED, KEPT, REMOVED] = [-1, 0, 1];

function editsOf(old: string[], now: string[]): Edits {
	const edits: Edits = { replacements: new Map(), insertions: new Map() };
	let index = 0;
	let removed: number[] = [];
	let added: string[] = [];
	for (const [operation, part] of [...diff(old, now), [KEPT, ""] as const]) {
		if (operation === ADDED) added.push(part);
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
 * Applies the edits that two texts have made to a common older one: line by line, and word by word in a line that both
 * have changed. Where both changed the same word, `winner` decides. Git's merge will not do, since it takes edits of
 * neighbouring lines for a conflict, and a checklist's usually are.
 */
export function mergeTexts(older: string, other: string, winner: string, separator = "\n"): string {
	const parts = older.split(separator);
	const [ofOther, ofWinner] = [other, winner].map((text) => editsOf(parts, text.split(separator)));

	function mergedPart(index: number): string[] {
		const [others, winners] = [ofOther.replacements.get(index), ofWinner.replacements.get(index)];
		const haveBothEditedLine = separator === "\n" && others?.length && winners?.length;
		if (haveBothEditedLine) return [mergeTexts(parts[index], others[0], winners[0], " ")];
		return winners ?? others ?? parts.slice(index, index + 1);
	}

	const merged: string[] = [];
	for (let index = 0; index <= parts.length; index++) {
		const inserted = ofWinner.insertions.get(index) ?? [];
		const others = (ofOther.insertions.get(index) ?? []).filter((part) => !inserted.includes(part));
		merged.push(...others, ...inserted, ...mergedPart(index));
	}
	return merged.join(separator);
}
