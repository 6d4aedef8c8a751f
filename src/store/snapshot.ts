import type { Task } from "../host.ts";
import { isRecord } from "../json.ts";
import { STATUSES, type TaskState } from "../upstream/schema.ts";

const isId = (id: unknown): id is number => Number.isSafeInteger(id) && (id as number) > 0;
const isOptionalText = (text: unknown): boolean => text === undefined || typeof text === "string";

function damagedField(task: unknown): string | undefined {
	if (!isRecord(task) || !isId(task.id)) return "id";
	if (typeof task.subject !== "string") return "subject";
	if (!(STATUSES as readonly unknown[]).includes(task.status)) return "status";
	if (!isOptionalText(task.description)) return "description";
	if (!isOptionalText(task.activeForm)) return "activeForm";
	if (!isOptionalText(task.owner)) return "owner";
	const { blockedBy, metadata } = task;
	if (blockedBy !== undefined && !(Array.isArray(blockedBy) && blockedBy.every(Number.isSafeInteger)))
		return "blockedBy";
	return metadata === undefined || isRecord(metadata) ? undefined : "metadata";
}

export const isTask = (task: unknown): task is Task => damagedField(task) === undefined;

/**
 * Validates the list in a state entry or a tool result. If it is damaged, returns the path of the bad value instead.
 */
export function readSnapshot(details: unknown): TaskState | { damage: string } {
	const { tasks, nextId } = isRecord(details) ? details : { tasks: undefined, nextId: undefined };
	if (!Array.isArray(tasks)) return { damage: "tasks" };
	if (!isId(nextId)) return { damage: "nextId" };
	const ids = new Set<number>();
	let hasBlank = false;
	for (let index = 0; index < tasks.length; index++) {
		const task: Task = tasks[index];
		const field = damagedField(task) ?? (ids.has(task.id) ? "id" : undefined);
		if (field) return { damage: `tasks[${index}].${field}` };
		if (task.id >= nextId) return { damage: "nextId" };
		ids.add(task.id);
		hasBlank ||= !task.subject.trim();
	}
	// Upstream lets a subject be erased, and hosts refuse a blank one.
	const named = (task: Task): Task => (task.subject.trim() ? task : { ...task, subject: `#${task.id}` });
	return { tasks: hasBlank ? tasks.map(named) : tasks, nextId };
}
