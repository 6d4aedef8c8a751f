// Upstream tells the model in every request to keep one task in progress. We say it only when that is needed.
import { findTasks, idsOf, isActive } from "../list/tasks.ts";
import { type Change, planAfter } from "../store/changes.ts";
import type { Journal } from "../store/journal.ts";

function startsSecondTask({ by, before, after }: Change): boolean {
	const active = by === "model" ? after.tasks.filter(isActive) : [];
	return active.length > 1 && [...findTasks(before, idsOf(active)).values()].filter(isActive).length < active.length;
}

/** The advice for the call that is the first in this plan to leave a second task in progress. */
export function secondTaskAdvice({ changes, plan }: Journal, callId: string | undefined): string[] {
	const change = changes.findLast(({ by }) => by === "model");
	if (!change || !callId || change.callId !== callId || !startsSecondTask(change)) return [];
	const isInEarlierPlan = (each: Change): boolean => each.restartsIds || planAfter(each).firstId !== plan.firstId;
	const earlier = changes.findLast((each) => each !== change && (isInEarlierPlan(each) || startsSecondTask(each)));
	return earlier && !isInEarlierPlan(earlier) ? [] : ["Keep one task in progress at a time"];
}
