import type { CustomEntry, SessionEntry } from "@earendil-works/pi-coding-agent";
import { isRecord, sameJson } from "../json.ts";
import { STATUSES, TOOL_NAME } from "../tool/call.ts";
import type { Task, TaskState } from "../upstream/schema.ts";

export const STATE_ENTRY = "rpiv-todo-state";

interface Snapshot {
	list: TaskState;
	/** Its place in the branch. */
	index: number;
}

export const emptyList = (): TaskState => ({ tasks: [], nextId: 1 });

export const isStateEntry = (entry: SessionEntry): entry is CustomEntry =>
	entry.type === "custom" && entry.customType === STATE_ENTRY;

function isTask(task: unknown): task is Task {
	if (!isRecord(task)) return false;
	const { id, subject, status, description = "", activeForm = "", owner = "", blockedBy = [], metadata = {} } = task;
	return (
		Number.isSafeInteger(id) &&
		STATUSES.some((known) => known === status) &&
		[subject, description, activeForm, owner].every((text) => typeof text === "string") &&
		Array.isArray(blockedBy) &&
		blockedBy.every(Number.isSafeInteger) &&
		isRecord(metadata)
	);
}

/** The list in a state entry or a result, unless it is damaged. */
export function readList(details: unknown): TaskState | undefined {
	if (!isRecord(details)) return undefined;
	const { tasks, nextId } = details;
	if (!Array.isArray(tasks) || typeof nextId !== "number" || !Number.isSafeInteger(nextId) || nextId < 1)
		return undefined;
	if (!tasks.every(isTask) || tasks.some(({ id }) => id < 1 || id >= nextId)) return undefined;
	if (new Set(tasks.map(({ id }) => id)).size < tasks.length) return undefined;
	// Upstream lets a subject be erased, and hosts refuse a blank one.
	return { tasks: tasks.map((task) => (task.subject.trim() ? task : { ...task, subject: `#${task.id}` })), nextId };
}

/**
 * Entries are written as calls run, and results only once all calls of the message have ended. So a result says
 * nothing new if an entry lies between it and the message that made the call.
 */
function isOvertaken(branch: SessionEntry[], resultIndex: number, toolCallId: string): boolean {
	let sawEntry = false;
	for (let index = resultIndex - 1; index >= 0; index--) {
		const entry = branch[index];
		if (isStateEntry(entry)) sawEntry ||= readList(entry.data) !== undefined;
		else if (entry.type === "message" && entry.message?.role === "assistant") {
			const { content } = entry.message;
			return sawEntry && Array.isArray(content) && content.some((part) => "id" in part && part.id === toolCallId);
		}
	}
	return false;
}

function listAt(branch: SessionEntry[], index: number): TaskState | undefined {
	const entry = branch[index];
	if (isStateEntry(entry)) return readList(entry.data);
	const message = entry.type === "message" ? entry.message : undefined;
	if (message?.role !== "toolResult" || message.toolName !== TOOL_NAME) return undefined;
	return isOvertaken(branch, index, message.toolCallId) ? undefined : readList(message.details);
}

/** Every saved list, newest first, so that a caller can stop early in a long session. */
export function* snapshots(branch: SessionEntry[]): Generator<Snapshot> {
	for (let index = branch.length - 1; index >= 0; index--) {
		const list = listAt(branch, index);
		if (list) yield { list, index };
	}
}

export function replay(branch: SessionEntry[]): TaskState {
	const [newest] = snapshots(branch);
	return newest?.list ?? emptyList();
}

/** The snapshots that changed the list, newest first, each with the list that it replaced. */
export function* changes(branch: SessionEntry[]): Generator<Snapshot & { before: TaskState }> {
	let newer: Snapshot | undefined;
	for (const older of snapshots(branch)) {
		if (newer && !sameJson(newer.list, older.list)) yield { ...newer, before: older.list };
		newer = older;
	}
	if (newer && !sameJson(newer.list, emptyList())) yield { ...newer, before: emptyList() };
}

/** The list before the last change that no undo has taken back yet. */
export function listBeforeLastChange(branch: SessionEntry[]): TaskState | undefined {
	let stepsBack = 1;
	for (const { index, before } of changes(branch)) {
		const entry = branch[index];
		stepsBack += isStateEntry(entry) && isRecord(entry.data) && entry.data.undo === true ? 1 : -1;
		if (stepsBack === 0) return before;
	}
	return undefined;
}
