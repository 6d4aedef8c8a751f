// GitHub draws only `[ ]` and `[x]` as boxes, so a task's other states are written as a label: `*(waiting: why)*`.

import type { State } from "../host.ts";
import type { StateAndReason } from "../list/types.ts";
import { normalize } from "../text.ts";
import { escapeProse, escapeText, plainText } from "./inline.ts";

const STATE_NAMES: Partial<Record<State, string>> = {
	in_progress: "in progress",
	waiting: "waiting",
	deleted: "dropped",
};
const NAME = Object.values(STATE_NAMES).join("|").replace(" ", "\\s");

/** Prettier rewrites `*` as `_`, so both count. Code and escapes are matched only to skip them. */
const LABEL_OR_CODE = new RegExp(
	String.raw`\x60[^\x60]*\x60|\\.|(?:^|\s)([*_])\((${NAME})(?::\s((?:\\.|(?!\1\((?:${NAME}))[^\\])*?))?\)\1(?![\p{L}\d])`,
	"gu",
);
const LABEL_START = new RegExp(String.raw`(?:^|\s)[*_]\((?:${NAME})[:)]`);

/** Obsidian reads these only at the end of a line: the Tasks plugin's emoji, a Dataview field, and a block id. */
const FIRST_FIELD_OR_CODE =
	/`[^`]*`|( (?:[📅📆🗓⏳⌛🛫➕✅❌]\ufe0f? *\d{4}-\d\d-\d\d|[🔁🆔⛔🏁]\ufe0f? *\w|[🔺⏫🔼🔽⏬]|[[(]\w+::|\^[\w-]+$))/gu;

export interface Label extends StateAndReason {
	/** As the file spells it. */
	text: string;
}

/** How a label is to be written on a certain line. */
export interface LabelStyle {
	emphasis: string;
	/** The line's sentence goes on in the next line, so the label goes ahead of it. */
	isWrapped?: boolean;
}

/** Whether a text has the start of a label outside code, whole or not. */
export const hasLabelStart = (text: string): boolean =>
	LABEL_START.test(text) && LABEL_START.test(text.replace(/`[^`]*`/g, ""));

const labelsIn = (title: string): RegExpExecArray[] =>
	LABEL_START.test(title) ? [...title.matchAll(LABEL_OR_CODE)].filter(([, emphasis]) => emphasis) : [];

/** The label in a title. If there are several, the last one is the newest. */
export function labelIn(title: string): Label | undefined {
	const [text, , name, reason] = labelsIn(title).at(-1) ?? [];
	if (!text) return undefined;
	const status = (Object.keys(STATE_NAMES) as State[]).find((state) => STATE_NAMES[state] === normalize(name));
	return status ? { text: text.trim(), status, ...(reason && { reason: plainText(reason) }) } : undefined;
}

/** The label for a state, or undefined if the box alone can show that state. */
export function labelFor({ status, reason }: StateAndReason, { emphasis }: LabelStyle): Label | undefined {
	const words = reason ? `: ${(/[*\\]|\)_|_\(/.test(reason) ? escapeText : escapeProse)(reason)}` : "";
	const name = STATE_NAMES[status];
	return name ? { status, reason, text: `${emphasis}(${name}${words})${emphasis}` } : undefined;
}

/** A title without its labels, and without the strike of a dropped task. */
export function bareTitle(title: string): string {
	const labels = labelsIn(title);
	if (labels.length === 0) return title;
	const ahead = title.slice(0, labels[0].index);
	const isDropped = labels.some(([, , name]) => name === STATE_NAMES.deleted);
	const behind = labels.map((label, index) => title.slice(label.index + label[0].length, labels[index + 1]?.index));
	return ((isDropped ? ahead.replace(/^~~(.*)~~$/, "$1") : ahead) + behind.join("")).trimStart();
}

/** Puts a label where the line keeps its meaning. A dropped task is also struck through, unless its label goes first. */
export function withLabel(bare: string, label: Label | undefined, { isWrapped }: LabelStyle): string {
	if (!label) return bare;
	const end = [...bare.matchAll(FIRST_FIELD_OR_CODE)].find(([, field]) => field)?.index;
	const withLabelFirst = `${label.text} ${bare}`;
	if (end === undefined && isWrapped) return withLabelFirst;
	const words = bare.slice(0, end);
	const title = `${label.status === "deleted" ? `~~${words}~~` : words} ${label.text}${bare.slice(words.length)}`;
	// A stray backtick or a last backslash in the subject would swallow a label that follows it.
	return labelIn(title)?.text === label.text && bareTitle(title) === bare ? title : withLabelFirst;
}
