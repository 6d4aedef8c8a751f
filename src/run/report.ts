// A run's last notice. It fits a screen, and ends with what needs the person.
import { type ExtensionContext, truncateTail } from "@earendil-works/pi-coding-agent";
import { nameFiles } from "../completion/commit-text.ts";
import type { Failure } from "../completion/failures.ts";
import type { Halt } from "../completion/state.ts";
import { isOptional, isWaiting } from "../list/marks.ts";
import { findTask, formatIds, openBlockers, shortName } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { translate } from "../settings/languages.ts";
import type { Terms } from "../store/terms.ts";
import { truncate } from "../text.ts";
import { commandsOf, namesOf } from "../ui/task-text.ts";
import { sanitizeLines, sanitizeTerminalText } from "../upstream/text.ts";
import type { Spent } from "./budget.ts";
import { gitLines, spentStashLines } from "./git-lines.ts";
import { MAX_STOPS_WITHOUT_PROGRESS } from "./stalls.ts";
import type { RunEnd, RunState } from "./state.ts";
import type { ReportedOutcome } from "./task-lines.ts";
import { reportedOutcomeOf, spentText, taskLine } from "./task-lines.ts";
import type { JudgedTask, Verdict } from "./verdict.ts";

const SCREEN_LINES = 24;
/** The lines of failed checks' output: for one check, and for all together. */
const OUTPUT_LINES = { each: 5, all: 8 };
const OUTPUT_WIDTH = 160;

/** The order in which tasks are shown. `unchanged` is done under `--commit` with no file changed. */
const GROUPS = ["done", "unchanged", "leftOut", "untried", "dropped", "gone", "unticked", "open", "waiting"] as const;
type Group = (typeof GROUPS)[number];

function haltValues(halt: Halt): Record<string, string> {
	return {
		...("command" in halt && { command: commandsOf([halt.command]) }),
		...("cause" in halt && { cause: sanitizeLines(halt.cause) }),
		...("tasks" in halt && { tasks: namesOf(halt.tasks) }),
	};
}

function endingLine(
	{ completion: { halt } }: RunState,
	why: RunEnd,
	{ tasks, dueChecks, uncommitted }: Verdict,
): string {
	const hasLeftOut = tasks.some(({ outcome }) => outcome === "leftOut");
	return translate(why === "done" && hasLeftOut ? "run.requiredDone" : `run.${why}`, {
		tasks: namesOf(tasks.flatMap(({ task, outcome }) => (outcome === "open" || outcome === "waiting" ? task : []))),
		max: MAX_STOPS_WITHOUT_PROGRESS,
		commands: commandsOf([...dueChecks.keys()]),
		files: nameFiles(uncommitted),
		...(halt && haltValues(halt)),
	});
}

