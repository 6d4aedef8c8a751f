// Words the report that ends a run. The report fits on one screen, and ends with the tasks that need the person.

import type { RunEnd, RunOptions, TaskOutcome } from "../../host.ts";
import { formatIds, shortName } from "../../list/tasks.ts";
import { translate } from "../../settings/languages.ts";
import { nameFirst, truncate } from "../../text.ts";
import { commandsOf, namesOf } from "../../ui/task-text.ts";
import { sanitizeLines, sanitizeTerminalText } from "../../upstream/text.ts";
import { type DetailedOutcome, MAX_STOPS_WITHOUT_PROGRESS, type Remark, type Spent } from "../state/outcome.ts";
import { failureLinesIn, shortHash } from "../state/text.ts";
import { nextStepLines, type Shell } from "./next-steps.ts";
import { nameFiles, type ReportedResult, reportedResultOf, spentText, taskLine } from "./task-lines.ts";

const SCREEN_LINES = 24;
/** The lines of failed checks' output: for one check, and for all together. */
const OUTPUT_LINES = { each: 5, all: 8 };
const OUTPUT_WIDTH = 160;

/** The order in which tasks are shown. `unchanged` is done under `--commit` with no file changed. */
const GROUPS = ["done", "unchanged", "leftOut", "untried", "dropped", "gone", "unticked", "open", "waiting"] as const;
type Group = (typeof GROUPS)[number];

function endingLine({ reason, tasks, details }: DetailedOutcome): string {
	const hasLeftOut = tasks.some(({ state }) => state === "leftOut");
	return translate(reason === "done" && hasLeftOut ? "run.requiredDone" : `run.${details.why ?? reason}`, {
		tasks: namesOf(details.blameless ?? tasks.filter(({ state }) => state === "open" || state === "waiting")),
		max: MAX_STOPS_WITHOUT_PROGRESS,
		commands: commandsOf(details.dueChecks),
		files: nameFiles(details.uncommitted),
		command: commandsOf([details.command ?? ""]),
		cause: sanitizeLines(details.cause ?? ""),
	});
}

function countsLine(tasks: TaskOutcome[], spent: Spent): string {
	const outcomes = tasks.map(reportedResultOf).filter((outcome) => outcome !== "leftOut");
	const count = (...wanted: ReportedResult[]): number => outcomes.filter((outcome) => wanted.includes(outcome)).length;
	const counts = translate("run.counts", {
		total: outcomes.length,
		done: count("done", "checked"),
		checked: count("checked"),
		waiting: count("waiting"),
		dropped: count("dropped", "gone"),
		open: count("open", "unticked"),
		untried: count("untried"),
	});
	return `${counts} · ${spentText(spent)}`;
}

export function remarkLine({ code, task, files = [], commits = [], command = "", name = "" }: Remark): string {
	const line = translate(`report.${code}`, {
		task: task ? shortName(task) : "",
		files: nameFiles(files),
		commits: nameFirst(commits, 10, shortHash),
		command: commandsOf([command]),
		name: sanitizeTerminalText(code === "reworded" ? truncate(name, 80) : name),
	});
	return task && code === "unfolded" ? `${shortName(task)}: ${line}` : line;
}

export const quoted = (lines: string[]): string[] => lines.map((line) => `  │ ${line}`);

/** The lines that name what failed and the last one, which has the exit code. Without such lines, the output's end. */
function outputLines(output = "", count: number): string[] {
	const all = output.split("\n").filter((line) => line.trim());
	const naming = failureLinesIn(all.slice(0, -1).join("\n")).slice(0, count - 1);
	const chosen = all.length > count && naming.length > 0 ? [...naming, ...all.slice(-1)] : all.slice(-count);
	return quoted(chosen.map((line) => truncate(line, OUTPUT_WIDTH)));
}

/** Undefined for a finished task of which there is nothing to say. */
function groupOf(task: TaskOutcome): Group | undefined {
	const outcome = reportedResultOf(task);
	if (outcome !== "done" && outcome !== "checked") return outcome;
	if (task.filesChanged === 0) return "unchanged";
	return task.commit ? "done" : undefined;
}

/** The blocks that fit in `room` lines, and a line for the others if there are any. */
function fitBlocks(blocks: string[][], room: number, summarizeFrom: (index: number) => string): string[] {
	if (blocks.flat().length <= room) return blocks.flat();
	let used = 1;
	const firstCut = blocks.findIndex(({ length }) => {
		used += length;
		return used > room;
	});
	return [...blocks.slice(0, firstCut).flat(), summarizeFrom(firstCut)];
}

/**
 * The lines about tasks, within `room` lines. Groups that are shown later matter more, so they get their share of the
 * room first.
 */
