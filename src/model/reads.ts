import type { Call } from "../list/call.ts";
import { changesPhase, ownMetadata, phaseOf, reasonOf, stateOf } from "../list/marks.ts";
import { allTasks, type List } from "../list/tasks.ts";
import { clipBytes, linesWithin } from "../text.ts";
import { runUpstream } from "../upstream/intercept.ts";
import type { Task } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";

/** Pi's own limit on a tool's output. */
const REPLY_BYTES = 50 * 1024;
const FOOTER_BYTES = 400;

export const cutReply = (text: string): string =>
	clipBytes(text, REPLY_BYTES, "…\nCut at 50 KB. A script's tasks has the rest, and the user can run /todos show.");

/** Upstream's line for each task, with a wait, a reason and, where the phase changes, its heading. */
async function taskLines(tasks: Task[]): Promise<string[]> {
	const { text } = await runUpstream({ tasks, nextId: 0 }, { action: "list", includeDeleted: true });
	if (tasks.length === 0) return [text];
	return text.split("\n").map((line, index) => {
		const task = tasks[index];
		const [phase, reason] = [phaseOf(task), reasonOf(task)];
		const heading = changesPhase(tasks, index) ? `${sanitizeTerminalText(phase ?? "No phase")}:\n` : "";
		const stated = line.replace(task.status, stateOf(task)) + (reason ? ` (${sanitizeTerminalText(reason)})` : "");
		return heading + clipBytes(stated, REPLY_BYTES / 2, "…");
	});
}

export async function listReply(call: Call, list: List): Promise<string> {
	const { id, status, includeDeleted } = call;
	const candidates = status || includeDeleted ? allTasks(list) : list.tasks;
	const isWanted = (task: Task): boolean => !status || task.status === status || stateOf(task) === status;
	const isHidden = (task: Task): boolean => task.status === "deleted" && !includeDeleted;
	let tasks = candidates.filter((task) => isWanted(task) && !isHidden(task));

	const footer: string[] = [];
	const leftOut = candidates.filter((task) => isWanted(task) === isHidden(task));
	if (status && leftOut.length > 0) {
		const counts = [...Map.groupBy(leftOut, stateOf)].map(([state, { length }]) => `${length} ${state}`);
		footer.push(
			`${leftOut.length} left out: ${counts.join(", ")}${status === "deleted" ? "; add includeDeleted" : ""}`,
		);
	} else if (candidates === list.tasks && list.archive.length > 0) {
		footer.push(`+${list.archive.length} archived; includeDeleted lists them`);
	}

	let lines = await taskLines(tasks);
	// Only a list too long for one reply heeds `id`, which is otherwise likely to be padding.
	const from = tasks.findIndex((task) => task.id === id);
	if (from > 0 && linesWithin(lines, REPLY_BYTES - FOOTER_BYTES).length < lines.length) {
		tasks = tasks.slice(from);
		lines = await taskLines(tasks);
	}
	const shown = linesWithin(lines, REPLY_BYTES - FOOTER_BYTES);
	if (shown.length < lines.length) {
		const rest = JSON.stringify({ action: "list", id: tasks[shown.length].id, status, includeDeleted });
		footer.push(`+${lines.length - shown.length} more, cut at 50 KB; send ${rest}`);
	}
	return [...shown, ...footer].join("\n");
}

/** Upstream's text for a task, with what upstream does not know or show. */
export function getReply(upstreamText: string, task: Task): string {
	const metadata = ownMetadata(task);
	const more = Object.entries({
		reason: reasonOf(task),
		phase: phaseOf(task),
		metadata: metadata && JSON.stringify(metadata),
	});
	const lines = more.flatMap(([name, value]) => (value ? `  ${name}: ${sanitizeTerminalText(value)}` : []));
	return [upstreamText.replace(task.status, stateOf(task)), ...lines].join("\n");
}
