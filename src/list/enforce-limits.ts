import type { Task } from "../host.ts";
import { jsonBytes } from "../json.ts";
import type { TaskFields } from "./call.ts";
import { LIMITS, type LimitName } from "./limits.ts";
import { Refusal, refuse } from "./refusal.ts";
import { dropTasks } from "./tasks.ts";
import type { List } from "./types.ts";

/**
 * Throws if a size is over its limit. A value that was over the limit before may stay or shrink, so that an oversized
 * saved list can still be worked on.
 */
export function refuseOverLimit(limit: LimitName, size: number, sizeBefore: () => number = () => 0): void {
	if (size > LIMITS[limit] && size > sizeBefore()) refuse({ code: "limit", limit });
}

/** How deeply a value is nested. It stops counting just past the limit, so that no input can overflow the stack. */
function jsonDepth(value: unknown, above = 0): number {
	if (typeof value !== "object" || value === null) return above;
	const depth = above + 1;
	if (depth > LIMITS.depth) return depth;
	return Object.values(value).reduce((deepest: number, child) => Math.max(deepest, jsonDepth(child, depth)), depth);
}

export function refuseOversizedFields(fields: TaskFields): void {
	for (const field of ["subject", "activeForm", "owner", "reason", "phase"] as const) {
		refuseOverLimit(field, fields[field]?.length ?? 0);
	}
	refuseOverLimit("check", fields.checks?.join("").length ?? 0);
	refuseOverLimit("description", Buffer.byteLength(fields.description ?? ""));
	refuseOverLimit("depth", jsonDepth(fields.metadata));
	refuseOverLimit("metadata", jsonBytes(fields.metadata));
}

// A cache of sizes. Tasks are never changed in place, so each needs measuring only once.
const measured = new WeakMap<Task, number>();

/**
 * A task's size as JSON. It is measured with the longest status, so that changing a status never pushes a full list
 * over its limit.
 */
function taskBytes(task: Task): number {
	let bytes = measured.get(task);
	if (bytes === undefined) {
		bytes = jsonBytes({ ...task, status: "in_progress" });
		measured.set(task, bytes);
	}
	return bytes;
}

const listBytes = (tasks: Task[]): number => tasks.reduce((sum, task) => sum + taskBytes(task) + 1, 1);
const blockerCount = (tasks: Task[]): number => tasks.reduce((sum, task) => sum + (task.blockedBy?.length ?? 0), 0);

function refuseOversizedList(before: Task[], after: Task[]): void {
	refuseOverLimit("tasks", after.length, () => before.length);
	refuseOverLimit("blockers", blockerCount(after), () => blockerCount(before));
	refuseOverLimit("list", listBytes(after), () => listBytes(before));
}

/**
 * Returns the list if it is within the limits, and otherwise throws. Deleted tasks are removed for good first if that
 * makes it fit. Unlisted tasks do not count.
 */
export function enforceLimits(before: List, after: List): List {
	try {
		refuseOversizedList(before.tasks, after.tasks);
		return after;
	} catch (error) {
		if (!(error instanceof Refusal)) throw error;
		const deleted = new Set(after.tasks.filter((task) => task.status === "deleted"));
		const compacted = dropTasks(after, (task) => deleted.has(task));
		refuseOversizedList(before.tasks, compacted.tasks);
		return compacted;
	}
}
