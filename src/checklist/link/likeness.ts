import { normalize } from "../../text.ts";

/**
 * Below this, two subjects name different tasks. One word of two in common, as in "Add login" and "Add search", is too
 * little.
 */
export const MIN_LIKENESS = 0.6;

const FILLER_WORDS = new Set(["a", "an", "the", "of", "to", "in", "on", "for", "and", "with"]);

export interface Wording {
	words: string[];
	/**
	 * Each word shares a weight of 1 among its pairs of letters, which allows for typos, and for Chinese without spaces.
	 */
	letterPairs: Map<string, number>;
}

export function wordingOf(subject: string): Wording {
	const all = normalize(subject).match(/[\p{L}\p{M}\d]+/gu) ?? [subject];
	const meaningful = all.filter((word) => !FILLER_WORDS.has(word));
	const words = meaningful.length > 0 ? meaningful : all;
	const letterPairs = new Map<string, number>();
	for (const padded of words.map((word) => ` ${word} `)) {
		for (let index = 1; index < padded.length; index++) {
			const pair = padded.slice(index - 1, index + 1);
			letterPairs.set(pair, (letterPairs.get(pair) ?? 0) + 1 / (padded.length - 1));
		}
	}
	return { words, letterPairs };
}

/** "Paint" is part of "Paint the front door". A single word is also part of a longer word that begins with it. */
function isPartOf(part: Wording, whole: Wording): boolean {
	if (whole.words.length === 1) return part.words.length === 1 && whole.words[0].startsWith(part.words[0]);
	return ` ${whole.words.join(" ")} `.includes(` ${part.words.join(" ")} `);
}

/** From 0 for nothing in common to 1 for the same words: Dice's coefficient over the weighted pairs of letters. */
export function likeness(old: Wording, now: Wording): number {
	let shared = 0;
	for (const [pair, weight] of old.letterPairs) shared += Math.min(weight, now.letterPairs.get(pair) ?? 0);
	const isExtendedOrShortened = isPartOf(old, now) || (now.words.length > 1 && isPartOf(now, old));
	return Math.max((2 * shared) / (old.words.length + now.words.length), isExtendedOrShortened ? MIN_LIKENESS : 0);
}
