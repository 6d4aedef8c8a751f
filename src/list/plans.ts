import type { Task } from "../host.ts";
import type { TaskState } from "../upstream/schema.ts";
import { idsOf, isActive, isOpen } from "./tasks.ts";
import type { List } from "./types.ts";
import { fileIds, withWholeFile } from "./views.ts";

/**
 * The current plan: the tasks that the overlay shows and counts. It is derived from the session's history, and never
 * saved.
 */
export interface Plan {
	/** Every task from this id on belongs to it. */
	firstId: number;
	/** Earlier tasks that belong to it too, because they were still open. */
	carried: ReadonlySet<number>;
	/** The person has sent a prompt since the model last added a task, so the next `create` may begin a new plan. */
	isPrompted: boolean;
	/** The last task to be started, completed or moved was one of its own, and not one that it carried over. */
	doOwnLead: boolean;
}

const TASKS_THAT_MAKE_A_PLAN = 3;

export const planFrom = (firstId: number, isPrompted = false): Plan => ({
	firstId,
	carried: new Set(),
	isPrompted,
	doOwnLead: false,
});

const isIn = (plan: Plan, { id }: Task): boolean => id >= plan.firstId || plan.carried.has(id);

export const planTasks = (plan: Plan, list: TaskState): Task[] => list.tasks.filter((task) => isIn(plan, task));

/** The plan's tasks as a person sees them. They include all of a linked file, so that the overlay's count is right. */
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

/**
 * Whether a change begins a new plan. That normally takes a prompt first, but a person's import does not, since `/todos
 * run` may follow it with no prompt at all.
 */
export function beginsPlan(plan: Plan, before: List, after: List, isPersonsBatch: boolean): boolean {
	const added = after.nextId - before.nextId;
	if (added <= 0 || !(plan.isPrompted || isPersonsBatch)) return false;
	// Linking a file in the middle of a plan adds to that plan.
	const isLinking = !before.link && after.link !== undefined;
	return !before.tasks.some(isOpen) || (added >= TASKS_THAT_MAKE_A_PLAN && !isLinking);
}

export function withOpenTasks(plan: Plan, list: TaskState): Plan {
	const outside = list.tasks.filter((task) => !isIn(plan, task) && isOpen(task));
	return outside.length > 0 ? { ...plan, carried: new Set([...plan.carried, ...idsOf(outside)]) } : plan;
}

/**
 * The plan after a change. Only the model's own `create` resets `isPrompted`, so a task that someone else adds in
 * between does not.
 */
export function planAfterChange(
	plan: Plan,
	before: List,
	after: List,
	{ isByModel, isPersonsBatch }: { isByModel: boolean; isPersonsBatch: boolean },
): Plan {
	if (beginsPlan(plan, before, after, isPersonsBatch)) return withOpenTasks(planFrom(before.nextId), after);
	const isAnswered = isByModel && after.nextId > before.nextId;
	return withOpenTasks(isAnswered ? { ...plan, isPrompted: false } : plan, after);
}

/** The plan after these tasks were started, completed or moved. A start counts most, since work goes on there. */
export function withLead(plan: Plan, touched: Task[]): Plan {
	const started = touched.filter(isActive);
	const deciding = started.length > 0 ? started : touched;
	return deciding.length > 0 ? { ...plan, doOwnLead: deciding.some(({ id }) => id >= plan.firstId) } : plan;
}

/** Tasks in two groups, a plan's own and the older ones, of which the one that was last touched leads. */
export interface Groups {
	leading: Task[];
	other: Task[];
}

export function groupsOf({ firstId, doOwnLead }: Plan, tasks: Task[]): Groups {
	const { own = [], older = [] } = Object.groupBy(tasks, ({ id }) => (id >= firstId ? "own" : "older"));
	const doOlderLead = own.length === 0 || (!doOwnLead && older.some(isOpen));
	return doOlderLead ? { leading: older, other: own } : { leading: own, other: older };
}
