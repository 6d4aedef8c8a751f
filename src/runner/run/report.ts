// A run's last notice. It fits a screen, and ends with what needs the person.

import { type ExtensionContext, truncateTail } from "@earendil-works/pi-coding-agent";
import { isOptional, isWaiting } from "../../list/marks.ts";
import { allTasks, byId, findTask, formatIds, openBlockers, shortName } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";
import { type StringKey, translate } from "../../settings/languages.ts";
import { truncate } from "../../text.ts";
import { commandsOf, namesOf } from "../../ui/task-text.ts";
import { sanitizeLines, sanitizeTerminalText } from "../../upstream/text.ts";
import { nameFiles } from "../completion/commit-text.ts";
import type { Terms } from "../state/terms.ts";
import type { Work } from "../state/work.ts";
import { recentFailure } from "../state/work.ts";
import type { Spent } from "./budget.ts";
import { gitLines, leftFileLines, spentStashLines } from "./git-lines.ts";
import { nextStepLines, shellAfterRun } from "./next-steps.ts";
import type { RunOutcome, TaskOutcome } from "./outcome.ts";
import { MAX_STOPS_WITHOUT_PROGRESS } from "./stalls.ts";
import type { Ending, RunState } from "./state.ts";
import type { ReportedOutcome } from "./task-lines.ts";
import { reportedOutcomeOf, spentText, taskLine } from "./task-lines.ts";
import type { Verdict } from "./verdict.ts";

const SCREEN_LINES = 24;
/** The lines of failed checks' output: for one check, and for all together. */
const OUTPUT_LINES = { each: 5, all: 8 };
const OUTPUT_WIDTH = 160;

/** The order in which tasks are shown. `unchanged` is done under `--commit` with no file changed. */
const GROUPS = ["done", "unchanged", "leftOut", "untried", "dropped", "gone", "unticked", "open", "waiting"] as const;
type Group = (typeof GROUPS)[number];

function endingLine(ending: Ending, { reason, tasks }: RunOutcome, { dueChecks, uncommitted }: Verdict): string {
	const hasLeftOut = tasks.some(({ state }) => state === "leftOut");
	let key: StringKey = reason === "done" && hasLeftOut ? "run.requiredDone" : `run.${reason}`;
	if (reason !== "done" && (ending.why === "handedOver" || ending.why === "overflow")) key = `run.${ending.why}`;
	return translate(key, {
		tasks: namesOf(
			"tasks" in ending ? ending.tasks : tasks.filter(({ state }) => state === "open" || state === "waiting"),
		),
		max: MAX_STOPS_WITHOUT_PROGRESS,
		commands: commandsOf([...dueChecks.keys()]),
		files: nameFiles(uncommitted),
		...("command" in ending && { command: commandsOf([ending.command]) }),
		...("cause" in ending && { cause: sanitizeLines(ending.cause) }),
	});
}

