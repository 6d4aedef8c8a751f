import type { SessionBoundaryDraft } from "@earendil-works/pi-coding-agent";
import type { Task } from "../../host.ts";
import { headingLineIn } from "../../list/headings.ts";
import { checksOf, isOptional } from "../../list/marks.ts";
import { formatIds, fullName } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";
import { fileIds, withWholeFile } from "../../list/views.ts";
import { describeChanges } from "../../model/edit-notes.ts";
import { describePlan, type Note, noteOf } from "../../model/notes.ts";
import { type HiddenMessage, hiddenMessage } from "../../store/entries.ts";
import type { StoreHooks } from "../../store/hooks.ts";
import type { LinesAround } from "../../text.ts";
import { sanitizeLines } from "../../upstream/text.ts";
import type { Failure } from "../checks/bash.ts";
import { quoteCommand } from "../checks/bash.ts";
import type { RunJournal } from "../state/record.ts";
import { idsAre } from "../state/text.ts";
import { MAX_REPEATING_TURNS, MAX_REQUESTS_FOR_TASK } from "./stuck.ts";

const RULES = "Mark a task completed only when it is really done, or waiting with a reason if it needs the user.";

/** What the model is asked for. Compaction drops it, so it is sent again with the plan. */
export function runRules({ terms }: RunJournal, commitRules: string | undefined): string[] {
	const checks = terms?.options.checks.map(quoteCommand).join(" and ");
	return [
		`The user asks you to work through the open todo tasks below, in order. ${RULES}`,
		...(checks ? [`Completing a task runs ${checks}, which has to pass.`] : []),
		...(commitRules ? [commitRules] : []),
	];
}

/** The run's first message. It includes any note that is due, so that the model is not sent the plan twice. */
export function startMessage(
	journal: RunJournal,
	run: StoreHooks,
	{ above, below }: LinesAround,
	hasTask: boolean,
): HiddenMessage & Note {
	const { list, model } = journal;
	const request = [...above, describePlan(journal, run), ...below];
	const lines = [...describeChanges(model.unreportedChanges, list, true), ...(hasTask ? request : [CLOSING_REQUEST])];
	const note = noteOf(lines, model.unreportedChanges);
	return { ...hiddenMessage(note.content), ...note };
}

export const continueMessage = (task: Task, taskDetailLines: string[]): string =>
	[`Go on with ${fullName(task)}. ${RULES}`, ...taskDetailLines].join("\n");

export const CLOSING_REQUEST =
	"Every todo task is completed, but the run has yet to check the files as they are now. " +
	"Call todo once more, for example with action list: that does it. Call no other tool after it.";

export function closingFailureLines(failures: Failure[]): string[] {
	const reopened = failures.flatMap(({ ids }) => ids);
	const advice =
		reopened.length > 0
			? `${idsAre(reopened)} open again. Fix it and complete it. If its check cannot pass without undoing later work, make it wait with that reason instead`
			: ["Fix it, then call todo again", failures[0].advice].filter(Boolean).join(". ");
	const causes = failures.flatMap(({ command, output }) => [
		`The closing check ${quoteCommand(command)} did not pass:`,
		output,
	]);
	return [...causes, advice];
}

export const ignoredEditMessage = (ids: number[]): string =>
	`The file's edit of ${formatIds(ids)} was not taken over, and is put back: a check cannot be changed or removed there, and only todo completes a task that is checked or committed.`;

export const RETRY_MESSAGE = "The last request failed. Go on where you were.";

export const JOBS_MESSAGE = "A background job is still under way. End your turn to wait for its result.";
export const UNWRITABLE_MESSAGE = "Skipped, because the run has ended: its file cannot be written.";
export const STOPPED_MESSAGE = "The run of the todo list was stopped at one of its limits.";

/**
 * The last paragraph that the model wrote. It becomes the reason when a task has to wait because the model keeps
 * stopping on it.
 */
export function lastWords({ model }: RunJournal): string {
	const text = model.reply?.content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n") ?? "";
	return (
		text
			.trim()
			.split(/\n\s*\n/)
			.at(-1) || "the model stopped without a word"
	);
}

export const LOOP_WARNING =
	`Your last ${MAX_REPEATING_TURNS / 2} turns only repeated earlier calls. ` +
	"Try another way, or make the task wait with a reason. If this goes on, the run moves on without it.";

/** Why the run makes a task wait that the model is looping on. */
export const LOOP_REASONS = {
	repeating: `the model only repeated earlier calls for ${MAX_REPEATING_TURNS} turns`,
	tooLong: `not done after ${MAX_REQUESTS_FOR_TASK} requests`,
};

export const asEntry = (message: HiddenMessage): SessionBoundaryDraft => ({ type: "custom_message", ...message });

/** A heading that every task has says nothing. The steps that the model adds have none, and do not count. */
function tellingHeading(task: Task, list: List): string | undefined {
	const [headingOf, ofFile] = [headingLineIn(list), fileIds(list)];
	const tasks = withWholeFile(list).tasks.filter((each) => ofFile.has(each.id) || headingOf(each));
	return new Set(tasks.map(headingOf)).size > 1 ? headingOf(task) : undefined;
}

/** What the model needs to know of a task beside its subject. Empty if there is nothing. */
export function detailsForModel(task: Task | undefined, { list, work }: RunJournal, hasHeading = true): string[] {
	if (!task) return [];
	const checks = checksOf(task).map((command) => `check: ${command}`);
	const optional = isOptional(task) ? "optional: do it if you can, else leave it open" : [];
	const stashes = (work.stashes.get(task.id) ?? []).map((name) => `earlier work on it: git stash apply ${name}`);
	const heading = hasHeading && tellingHeading(task, list);
	const details = sanitizeLines(
		[heading ? `heading: ${heading}` : [], optional, task.description ?? [], checks, stashes].flat().join("\n"),
	);
	return details ? [`Details of #${task.id}:`, details] : [];
}
