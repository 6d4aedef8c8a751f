import type { LostTask, Task, TaskResult } from "../../host.ts";
import { checksOf, isFinished, isOptional, isWaiting } from "../../list/marks.ts";
import { allTasks, isOpen } from "../../list/tasks.ts";
import type { List, SyncedTask } from "../../list/types.ts";
import { withWholeFile } from "../../list/views.ts";
import { groupByCheck, scopeTest, type Terms } from "../state/terms.ts";

export interface JudgedTask {
	task: Task;
	result: TaskResult;
}

/** The facts that the verdict is based on. It looks at nothing else. */
export interface Evidence {
	terms: Terms;
	/** Just after the linked file was read, so that the link's boxes are the file's. */
	list: List;
	isFileReadable: boolean;
	/** A background job may still change the files. */
	isJobRunning?: boolean;
	/** The checks that have passed on the files as they are now. */
	passedChecks: ReadonlySet<string>;
	/** Under `--commit`, the files that differ from the base. */
	uncommitted?: string[];
	/** Under `--commit`, the model has made commits since the base, or has left git where nothing can be committed. */
	hasLooseEnds?: boolean;
}

export interface Verdict {
	/** The owed tasks, and any other that is in scope and open. */
	tasks: JudgedTask[];
	isFileReadable: boolean;
	/** Only the closing check and the last commit can still stand in the way of success. */
	isWorkDone: boolean;
	/** What the closing check has yet to pass. Each command comes with the tasks whose own check it is. */
	dueChecks: Map<string, number[]>;
	uncommitted: string[];
	hasLooseEnds: boolean;
	isSuccess: boolean;
}

function resultOf(task: Task, synced: SyncedTask | undefined): TaskResult {
	if (isOpen(task)) return isWaiting(task) ? "waiting" : "open";
	if (task.status === "deleted") return "dropped";
	return synced && synced.status !== "completed" ? "unticked" : "done";
}

/**
 * The model may clear a completed task out of its own list. A task that had a box must still be found ticked in the
 * file.
 */
const resultOfLost = ({ status, hadBox }: LostTask): TaskResult =>
	status === "completed" && !hadBox ? "done" : "gone";

export function judge(evidence: Evidence): Verdict {
	const { terms, list, isFileReadable, passedChecks, uncommitted = [], hasLooseEnds = false } = evidence;
	const syncedTasks = new Map(list.link?.syncedTasks.map((synced) => [synced.id, synced]));
	const isInScope = scopeTest(list, terms.options);
	const isOpenAnywhere = (task: Task): boolean =>
		isOpen(task) || !isFinished(syncedTasks.get(task.id)?.status ?? task.status);
	const counted = allTasks(withWholeFile(list)).filter(
		(task) => terms.owed.has(task.id) || (isInScope(task.id) && isOpenAnywhere(task)),
	);
	const madeOptional = new Set(terms.fileEdits.flatMap(({ id, madeOptional }) => (madeOptional ? id : [])));
	const isLeftOut = (task: Task): boolean =>
		task.status !== "completed" && isOptional(task) && !madeOptional.has(task.id);
	const tasks = [
		...terms.lost.map((task) => ({ task, result: resultOfLost(task) })),
		...counted.map((task) => ({ task, result: resultOf(task, syncedTasks.get(task.id)) })),
	].map(({ task, result }): JudgedTask => ({ task, result: isLeftOut(task) ? "leftOut" : result }));
	const required = tasks.filter(({ result }) => result !== "leftOut");
	const isWorkDone =
		isFileReadable && !evidence.isJobRunning && tasks.length > 0 && required.every(({ result }) => result === "done");
	const ownChecks = groupByCheck(
		required.map(({ task }) => task),
		checksOf,
	);
	const dueChecks = new Map<string, number[]>([
		...terms.options.checks.map((command): [string, number[]] => [command, []]),
		...ownChecks,
	]);
	for (const command of passedChecks) dueChecks.delete(command);
	const isSuccess = isWorkDone && dueChecks.size === 0 && uncommitted.length === 0 && !hasLooseEnds;
	return { tasks, isFileReadable, isWorkDone, dueChecks, uncommitted, hasLooseEnds, isSuccess };
}
