import type { FileEdit, LostTask, RunOptions, Scope, Task, TermsEntry } from "../../host.ts";
import { isRecord } from "../../json.ts";
import { headingsIn, isUnder } from "../../list/headings.ts";
import { checksOf } from "../../list/marks.ts";
import { withNested } from "../../list/nesting.ts";
import { allTasks, findTask, findTasks, idsOf, isOpen } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";
import type { Change } from "../../store/changes.ts";
import { isTask } from "../../store/snapshot.ts";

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

/** What a `TermsEntry` also holds when a run ends. */
export type RunEnding = Pick<TermsEntry, "report" | "outcome" | "kept">;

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

/** Returns a function that tells whether a task of this list is in scope. */
export function scopeTest(list: List, { only, heading }: Scope): (id: number) => boolean {
	if (!only) return () => true;
	const headingsOf = headingsIn(list);
	const underHeading = heading ? allTasks(list).filter((task) => isUnder(headingsOf(task), heading)) : [];
	const ids = withNested(list, [...only, ...idsOf(underHeading)]);
	return (id) => ids.has(id);
}

/** The options that a successful run leaves to the next one. Nothing is checked or committed in between. */
export interface KeptOptions {
	options: RunOptions;
	/** The change that finished the list. Finishing the list discards the kept options. Undo restores them. */
	endedBy?: Change;
}

const hasOpenTasks = (list: List): boolean => allTasks(list).some(isOpen);

/** All but the scope, if there is anything to keep and any work to keep it for. */
export function optionsToKeep(
	{ only: _only, heading: _heading, ...kept }: RunOptions,
	list: List,
): RunOptions | undefined {
	const { checks, ...others } = kept;
	return checks.length + Object.keys(others).length > 0 && hasOpenTasks(list) ? kept : undefined;
}

export function keptAfter({ options, endedBy }: KeptOptions, change: Change): KeptOptions {
	if (endedBy && change.undid !== endedBy) return { options, endedBy };
	return { options, endedBy: hasOpenTasks(change.after) ? undefined : change };
}

export const optionsInForce = (kept: KeptOptions | undefined): RunOptions | undefined =>
	kept?.endedBy ? undefined : kept?.options;
