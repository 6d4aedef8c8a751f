import { phaseOf, reasonOf, stateOf } from "../list/marks.ts";
import {
	allTasks,
	byId,
	currentTask,
	formatIds,
	idsOf,
	isActive,
	isOpen,
	type List,
	openTasks,
	shortName,
	wholeName,
} from "../list/tasks.ts";
import { type Change, touchedIds } from "../store/changes.ts";
import { type Author, type NoteDetails, REMINDER_START } from "../store/entries.ts";
import type { Journal } from "../store/journal.ts";
import { clipBytes, linesWithin } from "../text.ts";
import type { Task } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";

const NOTE_BYTES = 8 * 1024;
/** About 600 tokens. The first twenty tasks get more room, for languages that take more bytes. */
const PLAN = { bytes: 2000, tasks: 40, firstTasks: 20, firstBytes: 2800, textBytes: 500 };
/** Room for a section's last lines, which say what was left out. */
const FOOTER_BYTES = 120;

const HEADINGS: Record<Author, string> = {
	user: "The user edited the todo list:",
	extension: "Another extension edited the todo list:",
	model: "Your last todo calls were saved, though you got no result. Do not repeat them:",
};
const EMPTIED: Record<Author, string> = {
	user: "The user emptied the todo list.",
	extension: "Another extension emptied the todo list.",
	model: "Your todo clear was saved, though you got no result.",
};

export interface Note {
	content: string;
	details: NoteDetails;
}

const cut = (text: string, bytes: number, { id }: Task): string =>
	clipBytes(sanitizeTerminalText(text), bytes, `… (cut; use todo get with id ${id})`);

/** The heading and as many lines as fit, then a count of the rest and how to get it. */
function section(heading: string, lines: string[], bytes: number, advice: string, most = lines.length): string {
	const shown = linesWithin(lines.slice(0, most), bytes - heading.length - FOOTER_BYTES);
	const rest = shown.length < lines.length ? [`+${lines.length - shown.length} more; ${advice}`] : [];
	return [heading, ...shown, ...rest].join("\n");
}

/** A task as an author left it, with the words that they gave it. `now` shows what others have done since. */
function editedLine(task: Task, old: Task | undefined, now: Task | undefined): string {
	const [reason, phase] = [reasonOf(task), phaseOf(task)];
	const { description = "" } = task;
	const isExtended = old?.description !== undefined && description.startsWith(old.description);
	const words = description.slice(isExtended ? old.description?.length : 0).trim();
	const since = now ? stateOf(now) : "gone";
	const parts = [
		`[${stateOf(task)}] ${wholeName(task)}`,
		reason && `(${reason})`,
		since !== stateOf(task) && `(since then: ${since})`,
		phase && phase !== (old && phaseOf(old)) && `| phase: ${phase}`,
		words && `| ${isExtended ? "note" : "description"}: ${words}`,
	];
	return cut(parts.filter(Boolean).join(" "), NOTE_BYTES - 3 * FOOTER_BYTES, task);
}

function isReordered({ before, after }: Change): boolean {
	const [was, is] = [new Set(idsOf(before.tasks)), idsOf(after.tasks)];
	const kept = new Set(is);
	const expected = [...[...was].filter((id) => kept.has(id)), ...is.filter((id) => !was.has(id))];
	return is.some((id, index) => id !== expected[index]);
}

function describeEdits(by: Author, changes: Change[], list: List, bytes: number): string[] {
	const emptied = changes.findLastIndex(({ renumbers, after }) => renumbers && after.tasks.length === 0);
	const later = changes.slice(emptied + 1);
	const edits = new Map<number, { old?: Task; task?: Task; isRemoved: boolean }>();
	for (const change of later) {
		const [was, is] = [byId(allTasks(change.before)), byId(allTasks(change.after))];
		for (const id of touchedIds(change)) {
			const [old, task] = [was.get(id), is.get(id)];
			const isRemoved = (!task || task.status === "deleted") && (edits.get(id)?.isRemoved || (!!old && isOpen(old)));
			edits.set(id, { old: edits.has(id) ? edits.get(id)?.old : old, task, isRemoved });
		}
	}
	if (edits.size === 0) return emptied < 0 ? [] : [EMPTIED[by]];

	const present = byId(allTasks(list));
	const lines = [...edits]
		// What the model can still act on comes first, since the end may be cut.
		.sort(([leftId, left], [rightId, right]) => Number(!!right.task) - Number(!!left.task) || leftId - rightId)
		.map(([id, { old, task }]) => (task ? editedLine(task, old, present.get(id)) : `#${id} is gone`));
	if (later.some(isReordered)) {
		const order = `Open tasks are now in this order: ${formatIds(idsOf(list.tasks.filter(isOpen)))}`;
		lines.push(clipBytes(order, PLAN.textBytes, "…; use todo list"));
	}
	const isRemoval = [...edits.values()].some(({ isRemoved }) => isRemoved);
	return [
		...(emptied < 0 ? [] : [EMPTIED[by]]),
		section(HEADINGS[by], lines, bytes, "use todo list, and get for details"),
		...(isRemoval && by !== "model" ? ["Do not add removed tasks again."] : []),
	];
}

/** The open tasks, active ones first, and the description of the first. */
export function describePlan(list: List): string {
	const open = openTasks(list);
	if (open.length === 0) return "There are no open todo tasks.";
	const lines = open.map((task, index) => {
		const [state, reason] = [stateOf(task), reasonOf(task)];
		const name = (state === "pending" ? "" : `[${state}] `) + wholeName(task) + (reason ? ` (${reason})` : "");
		const description = index === 0 && isActive(task) && task.description;
		return cut(name, PLAN.textBytes, task) + (description ? `\n  ${cut(description, PLAN.textBytes, task)}` : "");
	});
	const most = Math.max(PLAN.firstTasks, linesWithin(lines.slice(0, PLAN.tasks), PLAN.bytes).length);
	return section("Open todo tasks:", lines, PLAN.firstBytes, "use todo list", most);
}

/** What the model has yet to be told. It follows from the branch alone, so it holds across restarts, forks and /tree. */
export function dueNote({ list, model }: Journal): Note | undefined {
	const { untold, hasForgotten, isAhead } = model;
	const parts: string[] = [];
	// The person's words have first claim on the room.
	for (const by of ["user", "extension", "model"] as const) {
		const changes = untold.filter((change) => change.by === by);
		parts.push(...describeEdits(by, changes, list, NOTE_BYTES - Buffer.byteLength(parts.join("\n"))));
	}
	if (isAhead || hasForgotten) parts.push(describePlan(list));
	if (parts.length === 0) return undefined;
	return { content: parts.join("\n"), details: { reminder: false, upTo: untold.at(-1)?.entryId ?? "" } };
}

/** `startedAt` is when the session began: a list that a fork inherited is not its own until it changes it. */
export function reminder({ list, changes }: Journal, startedAt: string): string | undefined {
	const task = (changes.at(-1)?.time ?? "") >= startedAt && currentTask(list);
	if (!task) return undefined;
	const state = isActive(task) ? "is still in progress" : "is pending and no task is in progress";
	return `${REMINDER_START}${shortName(task)} ${state}. Update the list if that has changed.`;
}
