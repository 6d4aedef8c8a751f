import { DEFAULT_MAX_BYTES } from "@earendil-works/pi-coding-agent";
import type { Task } from "../host.ts";
import { type Call, isListedBy } from "../list/call.ts";
import { changesPhase, checksOf, isOptional, ownMetadata, phaseOf, reasonOf, stateOf } from "../list/marks.ts";
import { allTasks, isOpen } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { withWholeFile } from "../list/views.ts";
import { truncateBytes } from "../text.ts";
import { upstreamText } from "../upstream/intercept.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { linesWithin, optionalNote } from "./note-text.ts";

const LIST_FOOTER_BYTES = 400;

export const truncateReply = (text: string): string =>
	truncateBytes(
		text,
		DEFAULT_MAX_BYTES,
		"…\nCut at 50 KB. A script's tasks has the rest, and the user can run /todos show.",
	);

const withState = (task: Task) => ({ ...task, status: stateOf(task) });

/** Upstream's line for each task, with its reason and, where the phase changes, a heading. */
async function listLines(tasks: Task[]): Promise<string[]> {
	const text = await upstreamText(tasks.map(withState), { action: "list", includeDeleted: true });
	if (tasks.length === 0) return [text];
	return text.split("\n").map((line, index) => {
		const reason = reasonOf(tasks[index]);
		const notes = optionalNote(tasks[index]) + (reason ? ` (${sanitizeTerminalText(reason)})` : "");
		const row = truncateBytes(line + notes, DEFAULT_MAX_BYTES / 2, "…");
		if (!changesPhase(tasks, index)) return row;
		return `${sanitizeTerminalText(phaseOf(tasks[index]) ?? "No phase")}:\n${row}`;
	});
}

/**
 * Lines that count the tasks that a `list` call left out, so that the model does not take the reply for the whole list.
 */
function omissions(call: Call, list: List): string[] {
	const { status, includeDeleted } = call;
	if (!status) {
		if (includeDeleted) return [];
		const backlog = list.unlisted.filter(isOpen).length;
		const finished = list.unlisted.length - backlog;
		return [
			...(backlog > 0 ? [`+${backlog} more open in the file; they join the list as it shortens`] : []),
			...(finished > 0 ? [`+${finished} archived; includeDeleted lists them`] : []),
		];
	}
	const countsDeleted = includeDeleted || status === "deleted";
	const leftOut = allTasks(list).filter(
		(task) => !isListedBy(call, task) && (countsDeleted || task.status !== "deleted"),
	);
	if (leftOut.length === 0) return [];
	const counts = [...Map.groupBy(leftOut, stateOf)].map(([state, { length }]) => `${length} ${state}`);
	return [`${leftOut.length} left out: ${counts.join(", ")}${status === "deleted" ? "; add includeDeleted" : ""}`];
}

/** The text, and the number of tasks that it shows. */
export async function listReply(call: Call, list: List): Promise<{ text: string; count: number }> {
	const { id, status, includeDeleted } = call;
	const fitting = (lines: string[]): string[] => linesWithin(lines, DEFAULT_MAX_BYTES - LIST_FOOTER_BYTES);
	let tasks = (status || includeDeleted ? allTasks(withWholeFile(list)) : list.tasks).filter((task) =>
		isListedBy(call, task),
	);
	let lines = await listLines(tasks);
	// `id` says where to continue a list that is too long for one reply. For a shorter list it is ignored, since it was
	// probably sent by mistake.
	const from = tasks.findIndex((task) => task.id === id);
	if (from > 0 && fitting(lines).length < lines.length) {
		tasks = tasks.slice(from);
		lines = await listLines(tasks);
	}
	const shown = fitting(lines);
	const footer = omissions(call, list);
	if (shown.length < lines.length) {
		const rest = JSON.stringify({ action: "list", id: tasks[shown.length].id, status, includeDeleted });
		footer.push(`+${lines.length - shown.length} more, cut at 50 KB; send ${rest}`);
	}
	return { text: [...shown, ...footer].join("\n"), count: Math.min(shown.length, tasks.length) };
}

/** Upstream's text for a task, with what upstream does not know or show. */
export async function getReply(task: Task, list: List): Promise<string> {
	const related = allTasks(list).filter((other) => other === task || other.blockedBy?.includes(task.id));
	const metadata = ownMetadata(task);
	const more = {
		reason: reasonOf(task),
		phase: phaseOf(task),
		optional: isOptional(task) && "yes",
		check: checksOf(task).join("; "),
		metadata: metadata && JSON.stringify(metadata),
	};
	const lines = Object.entries(more).flatMap(([name, value]) =>
		value ? `  ${name}: ${sanitizeTerminalText(value)}` : [],
	);
	return [await upstreamText(related.map(withState), { action: "get", id: task.id }), ...lines].join("\n");
}
