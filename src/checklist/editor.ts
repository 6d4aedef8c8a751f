import { isFinished } from "../list/marks.ts";
import type { StateAndReason, TaskContent } from "../list/types.ts";
import { bodyLines, indented } from "./format.ts";
import { escapeProse } from "./inline.ts";
import { bareTitle, type LabelStyle, labelFor, labelIn, withLabel } from "./label.ts";
import type { Checklist, ChecklistItem } from "./parse.ts";
import type { Line } from "./scan.ts";
import { NUMBERED_AS_TASK } from "./sections.ts";
import {
	gapFor,
	isMarkedDone,
	isStruckHeading,
	joinLine,
	splitLine,
	stateOfLine,
	subjectOf,
	type TaskLine,
	tickIn,
	withMark,
} from "./task-line.ts";

/** Collects edits to a checklist's text. Every line that is not edited stays the same, byte for byte. */
export interface ChecklistEditor {
	/**
	 * Returns the checkbox that the item had before. `formerBox` is reused if it means the new state, so that an unusual
	 * `[~]` comes back after an undo.
	 */
	setState(item: ChecklistItem, state: StateAndReason, formerBox?: string): string;
	reword(item: ChecklistItem, subject: string): void;
	/** Adds lines above or below a line of the original. */
	insert(side: "above" | "below", index: number, texts: string[]): void;
	remove(first: number, last: number): void;
	/** The lines for a new task, in the style of the existing line `model`. */
	linesFor(content: TaskContent, model: TaskLine): string[];
	text(): string;
}

/**
 * Whether two states look the same in a file. Pending and in progress do, so that starting a task does not change the
 * file.
 */
export function isSameStateInFile(left: StateAndReason, right: StateAndReason): boolean {
	const shown = ({ status }: StateAndReason): string => (status === "in_progress" ? "pending" : status);
	return shown(left) === shown(right) && (left.reason ?? "") === (right.reason ?? "");
}

/**
 * A subject as Markdown. It is written as the person typed it, and escaped only if it would otherwise read back
 * differently.
 */
function titleFor(subject: string): string {
	const isPlain = !/[\p{Cc}<\u2028\u2029]/u.test(subject) && subjectOf(splitLine(`- [ ] ${subject}`)) === subject;
	return isPlain ? subject : escapeProse(subject);
}

function withSubject(line: TaskLine, subject: string, style: LabelStyle): TaskLine {
	const title = withLabel(titleFor(subject), labelIn(line.title), style);
	// A heading counts as a task only if it is numbered like one or has a box. The new title is not struck through.
	const needsBox = !line.box && (!NUMBERED_AS_TASK.test(subject) || isStruckHeading(line));
	return { ...line, title, ...(needsBox && { box: isMarkedDone(line) ? "[x]" : "[ ]", gap: " " }) };
}

/** A line that is at least this long was probably wrapped by an editor. */
const WRAPPING_LENGTH = 60;
const UNFINISHED_PHRASE = /(?:,|\b(?:an?|the|of|to|in|on|for|and|or|with|from|by))$/;

/** Whether an item's sentence or code span goes on in the next line, rather than a description beginning there. */
function isWrapped({ kind, text, parts }: Line, next: Line | undefined): boolean {
	if (kind === "heading" || next?.kind !== "text") return false;
	const [title, following] = [bareTitle(parts.title), next.parts.title];
	const hasOpenCodeSpan = title.split("`").length % 2 === 0;
	if (hasOpenCodeSpan) return true;
	// Two spaces are a line break, and `check:` or `Answer:` begins a line of its own.
	if (/[.!?。！？][*_]*$/.test(title) || text.endsWith("  ") || /^[*_]*\p{L}+[*_]*\s?[:：](?!\/)/u.test(following))
		return false;
	return !/^\p{Lu}/u.test(following) || title.length >= WRAPPING_LENGTH || UNFINISHED_PHRASE.test(title);
}

export const marginUnder = ({ lead }: TaskLine): string => (lead.includes("#") ? "" : lead.replace(/[^\s>]/g, " "));

