import type { Task, TaskAction } from "../upstream/schema.ts";
import { type Marks, type State, stateOf } from "./marks.ts";

/** What a call, or one item of a batch, says about a task. Of the marks, a call of the tool can give only `phase`. */
export interface TaskFields extends Partial<Omit<Task, "status">>, Marks {
	status?: State;
	reason?: string;
	before?: number;
	addBlockedBy?: number[];
	removeBlockedBy?: number[];
}

/** A request with one meaning, whoever made it. */
export interface Call extends TaskFields {
	action: TaskAction;
	includeDeleted?: boolean;
	next?: number;
	end?: boolean;
	tasks?: TaskFields[];
	/** A batch that came under another tool's name for it. Hosts find it so in a result's `params`. */
	todos?: TaskFields[];
}

const BLOCKER_FIELDS = ["blockedBy", "addBlockedBy", "removeBlockedBy"] as const;

export const batchOf = (call: Call): TaskFields[] | undefined => call.tasks ?? call.todos;

export const itemsOf = (call: Call): TaskFields[] => batchOf(call) ?? [call];

export const blockersIn = (fields: TaskFields): number[] => [
	...(fields.blockedBy ?? []),
	...(fields.addBlockedBy ?? []),
];

/** The ids by which a call points at tasks. An id on `create` is only a label. */
export function namedIds(call: Call): number[] {
	const inItem = (item: TaskFields): (number | undefined)[] => [
		call.action === "create" ? undefined : item.id,
		item.before,
		...BLOCKER_FIELDS.flatMap((field) => item[field] ?? []),
	];
	return [call.next, ...[call, ...(batchOf(call) ?? [])].flatMap(inItem)].filter((id) => id !== undefined);
}

/** The same call about other ids. */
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
