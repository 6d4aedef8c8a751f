import { phaseOf, reasonOf } from "../../list/marks.ts";
import { findTask, isOpen, type List } from "../../list/tasks.ts";
import type { Journal } from "../../store/journal.ts";
import type { Task } from "../../upstream/schema.ts";
import { add, type MakeEdit, move, note, type PersonEdit, rename, reopen, setState } from "../edits.ts";
import { refuseCommand } from "../errors.ts";

interface Asking {
	/** The text that the field starts with. */
	prefill?(task: Task): string;
	isOptional?: boolean;
}

interface Action {
	key: string;
	asks?: Asking;
	/** `shown` is the tasks on the board, among which a task moves. */
	edit(list: List, task: Task, text: string, shown: Task[]): Promise<PersonEdit> | PersonEdit;
}

function step(direction: -1 | 1): Action["edit"] {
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
	tick: { key: "space", edit: (list, task) => (isOpen(task) ? setState("done", list, [task]) : reopen(list, [task])) },
	start: { key: "s", edit: (list, task) => setState("start", list, [task]) },
	edit: { key: "e", asks: { prefill: (task) => task.subject }, edit: rename },
	note: { key: "n", asks: {}, edit: note },
	wait: {
		key: "w",
		asks: { prefill: (task) => reasonOf(task) ?? "", isOptional: true },
		edit: (list, task, reason) => setState("wait", list, [task], reason),
	},
	drop: { key: "d", edit: (list, task) => setState("rm", list, [task]) },
	reopen: { key: "r", edit: (list, task) => reopen(list, [task]) },
	up: { key: "K", edit: step(-1) },
	down: { key: "J", edit: step(1) },
} satisfies Record<string, Action>;
export type ActionName = keyof typeof TASK_ACTIONS;
export const ACTION_NAMES = Object.keys(TASK_ACTIONS) as ActionName[];

export const askingFor = (name: ActionName): Asking | undefined => (TASK_ACTIONS[name] as Action).asks;

const clearsIn = ({ changes }: Journal): number => changes.filter(({ renumbers }) => renumbers).length;

/** Binds an action to the task as the person sees it now. If that is gone by the commit, its id may be another's. */
export function bindAction(name: ActionName, { id }: Task, seen: Journal, shown: Task[]): (text?: string) => MakeEdit {
	const clears = clearsIn(seen);
	return (text = "") =>
		(journal) => {
			const task = clearsIn(journal) === clears ? findTask(journal.list, id) : undefined;
			return TASK_ACTIONS[name].edit(journal.list, task ?? refuseCommand("error.noTask", { id }), text, shown);
		};
}

/** A new task goes to the end, and so into the last task's phase. */
export const addTask =
	(subject: string): MakeEdit =>
	({ list }) => {
		const last = list.tasks.at(-1);
		return add(list, subject, last && isOpen(last) ? phaseOf(last) : undefined);
	};
