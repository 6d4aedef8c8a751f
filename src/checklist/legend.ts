import { normalize } from "../text.ts";
import type { Line } from "./scan.ts";
import { markOf, subjectOf, tickIn } from "./task-line.ts";

/** No plain verbs, so that "Review" and "Test" stay tasks. */
const STATE_WORDS = [
	"started|begun|to-? ?do|open|pending|planned|queued|unchecked|incomplete|unfinished|optional",
	"in[ -]progress|worked on|doing|active|ongoing|wip|under ?way|partial(?:ly)?|partly|half",
	"stuck|blocked|waiting|on hold|paused|deferred|postponed|failed|(?:in|needs|under) (?:review|attention)",
	"done|completed?|finished|verified|tested|checked|cancell?ed|dropped|skipped|abandoned|obsolete|won'?t (?:do|fix)",
	"未开始|待办|未完成|进行中|已?完成|已?阻塞|等待中|已?取消|已?跳过",
];
const JOINING_WORDS = "not|yet|to be|being|currently|work|task|item|is|or|and";
const STATE_NAME = new RegExp(`^(?:(?:${STATE_WORDS.join("|")}|${JOINING_WORDS})(?:[ ,/.]+|$))+$`);
/** An explanation may follow the state's name, in brackets or after a dash. */
const NAME_IN_TEXT = /^[^\p{L}]*(.*?)(?: ?\(.*| [-–—] .*)?$/u;
const LEGEND_WORD = "key|status(?:es)?|marks|markers";
/** A line such as "Status filters" may stand above a legend, but it takes more than that line to make one. */
const MAY_INTRODUCE = new RegExp(String.raw`\b(?:legend|${LEGEND_WORD})\b|图例`, "i");
const INTRODUCES = new RegExp(String.raw`\blegend\b|图例|^\W*(?:(?:task|checkbox|${LEGEND_WORD})\b\W*)+$`, "i");
const LONGEST_TEXT = 100;
const MAX_WORDS_FOR_OWN_MARK = 4;

function namesState({ parts }: Line): boolean {
	const name = parts.title.length <= LONGEST_TEXT && NAME_IN_TEXT.exec(normalize(subjectOf(parts)))?.[1];
	return !!name && STATE_NAME.test(name);
}

const hasOwnMark = ({ parts }: Line): boolean => markOf(parts) !== "" && !tickIn(parts);

/** An author who invents a mark, such as `[?]`, may also name its state in words that we do not know. */
const explainsOwnMark = (line: Line): boolean =>
	hasOwnMark(line) && line.parts.title.split(" ").length <= MAX_WORDS_FOR_OWN_MARK;

/**
 * The indexes of a legend that begins at line `start`: two or more boxes that each have a different mark and name a
 * state. Empty if there is none.
 */
function legendAt(lines: Line[], start: number): number[] {
	const byMark = new Map<string, number>();
	for (let index = start; ["box", "blank"].includes(lines[index]?.kind); index++) {
		const line = lines[index];
		if (line.kind === "blank") continue;
		const fits = namesState(line) || (explainsOwnMark(line) && lines[index - 1]?.kind === "box");
		if (!fits || byMark.has(markOf(line.parts))) break;
		byMark.set(markOf(line.parts), index);
	}
	const legend = [...byMark.values()];
	return legend.filter((index) => namesState(lines[index])).length > 1 ? legend : [];
}

/** The lines that are indented under a box or a bullet. */
function nestedLines(written: Line[]): Set<Line> {
	const nested = new Set<Line>();
	let outermost: Line | undefined;
	for (const line of written) {
		const isInItem = outermost && ["box", "bullet"].includes(outermost.kind) && line.indent > outermost.indent;
		if (isInItem) nested.add(line);
		else outermost = line;
	}
	return nested;
}

/** A legend does not take a box that is needed for one of the `linkedSubjects`. */
function sparingLinkedTasks(legends: number[][], lines: Line[], linkedSubjects: string[]): number[][] {
	if (legends.length === 0) return legends;
	const inLegend = new Set(legends.flat());
	const otherBoxes = lines.filter(({ kind }, index) => kind === "box" && !inLegend.has(index));
	const boxes = Map.groupBy(otherBoxes, ({ parts }) => subjectOf(parts));
	const tasks = Map.groupBy(linkedSubjects, (subject) => subject);
	const isNeeded = (subject: string): boolean => (tasks.get(subject)?.length ?? 0) > (boxes.get(subject)?.length ?? 0);
	return legends.filter((legend) => !legend.some((index) => isNeeded(subjectOf(lines[index].parts))));
}

/**
 * The indexes of the boxes that only explain the file's marks. In doubt they are tasks, since an extra task is seen and
 * a lost one is not.
 */
export function findLegend(lines: Line[], linkedSubjects: string[]): number[] {
	const written = [...lines.keys()].filter((index) => lines[index].kind !== "blank");
	const boxes = written.filter((index) => lines[index].kind === "box");
	const nested = nestedLines(written.map((index) => lines[index]));
	const legends = written.flatMap((start, place) => {
		const above = lines[written[place - 1]];
		if (lines[start].kind !== "box" || above?.kind === "box") return [];
		const legend = start === boxes[0] || MAY_INTRODUCE.test(above.text) ? legendAt(lines, start) : [];
		const isIntroduced = above !== undefined && above.text.length <= LONGEST_TEXT && INTRODUCES.test(above.text);
		const isEvident = isIntroduced || legend.some((index) => hasOwnMark(lines[index]));
		return legend.length > 0 && isEvident && !legend.some((index) => nested.has(lines[index])) ? [legend] : [];
	});
	const legend = sparingLinkedTasks(legends, lines, linkedSubjects).flat();
	return legend.length < boxes.length ? legend : [];
}
