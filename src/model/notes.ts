import type { NoteDetails } from "../host.ts";
import { headingLineIn } from "../list/headings.ts";
import { reasonOf, stateOf } from "../list/marks.ts";
import { formatIds, fullName, idsOf, isActive, isOpen, openBlockers, openTasks, shortName } from "../list/tasks.ts";
import { type Change, startedBy } from "../store/changes.ts";
import { REMINDER_START } from "../store/entries.ts";
import type { Journal } from "../store/journal.ts";
import { type Focus, focusOf, taskInFocus } from "../store/offered.ts";
import { truncate } from "../text.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { describeChanges } from "./edit-notes.ts";
import type { ModelHooks } from "./hooks.ts";
import { linesWithin, optionalNote, section, truncateTaskText } from "./note-text.ts";
import { nameTasks } from "./replies.ts";

/**
 * Size limits for the plan in a note, which come to about 600 tokens. The first twenty tasks may take more bytes, so
 * that they also fit in languages such as Chinese.
 */
const PLAN = { bytes: 2000, tasks: 40, firstTasks: 20, firstBytes: 2800, textBytes: 500 };
export interface Note {
	content: string;
	details: NoteDetails;
}

export const noteOf = (lines: string[], told: Change[]): Note => ({
	content: lines.join("\n"),
	details: { upTo: told.at(-1)?.entryId ?? "" },
});

/** The open tasks, active ones first, and the description of the first. */
export function describePlan(journal: Journal, extension: ModelHooks): string {
	const { list } = journal;
	const file = list.link && sanitizeTerminalText(list.link.path);
	const link = `The todo list follows ${file}; read it for the text around its boxes. Those are ticked for you, so do not tick them yourself.`;
	const [offer, focus] = [extension.offer?.(list), focusOf(journal, extension)];
	if (journal.isFileDormant && !offer) {
		const backlog = `The user's backlog is ${file}. todo list shows its tasks; do them only when asked. New tasks start at #${list.nextId}.`;
		return focus.list.tasks.some(isOpen) ? `${backlog}\n${describeOpenTasks(focus, new Set(), false)}` : backlog;
	}
	const held = offer?.held ?? new Set<number>();
	const leaveAlone =
		held.size > 0 ? [`Waiting for the user, so do not work on: ${formatIds([...held].sort((a, b) => a - b))}`] : [];
	const tasks = describeOpenTasks(focus, held, offer !== undefined);
	const older = formatIds(idsOf(focus.leftBehind));
	const leftBehind = older ? [`Left from before, and not asked for now: ${truncate(older, 200)}`] : [];
	return [...(file ? [link] : []), ...leaveAlone, tasks, ...leftBehind].join("\n");
}

/** An extension that makes an offer gives the current task's details itself. */
function describeOpenTasks({ list, leading, leftBehind }: Focus, held: ReadonlySet<number>, isOffer: boolean): string {
	const inOrder = new Set([...openTasks({ ...list, tasks: leading }), ...openTasks(list), ...leftBehind]);
	const open = [...inOrder].filter(({ id }) => !held.has(id));
	if (open.length === 0) return "There are no open todo tasks.";
	const blockersOf = openBlockers(list);
	const headings = isOffer || list.link ? open.map(headingLineIn(list)) : [];
	const lines = open.map((task, index) => {
		const isNewHeading = (headings[index] ?? "") !== (headings[index - 1] ?? "");
		const heading = isNewHeading ? `${truncateTaskText(headings[index] || "No heading", PLAN.textBytes, task)}:\n` : "";
		const [state, reason] = [stateOf(task), reasonOf(task)];
		const blockers = blockersOf(task);
		const after = blockers.length > 0 ? ` (after ${formatIds(blockers)})` : "";
		const name =
			(state === "pending" ? "" : `[${state}] `) +
			fullName(task) +
			optionalNote(task) +
			(reason ? ` (${reason})` : after);
		const description = !isOffer && index === 0 && isActive(task) && task.description;
		return (
			heading +
			truncateTaskText(name, PLAN.textBytes, task) +
			(description ? `\n  ${truncateTaskText(description, PLAN.textBytes, task)}` : "")
		);
	});
	const max = Math.max(PLAN.firstTasks, linesWithin(lines.slice(0, PLAN.tasks), PLAN.bytes).length);
	return section("Open todo tasks:", lines, PLAN.firstBytes, "use todo list", max);
}

const isRelinked = ({ model }: Journal): boolean =>
	model.unreportedChanges.some(({ before, after }) => before.link?.path !== after.link?.path);

/**
 * A newly linked file may have thousands of tasks, so the model gets the plan rather than a line for each added task.
 */
const isNewLink = (journal: Journal): boolean => journal.list.link !== undefined && isRelinked(journal);

const needsPlan = (journal: Journal): boolean =>
	journal.model.hasStaleList || journal.model.hasLostListToCompaction || isNewLink(journal);

/**
 * The note of everything that the model has yet to be told, for a caller that is about to send it. It is derived from the session's entries alone, so it is
 * right after a restart, a fork or `/tree` too.
 */
export function takeDueNote(journal: Journal, extension: ModelHooks): Note | undefined {
	const { list, model } = journal;
	const parts = describeChanges(model.unreportedChanges, list, isNewLink(journal));
	if (!list.link && isRelinked(journal)) parts.push("The todo list is no longer linked to a file.");
	if (needsPlan(journal)) {
		const { above = [], below = [] } = extension.planLines?.() ?? {};
		parts.push(...above, describePlan(journal, extension), ...below);
	}
	return parts.length > 0 ? noteOf(parts, model.unreportedChanges) : undefined;
}

const hasChangedSince = (time: string, { changes }: Journal): boolean => (changes.at(-1)?.time ?? "") >= time;

/**
 * A reminder to update the list, if work is open. `startedAt` is when the session began: a fork gets no reminders about
 * an inherited list until it has changed that list.
 */
export function reminder(journal: Journal, startedAt: string, extension: ModelHooks): string | undefined {
	const task = hasChangedSince(startedAt, journal) && taskInFocus(focusOf(journal, extension));
	if (!task) return undefined;
	const state = isActive(task) ? "is still in progress" : "is pending and no task is in progress";
	return `${REMINDER_START}${shortName(task)} ${state}. Update the list if that has changed.`;
}

/** Adds to the note that goes with a prompt, if the model's last answer ended with a task in progress. */
export function withPromptReminder(
	note: Note | undefined,
	journal: Journal,
	startedAt: string,
	extension: ModelHooks,
): Note | undefined {
	const { model, list } = journal;
	if (!model.reply || model.isRemindedAtPrompt || !hasChangedSince(startedAt, journal) || extension.offer?.(list))
		return note;
	const startedSince = idsOf(model.unreportedChanges.filter(({ by }) => by !== "model").flatMap(startedBy));
	const left = focusOf(journal, extension).list.tasks.filter(
		(task) => isActive(task) && !startedSince.includes(task.id),
	);
	if (left.length === 0) return note;
	const text = `${REMINDER_START}left in progress: ${nameTasks(left, 3)}. If that is out of date, correct it when you next call tools, never in a message of its own.`;
	const { content, details } = note ?? noteOf([], []);
	return { content: content ? `${content}\n${text}` : text, details: { ...details, remindsOf: idsOf(left) } };
}
