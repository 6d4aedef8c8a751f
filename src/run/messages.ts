import { formatIds, wholeName } from "../list/tasks.ts";
import { describeChanges } from "../model/edit-notes.ts";
import { describePlan, type Note, noteOf } from "../model/notes.ts";
import { quoteCommand } from "../model/replies.ts";
import type { ActiveRun } from "../store/active-run.ts";
import { RUN_ENTRY } from "../store/entries.ts";
import type { Journal } from "../store/journal.ts";
import type { Task } from "../upstream/schema.ts";

const RULES = "Mark a task completed only when it is really done, or waiting with a reason if it needs the user.";

/** A message from the run, which the model sees and the person does not. */
export const runMessage = (content: string) => ({ customType: RUN_ENTRY, display: false, content });
export type RunMessage = ReturnType<typeof runMessage>;

/** It stands for the note that is due, so that the plan is told once. */
export function startMessage({ list, model, terms }: Journal, run: ActiveRun): RunMessage & Note {
	const checks = terms?.options.checks.map(quoteCommand).join(" and ");
	const lines = [
		...describeChanges(model.untold, list, true),
		`The user asks you to work through the open todo tasks below, in order. ${RULES}`,
		...(checks ? [`Completing a task runs ${checks}, which has to pass.`] : []),
		describePlan(list, run),
	];
	const note = noteOf(lines, model.untold);
	return { ...runMessage(note.content), ...note };
}

export const continueMessage = (task: Task | undefined, briefing: string[]): string =>
	[`Go on with ${task ? wholeName(task) : "the todo list"}. ${RULES}`, ...briefing].join("\n");

export const ignoredEditMessage = (ids: number[]): string =>
	`The file's edit of ${formatIds(ids)} was not taken over: during this run the checks stay, and only todo completes a checked task.`;

export const STOPPED_MESSAGE = "The run of the todo list was stopped at one of its limits.";

/** The reason for parking a task that the model keeps stopping on. */
export function lastWords({ model }: Journal): string {
	const text = model.reply?.content.flatMap((part) => (part.type === "text" ? part.text : [])).join("\n") ?? "";
	return (
		text
			.trim()
			.split(/\n\s*\n/)
			.at(-1) || "the model stopped without a word"
	);
}
