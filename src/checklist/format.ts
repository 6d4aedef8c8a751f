import type { Task } from "../host.ts";
import { isFinished } from "../list/marks.ts";
import { contentOfTask } from "../list/tasks.ts";
import type { TaskContent } from "../list/types.ts";
import { escapeProse, escapeText } from "./inline.ts";
import { labelFor, withLabel } from "./label.ts";
import { parseChecklist } from "./parse.ts";
import { BLOCK_END, BLOCK_START } from "./scan.ts";
import { gapFor, joinLine } from "./task-line.ts";

const FENCED_CODE = /(^```[^`\n]*\n[\s\S]*?\n```$)/m;

/**
 * A description with all markup escaped. Markdown cannot express two blank lines in a row, or one at either end, so
 * those line breaks are written as entities.
 */
function escapedLines(description: string): string[] {
	const parts = description.split(/(?<=[^\n])(\n\n?)(?=[^\n])/);
	return parts.flatMap((part, index) => {
		if (index % 2 === 0) return escapeText(part);
		return part === "\n" ? [] : "";
	});
}

/**
 * A description as lines to indent under a box. Its code blocks stay code blocks, unless that would not read back the
 * same.
 */
export function descriptionLines(description: string): string[] {
	const pieces = description.split(FENCED_CODE);
	const prose = (text: string): string => text.split("\n").map(escapeProse).join("\n");
	const lines = pieces
		.map((piece, index) => (index % 2 ? piece : prose(piece)))
		.join("")
		.split("\n");
	const isPrintable = !/[^\P{Cc}\n\t]/u.test(description);
	const [readBack] = parseChecklist(["- [ ] A", ...indented(lines, "  ")].join("\n")).items;
	return isPrintable && readBack.description === description ? lines : escapedLines(description);
}

const codeSpan = (command: string): string => (command.includes("`") ? `\`\` ${command} \`\`` : `\`${command}\``);

export const checkLine = (command: string): string => `check: ${codeSpan(command)}`;

export const withCheckCommand = (line: string, command: string): string =>
	line.slice(0, line.indexOf("`")) + codeSpan(command) + line.slice(line.lastIndexOf("`") + 1);

/** The lines that go under a box: the description, then the checks. */
export const bodyLines = ({ description, checks = [] }: TaskContent): string[] => [
	...(description ? descriptionLines(description) : []),
	...checks.map(checkLine),
];

export const indented = (lines: string[], margin: string): string[] => lines.map((line) => line && margin + line);

function formatTask(content: TaskContent): string {
	const { subject, status } = content;
	const body = indented(bodyLines(content), "  ");
	const style = { emphasis: "*" };
	const title = withLabel(escapeProse(subject), labelFor(content, style), style);
	const box = isFinished(status) ? "[x]" : "[ ]";
	// Two spaces make GitHub start the description on a line of its own.
	const tail = body.length > 0 ? "  " : "";
	return [joinLine({ lead: "- ", box, gap: gapFor(content), title, tail }), ...body].join("\n");
}

/** Writes tasks as a checklist, with a heading where a phase begins and a rule where one ends. */
function formatContents(contents: TaskContent[]): string {
	const lines = contents.map((content, index) => {
		if (content.phase === contents[index - 1]?.phase) return formatTask(content);
		const heading = content.phase ? `## ${escapeText(content.phase)}` : "---";
		return `${index > 0 ? "\n" : ""}${heading}\n\n${formatTask(content)}`;
	});
	return lines.join("\n");
}

export const formatChecklist = (tasks: Task[]): string => formatContents(tasks.map(contentOfTask));

/** The exported block, with its markers. */
export const formatBlock = (contents: TaskContent[]): string =>
	`${BLOCK_START}\n\n${formatContents(contents)}\n\n${BLOCK_END}`;