export function openEditor({ byteOrderMark, lines, items, isDashActive }: Checklist): ChecklistEditor {
	const changed = new Map<number, TaskLine>();
	const removed = new Set<number>();
	const inserted = { above: new Map<number, string[]>(), below: new Map<number, string[]>() };
	const lineBreak = lines[0]?.ending || "\n";
	const taskLines = () => items.values().map(({ place }) => lines[place.line].parts);
	const tick = taskLines().map(tickIn).find(Boolean) ?? "x";
	const emphasis =
		taskLines()
			.map(({ title }) => labelIn(title))
			.find(Boolean)?.text[0] ?? "*";

	function edit({ place, copy }: ChecklistItem, change: (line: TaskLine, style: LabelStyle) => TaskLine): void {
		const hasBoxedSection = place.section && lines[place.section.line].parts.box;
		for (const { line } of [place, copy?.place ?? [], (hasBoxedSection && place.section) || []].flat()) {
			const style = { emphasis, isWrapped: isWrapped(lines[line], lines[line + 1]) };
			changed.set(line, change(changed.get(line) ?? lines[line].parts, style));
		}
	}

	function insert(side: "above" | "below", index: number, texts: string[]): void {
		inserted[side].set(index, [...(inserted[side].get(index) ?? []), ...texts]);
	}

	/** Makes a line show a state, with the smallest change that reads back as that state. */
	function withState(line: TaskLine, state: StateAndReason, style: LabelStyle, formerBox?: string): TaskLine {
		const withBox = (box: string): TaskLine => ({ ...line, box, gap: box ? line.gap || (line.box ? "" : " ") : "" });
		const boxes = [line.box, formerBox ?? line.box, withMark(line.box, isFinished(state.status) ? tick : " ")];
		const bare = bareTitle(line.title);
		const titles = [bare, withLabel(bare, labelFor(state, style), style)];
		const spellings = boxes.flatMap((box) => titles.map((title) => ({ ...withBox(box), title })));
		return (
			[line, ...spellings].find((spelling) => isSameStateInFile(stateOfLine(spelling, isDashActive), state)) ?? line
		);
	}

	return {
		setState(item, state, formerBox) {
			const canLoseBox = NUMBERED_AS_TASK.test(item.subject);
			edit(item, (line, style) => withState(line, state, style, formerBox || canLoseBox ? formerBox : undefined));
			return lines[item.place.line].parts.box;
		},
		reword(item, subject) {
			const { parts } = lines[item.place.line];
			// The old subject was only the beginning of this line, whose text must not be lost.
			if (subjectOf(parts) !== item.subject)
				insert("below", item.place.line, indented([bareTitle(parts.title)], marginUnder(parts)));
			edit(item, (line, style) => withSubject(line, subject, style));
			const heading = item.place.section?.line;
			// Its title is what ties a section to its box.
			if (heading !== undefined && !lines[heading].parts.box)
				changed.set(heading, { ...lines[heading].parts, title: titleFor(subject) });
		},
		insert,
		remove(first, last) {
			for (let index = first; index <= last; index++) removed.add(index);
		},
		linesFor(content, { lead, box }) {
			const blank = { lead, box: withMark(box, " "), gap: gapFor(content), title: "", tail: "" };
			const line = withState(withSubject(blank, content.subject, { emphasis }), content, { emphasis });
			return [joinLine(line), ...indented(bodyLines(content), marginUnder(line))];
		},
		text() {
			const output: { text: string; ending: string }[] = [];
			const add = (texts: string[] = []): unknown => output.push(...texts.map((text) => ({ text, ending: lineBreak })));
			for (const [index, { text, ending }] of lines.entries()) {
				const parts = changed.get(index);
				add(inserted.above.get(index));
				if (!removed.has(index)) output.push({ text: parts ? joinLine(parts) : text, ending: ending || lineBreak });
				add(inserted.below.get(index));
			}
			add(inserted.above.get(lines.length));
			const last = output.at(-1);
			if (last && lines.at(-1)?.ending === "" && !inserted.above.has(lines.length)) last.ending = "";
			return byteOrderMark + output.map(({ text, ending }) => text + ending).join("");
		},
	};
}
