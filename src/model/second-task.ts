// Upstream tells the model in every request to keep only one task in progress. We say so only when it starts a second
// task.
import { findTasks, idsOf, isActive } from "../list/tasks.ts";
import type { Change } from "../store/changes.ts";
import type { Journal } from "../store/journal.ts";

function startsSecondTask({ by, before, after }: Change): boolean {
	const active = by === "model" ? after.tasks.filter(isActive) : [];
	return active.length > 1 && [...findTasks(before, idsOf(active)).values()].filter(isActive).length < active.length;
}

/** Whether this call made the model's last change, and that is the first of the current plan to pass the test. */
export function isFirstCallInPlan(
	{ changes, plan }: Journal,
	callId: string | undefined,
	test: (change: Change) => boolean,
): boolean {
	const change = changes.findLast(({ by }) => by === "model");
	if (!change || !callId || change.callId !== callId || !test(change)) return false;
	const isInEarlierPlan = (each: Change): boolean => each.restartsIds || each.planAfter.firstId !== plan.firstId;
	const earlier = changes.findLast((each) => each !== change && (isInEarlierPlan(each) || test(each)));
	return !earlier || isInEarlierPlan(earlier);
}

/** The advice for the call that is the first in this plan to leave a second task in progress. */
export const secondTaskAdvice = (journal: Journal, callId: string | undefined): string[] =>
	isFirstCallInPlan(journal, callId, startsSecondTask) ? ["Keep one task in progress at a time"] : [];
