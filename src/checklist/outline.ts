import { refuseOverLimit } from "../list/enforce-limits.ts";
import { isVisibleText } from "../list/tasks.ts";
import { plainText } from "./inline.ts";
import { BLOCK_START, type Line } from "./scan.ts";
import type { ItemPosition } from "./sections.ts";
import { headingsWithBoxes, NUMBERED_AS_TASK, pairSectionsWithBoxes } from "./sections.ts";
import { subjectOf } from "./task-line.ts";

export interface Outline {
	places: ItemPosition[];
	/** Lines that could have been tasks. */
	leftOut: number[];
	/** Bullets that are neither tasks nor indented under one. */
	hasPlainBullets: boolean;
}

const TITLE = /^(to-? ?dos?|tasks?)( list)?$/i;

/** Makes each section part of its box's task. */
function withSectionsJoined(places: ItemPosition[], boxOfSection: Map<Line, Line>, lines: Line[]): ItemPosition[] {
	const isSection = ({ line }: ItemPosition): boolean => boxOfSection.has(lines[line]);
	const sections = new Map(places.filter(isSection).map((place) => [boxOfSection.get(lines[place.line]), place]));
	for (const place of places) {
		place.section = sections.get(lines[place.line]);
		while (place.parent && isSection(place.parent)) place.parent = place.parent.parent;
	}
	return places.filter((place) => !isSection(place));
}

/** How far a line is nested. A heading holds every item below it, and deeper headings. */
const nestingOf = ({ kind, level, indent }: Line): number => (kind === "heading" ? level - 10 : indent);

/**
 * Finds the tasks among the lines. They are the boxes and the headings that are numbered as tasks. If a file has
 * neither, its outermost bullets are the tasks.
 */
export function outline(lines: Line[]): Outline {
	const hasBox = headingsWithBoxes(lines);
	const boxOfSection = pairSectionsWithBoxes(lines, hasBox);
	const isNumbered = ({ parts }: Line): boolean => NUMBERED_AS_TASK.test(subjectOf(parts));
	const isHeadingTask = (line: Line): boolean =>
		line.kind === "heading" && !boxOfSection.has(line) && (!!line.parts.box || (!hasBox.get(line) && isNumbered(line)));
	const hasHeadingTasks = lines.some(isHeadingTask);
	const takesBullets = !hasHeadingTasks && !lines.some(({ kind }) => kind === "box");

	const result: Outline = { places: [], leftOut: [], hasPlainBullets: false };
	let open: ItemPosition[] = [];
	/** The task that the line before belonged to. */
	let owner: ItemPosition | undefined;
	let headings: { level: number; text: string }[] = [];
	/** A rule ends a phase. A lesser heading that follows it still stands under the greater ones before it. */
	let isAfterRule = false;
	let isExported = false;
	const enclosing = (line: Line): ItemPosition[] =>
		open.filter((place) => nestingOf(lines[place.line]) < nestingOf(line));

	function addTask(line: Line, index: number): void {
		open = enclosing(line);
		const above = isAfterRule ? [] : headings.map(({ text }) => text);
		owner = { line: index, parent: open.at(-1), body: [], headings: above, isExported };
		open.push(owner);
		refuseOverLimit("boxes", result.places.push(owner));
	}

	function addHeading(line: Line, index: number): void {
		if (hasHeadingTasks && isNumbered(line)) result.leftOut.push(index);
		open = enclosing(line);
		owner = open.at(-1);
		if (owner) return void owner.body.push(index);
		const text = plainText(line.parts.title.replace(/\s#+$/, ""));
		isAfterRule = false;
		headings = headings.filter(({ level }) => level < line.level);
		if (line.level > 1 || !TITLE.test(text)) headings.push({ level: line.level, text });
	}

	function addBreak({ kind, text }: Line): void {
		// Between tasks that are headings, a rule is only a separator.
		isAfterRule = kind === "rule" && !hasHeadingTasks;
		if (kind === "marker") [headings, isExported] = [[], text.startsWith(BLOCK_START)];
		[open, owner] = [[], undefined];
	}

	function addProse(line: Line, index: number): void {
		const [previous, next] = [lines[index - 1], lines[index + 1]];
		const isTight = previous !== undefined && previous.kind !== "blank";
		if (owner && isTight && line.kind === "text") return void owner.body.push(index);
		const outermost = open.find((place) => lines[place.line].kind !== "heading");
		open = enclosing(line);
		const holder = open.at(-1);
		if (holder && (lines[holder.line].kind !== "heading" || !outermost)) owner = holder;
		else {
			owner = outermost ?? owner;
			if (line.kind === "bullet") {
				result.hasPlainBullets = true;
				// Such a bullet only names the group of boxes under it, so it describes no task.
				if (next?.kind === "box" && next.indent > line.indent) owner = undefined;
				else if (owner ? outermost && isTight : next?.kind === "box") result.leftOut.push(index);
			}
			if (owner) owner.loose ??= index;
		}
		owner?.body.push(index);
	}

	for (const [index, line] of lines.entries()) {
		const { kind, text, indent } = line;
		const isBulletTask = takesBullets && kind === "bullet" && enclosing(line).length === 0;
		const isInItem = indent >= 2 && open.length > 0;
		if (kind === "hidden" || kind === "blank") continue;
		if (kind === "box" || isBulletTask || isHeadingTask(line) || boxOfSection.has(line)) {
			if (isVisibleText(subjectOf(line.parts))) addTask(line, index);
		} else if (kind === "heading" && !isInItem) addHeading(line, index);
		else if (kind === "marker" || (kind === "rule" && !isInItem)) addBreak(line);
		else {
			addProse(kind === "heading" ? { ...line, kind: "text" } : line, index);
			// A box in an unexpected place, such as a table, is reported to the person.
			if (kind !== "code" && text.replace(/`[^`]*`/g, "").includes("[ ]")) result.leftOut.push(index);
		}
	}
	return { ...result, places: withSectionsJoined(result.places, boxOfSection, lines) };
}
