import { sessionText } from "../../checklist/link/description.ts";
import type { Task } from "../../host.ts";
import { phaseOf, reasonOf } from "../../list/marks.ts";
import { findTask, isOpen } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";
import { boxesById } from "../../list/views.ts";
import { refuseCommand } from "../../settings/user-error.ts";
import type { Change } from "../../store/changes.ts";
import { undoableAt } from "../../store/changes.ts";
import type { Journal } from "../../store/journal.ts";
import { add, answer, describe, move, note, rename, reopen, setState } from "../edits.ts";
import type { MakeEdit, PersonEdit } from "../hooks.ts";
import { undo } from "../undo.ts";

interface TextPrompt {
	/** The text that the field starts with. */
	prefill?(task: Task, list: List): string;
	/** The text that the person is answering, which stays in view while they type. */
	question?(task: Task): string | undefined;
	isOptional?: boolean;
	/** It may have several lines. */
	isLong?: boolean;
}

interface Action {
	key: string;
	textPrompt?: TextPrompt;
	/** The value that the action replaces. If that has changed since the person saw it, the action is refused. */
	replaces?(task: Task): unknown;
	/** `shown` is the tasks on the board, among which a task moves. */
	edit(list: List, task: Task, text: string, shown: Task[]): Promise<PersonEdit> | PersonEdit;
}

const openOrStatus = (task: Task): string => (isOpen(task) ? "open" : task.status);

function moveByOne(direction: -1 | 1): Action["edit"] {
	return (list, task, _text, shown) => {
		const listed = new Set(shown.map(({ id }) => id));
		const order = list.tasks.filter(({ id }) => listed.has(id));
		const neighbour = order.includes(task) ? order[order.indexOf(task) + direction] : undefined;
		if (!neighbour) return refuseCommand("did.nothing");
		return move(list, [task], direction < 0 ? "before" : "after", neighbour);
	};
}

/** What a person can do to one task, in the terminal and through dialogs alike. */
export const TASK_ACTIONS = {
	tick: {
		key: "space",
		replaces: openOrStatus,
		edit: (list, task) => (isOpen(task) ? setState("done", list, [task]) : reopen(list, [task])),
	},
	start: { key: "s", edit: (list, task) => setState("start", list, [task]) },
	edit: { key: "e", textPrompt: { prefill: (task) => task.subject }, replaces: (task) => task.subject, edit: rename },
	describe: {
		key: "E",
		textPrompt: {
			prefill: (task, list) => sessionText(task, boxesById(list).get(task.id)),
			isOptional: true,
			isLong: true,
		},
		replaces: (task) => task.description,
		edit: describe,
	},
	note: { key: "n", textPrompt: {}, edit: note },
	wait: {
		key: "w",
		textPrompt: { prefill: (task) => reasonOf(task) ?? "", isOptional: true },
		edit: (list, task, reason) => setState("wait", list, [task], reason),
	},
	answer: { key: "A", textPrompt: { question: reasonOf }, replaces: reasonOf, edit: answer },
	drop: { key: "d", replaces: openOrStatus, edit: (list, task) => setState("rm", list, [task]) },
	reopen: { key: "r", replaces: openOrStatus, edit: (list, task) => reopen(list, [task]) },
	up: { key: "K", edit: moveByOne(-1) },
	down: { key: "J", edit: moveByOne(1) },
} satisfies Record<string, Action>;
export type ActionName = keyof typeof TASK_ACTIONS;
export const ACTION_NAMES = Object.keys(TASK_ACTIONS) as ActionName[];

export const textPromptFor = (name: ActionName): TextPrompt | undefined => (TASK_ACTIONS[name] as Action).textPrompt;

/**
 * Whether ids still refer to the same tasks as after the change `seen`. They do if the session is on the same branch,
 * and the list has not been cleared since.
 */
function hasSameIds({ changes }: Journal, seen: Change | undefined): boolean {
	const place = changes.findLastIndex(({ entryId }) => entryId === seen?.entryId);
	return place >= 0 && !changes.slice(place + 1).some(({ restartsIds }) => restartsIds);
}

/** Binds an action to the task as the person sees it now, since a dialog may stay open while the list moves on. */
export function bindAction(
	name: ActionName,
	seen: Task,
	{ changes }: Journal,
	shown: Task[],
): (text?: string) => MakeEdit {
	const [{ id }, lastSeen] = [seen, changes.at(-1)];
	const { replaces, edit }: Action = TASK_ACTIONS[name];
	return (text = "") =>
		(journal) => {
			const task = hasSameIds(journal, lastSeen) ? findTask(journal.list, id) : undefined;
			if (!task) refuseCommand("error.noTask", { id });
			if (replaces?.(task) !== replaces?.(seen)) refuseCommand("error.changed");
			return edit(journal.list, task, text, shown);
		};
}

export function bindUndo({ newestInEffect }: Journal): MakeEdit {
	const seen = undoableAt(newestInEffect)?.entryId;
	return (journal) =>
		undoableAt(journal.newestInEffect)?.entryId === seen ? undo(journal) : refuseCommand("error.changed");
}

/**
 * Adds a task below `above`, in the same phase. Without `above` it goes to the end, in the last task's phase if that
 * task is open.
 */
export const addTask =
	(subject: string, above?: Task): MakeEdit =>
	({ list }) => {
		const place = list.tasks.findIndex(({ id }) => id === above?.id);
		if (place >= 0) return add(list, subject, { phase: phaseOf(list.tasks[place]), before: list.tasks[place + 1]?.id });
		const last = list.tasks.at(-1);
		return add(list, subject, { phase: last && isOpen(last) ? phaseOf(last) : undefined });
	};
