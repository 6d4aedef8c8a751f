// The model often begins a new plan and forgets the open tasks of its old one. Only the model knows whether they are
// still wanted, so a reply asks it.

import type { Task } from "../host.ts";
import { type Call, itemsOf } from "../list/call.ts";
import { isOpen } from "../list/tasks.ts";
import { fileIds } from "../list/views.ts";
import { type Change, creatorOf, startedBy } from "../store/changes.ts";
import type { Journal } from "../store/journal.ts";
import { todoCallsIn } from "./other-writers.ts";
import { prepare } from "./repair/prepare.ts";
import { nameTasks } from "./replies.ts";
import { isFirstCallInPlan } from "./second-task.ts";

/** Those of these tasks that the model made for itself. It is never told to delete a person's, or a linked file's. */
export function modelsOwn(tasks: Task[], { list, changes }: Journal): Task[] {
	const ofFile = fileIds(list);
	return tasks.filter(({ id }) => !ofFile.has(id) && creatorOf(id, changes) === "model");
}

const startsOwnTask = (change: Change): boolean =>
	change.by === "model" && startedBy(change).some(({ id }) => id >= change.planAfter.firstId);

/** The ids that the model's message deletes, in calls that may have yet to run. */
function idsDeletedBy(journal: Journal): (number | undefined)[] {
	return todoCallsIn(journal).flatMap(({ arguments: args }) => {
		const call = prepare(args) as Call;
		return itemsOf(call).flatMap(({ id, status }) => (call.action === "delete" || status === "deleted" ? [id] : []));
	});
}

/** The advice for the call that is the first to start one of a plan's own tasks. */
export function olderTasksAdvice(journal: Journal, callId: string | undefined): string[] {
	const { plan, list } = journal;
	if (plan.carried.size === 0 || !isFirstCallInPlan(journal, callId, startsOwnTask)) return [];
	const deleted = idsDeletedBy(journal);
	const older = list.tasks.filter((task) => task.id < plan.firstId && isOpen(task) && !deleted.includes(task.id));
	const own = modelsOwn(older, journal);
	return own.length > 0
		? [`Still open from before: ${nameTasks(own, 8)}. Delete any that are no longer wanted, along with your next calls`]
		: [];
}
