import type { Theme } from "@earendil-works/pi-coding-agent";
import type { State, Task } from "../host.ts";
import { checksOf, isOptional, isWaiting, ownMetadata, phaseOf, reasonOf, stateOf } from "../list/marks.ts";
import { findTask, fullName, shortName } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { translate } from "../settings/languages.ts";
import type { Journal } from "../store/journal.ts";
import { nameFirst } from "../text.ts";
import { formatOverlayTaskLine } from "../upstream/rendering.ts";
import { formatStatusLabel, sanitizeLines, sanitizeTerminalText } from "../upstream/text.ts";
import type { UiHooks } from "./hooks.ts";

export const PLAIN_THEME = {
	fg: (_color: string, text: string) => text,
	strikethrough: (text: string) => text,
} as Theme;

export const WAITING_SIGN = "◷";

export const stateLabel = (state: State): string =>
	state === "waiting" ? translate("task.waiting") : formatStatusLabel(state);

function stateWithReason(task: Task): string {
	const reason = reasonOf(task);
	return stateLabel(stateOf(task)) + (reason ? `: ${sanitizeTerminalText(reason)}` : "");
}

/** Upstream has no way to show that a task is optional, waiting or dropped, so we append that to its subject. */
export function withStateInSubject(task: Task): Task {
	const notes = [
		...(isOptional(task) ? [translate("task.optional")] : []),
		...(isWaiting(task) || reasonOf(task) ? [stateWithReason(task)] : []),
	];
	return notes.length > 0 ? { ...task, subject: `${sanitizeTerminalText(task.subject)} (${notes.join(", ")})` } : task;
}

/**
 * Gives a waiting task its own sign, since its reason may be cut off. Hosts parse upstream's signs, so their rows are
 * left alone.
 */
export const withWaitMark = (row: string, task: Task, theme: Theme): string =>
	isWaiting(task) && theme !== PLAIN_THEME ? row.replace("○", theme.fg("mdLink", WAITING_SIGN)) : row;

/** `◐ #2 Add tests`, as in the overlay. */
export const taskRow = (task: Task, theme: Theme, blockedBy: number[] = []): string =>
	withWaitMark(formatOverlayTaskLine({ ...withStateInSubject(task), blockedBy }, theme, true), task, theme);

export const namesOf = (tasks: Pick<Task, "id" | "subject">[], max = 5): string => nameFirst(tasks, max, shortName);

/**
 * Commands for a person to read, each once. They are never shortened, since the person has to know exactly what will
 * run.
 */
export const commandsOf = (commands: string[]): string =>
	[...new Set(commands)].map((command) => `\`${sanitizeTerminalText(command.replaceAll("\n", " ⏎ "))}\``).join(", ");

/** `5 (3 pending, 2 completed)` */
export function countByState(tasks: Task[]): string {
	const counts = [...Map.groupBy(tasks, stateOf)].map(([state, { length }]) => `${length} ${stateLabel(state)}`);
	return tasks.length > 0 ? `${tasks.length} (${counts.join(", ")})` : "0";
}

/** What a task holds beside its subject and state. */
export function taskDetails(task: Task, list: List): string[] {
	const metadata = ownMetadata(task);
	const facts = {
		"task.owner": task.owner,
		"task.blockedBy":
			task.blockedBy &&
			namesOf(
				task.blockedBy.flatMap((id) => findTask(list, id) ?? []),
				20,
			),
		"task.phase": phaseOf(task),
		"task.check": checksOf(task).join("; "),
		"task.metadata": metadata && JSON.stringify(metadata),
	};
	return [
		...(task.description ? sanitizeLines(task.description).split("\n") : []),
		...Object.entries(facts).flatMap(([key, value]) =>
			value ? translate(key as keyof typeof facts, { value: sanitizeTerminalText(value) }) : [],
		),
	];
}

/** A task's details, with what an extension knows of it. */
export function allDetails(task: Task, journal: Journal, extension: UiHooks): string[] {
	const { above = [], below = [] } = extension.taskLines?.(task, journal) ?? {};
	return [...above, ...taskDetails(task, journal.list), ...below];
}

export function taskInFull(task: Task, journal: Journal, extension: UiHooks): string {
	const doing = task.status === "in_progress" && task.activeForm ? `: ${sanitizeTerminalText(task.activeForm)}` : "";
	const details = allDetails(task, journal, extension).map((line) => `  ${line}`);
	const optional = isOptional(task) ? `${translate("task.optional")}, ` : "";
	return [`${fullName(task)} (${optional}${stateWithReason(task)}${doing})`, ...details].join("\n");
}
