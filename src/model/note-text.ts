import { truncateHead } from "@earendil-works/pi-coding-agent";
import type { Task } from "../host.ts";
import { isOptional } from "../list/marks.ts";
import { truncateBytes } from "../text.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";

/** Room for a section's last lines, which say what was left out. */
export const FOOTER_BYTES = 120;

export const optionalNote = (task: Task): string => (isOptional(task) ? " (optional)" : "");

export const truncateTaskText = (text: string, bytes: number, { id }: Task): string =>
	truncateBytes(sanitizeTerminalText(text), bytes, `… (cut; use todo get with id ${id})`);

/** The first entries that fit in `bytes`, with a line break after each. An entry of several lines stays whole. */
export function linesWithin(entries: string[], bytes: number): string[] {
	const text = entries.map((entry) => entry.replaceAll("\n", " ")).join("\n");
	return entries.slice(0, truncateHead(text, { maxBytes: bytes - 1, maxLines: Infinity }).outputLines);
}

/** The heading and as many lines as fit, then a count of the rest and how to get it. */
export function section(heading: string, lines: string[], bytes: number, advice: string, max = lines.length): string {
	const shown = linesWithin(lines.slice(0, max), bytes - heading.length - FOOTER_BYTES);
	const rest = shown.length < lines.length ? [`+${lines.length - shown.length} more; ${advice}`] : [];
	return [heading, ...shown, ...rest].join("\n");
}
