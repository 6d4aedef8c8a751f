// The text that says what became of one task, for a run's progress lines and its report.

import { reasonOf } from "../list/marks.ts";
import { findTask, isActive, isWorkable, shortName } from "../list/tasks.ts";
import { translate } from "../settings/languages.ts";
import { checksGuarding } from "../store/terms.ts";
import type { TaskCommit } from "../store/work.ts";
import { shortHash } from "../text.ts";
import type { Task } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import type { Spent } from "./budget.ts";
import type { RunState } from "./state.ts";
import type { JudgedTask, Outcome, Verdict } from "./verdict.ts";

const SHOWN_REASON_LENGTH = 300;

/** An outcome for the person. `checked` is done with a passed check, and `untried` is open and never worked on. */
export type ReportedOutcome = Outcome | "checked" | "untried";

export function reportedOutcomeOf({ task, outcome }: JudgedTask, state: RunState, verdict: Verdict): ReportedOutcome {
	const hasPassedClosingCheck = verdict.isSuccess && checksGuarding(task, state.terms()).length > 0;
	if (outcome === "done" && (state.store.journal.checked.has(task.id) || hasPassedClosingCheck)) return "checked";
	return outcome === "open" && !isActive(task) && !state.tried.has(task.id) ? "untried" : outcome;
}

export function durationText(ms: number): string {
	const seconds = Math.round(ms / 1000);
	return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

export const spentText = ({ ms, cost }: Spent): string => `${durationText(ms)}, $${cost.toFixed(cost < 1 ? 3 : 2)}`;

/** Cut in the middle, since the end may name a stash. */
function shortReason(reason: string): string {
	const characters = [...sanitizeTerminalText(reason)];
	const half = SHOWN_REASON_LENGTH / 2;
	return (
		characters.length > SHOWN_REASON_LENGTH
			? characters.toSpliced(half, characters.length - SHOWN_REASON_LENGTH, "…")
			: characters
	).join("");
}

function workText({ hash, filesChanged }: TaskCommit): string {
	const parts = [
		hash && shortHash(hash),
		filesChanged && translate("report.filesChanged", { count: filesChanged }),
		filesChanged === 0 && translate("report.noFileChanged"),
	];
	return parts.filter(Boolean).join(", ");
}

/** `#3 Parse: done, checked · 4f2a9c1, files changed: 2` */
export function taskLine(judged: JudgedTask, state: RunState, verdict: Verdict): string {
	const { task, outcome } = judged;
	const reason = reasonOf(task);
	const work = outcome === "done" && state.store.journal.work.commits.get(task.id);
	return [
		`${shortName(task)}: ${translate(`outcome.${reportedOutcomeOf(judged, state, verdict)}`)}`,
		reason ? ` (${shortReason(reason)})` : "",
		work ? ` · ${workText(work)}` : "",
	].join("");
}

/** One line for each of these tasks, which have just been settled. `spent` is since the last such line. */
export function progressLines(ids: number[], state: RunState, verdict: Verdict, spent: Spent): string[] {
	const { tasks } = verdict;
	const ended = tasks.filter(({ task, outcome }) => (outcome === "leftOut" ? !isWorkable(task) : outcome !== "open"));
	// After a clear, a lost task's id may be another task's.
	const isMeant = (task: Task): boolean =>
		ids.includes(task.id) && (findTask(state.store.journal.list, task.id) ?? task) === task;
	const justEnded = ended.filter(({ task }) => isMeant(task));
	return justEnded.map((judged, index) => {
		const place = `[${ended.length - justEnded.length + index + 1}/${tasks.length}]`;
		return `${place} ${taskLine(judged, state, verdict)} · ${spentText(index === 0 ? spent : { ms: 0, cost: 0 })}`;
	});
}
