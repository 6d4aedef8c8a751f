// Headings that stand for a task, rather than for a group of tasks.

import { normalize } from "../text.ts";
import { BLOCK_START, type Line } from "./scan.ts";
import { subjectOf } from "./task-line.ts";

/** Where a task stands in its file. The numbers are indexes of lines. */
export interface ItemPosition {
	line: number;
	parent?: ItemPosition;
	/**
	 * The lines of its description. Those from line `loose` on are prose that follows the item without being indented
	 * under it.
	 */
	body: number[];
	loose?: number;
	/** The headings above it, outermost first. */
	headings: string[];
	isExported: boolean;
	/** The heading, elsewhere in the file, whose section describes this box. */
	section?: ItemPosition;
}

/** A sign ahead of a heading's number, as in `✅ Step 4`, is often only decoration. */
const LEADING_SIGN = /^\p{Extended_Pictographic}\ufe0f?\s*/u;
export const NUMBERED_AS_TASK = /^(?:\p{Extended_Pictographic}\ufe0f?\s*)?(?:task|step|任务|步骤)[\s_-]*#?\d/iu;
const STEP_NUMBER = /^(?:task|step|phase|任务|步骤)[\s_-]*#?\d+(?:\.\d+)*[a-z]?\b/u;
const NUMBERING = new RegExp(String.raw`(?:${STEP_NUMBER.source}|^\d+(?:\.\d+)*(?=[.):\s]))[\s.):–—-]*`, "u");

/** Every heading, and whether it has a box in its section. */
export function headingsWithBoxes(lines: Line[]): Map<Line, boolean> {
	const hasBox = new Map<Line, boolean>();
	let above: Line[] = [];
	for (const line of lines) {
		if (line.kind === "marker") above = [];
		if (line.kind === "box") for (const heading of above) hasBox.set(heading, true);
		if (line.kind !== "heading") continue;
		above = [...above.filter(({ level }) => level < line.level), line];
		hasBox.set(line, false);
	}
	return hasBox;
}

/** An overview may link to its sections, as in `[Parser](#parser)`. */
const titleOf = ({ parts }: Line): string => normalize(subjectOf(parts)).replace(/^\[([^\]]*)\]\(#[^)]*\)$/, "$1");

const stepNumberIn = (words: string): string | undefined => STEP_NUMBER.exec(words)?.[0].replace(/[\s#_-]/g, "");

/** From the surest to the least sure. */
const SAME_STEP_KEYS: ((words: string) => string | undefined)[] = [
	(words) => words,
	(words) => words.replace(NUMBERING, ""),
	stepNumberIn,
];

/**
 * A plan may list its steps as boxes, and then give each a section. Returns each such heading with its box: the only
 * one that has the same title, or else the same step number.
 */
export function pairSectionsWithBoxes(lines: Line[], hasBox: Map<Line, boolean>): Map<Line, Line> {
	const pairs = new Map<Line, Line>();
	const headings = [...hasBox.keys()].filter((heading) => !hasBox.get(heading));
	if (headings.length === 0) return pairs;
	let isExported = false;
	const boxes = lines.filter(({ kind, text }) => {
		if (kind === "marker") isExported = text.startsWith(BLOCK_START);
		return kind === "box" && !isExported;
	});
	const unpaired = new Map([...headings, ...boxes].map((line) => [line, titleOf(line).replace(LEADING_SIGN, "")]));
	for (const keyOf of SAME_STEP_KEYS) {
		for (const [key, group] of Map.groupBy(unpaired, ([, words]) => keyOf(words))) {
			const [heading, box] = group.map(([line]) => line);
			if (!key || group.length !== 2 || heading.kind !== "heading" || box.kind !== "box") continue;
			pairs.set(heading, box);
			unpaired.delete(heading);
			unpaired.delete(box);
		}
	}
	return pairs;
}

/**
 * An overview may name a step that has no section yet, as in `- ❌ Step 2: Paint`. Returns the indexes of such bullets.
 * One that describes a task is no step of the plan, and one without a sign counts only where headings are steps.
 */
export function findUnreadSteps(lines: Line[], places: ItemPosition[]): number[] {
	const withoutSign = (line: Line): string => titleOf(line).replace(/^[^\p{L}]+/u, "");
	const bullets = [...lines.keys()].filter(
		(index) => lines[index].kind === "bullet" && NUMBERED_AS_TASK.test(withoutSign(lines[index])),
	);
	if (bullets.length === 0) return [];
	const taskLines = places.flatMap(({ line, section }) => (section ? [line, section.line] : line));
	const described = places.flatMap(({ body, loose = Infinity }) => body.filter((index) => index < loose));
	const taken = new Set([...taskLines, ...described, ...places.flatMap(({ section }) => section?.body ?? [])]);
	const numbers = new Set(taskLines.map((index) => stepNumberIn(withoutSign(lines[index]))));
	const areHeadingsSteps = places.some(({ line }) => lines[line].kind === "heading");
	return bullets.filter((index) => {
		const [title, words] = [titleOf(lines[index]), withoutSign(lines[index])];
		if (taken.has(index) || /[✅✔]/u.test(title) || numbers.has(stepNumberIn(words) ?? words)) return false;
		return areHeadingsSteps || /^\p{Extended_Pictographic}/u.test(title);
	});
}
