// Small pieces of text that the runner's messages share.

import { formatIds } from "../../list/tasks.ts";

/** Text as one word of a POSIX shell's command. */
export const shellQuote = (text: string): string => `'${text.replaceAll("'", String.raw`'\''`)}'`;

export const shortHash = (hash: string): string => hash.slice(0, 7);

export function durationText(ms: number): string {
	const seconds = Math.round(ms / 1000);
	return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

/** `#1 is` or `#1, #3 are`. */
export const idsAre = (ids: number[]): string => `${formatIds(ids)} ${ids.length === 1 ? "is" : "are"}`;

const NAMES_FAILURE = /[✖✗●]|\bnot ok\b|\b(fail(ed|ure|ing)?|error|panicked)\b|[a-z](error|exception)\b/i;
/** A stack frame, a test that passed, a count, or a title above the failures. */
const ONLY_MENTIONS_IT = /^\s*(at |[✔✓ℹ#>]|ok\b)|\b0 (fail|error)|failing tests:/i;

/** The lines of a command's output that name what failed, each once. */
export function failureLinesIn(output: string): string[] {
	const lines = output.split("\n").filter((line) => NAMES_FAILURE.test(line) && !ONLY_MENTIONS_IT.test(line));
	return [...new Set(lines.map((line) => line.trim()))];
}
