import { isWaiting } from "../list/marks.ts";
import { findTasks, isActive, isOpen } from "../list/tasks.ts";
import type { Change } from "../store/changes.ts";
import type { Task } from "../upstream/schema.ts";

/** `open` was tried and not finished. `gone` was cleared, or taken out of the linked file. */
export type Outcome = "done" | "waiting" | "dropped" | "gone" | "open" | "untried";

/** A task that a run was given, as it was last seen. */
export interface Given {
	task: Task;
	isGone?: boolean;
	isChecked?: boolean;
	isTried?: boolean;
}

export interface Tally {
	given: Map<number, Given>;
	/** What an interrupted run before this one lost. */
	inherited: Given[];
	/** The clears that stand since the run began. After one, ids are other tasks'. */
	clears: number;
}

export const tallyOf = (tasks: Task[], lost: Task[]): Tally => ({
	given: new Map(tasks.map((task) => [task.id, { task }])),
	inherited: lost.map((task) => ({ task, isGone: task.status !== "deleted" })),
	clears: 0,
});

export const allGiven = ({ given, inherited }: Tally): Given[] => [...inherited, ...given.values()];

export function outcomeOf({ task, isGone, isTried }: Given): Outcome {
	if (task.status === "completed") return "done";
	if (task.status === "deleted") return "dropped";
	if (isGone) return "gone";
	if (isWaiting(task)) return "waiting";
	return isTried ? "open" : "untried";
}

export const isAllDone = (tally: Tally): boolean => allGiven(tally).every((given) => outcomeOf(given) === "done");

export const hasEnded = (given: Given): boolean => !["open", "untried"].includes(outcomeOf(given));

/** Follows a change, and gives the tasks that it brought to an end. A person's new tasks are given too, if `takesMore`. */
export function follow(tally: Tally, change: Change, takesMore: boolean): Given[] {
	const { before, after, ids, by, checked, undid } = change;
	const hadCleared = tally.clears > 0;
	if (change.restartsIds && !undid) tally.clears++;
	if (change.restartsIds && undid && hadCleared) tally.clears--;
	if (hadCleared && tally.clears > 0) return [];

	const ended: Given[] = [];
	const tasks = findTasks(after, ids);
	for (const id of ids) {
		const task = tasks.get(id);
		if (task && takesMore && by === "user" && id >= before.nextId && isOpen(task)) tally.given.set(id, { task });
		const given = tally.given.get(id);
		if (!given) continue;
		const outcome = outcomeOf(given);
		if (task && task.status !== given.task.status) given.isChecked = checked.includes(id);
		if (task && (isActive(task) || by === "model")) given.isTried = true;
		given.task = task ?? given.task;
		given.isGone = !task;
		if (hasEnded(given) && outcomeOf(given) !== outcome) ended.push(given);
	}
	return ended;
}
