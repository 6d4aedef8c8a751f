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
