import { headingLineIn } from "../list/headings.ts";
import { reasonOf, stateOf } from "../list/marks.ts";
import { currentTask, formatIds, fullName, isActive, openBlockers, openTasks, shortName } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import type { ListExtension } from "../seam.ts";
import type { Change } from "../store/changes.ts";
import { type NoteDetails, REMINDER_START } from "../store/entries.ts";
import type { Journal } from "../store/journal.ts";
import { offeredList } from "../store/offered.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { describeChanges } from "./edit-notes.ts";
import { linesWithin, optionalNote, section, truncateTaskText } from "./note-text.ts";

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
export function describePlan(journal: Journal, extension: ListExtension): string {
	const { list } = journal;
	const file = list.link && sanitizeTerminalText(list.link.path);
	const link = `The todo list follows ${file}; read it for the text around its boxes. They are ticked for you, so do not edit them.`;
	const offer = extension.offer?.(list);
	const held = offer?.held ?? new Set<number>();
	const leaveAlone =
		held.size > 0 ? [`Waiting for the user, so do not work on: ${formatIds([...held].sort((a, b) => a - b))}`] : [];
	const tasks = describeOpenTasks(offeredList(list, extension), held, offer !== undefined);
	return [...(file ? [link] : []), ...leaveAlone, tasks].join("\n");
}

/** An extension that makes an offer gives the current task's details itself. */
function describeOpenTasks(list: List, held: ReadonlySet<number>, isOffer: boolean): string {
	const open = openTasks(list).filter(({ id }) => !held.has(id));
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
export function takeDueNote(journal: Journal, extension: ListExtension): Note | undefined {
	const { list, model } = journal;
	const parts = describeChanges(model.unreportedChanges, list, isNewLink(journal));
	if (!list.link && isRelinked(journal)) parts.push("The todo list is no longer linked to a file.");
	if (needsPlan(journal)) {
		const { above = [], below = [] } = extension.lines?.plan() ?? {};
		parts.push(...above, describePlan(journal, extension), ...below);
	}
	return parts.length > 0 ? noteOf(parts, model.unreportedChanges) : undefined;
}

/**
 * A reminder to update the list, if work is open. `startedAt` is when the session began: a fork gets no reminders about
 * an inherited list until it has changed that list.
 */
export function reminder({ list, changes }: Journal, startedAt: string, extension: ListExtension): string | undefined {
	const task = (changes.at(-1)?.time ?? "") >= startedAt && currentTask(offeredList(list, extension));
	if (!task) return undefined;
	const state = isActive(task) ? "is still in progress" : "is pending and no task is in progress";
	return `${REMINDER_START}${shortName(task)} ${state}. Update the list if that has changed.`;
}
