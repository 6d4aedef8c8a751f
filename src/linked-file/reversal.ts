// A change that writes the linked file saves the lines that it replaced, so that an undo can restore the file exactly.

import { createHash } from "node:crypto";
import type { Reversal } from "../host.ts";

const hashOf = (text: string): string => createHash("sha256").update(text).digest("hex");

/** Each line keeps its line break. */
const linesOf = (text: string): string[] => text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];

export function reversalOf(oldText: string, text: string): Reversal {
	const [old, now] = [linesOf(oldText), linesOf(text)];
	const hash = hashOf(text);
	// A batch of ticks changes lines that may be far apart. Any other change adds or removes lines in one place.
	if (old.length === now.length)
		return { hash, ranges: old.flatMap((was, line) => (was === now[line] ? [] : { line, count: 1, oldText: was })) };
	let line = 0;
	while (old[line] === now[line]) line++;
	while (old.length > line && now.length > line && old.at(-1) === now.at(-1))
		for (const lines of [old, now]) lines.pop();
	return { hash, ranges: [{ line, count: now.length - line, oldText: old.slice(line).join("") }] };
}

/** The text from before the write. Undefined if any byte has changed since. */
export function reversed(text: string, { hash, ranges }: Reversal): string | undefined {
	if (hashOf(text) !== hash) return undefined;
	const lines = linesOf(text);
	for (const { line, count, oldText } of ranges.toReversed()) lines.splice(line, count, oldText);
	return lines.join("");
}