function countsLine(tasks: TaskOutcome[], spent: Spent): string {
	const outcomes = tasks.map(reportedOutcomeOf).filter((outcome) => outcome !== "leftOut");
	const count = (...wanted: ReportedOutcome[]): number => outcomes.filter((outcome) => wanted.includes(outcome)).length;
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

/** Names the tasks that the file reworded or released from a wait, unless a later edit has put that back. */
function fileEditLines(terms: Terms, list: List): string[] {
	return [...Map.groupBy(terms.fileEdits, ({ id }) => id)].flatMap(([id, edits]) => {
		const task = findTask(list, id);
		if (!task) return [];
		const former = edits.find(({ formerSubject }) => formerSubject)?.formerSubject ?? task.subject;
		const values = { task: shortName(task), former: truncate(sanitizeTerminalText(former), 80) };
		return [
			...(former === task.subject ? [] : [translate("report.reworded", values)]),
			...(edits.some(({ madeOptional }) => madeOptional) && isOptional(task)
				? [translate("report.madeOptional", values)]
				: []),
			...(edits.some(({ endedWait }) => endedWait) && !isWaiting(task) ? [translate("report.released", values)] : []),
		];
	});
}

function outputLines(output = "", count: number): string[] {
	const { content } = truncateTail(output.replace(/^\s*\n/gm, "").trimEnd(), { maxLines: count });
	return content ? content.split("\n").map((line) => `  │ ${truncate(line, OUTPUT_WIDTH)}`) : [];
}

/** Undefined for a finished task of which there is nothing to say. */
function groupOf(task: TaskOutcome): Group | undefined {
	const outcome = reportedOutcomeOf(task);
	if (outcome !== "done" && outcome !== "checked") return outcome;
	if (task.filesChanged === 0) return "unchanged";
	return task.commit ? "done" : undefined;
}

const failureOf = ({ id, state }: TaskOutcome, work: Work): string | undefined =>
	state === "done" || state === "gone" ? undefined : recentFailure(work, id)?.output;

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
function taskLines({ store }: RunState, outcomes: TaskOutcome[], room: number): string[] {
	const outputShare = Math.floor(
		OUTPUT_LINES.all / outcomes.filter((task) => failureOf(task, store.journal.work)).length,
	);
	const listed = byId(allTasks(store.journal.list));
	const blockersOf = openBlockers(store.journal.list);

	function blockOf(outcome: TaskOutcome): string[] {
		const task = outcome.state !== "gone" && listed.get(outcome.id);
		const blockers = task ? blockersOf(task) : [];
		// At least two lines, since the last one is only Pi's "Command exited with code 1".
		const output = outputLines(
			failureOf(outcome, store.journal.work),
			Math.max(2, Math.min(OUTPUT_LINES.each, outputShare)),
		);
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

/** Without `--commit` a task's broken edits stay in the tree, where they fail the tasks after it. */
function firstFailureLines({ commits, store, options }: RunState): string[] {
	const { changes, work, list } = store.journal;
	// A check that has passed since is no longer broken.
	const sinceLastPass = changes.slice(changes.findLastIndex(({ checked }) => checked.length > 0) + 1);
	for (const id of commits ? [] : sinceLastPass.flatMap(({ ids }) => ids)) {
		const [task, command = ""] = [findTask(list, id), recentFailure(work, id)?.command];
		if (task && isWaiting(task) && options.checks.includes(command))
			return [translate("report.firstFailure", { task: shortName(task), command: commandsOf([command]) })];
	}
	return [];
}

function closingLines(state: RunState, ctx: ExtensionContext): string[] {
	const { journal } = state.store;
	return [...firstFailureLines(state), ...nextStepLines(journal, shellAfterRun(ctx))];
}

export function reportOf(
	state: RunState,
	ending: Ending,
	outcome: RunOutcome,
	verdict: Verdict,
	ctx: ExtensionContext,
): string {
	const { reason, tasks } = outcome;
	const { list, terms } = state.store.journal;
	const tokens = state.trimmer.tokensTrimmed();
	const isClosingFailed = ["unchecked", "uncommitted", "looseEnds"].includes(reason);
	const above = [
		endingLine(ending, outcome, verdict),
		...outputLines(isClosingFailed ? state.closingOutput : undefined, OUTPUT_LINES.each),
		countsLine(tasks, state.budget.spent(ctx)),
		...(tokens > 0 ? [translate("run.trimmed", { tokens })] : []),
		...fileEditLines(state.terms(), list),
		...gitLines(state.commits, list),
		...spentStashLines(state.store.journal),
	];
	const below = [
		...(reason === "uncommitted" ? [] : leftFileLines(state.commits)),
		...(reason === "done" || !terms ? [] : closingLines(state, ctx)),
	];
	return [...above, ...taskLines(state, tasks, SCREEN_LINES - above.length - below.length), ...below].join("\n");
}
