import type { Theme } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../json.ts";
import { translate } from "../../settings/languages.ts";
import { commandsOf } from "../../ui/task-text.ts";
import { sanitizeTerminalText } from "../../upstream/text.ts";
import { endingIn } from "../state/outcome.ts";
import { durationText, shortHash } from "../state/text.ts";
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
export const reportText = (data: unknown): string => briefReportOf(endingIn(data) ?? "");
