// The text that says what became of one task, for a run's progress lines and its report.

import type { TaskOutcome, TaskResult } from "../../host.ts";
import { shortName } from "../../list/tasks.ts";
import { translate } from "../../settings/languages.ts";
import { nameFirst } from "../../text.ts";
import { sanitizeTerminalText } from "../../upstream/text.ts";
import type { Spent } from "../state/outcome.ts";
import { durationText, shortHash } from "../state/text.ts";

const SHOWN_REASON_LENGTH = 300;

export type ReportedResult = TaskResult | "checked" | "untried";

export function reportedResultOf({ state, checked, untried }: TaskOutcome): ReportedResult {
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
		`${shortName(task)}: ${translate(`outcome.${reportedResultOf(task)}`)}`,
		task.reason ? ` (${shortReason(task.reason)})` : "",
		work ? ` · ${work}` : "",
	].join("");
}

/** The first few, for a message. */
export const nameFiles = (files: string[]): string => sanitizeTerminalText(nameFirst(files, 10, String));
