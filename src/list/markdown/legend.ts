import { normalize } from "../../text.ts";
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
const INTRODUCTION = /\b(?:legend|key|status(?:es)?|marks|markers)\b|图例/i;
const LONGEST_TEXT = 100;
const MAX_WORDS_FOR_OWN_MARK = 4;

function namesState({ parts }: Line): boolean {
	const name = parts.title.length <= LONGEST_TEXT && NAME_IN_TEXT.exec(normalize(subjectOf(parts)))?.[1];
	return !!name && STATE_NAME.test(name);
}

/** An author who invents a mark, such as `[?]`, may also name its state in words that we do not know. */
const explainsOwnMark = ({ parts }: Line): boolean =>
	markOf(parts) !== "" && !tickIn(parts) && parts.title.split(" ").length <= MAX_WORDS_FOR_OWN_MARK;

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

/** The indexes of the boxes that only explain the file's marks: ahead of all work, or under a word such as "Legend". */
export function findLegend(lines: Line[]): number[] {
	const written = [...lines.keys()].filter((index) => lines[index].kind !== "blank");
	const boxes = written.filter((index) => lines[index].kind === "box");
	const introduced = written.filter((index, place) => {
		const above = lines[written[place - 1]];
		return (
			lines[index].kind === "box" &&
			above?.kind !== "box" &&
			lines[written[place + 1]]?.kind === "box" &&
			INTRODUCTION.test(above?.text ?? "")
		);
	});
	const legend = [...new Set([...boxes.slice(0, 1), ...introduced])].flatMap((start) => legendAt(lines, start));
	return legend.length < boxes.length ? legend : [];
}
