// The facts that a run's report gives beside each task's state.

import { labelIn } from "../../checklist/label.ts";
import type { Checklist } from "../../checklist/parse.ts";
import { isMarkedDone, type TaskLine } from "../../checklist/task-line.ts";
import type { Task } from "../../host.ts";
import { checklistIn, readEditable } from "../../linked-file/files.ts";
import { linkedFileOf } from "../../linked-file/linked-file.ts";
import { isFileProblem } from "../../linked-file/write-edit.ts";
import { isFinished, isOptional, isWaiting, reasonOf } from "../../list/marks.ts";
import { allTasks, findTask, findTasks, isOpen, shortName } from "../../list/tasks.ts";
import type { List, SyncedTask } from "../../list/types.ts";
import { boxesById } from "../../list/views.ts";
import { refuseCommand } from "../../settings/user-error.ts";
import { nameFirst, truncate } from "../../text.ts";
import { commandsOf, namesOf } from "../../ui/task-text.ts";
import type { Commits } from "../commits/commits.ts";
import { namedTask } from "../commits/messages.ts";
import type { SetAsides } from "../commits/set-aside.ts";
import type { NamedTask } from "../git/work-tree.ts";
import type { Ending, Remark } from "../state/outcome.ts";
import type { RunJournal } from "../state/record.ts";
import type { Terms } from "../state/terms.ts";
import { scopeTest } from "../state/terms.ts";
import { recentFailure } from "../state/work.ts";
import type { Run } from "./run.ts";

/** The tasks that the file reworded, starred or released from a wait, unless a later edit undid that, and those whose check lines were put back. */
function fileEditRemarks({ fileEdits }: Terms, list: List): Remark[] {
	return [...Map.groupBy(fileEdits, ({ id }) => id)].flatMap(([id, edits]) => {
		const now = findTask(list, id);
		if (!now) return [];
		const [task, remarks]: [NamedTask, Remark[]] = [namedTask(now), []];
		const name = edits.find(({ formerSubject }) => formerSubject)?.formerSubject ?? now.subject;
		if (name !== now.subject) remarks.push({ code: "reworded", task, name });
		if (edits.some(({ madeOptional }) => madeOptional) && isOptional(now)) remarks.push({ code: "madeOptional", task });
		if (edits.some(({ endedWait }) => endedWait) && !isWaiting(now)) remarks.push({ code: "released", task });
		const replaced = [...new Set(edits.flatMap(({ replacedChecks = [] }) => replacedChecks))];
		if (replaced.length > 0) remarks.push({ code: "checkReplaced", task, name: commandsOf(replaced) });
		else if (edits.some(({ replacedChecks }) => replacedChecks)) remarks.push({ code: "checkPutBack", task });
		return remarks;
	});
}

/** The model may have found a real problem and judged it out of scope. An owed task has its own line in the report. */
function ownDroppedRemarks({ droppedByModel, terms }: Run): Remark[] {
	const own = [...droppedByModel.values()].filter(
		({ id }) => !terms.owed.has(id) && !terms.lost.some((lost) => lost.id === id),
	);
	const withReason = (task: Task): string =>
		shortName(task) + (reasonOf(task) ? ` (${truncate(reasonOf(task) ?? "", 300)})` : "");
	// Those that have a reason come first, since the line is cut.
	own.sort((left, right) => (reasonOf(left) ? 0 : 1) - (reasonOf(right) ? 0 : 1));
	return own.length > 0 ? [{ code: "ownDropped", name: nameFirst(own, 10, withReason) }] : [];
}

/** What the linked file should say and does not. */
function unwrittenRemarks(list: List, ending: Ending): Remark[] {
	const boxes = boxesById(list);
	const ticked = allTasks(list).filter((task) => isOpen(task) && boxes.get(task.id)?.status === "completed");
	const questions = ending.why === "unwritable" ? ending.unwritten.filter(isWaiting) : [];
	return [
		...questions.map((task): Remark => ({ code: "couldNotWait", task: namedTask(task), name: reasonOf(task) || "-" })),
		...ticked.map((task): Remark => ({ code: "stillTicked", task: namedTask(task) })),
	];
}

