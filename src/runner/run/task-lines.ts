// The text that says what became of one task, for a run's progress lines and its report.

import { findTask, isWorkable, shortName } from "../../list/tasks.ts";
import { translate } from "../../settings/languages.ts";
import { durationText, shortHash } from "../../text.ts";
import type { Task } from "../../upstream/schema.ts";
import { sanitizeTerminalText } from "../../upstream/text.ts";
import type { Spent } from "./budget.ts";
import { type TaskOutcome, taskOutcomes } from "./outcome.ts";
import type { RunState } from "./state.ts";
import type { Outcome, Verdict } from "./verdict.ts";

const SHOWN_REASON_LENGTH = 300;

export type ReportedOutcome = Outcome | "checked" | "untried";

export function reportedOutcomeOf({ state, checked, untried }: TaskOutcome): ReportedOutcome {
	if (checked) return "checked";
	return untried ? "untried" : state;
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

function workText({ commit, filesChanged }: TaskOutcome): string {
	const parts = [
		commit && shortHash(commit),
		filesChanged && translate("report.filesChanged", { count: filesChanged }),
		filesChanged === 0 && translate("report.noFileChanged"),
	];
	return parts.filter(Boolean).join(", ");
}

/** `#3 Parse: done, checked · 4f2a9c1, files changed: 2` */
export function taskLine(task: TaskOutcome): string {
	const work = (task.state === "done" || task.commit) && workText(task);
	return [
		`${shortName(task)}: ${translate(`outcome.${reportedOutcomeOf(task)}`)}`,
		task.reason ? ` (${shortReason(task.reason)})` : "",
		work ? ` · ${work}` : "",
	].join("");
}

/** One line for each of these tasks, which have just been settled. `spent` is since the last such line. */
export function progressLines(ids: number[], state: RunState, verdict: Verdict, spent: Spent): string[] {
	const { tasks } = verdict;
	const ended = tasks.filter(({ task, outcome }) => (outcome === "leftOut" ? !isWorkable(task) : outcome !== "open"));
	// After a clear, a lost task's id may be another task's.
	const isMeant = (task: Task): boolean =>
		ids.includes(task.id) && (findTask(state.store.journal.list, task.id) ?? task) === task;
	const justEnded = taskOutcomes(state, { ...verdict, tasks: ended.filter(({ task }) => isMeant(task)) });
	return justEnded.map((task, index) => {
		const place = `[${ended.length - justEnded.length + index + 1}/${tasks.length}]`;
		return `${place} ${taskLine(task)} · ${spentText(index === 0 ? spent : { ms: 0, cost: 0 })}`;
	});
}
