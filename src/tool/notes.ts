import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../json.ts";
import { changes, isStateEntry, replay } from "../session/history.ts";
import type { TaskState } from "../upstream/schema.ts";
import { TOOL_NAME } from "./call.ts";
import { nameTask } from "./replies.ts";
import { openTasks } from "./tasks.ts";

export const NOTE_TYPE = "rpiv-todo-note";
const NOTE_TOKENS = 600;
const EDITS_TOKENS = 250;

export interface Note {
	text: string;
	details: { reminder: boolean };
}

const isNote = (entry: SessionEntry): entry is SessionEntry & { details?: Partial<Note["details"]> } =>
	entry.type === "custom_message" && entry.customType === NOTE_TYPE;

/**
 * An upper bound for o200k_base that needs no tokenizer. A token is at least a byte. Any two lower-case letters other
 * than j, k, q, x and z make a token, so in a run of those at most every other token is a single letter.
 */
function mostTokens(text: string): number {
	const words = text.match(/ ?[a-il-pr-wy]{3,}/g) ?? [];
	return words.reduce((tokens, word) => tokens - Math.floor((word.length - 1) / 3), Buffer.byteLength(text));
}

/** The heading and as many lines as fit, then a count of the rest. */
function section(heading: string, lines: string[], tokens: number): string {
	const rest = (count: number): string => `\n+${count} more; use todo list`;
	let text = heading;
	for (const [index, line] of lines.entries()) {
		const left = rest(lines.length - index);
		if (mostTokens(`${text}\n${line}${left}`) > tokens) return text + left;
		text += `\n${line}`;
	}
	return text;
}

function describeEdits(untold: SessionEntry[], list: TaskState): string | undefined {
	const edited = untold.flatMap((entry) =>
		isStateEntry(entry) && isRecord(entry.data) && Array.isArray(entry.data.edited) ? entry.data.edited : [],
	);
	if (edited.length === 0) return undefined;
	if (list.tasks.length === 0) return "The user emptied the todo list.";
	const tasks = new Map(list.tasks.map((task) => [task.id, task]));
	const lines = [...new Set<number>(edited.filter(Number.isInteger))]
		// What the model can still act on comes first, since the end may be cut.
		.sort((left, right) => Number(tasks.has(right)) - Number(tasks.has(left)) || left - right)
		.map((id) => {
			const task = tasks.get(id);
			return task ? `[${task.status}] ${nameTask(task)}` : `#${id} is gone`;
		});
	return section("The user edited the todo list:", lines, EDITS_TOKENS);
}

function isReminderDue(branch: SessionEntry[], remindAfter: number): boolean {
	if (remindAfter === 0) return false;
	const [lastChange] = changes(branch);
	const since = branch.slice((lastChange?.index ?? -1) + 1);
	if (since.some((entry) => isNote(entry) && entry.details?.reminder)) return false;
	const otherCalls = since.filter(
		(entry) => entry.type === "message" && entry.message.role === "toolResult" && entry.message.toolName !== TOOL_NAME,
	);
	return otherCalls.length >= remindAfter;
}

/** What the model has yet to be told. Read from the branch alone, so it holds across restarts, forks and /tree. */
export function dueNote(branch: SessionEntry[], remindAfter: number): Note | undefined {
	const list = replay(branch);
	const open = openTasks(list);
	const untold = branch.slice(branch.findLastIndex(isNote) + 1);
	const reminder = open.length > 0 && isReminderDue(branch, remindAfter);
	const parts = [describeEdits(untold, list)].filter((part) => part !== undefined);

	// Tasks made after a compaction are in the model's context; only those open at the time are lost to it.
	const compaction = branch.findLastIndex((entry) => entry.type === "compaction");
	const isForgotten =
		compaction >= branch.length - untold.length && openTasks(replay(branch.slice(0, compaction))).length > 0;
	if (open.length > 0 && isForgotten) {
		const lines = open.map((task) => (task.status === "in_progress" ? "[in_progress] " : "") + nameTask(task));
		parts.push(section("Open todo tasks:", lines, NOTE_TOKENS - mostTokens(`${parts.join()}\n`)));
	} else if (reminder) {
		const state = open[0].status === "in_progress" ? "is still in progress" : "is pending and no task is in progress";
		parts.push(`Todo reminder: ${nameTask(open[0])} ${state}. Update the list if that has changed.`);
	}
	return parts.length > 0 ? { text: parts.join("\n"), details: { reminder } } : undefined;
}
