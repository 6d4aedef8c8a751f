import { refuseOverLimit } from "../list/enforce-limits.ts";
import { BULLET, markOf, splitLine, type TaskLine } from "./task-line.ts";

export const BLOCK_START = "<!-- rpiv-todo:start -->";
export const BLOCK_END = "<!-- rpiv-todo:end -->";

/** `hidden` is a comment, front matter, a legend or a heading's underline. */
type Kind = "blank" | "text" | "bullet" | "box" | "heading" | "rule" | "code" | "marker" | "hidden";

export interface Line {
	text: string;
	/** Its line break, as the file has it. */
	ending: string;
	kind: Kind;
	/** In columns. A line of code has the indent of its fence. */
	indent: number;
	/** The level of a heading, and 0 for any other line. */
	level: number;
	parts: TaskLine;
}

const FENCE = new RegExp(String.raw`^[\s>]*(?:${BULLET}\s+)?(\x60{3,}(?=[^\x60]*$)|~{3,})`, "u");
const TAG = /\[[A-WYZ]\]/g;
const RULE = /^ {0,3}([-*_])(?:\s*\1){2,}\s*$/;
const UNDERLINE = /^ {0,3}(=+|-{2,})\s*$/;

function columns(margin: string): number {
	let width = 0;
	for (const character of margin) width += character === "\t" ? 4 - (width % 4) : character === "\u3000" ? 2 : 1;
	return width;
}

function toLine(text: string, ending = ""): Line {
	const parts = splitLine(text);
	const line = { text, ending, parts, indent: columns(/^[\s>]*/.exec(text)?.[0] ?? ""), level: 0 };
	const level = /^ {0,3}(#+)/.exec(parts.lead)?.[1].length;
	if (!text.trim()) return { ...line, kind: "blank" };
	if ([BLOCK_START, BLOCK_END].includes(text.trimEnd())) return { ...line, kind: "marker" };
	if (level) return { ...line, kind: "heading", level };
	if (RULE.test(text)) return { ...line, kind: "rule" };
	if (parts.box) return { ...line, kind: "box" };
	return { ...line, kind: /[^\s>#]\s+$/.test(parts.lead) ? "bullet" : "text" };
}

/** Spec-kit tags tasks with `[P]`, and explains that in a note which begins `- [P]`. Such a letter is no mark. */
function unboxTags(lines: Line[]): void {
	const boxed = lines.filter(({ kind, parts }) => parts.box && (kind === "box" || kind === "heading"));
	const tags = new Set(boxed.flatMap(({ parts }) => parts.title.match(TAG) ?? []));
	for (const line of boxed.filter(({ parts }) => tags.has(`[${markOf(parts)}]`))) {
		const { box, gap, title } = line.parts;
		line.parts = { ...line.parts, box: "", gap: "", title: box + gap + title };
		if (line.kind === "box") line.kind = "bullet";
	}
}

/** If a fence or a comment opens at this line: its kind, and how to tell its last line. */
function opening(
	lines: Line[],
	start: number,
): { kind: Kind; key: string; isLast(index: number): boolean } | undefined {
	const { text, kind, indent } = lines[start];
	if (start === 0 && text.trimEnd() === "---" && /^[\w-]+:/.test(lines[1]?.text ?? "")) {
		return { kind: "hidden", key: "---", isLast: (index) => index > 0 && lines[index].text.trimEnd() === "---" };
	}
	if (kind === "text" && text.trimStart().startsWith("<!--")) {
		return { kind: "hidden", key: "<!--", isLast: (index) => lines[index].text.includes("-->") };
	}
	const fence = FENCE.exec(text)?.[1];
	if (!fence) return undefined;
	const closing = new RegExp(`^[\\s>]*${fence}+\\s*$`);
	// A fence inside an item also ends with that item.
	const endsItem = (next: Line | undefined): boolean => next?.kind === "box" && next.indent < indent;
	const isLast = (index: number): boolean =>
		(index > start && closing.test(lines[index].text)) || endsItem(lines[index + 1]);
	return { kind: "code", key: fence[0], isLast };
}

/**
 * Splits a text into lines, and classifies each. We do not use a Markdown parser, because people write boxes where a
 * parser sees none, and because every byte that we do not edit has to stay. A fence or a comment that never closes
 * counts as plain text, so that it cannot hide boxes.
 */
export function scanLines(text: string): Line[] {
	const pieces = text.split(/(\r\n?|\n)/);
	const lines: Line[] = [];
	for (let index = 0; index < pieces.length; index += 2) {
		if (pieces[index] || pieces[index + 1]) lines.push(toLine(pieces[index], pieces[index + 1]));
	}
	const neverClosed = new Set<string>();
	for (let start = 0; start < lines.length; start++) {
		const line = lines[start];
		const opened = opening(lines, start);
		if (opened && !neverClosed.has(opened.key)) {
			let end = start;
			while (end < lines.length && !opened.isLast(end)) end++;
			if (end === lines.length) neverClosed.add(opened.key);
			else {
				const { indent } = line;
				for (const inside of lines.slice(start, end + 1)) Object.assign(inside, { kind: opened.kind, indent });
				start = end;
				continue;
			}
		}
		if (line.parts.lead.trim()) refuseOverLimit("nesting", line.parts.lead.length);
		const beginsParagraph = start === 0 || lines[start - 1].kind === "blank";
		const underline = UNDERLINE.exec(lines[start + 1]?.text ?? "")?.[1];
		if (underline && beginsParagraph && line.kind === "text" && line.indent === 0) {
			Object.assign(line, { kind: "heading", level: underline[0] === "=" ? 1 : 2 });
			lines[++start].kind = "hidden";
		}
	}
	unboxTags(lines);
	return lines;
}