/** All that `--commit` did in the repository beside a task's commit or label. */
function gitRemarks({ tree, first, leftOver }: Commits, setAsides: SetAsides, list: List): Remark[] {
	const { position, task: owner } = tree.record;
	const { unfolded = [], files = [] } = leftOver ?? {};
	const remarks = unfolded.map(({ task, hashes }): Remark => ({ code: "unfolded", task, commits: hashes }));
	for (const { task, stash, left } of setAsides.done) {
		const isInLabel = stash && reasonOf(findTask(list, task.id) ?? task)?.includes(stash);
		if (stash && !isInLabel) remarks.push({ code: "stash", task: namedTask(task), name: stash });
		if (left.length > 0) remarks.push({ code: "left", task: namedTask(task), files: left });
	}
	if (tree.keptOut.size > 0) remarks.push({ code: "keptOut", files: [...tree.keptOut] });
	if (position.branch && position.branch !== first.branch) remarks.push({ code: "newBranch", name: position.branch });
	if (files.length > 0) remarks.push({ code: owner ? "cutShort" : "uncommitted", task: owner, files });
	return remarks;
}

/** No command to drop such stashes is given, since their places in `git stash list` go stale. */
function spentStashRemarks({ list, work }: RunJournal): Remark[] {
	const done = [...findTasks(list, work.stashes.keys()).values()].filter(({ status }) => status === "completed");
	const names = done.flatMap(({ id }) => work.stashes.get(id)?.map((name) => `${name} (#${id})`) ?? []);
	return names.length > 0 ? [{ code: "spentStashes", name: nameFirst(names, 10, String) }] : [];
}

/** Without `--commit` a task's broken edits stay in the tree, where they fail the tasks after it. */
function firstFailureRemarks({ changes, work, list }: RunJournal, checks: string[]): Remark[] {
	// A check that has passed since is no longer broken.
	const sinceLastPass = changes.slice(changes.findLastIndex(({ checked }) => checked.length > 0) + 1);
	for (const id of sinceLastPass.flatMap(({ ids }) => ids)) {
		const [task, command = ""] = [findTask(list, id), recentFailure(work, id)?.command];
		if (task && isWaiting(task) && checks.includes(command))
			return [{ code: "firstFailure", task: namedTask(task), command }];
	}
	return [];
}

export function remarksOn(run: Run, ending: Ending, cwd: string): Remark[] {
	const { commits, setAsides, options, terms } = run;
	const { journal } = run.store;
	return [
		...passedOverRemarks(journal.list, terms, cwd),
		...fileEditRemarks(terms, journal.list),
		...(commits && setAsides
			? gitRemarks(commits, setAsides, journal.list)
			: firstFailureRemarks(journal, options.checks)),
		...spentStashRemarks(journal),
		...ownDroppedRemarks(run),
		...unwrittenRemarks(journal.list, ending),
	];
}

// Marks that we may read otherwise than the file's author meant, and that would let a run succeed with work undone.

/** Undefined if there is no linked file, or it cannot be read, which a run reports by other means. */
function checklistOf({ link }: List, cwd: string): Checklist | undefined {
	if (!link) return undefined;
	const file = linkedFileOf(link, cwd);
	try {
		return checklistIn(
			readEditable(file),
			file,
			link.syncedTasks.map(({ subject }) => subject),
		);
	} catch (error) {
		if (isFileProblem(error)) return undefined;
		throw error;
	}
}

const lineNumbers = (lines: number[]): string => nameFirst(lines, 10, String);

export function refuseIfOnlyUnreadSteps(list: List, cwd: string): void {
	const { items = [], unreadSteps = [] } = checklistOf(list, cwd) ?? {};
	if (unreadSteps.length > 0 && items.every(({ status }) => isFinished(status)))
		refuseCommand("run.onlyUnread", { lines: lineNumbers(unreadSteps) });
}

/** The tasks in scope that are finished only by `[-]` or a heading's ✅, and the steps that were not read as tasks. */
export function passedOverRemarks(list: List, { options, owed }: Terms, cwd: string): Remark[] {
	const checklist = checklistOf(list, cwd);
	if (!checklist) return [];
	const { items, lines, unreadSteps } = checklist;
	const isInScope = scopeTest(list, options);
	const boxes = list.link?.syncedTasks ?? [];
	function namesWhere(test: (line: TaskLine, box: SyncedTask) => boolean): string {
		const isMeant = (box: SyncedTask, index: number): boolean =>
			items[index]?.subject === box.subject && isInScope(box.id) && test(lines[items[index].place.line].parts, box);
		return namesOf(boxes.filter(isMeant));
	}
	const remarks: Remark[] = [
		// A task that was dropped during the run has its own line in the report.
		{
			code: "markedDropped",
			name: namesWhere((line, { id, status }) => status === "deleted" && !labelIn(line.title) && !owed.has(id)),
		},
		{ code: "markedDone", name: namesWhere(isMarkedDone) },
		{ code: "unreadSteps", name: lineNumbers(unreadSteps) },
	];
	return remarks.filter(({ name }) => name);
}
