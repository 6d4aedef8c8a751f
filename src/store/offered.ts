import type { Task } from "../host.ts";
import { groupsOf } from "../list/plans.ts";
import { currentTask, isWorkable } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { fileIds, withBacklog } from "../list/views.ts";
import type { StoreHooks } from "./hooks.ts";
import type { Journal } from "./journal.ts";

/**
 * The list with only the tasks that the model should work on in `tasks`. That includes a long file's backlog, and
 * excludes whatever an extension does not offer.
 */
export function offeredList(list: List, extension: StoreHooks | undefined): List {
	const whole = withBacklog(list);
	const offered = extension?.offer?.(whole)?.offered;
	if (!offered) return whole;
	const { inside = [], outside = [] } = Object.groupBy(whole.tasks, ({ id }) =>
		offered.has(id) ? "inside" : "outside",
	);
	return { ...whole, tasks: inside, unlisted: [...whole.unlisted, ...outside] };
}

function withoutFileTasks(list: List): List {
	const ids = fileIds(list);
	const { ofFile = [], own = [] } = Object.groupBy(list.tasks, ({ id }) => (ids.has(id) ? "ofFile" : "own"));
	return { ...list, tasks: own, unlisted: [...list.unlisted, ...ofFile] };
}

/** What the model should work on, with the group that leads first in `list`. */
export interface Focus {
	list: List;
	leading: Task[];
	/** The older tasks that are not offered, because the plan's own led and nothing of those is left to do. */
	leftBehind: Task[];
}

/** An extension's offer has its own order. Otherwise the list follows the work. */
export function focusOf(
	{ list, plan, isFileDormant }: Pick<Journal, "list" | "plan" | "isFileDormant">,
	extension: StoreHooks,
): Focus {
	const offered = isFileDormant && !extension.offer?.(list) ? withoutFileTasks(list) : offeredList(list, extension);
	const { leading, other } = groupsOf(plan, offered.tasks);
	if (other.length === 0 || extension.offer?.(list)) return { list: offered, leading: offered.tasks, leftBehind: [] };
	const isOwnFinished = plan.doOwnLead && !leading.some(isWorkable);
	// An older task that is in progress stays, since the plan's own may have been its steps.
	const { kept = [], leftBehind = [] } = Object.groupBy(other, (task) =>
		isOwnFinished && task.status === "pending" ? "leftBehind" : "kept",
	);
	return {
		list: { ...offered, tasks: [...leading, ...kept], unlisted: [...offered.unlisted, ...leftBehind] },
		leading,
		leftBehind,
	};
}

/** The leading group's task in progress or first ready one, or else the other group's. */
export const taskInFocus = ({ list, leading }: Focus): Task | undefined =>
	currentTask({ ...list, tasks: leading, unlisted: list.unlisted.concat(list.tasks) }) ?? currentTask(list);
