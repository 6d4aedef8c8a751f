import type { Marks, State } from "../host.ts";
import { isFinished } from "../list/marks.ts";
import type { StateAndReason } from "../list/types.ts";
import { plainText, splitTail } from "./inline.ts";
import { bareTitle, labelIn } from "./label.ts";

/** A line, split into pieces. Joining them gives the line back exactly. */
export interface TaskLine {
	/** The indent and the bullet, or a heading's marks. */
	lead: string;
	/** The checkbox, or "" if the line has none. */
	box: string;
	/** What lies between the box and the title. A star there marks the task as optional. */
	gap: string;
	/** The subject as it is written, with any label. */
	title: string;
	tail: string;
}

export const BULLET = String.raw`(?:[-*+•]|\d{1,9}[.)])`;
const LEAD = new RegExp(String.raw`^\s*(?:#{1,6}\s+|(?:(?:>|${BULLET}(?=[\s[［\\]))\s*){0,200})`, "u");
/** The star is Kiro's mark for an optional task. */
const BOX = /^(\\?[[［]\s{0,2}(?:([^\s\\\]］]\ufe0f?)\s{0,2})?\\?[\]］])((?:\\?\*(?=\s))?\s*)/u;
const MARK = /(?<=[[［]\s*)[^\s\\\]］]\ufe0f?/u;
const TICK = /[x✓✔✅☑]/iu;
const MARK_STATES: Record<string, State> = { "/": "in_progress", "-": "deleted", "!": "waiting" };

export function splitLine(line: string): TaskLine {
	const [lead = ""] = LEAD.exec(line) ?? [];
	let [, box = "", mark = "", gap = ""] = BOX.exec(line.slice(lead.length)) ?? [];
	const isLink = mark && !gap && /[([:]/.test(line[lead.length + box.length] ?? "");
	// Without a bullet, `[1]` is more likely a footnote.
	const isFootnote = mark && !TICK.test(mark) && !MARK_STATES[mark] && !/[^\s>]/.test(lead);
	if (isLink || isFootnote) [box, gap] = ["", ""];
	const [title, tail] = splitTail(line.slice(lead.length + box.length + gap.length));
	return { lead, box, gap, title, tail };
}

export const joinLine = ({ lead, box, gap, title, tail }: TaskLine): string => lead + box + gap + title + tail;

export const markOf = ({ box }: TaskLine): string => MARK.exec(box)?.[0] ?? "";

export const gapFor = ({ optional }: Marks): string => (optional ? "* " : " ");

export const tickIn = ({ box }: TaskLine): string | undefined => TICK.exec(box)?.[0];

export const withMark = (box: string, mark: string): string =>
	(box || "[ ]").replace(MARK.test(box) ? MARK : /(?<=[[［])\s?/u, mark);

export const subjectOf = (line: TaskLine): string => plainText(bareTitle(line.title));

const DONE_WORD = "done|completed?|finished|已?完成|已?完了(?:済み?)?|済み?|완료됨?";
const DATE = String.raw`\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}日?`;
const PUNCTUATION = String.raw`[\s*_()（）[\].,!:–—-]{0,6}`;
/** After the mark there may be a word for "done", or a date. Any other text makes the mark part of the subject. */
const CLOSING_TICK = new RegExp(
	String.raw`(?<=\S)\s{0,9}[✅✔]\ufe0f?(?:${PUNCTUATION}(?:${DONE_WORD}|${DATE})){0,2}${PUNCTUATION}$`,
	"iu",
);

/** For a heading that is a task: a tick at its end is no part of its subject, and stays when that is reworded. */
export function withTickInTail(line: TaskLine): TaskLine {
	const tick = CLOSING_TICK.exec(line.title)?.[0] ?? "";
	return { ...line, title: line.title.slice(0, line.title.length - tick.length), tail: tick + line.tail };
}

export const isStruckHeading = ({ lead, title }: TaskLine): boolean => lead.includes("#") && /^~~[^~]+~~$/.test(title);

/** Whether a heading says that it is done, by a tick at its end or by being struck through. A box wins over that. */
export const isMarkedDone = (line: TaskLine): boolean =>
	!line.box && (/^\s*[✅✔]/u.test(line.tail) || isStruckHeading(line));

/** With `isDashActive`, `[-]` means in progress rather than dropped. */
export function stateOfLine(line: TaskLine, isDashActive: boolean): StateAndReason {
	let boxed: State = tickIn(line) || isMarkedDone(line) ? "completed" : (MARK_STATES[markOf(line)] ?? "pending");
	if (isDashActive && boxed === "deleted") boxed = "in_progress";
	const label = labelIn(line.title);
	// If the box contradicts the label, a person has ticked or unticked it since the label was written, so the box wins.
	if (!label || isFinished(boxed) !== (label.status === "deleted")) return { status: boxed };
	return { status: label.status, ...(label.reason && { reason: label.reason }) };
}
