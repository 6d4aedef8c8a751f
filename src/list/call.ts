import type { Marks, State, Task, TaskAction } from "../host.ts";
import { stateOf } from "./marks.ts";

/** What a call, or one item of a batch, says about a task. Of the marks, a call of the tool can give only `phase`. */
export interface TaskFields extends Partial<Omit<Task, "status">>, Marks {
	status?: State;
	reason?: string;
	before?: number;
	addBlockedBy?: number[];
	removeBlockedBy?: number[];
}

/** A call of the tool, after any mistakes in it have been repaired. A person's edits are expressed as calls too. */
export interface Call extends TaskFields {
	action: TaskAction;
	includeDeleted?: boolean;
	next?: number;
	end?: boolean;
	tasks?: TaskFields[];
	/**
	 * The batch, if the model sent it under the name that other todo tools use. Hosts see it under that name in a
	 * result's `params`.
	 */
	todos?: TaskFields[];
}

const BLOCKER_FIELDS = ["blockedBy", "addBlockedBy", "removeBlockedBy"] as const;

export const batchOf = (call: Call): TaskFields[] | undefined => call.tasks ?? call.todos;

export const itemsOf = (call: Call): TaskFields[] => batchOf(call) ?? [call];

export const blockersIn = (fields: TaskFields): number[] => [
	...(fields.blockedBy ?? []),
	...(fields.addBlockedBy ?? []),
];

/**
 * The ids of the existing tasks that a call refers to. An `id` on `create` is only the model's own label, and does not
 * count.
 */
export function namedIds(call: Call): number[] {
	const inItem = (item: TaskFields): (number | undefined)[] => [
		call.action === "create" ? undefined : item.id,
		item.before,
		...BLOCKER_FIELDS.flatMap((field) => item[field] ?? []),
	];
	return [call.next, ...[call, ...(batchOf(call) ?? [])].flatMap(inItem)].filter((id) => id !== undefined);
}

/** A copy of the call in which each id is replaced by `newId(id)`. */
export function renumber(call: Call, newId: (id: number) => number): Call {
	function inFields<T extends TaskFields>(fields: T): T {
		const changed: TaskFields = {};
		for (const field of ["id", "before"] as const) if (fields[field]) changed[field] = newId(fields[field]);
		for (const field of BLOCKER_FIELDS) if (fields[field]) changed[field] = fields[field].map(newId);
		return { ...fields, ...changed };
	}
	return {
		...inFields(call),
		...(call.next && { next: newId(call.next) }),
		...(call.tasks && { tasks: call.tasks.map(inFields) }),
		...(call.todos && { todos: call.todos.map(inFields) }),
	};
}

/** Whether a `list` call shows this task. */
export function isListedBy({ status, includeDeleted }: Partial<Call>, task: Task): boolean {
	if (task.status === "deleted" && !includeDeleted) return false;
	return !status || task.status === status || stateOf(task) === status;
}
