import { isRecord } from "../json.ts";
import { checksOf, isOptional, isWaiting } from "../list/marks.ts";
import { beginsPlan } from "../list/plans.ts";
import { type Scope, scopeTest } from "../list/scope.ts";
import { findTask, findTasks, idsOf, isOpen } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import type { Task } from "../upstream/schema.ts";
import type { Change } from "./changes.ts";
import { isTask } from "./snapshot.ts";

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

const isTermsEntry = (data: unknown): data is TermsEntry =>
	isRecord(data) &&
	isRecord(data.options) &&
	[data.options.checks, data.open, data.owed ?? [], data.fileEdits ?? []].every(Array.isArray) &&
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

/** The commands that have to pass before a task is completed: its own, and the `--check` of the last run's terms. */
export function checksGuarding(task: Task, terms: Terms | undefined): string[] {
	const isUnderTerms = terms && (terms.isRunning || terms.owed.has(task.id));
	return [...new Set([...checksOf(task), ...(isUnderTerms ? terms.options.checks : [])])];
}

export const owesOpenTasks = ({ owed }: Terms, list: List): boolean => [...findTasks(list, owed).values()].some(isOpen);

/** The person has cleared the list, or a new plan has begun with nothing left to do for the old one. */
function endsTerms({
	termsBefore: terms,
	restartsIds,
	by,
	planBefore,
	before,
	after,
	isPersonsBatch,
	undid,
}: Change): boolean {
	if (!terms || undid) return false;
	if (restartsIds) return by === "user";
	// A box that is added to the linked file belongs to the same work.
	if (terms.isRunning || by === "file") return false;
	return beginsPlan(planBefore, before, after, isPersonsBatch) && !owesOpenTasks(terms, before);
}

function fileEditOf(old: Task, task: Task): FileEdit[] {
	const { id } = task;
	const edits: FileEdit[] = [];
	if (old.subject !== task.subject) edits.push({ id, formerSubject: old.subject });
	if (isWaiting(old) && !isWaiting(task)) edits.push({ id, endedWait: true });
	if (!isOptional(old) && isOptional(task)) edits.push({ id, madeOptional: true });
	return edits;
}

function followTasks(terms: Terms, { ids, before, after, by }: Change, isByPerson: boolean): Terms {
	const [was, is] = [findTasks(before, ids), findTasks(after, ids)];
	const owed = new Set(terms.owed);
	const fileEdits = [...terms.fileEdits];
	let { lost } = terms;
	const isInScope = scopeTest(after, terms.options);
	for (const id of ids) {
		const [old, task] = [was.get(id), is.get(id)];
		if (owed.has(id) && old) {
			if (isByPerson && (!task || (task.status === "deleted" && old.status !== "deleted"))) owed.delete(id);
			else if (!task) {
				owed.delete(id);
				lost = [...lost, by === "file" ? { ...old, hadBox: true } : old];
			} else if (by === "file" && !isByPerson) fileEdits.push(...fileEditOf(old, task));
		} else if (task && (by === "user" || by === "file")) {
			const returned = lost.find((each) => each.id === id && each.subject === task.subject);
			const isNewWork = terms.isRunning && isOpen(task) && !(old && isOpen(old)) && isInScope(id);
			if (returned || isNewWork) owed.add(id);
			if (returned) lost = lost.filter((each) => each !== returned);
		}
	}
	return { ...terms, owed, lost, fileEdits };
}

/** `mayBeModels` says that an edit of the file at this point could be the model's work. */
export function termsAfter(change: Change, mayBeModels: boolean): Terms | undefined {
	const { termsBefore: terms, undid, restartsIds, by, before, ids } = change;
	if (undid && (restartsIds || (!terms && endsTerms(undid)))) return undid.termsBefore;
	if (!terms || endsTerms(change)) return undefined;
	if (restartsIds) {
		const lost = [...terms.lost, ...findTasks(before, terms.owed).values()];
		return {
			...terms,
			options: { ...terms.options, only: terms.options.only && [] },
			owed: new Set(),
			lost,
			fileEdits: [],
		};
	}
	const followed = followTasks(terms, change, by === "user" || (by === "file" && !mayBeModels));
	const { only } = terms.options;
	if (!only || by !== "model" || !terms.isRunning) return followed;
	// The tasks that the model adds for itself are part of the work that `--only` chose.
	return { ...followed, options: { ...terms.options, only: [...only, ...ids.filter((id) => id >= before.nextId)] } };
}
