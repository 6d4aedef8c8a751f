import { sameJson } from "../json.ts";
import type { Task, TaskState } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import type { Applied } from "./apply.ts";
import { batchOf, type Call, clip } from "./call.ts";
import { findTask, formatIds, openTasks } from "./tasks.ts";

export const nameTask = (task: Task): string => `#${task.id} ${clip(sanitizeTerminalText(task.subject), 80)}`;

export function nameTasks(tasks: Task[], most: number): string {
	const rest = tasks.length > most ? [`+${tasks.length - most} more`] : [];
	return [...tasks.slice(0, most).map(nameTask), ...rest].join("; ");
}

/** Upstream's error, then a line with what the model needs to call it right. */
export function explainError(error: string, list: TaskState): string {
	if (error.startsWith("illegal transition")) return `${error}\nCreate a new task instead`;
	if (error.startsWith("subject required")) return `${error}\nSend subject, or tasks for several`;
	if (!/not found$|^id required/.test(error)) return error;
	const open = openTasks(list);
	return `${error}\n${open.length > 0 ? `Open: ${nameTasks(open, 8)}` : "No open tasks; use create"}`;
}

function firstLine(call: Call, before: TaskState, { list, text, ids }: Applied): string {
	const named = formatIds([...new Set(ids)]);
	if (call.action === "create") return batchOf(call) ? `Created ${named}` : text;
	if (call.tasks) return sameJson(before, list) ? `No change: ${named} already as requested` : `Updated ${named}`;
	// Most calls of a plan take this form, so it is the shortest.
	if (call.next) return `${call.status === "completed" ? "Completed" : "Updated"} ${named}`;
	return text;
}

function whatIsLeft(open: Task[], blockersOf: (task: Task) => number[]): string[] {
	if (open.length === 0) return ["All done"];
	const active = open.filter((task) => task.status === "in_progress");
	const ready = open.filter((task) => task.status === "pending" && blockersOf(task).length === 0);
	const lines = [
		...(active.length > 0 ? [`In progress: ${nameTasks(active, 3)}`] : []),
		...(ready.length > 0 ? [`Next: ${nameTasks(ready, 3)}`] : []),
	];
	return lines.length > 0 ? lines : [`Blocked: ${nameTasks(open, 3)}`];
}

/** The answer to a call that succeeded: what happened, then what to do next. */
export function reply(call: Call, before: TaskState, applied: Applied): string {
	const { list, text } = applied;
	if (call.action === "get") {
		const metadata = findTask(list, call.id)?.metadata;
		return metadata ? `${text}\n  metadata: ${sanitizeTerminalText(JSON.stringify(metadata))}` : text;
	}
	if (call.action !== "create" && call.action !== "update") return text;

	const open = openTasks(list);
	const openIds = new Set(open.map((task) => task.id));
	const blockersOf = (task: Task): number[] => task.blockedBy?.filter((id) => openIds.has(id)) ?? [];
	const statusBefore = new Map(before.tasks.map((task) => [task.id, task.status]));
	const moved = list.tasks.filter((task) => task.status !== statusBefore.get(task.id) || task.id === call.next);
	const started = moved.filter((task) => task.status === "in_progress");
	const finished = call.action === "update" && moved.some((task) => task.status === "completed");

	const lines = [firstLine(call, before, applied)];
	if (started.length > 0 && (finished || call.next)) lines.push(`Started ${nameTasks(started, 3)}`);
	else if (started.length > 0 && batchOf(call)) {
		lines.push(`Started ${formatIds(started.map((task) => task.id))}`);
	} else if (finished) lines.push(...whatIsLeft(open, blockersOf));
	for (const task of started.filter((task) => blockersOf(task).length > 0).slice(0, 3)) {
		lines.push(`#${task.id} is still blocked by ${formatIds(blockersOf(task))}`);
	}
	return lines.join("\n");
}
