import type { Theme } from "@earendil-works/pi-coding-agent";
import type { Task } from "../../host.ts";
import { isRecord } from "../../json.ts";
import { checksOf } from "../../list/marks.ts";
import { translate } from "../../settings/languages.ts";
import type { LinesAround } from "../../text.ts";
import { commandsOf } from "../../ui/task-text.ts";
import { sanitizeLines, sanitizeTerminalText } from "../../upstream/text.ts";
import { endingIn } from "../state/outcome.ts";
import type { RunJournal } from "../state/record.ts";
import { durationText, shortHash } from "../state/text.ts";
import type { Work } from "../state/work.ts";
import { briefReportOf } from "./report.ts";

/** A check or a commit that a call is running. */
export interface RunningCommand {
	command: string;
	startedAt: number;
	/** Set while a repaint is due. */
	timer?: NodeJS.Timeout;
}

const recordsIn = (value: unknown): Record<string, unknown>[] => [value].flat().filter(isRecord);

/** The lines under a card's first: its checks and commits, and what it set aside. */
export function sideEffectLines({ checks, commits, setAside, error }: Record<string, unknown>, theme: Theme): string[] {
	const text = (value: unknown): string => sanitizeTerminalText(String(value));
	const landed = [
		...(Array.isArray(commits) ? commits : []).map((hash) =>
			theme.fg("muted", translate("task.commit", { value: shortHash(text(hash)) })),
		),
		// An error's first line names the check that failed.
		...recordsIn(checks)
			.filter(({ passed }) => passed || !error)
			.map(({ command, passed }) =>
				theme.fg(
					passed ? "success" : "error",
					translate(passed ? "card.passed" : "card.failed", { command: commandsOf([text(command)]) }),
				),
			),
	];
	const stashed = recordsIn(setAside).map(({ stash, files, count }) =>
		theme.fg(
			"warning",
			translate("card.setAside", {
				stash: text(stash),
				count: text(count),
				files: [files].flat().map(text).join(", "),
			}),
		),
	);
	return [...(landed.length > 0 ? [landed.join(" · ")] : []), ...stashed].map((line) => `  ${line}`);
}

/** The time comes first, since a long command is cut off. */
export function runningLine(running: RunningCommand, theme: Theme, redraw: () => void): string {
	running.timer ??= setTimeout(() => {
		running.timer = undefined;
		redraw();
	}, 1000).unref();
	const values = { time: durationText(Date.now() - running.startedAt), command: commandsOf([running.command]) };
	return theme.fg("muted", translate("card.running", values));
}

/** As a notice, a report would be replaced by the next one. So the terminal draws it from the run's last entry. */
export const reportText = (data: unknown, isPaused = false): string => briefReportOf(endingIn(data) ?? "", isPaused);

/** Whether a completed task passed a check. Nothing is said where no check or run has ever been in play. */
function checkedLines(task: Task, { checked, terms, ended }: RunJournal): string[] {
	if (task.status !== "completed") return [];
	if (checked.has(task.id)) return [translate("task.checked")];
	return terms || ended || checksOf(task).length > 0 ? [translate("task.notChecked")] : [];
}

function failureLines({ id, status }: Task, { failures }: Work): string[] {
	const failure = status !== "completed" && failures.get(id);
	if (!failure) return [];
	const output = sanitizeLines(failure.output).split("\n");
	return [translate("task.failure", { command: commandsOf([failure.command]) }), ...output.map((line) => `│ ${line}`)];
}

/** What has become of the work on a task. The output of a failure is long, so it comes last. */
export function workLines(task: Task, journal: RunJournal): LinesAround {
	const { work } = journal;
	const hash = work.commits.get(task.id)?.hash;
	const gitLines = [
		...(hash ? [translate("task.commit", { value: shortHash(hash) })] : []),
		...(work.stashes.get(task.id) ?? []).map((value) => translate("task.stash", { value })),
	];
	return {
		above: [...checkedLines(task, journal), ...gitLines.map((line) => sanitizeTerminalText(line))],
		below: failureLines(task, work),
	};
}