function taskLines(
	{ tasks: outcomes, details: { outputs, blockers: allBlockers } }: DetailedOutcome,
	room: number,
): string[] {
	const outputShare = Math.floor(OUTPUT_LINES.all / Object.keys(outputs).length);
	function blockOf(outcome: TaskOutcome): string[] {
		// After a clear, a lost task's id may be another task's.
		const [blockers = [], failure] = outcome.state === "gone" ? [] : [allBlockers[outcome.id], outputs[outcome.id]];
		// At least two lines, since the last one is only Pi's "Command exited with code 1".
		const output = outputLines(failure, Math.max(2, Math.min(OUTPUT_LINES.each, outputShare)));
		return [taskLine(outcome) + (blockers.length > 0 ? ` ⛓ ${formatIds(blockers)}` : ""), ...output];
	}

	// Finished tasks are in the order of their commits. Only if room is short are those that changed nothing set apart.
	const shown = outcomes.filter((task) => groupOf(task) && !task.untried);
	const isRoomShort = shown.flatMap(blockOf).length >= room;
	const groups = Map.groupBy(outcomes, (task) =>
		groupOf(task) === "unchanged" && !isRoomShort ? "done" : groupOf(task),
	);
	const lines: string[] = [];
	const present = GROUPS.filter((group) => groups.has(group));
	for (const [groupsAbove, group] of [...present.entries()].reverse()) {
		const tasks = groups.get(group) ?? [];
		const summarizeFrom = (index: number): string => {
			const ids = tasks.slice(index).map(({ id }) => id);
			return `${truncate(formatIds(ids.sort((left, right) => left - right)), OUTPUT_WIDTH)}: ${translate(`outcome.${group}`)}`;
		};
		const share = group === "untried" ? 1 : Math.max(1, room - lines.length - groupsAbove);
		lines.unshift(...fitBlocks(tasks.map(blockOf), share, summarizeFrom));
	}
	return lines;
}

/** These come after the tasks, since they need the person. */
const LAST_REMARKS: Remark["code"][] = ["cutShort", "uncommitted", "firstFailure", "couldNotWait", "stillTicked"];

/** In the reader's language, and with whole commands if they are at a `shell`. A report from before format 6 is a string. */
export function reportOf(outcome: DetailedOutcome | string, shell?: Shell, optionsElsewhere?: RunOptions): string {
	if (typeof outcome === "string") return sanitizeLines(outcome);
	const { reason, tasks, details } = outcome;
	// For this reason the first line names the files.
	const remarks = details.remarks.filter(
		({ code }) => reason !== "uncommitted" || (code !== "cutShort" && code !== "uncommitted"),
	);
	// The remark on a task that was cut short stands for that task's line.
	const cutShortId = remarks.find(({ code }) => code === "cutShort")?.task?.id;
	const listed = tasks.filter(({ id, state }) => id !== cutShortId || state !== "open");
	const withFailure = (remark: Remark): string[] => [
		remarkLine(remark),
		...(remark.code === "cutShort" && listed.length < tasks.length
			? outputLines(details.outputs[cutShortId ?? 0], OUTPUT_LINES.each)
			: []),
	];
	const { first = [], last = [] } = Object.groupBy(remarks, ({ code }) =>
		LAST_REMARKS.includes(code) ? "last" : "first",
	);
	const above = [
		endingLine(outcome),
		...outputLines(details.closingOutput, OUTPUT_LINES.each),
		countsLine(tasks, details.spent),
		...(details.tokensTrimmed > 0 ? [translate("run.trimmed", { tokens: details.tokensTrimmed })] : []),
		...first.map(remarkLine),
	];
	const below = [
		...last.flatMap(withFailure),
		...(details.next ? nextStepLines(details.next, shell, optionsElsewhere) : []),
	];
	const room = SCREEN_LINES - above.length - below.length;
	return [...above, ...taskLines({ ...outcome, tasks: listed }, room), ...below].join("\n");
}

const STOPPED_BY_PERSON: RunEnd[] = ["aborted", "off", "prompt"];

/** A person who has just stopped a run has seen what it did, and needs only a few lines. */
export function briefReportOf(outcome: DetailedOutcome | string, isPaused: boolean): string {
	if (typeof outcome === "string" || !STOPPED_BY_PERSON.includes(outcome.reason)) return reportOf(outcome);
	// A notice says what to type, since a pause does not outlast the process.
	if (isPaused && outcome.reason === "aborted") return countsLine(outcome.tasks, outcome.details.spent);
	return [endingLine(outcome), countsLine(outcome.tasks, outcome.details.spent), translate("report.brief")].join("\n");
}
