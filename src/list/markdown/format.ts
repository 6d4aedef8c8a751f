import type { Task } from "../../upstream/schema.ts";
import { changesPhase, phaseOf, reasonOf, type State, stateOf } from "../marks.ts";
import { isOpen } from "../tasks.ts";
import { escapeText } from "./inline.ts";

export const BLOCK_START = "<!-- rpiv-todo:start -->";
export const BLOCK_END = "<!-- rpiv-todo:end -->";

/** GitHub draws only `[ ]` and `[x]` as boxes, so the other states follow the subject. */
export const STATE_LABELS: Partial<Record<State, string>> = {
	in_progress: "in progress",
	waiting: "waiting",
	deleted: "dropped",
};

/** The lines that a paragraph may have before the parser breaks it, to keep its time linear. */
export const LONGEST_RUN = 200;

/** Markdown has no way to write two blank lines, or one at either end, so those breaks become entities. */
function descriptionLines(description: string): string[] {
	const parts = description.split(/(?<=[^\n])(\n\n?)(?=[^\n])/);
	if (parts.length > LONGEST_RUN) return [`  ${escapeText(description)}`];
	return parts.flatMap((part, index) => (index % 2 === 0 ? `  ${escapeText(part)}` : part === "\n" ? [] : ""));
}

function formatTask(task: Task): string {
	const [label, reason] = [STATE_LABELS[stateOf(task)], reasonOf(task)];
	const subject = task.status === "deleted" ? `~~${escapeText(task.subject)}~~` : escapeText(task.subject);
	const state = label ? ` *(${label}${reason ? `: ${escapeText(reason)}` : ""})*` : "";
	const line = `- [${isOpen(task) ? " " : "x"}] ${subject}${state}`;
	// Two spaces make GitHub start the description on a line of its own.
	return task.description ? [`${line}  `, ...descriptionLines(task.description)].join("\n") : line;
}

/** A heading begins a phase, and a rule ends one. */
export function formatChecklist(tasks: Task[]): string {
	const lines = tasks.map((task, index) => {
		const phase = phaseOf(task);
		if (!changesPhase(tasks, index)) return formatTask(task);
		return `${index > 0 ? "\n" : ""}${phase ? `## ${escapeText(phase)}` : "---"}\n\n${formatTask(task)}`;
	});
	return lines.join("\n");
}

export const formatBlock = (tasks: Task[]): string => `${BLOCK_START}\n\n${formatChecklist(tasks)}\n\n${BLOCK_END}`;

/** The document with its block replaced, or added at the end. Undefined unless the markers are absent or one pair. */
export function withBlock(document: string, tasks: Task[]): string | undefined {
	const lineBreak = document.includes("\r\n") ? "\r\n" : "\n";
	const block = formatBlock(tasks).replaceAll("\n", lineBreak);
	const markers = [...document.matchAll(new RegExp(`(?<=^\\ufeff?)(?:${BLOCK_START}|${BLOCK_END})(?=[ \\t]*$)`, "gm"))];
	if (markers.length === 0) {
		const gap = document === "" ? "" : lineBreak.repeat(document.endsWith("\n") ? 1 : 2);
		return document + gap + block + lineBreak;
	}
	const [start, end] = markers;
	if (markers.length !== 2 || start[0] !== BLOCK_START || end[0] !== BLOCK_END) return undefined;
	return document.slice(0, start.index) + block + document.slice(end.index + BLOCK_END.length);
}
