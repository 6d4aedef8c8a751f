import { isFinished, type State } from "../marks.ts";
import type { Standing } from "../types.ts";
import { escapeProse, escapeText, plainText, splitTail } from "./inline.ts";

/** One task's line, in pieces that join to give it back. */
export interface TaskLine {
	/** The indent and the bullet, or a heading's marks. */
	lead: string;
	/** Empty if it has none. */
	box: string;
	gap: string;
	title: string;
	label: string;
	tail: string;
}

export const BULLET = String.raw`(?:[-*+•]|\d{1,9}[.)])`;
const LEAD = new RegExp(String.raw`^\s*(?:#{1,6}\s+|(?:(?:>|${BULLET}(?=[\s[［\\]))\s*){0,200})`, "u");
/** The star is Kiro's mark for an optional task. */
const BOX = /^(\\?[[［]\s{0,2}(?:([^\s\\\]］]\ufe0f?)\s{0,2})?\\?[\]］])((?:\\?\*(?=\s))?\s*)/u;
const MARK = /(?<=[[［]\s*)[^\s\\\]］]\ufe0f?/u;
const TICK = /[x✓✔✅☑]/iu;
const MARK_STATES: Record<string, State> = { "/": "in_progress", "-": "deleted", "!": "waiting" };

/** GitHub draws only `[ ]` and `[x]` as boxes, so the other states follow the subject. */
const STATE_LABELS: Partial<Record<State, string>> = {
	in_progress: "in progress",
	waiting: "waiting",
	deleted: "dropped",
};
const LABEL = new RegExp(String.raw` \*\((${Object.values(STATE_LABELS).join("|")})(?:: ((?:[^*\\]|\\.)*))?\)\*$`);

export function splitLine(line: string): TaskLine {
	const [lead = ""] = LEAD.exec(line) ?? [];
	let [, box = "", mark = "", gap = ""] = BOX.exec(line.slice(lead.length)) ?? [];
	const isLink = mark && !gap && /[([:]/.test(line[lead.length + box.length] ?? "");
	// Without a bullet, `[1]` is more likely a footnote.
	const isFootnote = mark && !TICK.test(mark) && !MARK_STATES[mark] && !/[^\s>]/.test(lead);
	if (isLink || isFootnote) [box, gap] = ["", ""];
	const [text, tail] = splitTail(line.slice(lead.length + box.length + gap.length));
	const [label = ""] = LABEL.exec(text) ?? [];
	return { lead, box, gap, title: text.slice(0, text.length - label.length), label, tail };
}

export const joinLine = ({ lead, box, gap, title, label, tail }: TaskLine): string =>
	lead + box + gap + title + label + tail;

export const tickIn = ({ box }: TaskLine): string | undefined => TICK.exec(box)?.[0];

export const withMark = (box: string, mark: string): string =>
	(box || "[ ]").replace(MARK.test(box) ? MARK : /(?<=[[［])\s?/u, mark);

export const bareTitle = ({ title, label }: TaskLine): string =>
	LABEL.exec(label)?.[1] === STATE_LABELS.deleted ? title.replace(/^~~(.*)~~$/, "$1") : title;

export const subjectOf = (line: TaskLine): string => plainText(bareTitle(line));

/** In Kiro's files `[-]` means in progress. */
export function standingOf(line: TaskLine, isKiro: boolean): Standing {
	const [mark = ""] = MARK.exec(line.box) ?? [];
	let boxed: State = tickIn(line) ? "completed" : (MARK_STATES[mark] ?? "pending");
	if (isKiro && boxed === "deleted") boxed = "in_progress";
	const [, name, reason] = LABEL.exec(line.label) ?? [];
	const labelled = (Object.keys(STATE_LABELS) as State[]).find((state) => STATE_LABELS[state] === name);
	// A person may have ticked or unticked a labelled task since, and then the box is right.
	if (!labelled || isFinished(boxed) !== (labelled === "deleted")) return { status: boxed };
	return { status: labelled, ...(reason && { reason: plainText(reason) }) };
}

/** The line with the label of a state in place of its own. A dropped task is also struck through. */
export function withLabel(line: TaskLine, { status, reason }: Standing): TaskLine {
	const name = STATE_LABELS[status];
	const words = reason ? `: ${(/[*\\]/.test(reason) ? escapeText : escapeProse)(reason)}` : "";
	const title = status === "deleted" ? `~~${bareTitle(line)}~~` : bareTitle(line);
	return { ...line, title, label: name ? ` *(${name}${words})*` : "" };
}
