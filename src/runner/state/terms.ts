import { isRecord } from "../../json.ts";
import { checksOf } from "../../list/marks.ts";
import { findTask, findTasks, idsOf, isOpen } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";
import { isTask } from "../../store/snapshot.ts";
import type { Task } from "../../upstream/schema.ts";
import type { RunOutcome } from "./outcome.ts";
import type { Scope } from "./scope.ts";

export interface RunOptions extends Scope {
	checks: string[];
	minutes?: number;
	cost?: number;
	/** For how many minutes a failing request is tried again. */
	wait?: number;
	commit?: boolean;
}

/** An owed task that has left the list, as it was last seen. */
export interface LostTask extends Task {
	hadBox?: true;
}

/** An edit of the linked file that may have made an owed task easier. The model may have been its author. */
export interface FileEdit {
	id: number;
	formerSubject?: string;
	endedWait?: true;
	/** The task is still required, since a star would be the easiest way out of a run. */
	madeOptional?: true;
}

/**
 * What a run was asked to do. The terms are saved when a run begins and ends, and follow from the list's changes in
 * between, so a crash loses none of them. They stay in force after a run that did not succeed.
 */
export interface Terms {
	options: RunOptions;
	/** The tasks that have to be completed. */
	owed: ReadonlySet<number>;
	/** The owed tasks that someone other than the person may have removed. They still count. */
	lost: LostTask[];
	fileEdits: FileEdit[];
	/** The run has not saved its end: it is still on, or Pi was killed. */
	isRunning: boolean;
}

/** The data of a `rpiv-todo-run-state` entry. Format 3 has only the first three fields. */
interface TermsEntry {
	options: RunOptions;
	/** The owed tasks that are open. */
	open: number[];
	/** The owed tasks that were dropped or removed. */
	lost: LostTask[];
	owed?: number[];
	fileEdits?: FileEdit[];
	running?: boolean;
}

/** What that entry also holds when a run ends. */
export interface RunEnding {
	report: string;
	outcome: RunOutcome;
	/** After a success, the options for the next run. */
	kept?: RunOptions;
}

export function termsEntry(terms: Terms | undefined, list: List): TermsEntry {
	if (!terms) return { options: { checks: [] }, open: [], lost: [] };
	const tasks = [...findTasks(list, terms.owed).values()];
	const lost = [...terms.lost, ...tasks.filter(({ status }) => status === "deleted")];
	return {
		options: terms.options,
		open: idsOf(tasks.filter(isOpen)),
		lost: lost.map(({ description: _long, ...task }) => task),
		owed: [...terms.owed],
		fileEdits: terms.fileEdits,
		running: terms.isRunning,
	};
}

export const isRunOptions = (data: unknown): data is RunOptions => isRecord(data) && Array.isArray(data.checks);

const isTermsEntry = (data: unknown): data is TermsEntry =>
	isRecord(data) &&
	isRunOptions(data.options) &&
	[data.open, data.owed ?? [], data.fileEdits ?? []].every(Array.isArray) &&
	Array.isArray(data.lost) &&
	data.lost.every(isTask);

export function readTerms(data: unknown, list: List): Terms | undefined {
	if (!isTermsEntry(data) || (!data.owed && data.open.length + data.lost.length === 0)) return undefined;
	const isListedAsDropped = (task: Task): boolean =>
		task.status === "deleted" && findTask(list, task.id)?.subject === task.subject;
	const { dropped = [], lost = [] } = Object.groupBy(data.lost, (task) =>
		isListedAsDropped(task) ? "dropped" : "lost",
	);
	const { options, owed = [...data.open, ...idsOf(dropped)], fileEdits = [], running = false } = data;
	return { options, owed: new Set(owed), lost, fileEdits, isRunning: running };
}

/** The options that apply to a task: in a run to every task, and after it to those that it still owes. */
export const optionsFor = ({ id }: Task, terms: Terms | undefined): RunOptions | undefined =>
	terms && (terms.isRunning || terms.owed.has(id)) ? terms.options : undefined;

export const isToBeCommitted = (task: Task, terms: Terms | undefined): boolean =>
	optionsFor(task, terms)?.commit === true;

/** The commands that have to pass before a task is completed: its own, and the `--check` of the last run's terms. */
export function checksGuarding(task: Task, terms: Terms | undefined): string[] {
	return [...new Set([...checksOf(task), ...(optionsFor(task, terms)?.checks ?? [])])];
}

/** Each of these tasks' commands, with the ids of the tasks that need it. */
export function groupByCheck(tasks: Task[], commandsOf: (task: Task) => string[]): Map<string, number[]> {
	const checks = new Map<string, number[]>();
	for (const task of tasks) {
		for (const command of commandsOf(task)) checks.set(command, [...(checks.get(command) ?? []), task.id]);
	}
	return checks;
}

export const owesOpenTasks = ({ owed }: Terms, list: List): boolean => [...findTasks(list, owed).values()].some(isOpen);
