// Upstream tells the model in every request to keep one task in progress. We say it only when that is needed.
import { findTasks, idsOf, isActive } from "../list/tasks.ts";
import type { Change } from "../store/changes.ts";
import type { Journal } from "../store/journal.ts";

function startsSecondTask({ by, before, after }: Change): boolean {
	const active = by === "model" ? after.tasks.filter(isActive) : [];
	return active.length > 1 && [...findTasks(before, idsOf(active)).values()].filter(isActive).length < active.length;
}

/** Whether no other change of the current plan passes the test. */
export function isFirstInPlan(change: Change, { changes, plan }: Journal, test: (change: Change) => boolean): boolean {
	const isInEarlierPlan = (each: Change): boolean => each.restartsIds || each.planAfter.firstId !== plan.firstId;
	const earlier = changes.findLast((each) => each !== change && (isInEarlierPlan(each) || test(each)));
	return !earlier || isInEarlierPlan(earlier);
}

/** The advice for the call that is the first in this plan to leave a second task in progress. */
export function secondTaskAdvice(journal: Journal, callId: string | undefined): string[] {
	const change = journal.changes.findLast(({ by }) => by === "model");
	if (!change || !callId || change.callId !== callId || !startsSecondTask(change)) return [];
	return isFirstInPlan(change, journal, startsSecondTask) ? ["Keep one task in progress at a time"] : [];
}
