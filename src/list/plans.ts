import type { Task, TaskState } from "../upstream/schema.ts";
import { idsOf, isOpen } from "./tasks.ts";
import type { List } from "./types.ts";
import { fileIds, withWholeFile } from "./views.ts";

/** The tasks that the overlay shows and counts. It follows from the session's history, so it is never saved. */
export interface Plan {
	/** Every task from this id on belongs to it. */
	firstId: number;
	/** So do these, which were open while it ran. */
	carried: ReadonlySet<number>;
	/** A prompt has come since the model last added to it, so the next create may begin another. */
	isPrompted: boolean;
}

const TASKS_THAT_MAKE_A_PLAN = 3;

export const planFrom = (firstId: number, isPrompted = false): Plan => ({ firstId, carried: new Set(), isPrompted });

const isIn = (plan: Plan, { id }: Task): boolean => id >= plan.firstId || plan.carried.has(id);

export const planTasks = (plan: Plan, list: TaskState): Task[] => list.tasks.filter((task) => isIn(plan, task));

/** The plan as a person sees it: with the whole of a linked file, so that its count is true. */
export function wholePlan(plan: Plan, list: List): Task[] {
	const tasks = planTasks(plan, list);
	if (!list.link || tasks.length === 0) return tasks;
	const ofFile = fileIds(list);
	return withWholeFile(list).tasks.filter((task) => ofFile.has(task.id) || isIn(plan, task));
}

/** A finished plan ends at the next prompt. */
export function planAfterPrompt(plan: Plan, list: TaskState): Plan {
	if (!list.tasks.some(isOpen)) return planFrom(list.nextId, true);
	return plan.isPrompted ? plan : { ...plan, isPrompted: true };
}

/** A batch that a person brings in needs no prompt, since there may never be one: `/todos run` sends none. */
export function beginsPlan(plan: Plan, before: TaskState, after: TaskState, isPersonsBatch: boolean): boolean {
	const added = after.nextId - before.nextId;
	return (
		(plan.isPrompted || isPersonsBatch) && added > 0 && (added >= TASKS_THAT_MAKE_A_PLAN || !before.tasks.some(isOpen))
	);
}

export function withOpenTasks(plan: Plan, list: TaskState): Plan {
	const outside = list.tasks.filter((task) => !isIn(plan, task) && isOpen(task));
	return outside.length > 0 ? { ...plan, carried: new Set([...plan.carried, ...idsOf(outside)]) } : plan;
}

/** A task that someone else slips in does not count as the model's first create after a prompt. */
export function planAfterChange(
	plan: Plan,
	before: TaskState,
	after: TaskState,
	{ isByModel, isPersonsBatch }: { isByModel: boolean; isPersonsBatch: boolean },
): Plan {
	if (beginsPlan(plan, before, after, isPersonsBatch)) return withOpenTasks(planFrom(before.nextId), after);
	const isAnswered = isByModel && after.nextId > before.nextId;
	return withOpenTasks(isAnswered ? { ...plan, isPrompted: false } : plan, after);
}