function countsLine(state: RunState, verdict: Verdict, spent: Spent): string {
	const outcomes = verdict.tasks
		.map((judged) => reportedOutcomeOf(judged, state, verdict))
		.filter((outcome) => outcome !== "leftOut");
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

function outputLines(failure: Failure | undefined, count: number): string[] {
	const { content } = truncateTail(failure?.output.replace(/^\s*\n/gm, "").trimEnd() ?? "", { maxLines: count });
	return content ? content.split("\n").map((line) => `  │ ${truncate(line, OUTPUT_WIDTH)}`) : [];
}

/** Undefined for a finished task of which there is nothing to say. */
function groupOf(judged: JudgedTask, state: RunState, verdict: Verdict): Group | undefined {
	const outcome = reportedOutcomeOf(judged, state, verdict);
	if (outcome !== "done" && outcome !== "checked") return outcome;
	const work = state.store.journal.work.commits.get(judged.task.id);
	return work && (work.filesChanged === 0 ? "unchanged" : "done");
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
function taskLines(state: RunState, verdict: Verdict, room: number): string[] {
	const groups = Map.groupBy(verdict.tasks, (judged) => groupOf(judged, state, verdict));
	const failureOf = ({ task, outcome }: JudgedTask): Failure | undefined =>
		outcome === "done" || outcome === "gone" ? undefined : state.completion.failures.lastOf(task.id);
	const outputShare = Math.floor(OUTPUT_LINES.all / verdict.tasks.filter(failureOf).length);
	const blockersOf = openBlockers(state.store.journal.list);

	function blockOf(judged: JudgedTask): string[] {
		const blockers = judged.outcome === "gone" ? [] : blockersOf(judged.task);
		// At least two lines, since the last one is only Pi's "Command exited with code 1".
		const output = outputLines(failureOf(judged), Math.max(2, Math.min(OUTPUT_LINES.each, outputShare)));
		return [taskLine(judged, state, verdict) + (blockers.length > 0 ? ` ⛓ ${formatIds(blockers)}` : ""), ...output];
	}

	const lines: string[] = [];
	const present = GROUPS.filter((group) => groups.has(group));
	for (const [groupsAbove, group] of [...present.entries()].reverse()) {
		const tasks = groups.get(group) ?? [];
		const summarizeFrom = (index: number): string => {
			const ids = tasks.slice(index).map(({ task }) => task.id);
			return `${truncate(formatIds(ids.sort((left, right) => left - right)), OUTPUT_WIDTH)}: ${translate(`outcome.${group}`)}`;
		};
		const share = group === "untried" ? 1 : Math.max(1, room - lines.length - groupsAbove);
		lines.unshift(...fitBlocks(tasks.map(blockOf), share, summarizeFrom));
	}
	return lines;
}

/** Without `--commit` a task's broken edits stay in the tree, where they fail the tasks after it. */
function firstFailureLines({ completion: { commits, failures } }: RunState): string[] {
	const first = !commits && failures.firstToBreakCheck();
	return first
		? [translate("report.firstFailure", { task: shortName(first.task), command: commandsOf([first.command]) })]
		: [];
}

function howToAnswer({ tasks }: Verdict, { link }: List): string[] {
	const id = tasks.find(({ outcome }) => outcome === "waiting")?.task.id;
	if (!id) return [];
	return [
		link
			? translate("report.howToAnswerInFile", { id, source: sanitizeTerminalText(link.path) })
			: translate("report.howToAnswer", { id }),
	];
}

function howToResume({ options }: Terms, { hasUI, sessionManager }: ExtensionContext): string {
	const sentences = [
		options.checks.length > 0 && translate("report.checksStay", { commands: commandsOf(options.checks) }),
		translate("report.howToResume"),
		// By its id, since `pi -c` takes whichever session is the newest.
		!hasUI &&
			sessionManager.getSessionFile() &&
			translate("report.fromShell", { command: `pi --session ${sessionManager.getSessionId()} -p "/todos run"` }),
	];
	return sentences.filter(Boolean).join(" ");
}

export function reportOf(state: RunState, why: RunEnd, verdict: Verdict, ctx: ExtensionContext): string {
	const { list, terms } = state.store.journal;
	const tokens = state.trimmer.tokensTrimmed();
	const isClosingFailed = ["unchecked", "uncommitted", "looseEnds"].includes(why);
	const above = [
		endingLine(state, why, verdict),
		...outputLines(isClosingFailed ? state.completion.failures.lastOfClosing() : undefined, OUTPUT_LINES.each),
		countsLine(state, verdict, state.budget.spent(ctx)),
		...(tokens > 0 ? [translate("run.trimmed", { tokens })] : []),
		...fileEditLines(state.terms(), list),
		...gitLines(state.completion.commits, list),
		...spentStashLines(state.store.journal),
	];
	const below =
		why === "done" || !terms
			? []
			: [...firstFailureLines(state), ...howToAnswer(verdict, list), howToResume(terms, ctx)];
	return [...above, ...taskLines(state, verdict, SCREEN_LINES - above.length - below.length), ...below].join("\n");
}
