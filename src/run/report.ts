import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { isOptional, isWaiting, reasonOf } from "../list/marks.ts";
import { findTask, formatIds, isActive, isWorkable, openBlockers, shortName } from "../list/tasks.ts";
import { translate } from "../settings/languages.ts";
import type { Journal } from "../store/journal.ts";
import { checksGuarding, type Terms } from "../store/terms.ts";
import { clip } from "../text.ts";
import { commandsOf } from "../ui/task-text.ts";
import type { Task } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import type { Spent } from "./budget.ts";
import type { RunState } from "./state.ts";
import type { JudgedTask, Outcome, Verdict } from "./verdict.ts";

const MOST_NAMED = 100;

/** What a report draws on. */
export interface ReportFacts {
	journal: Journal;
	terms: Terms;
	verdict: Verdict;
	/** The tasks that the model has worked on. */
	tried: ReadonlySet<number>;
	spent: Spent;
}

export const reportFacts = (state: RunState, verdict: Verdict, ctx: ExtensionContext): ReportFacts => ({
	journal: state.store.journal,
	terms: state.terms(),
	verdict,
	tried: state.tried,
	spent: state.budget.spent(ctx),
});

type Label = Outcome | "checked" | "untried";

function labelOf({ task, outcome }: JudgedTask, { journal, terms, verdict, tried }: ReportFacts): Label {
	const hasPassedClosingCheck = verdict.isSuccess && checksGuarding(task, terms).length > 0;
	if (outcome === "done" && (journal.checked.has(task.id) || hasPassedClosingCheck)) return "checked";
	return outcome === "open" && !isActive(task) && !tried.has(task.id) ? "untried" : outcome;
}

export function durationText(ms: number): string {
	const seconds = Math.round(ms / 1000);
	return `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}

const spentText = ({ ms, cost }: Spent): string => `${durationText(ms)}, $${cost.toFixed(cost < 1 ? 3 : 2)}`;

function taskLine(judged: JudgedTask, facts: ReportFacts): string {
	const reason = reasonOf(judged.task);
	const label = translate(`outcome.${labelOf(judged, facts)}`);
	return `${shortName(judged.task)}: ${label}${reason ? ` (${sanitizeTerminalText(reason)})` : ""}`;
}

/** One line for each of these tasks, which have just ended. `facts.spent` is since the last such line. */
export function progressLines(ids: number[], facts: ReportFacts): string[] {
	const { tasks } = facts.verdict;
	const ended = tasks.filter(({ task, outcome }) => (outcome === "leftOut" ? !isWorkable(task) : outcome !== "open"));
	// After a clear, a lost task's id may be another task's.
	const isMeant = (task: Task): boolean =>
		ids.includes(task.id) && (findTask(facts.journal.list, task.id) ?? task) === task;
	const justEnded = ended.filter(({ task }) => isMeant(task));
	return justEnded.map((judged, index) => {
		const place = `[${ended.length - justEnded.length + index + 1}/${tasks.length}]`;
		return `${place} ${taskLine(judged, facts)} · ${spentText(index === 0 ? facts.spent : { ms: 0, cost: 0 })}`;
	});
}

function countsLine(facts: ReportFacts): string {
	const labels = facts.verdict.tasks.map((judged) => labelOf(judged, facts)).filter((label) => label !== "leftOut");
	const count = (...wanted: Label[]): number => labels.filter((label) => wanted.includes(label)).length;
	const counts = translate("run.counts", {
		total: labels.length,
		done: count("done", "checked"),
		checked: count("checked"),
		waiting: count("waiting"),
		dropped: count("dropped", "gone"),
		open: count("open", "unticked"),
		untried: count("untried"),
	});
	return `${counts} · ${spentText(facts.spent)}`;
}

/** Names the tasks that the file reworded or released from a wait, unless a later edit has put that back. */
function fileEditLines({ terms, journal }: ReportFacts): string[] {
	return [...Map.groupBy(terms.fileEdits, ({ id }) => id)].flatMap(([id, edits]) => {
		const task = findTask(journal.list, id);
		if (!task) return [];
		const former = edits.find(({ formerSubject }) => formerSubject)?.formerSubject ?? task.subject;
		const values = { task: shortName(task), former: clip(sanitizeTerminalText(former), 80) };
		return [
			...(former === task.subject ? [] : [translate("report.reworded", values)]),
			...(edits.some(({ madeOptional }) => madeOptional) && isOptional(task)
				? [translate("report.madeOptional", values)]
				: []),
			...(edits.some(({ endedWait }) => endedWait) && !isWaiting(task) ? [translate("report.released", values)] : []),
		];
	});
}

function undoneLines(facts: ReportFacts): string[] {
	const undone = facts.verdict.tasks.filter(({ outcome }) => outcome !== "done");
	const { untried = [], others = [] } = Object.groupBy(undone, (judged) =>
		labelOf(judged, facts) === "untried" ? "untried" : "others",
	);
	const unnamed = untried.slice(MOST_NAMED).map(({ task }) => task.id);
	const blockersOf = openBlockers(facts.journal.list);
	function withBlockers(judged: JudgedTask): string {
		const blockers = judged.outcome === "gone" ? [] : blockersOf(judged.task);
		return taskLine(judged, facts) + (blockers.length > 0 ? ` ⛓ ${formatIds(blockers)}` : "");
	}
	return [
		...[...others, ...untried.slice(0, MOST_NAMED)].map(withBlockers),
		...(unnamed.length > 0 ? [`${formatIds(unnamed)}: ${translate("outcome.untried")}`] : []),
	];
}

/** The counts, the file's edits, and each task that is not done. */
export const summaryLines = (facts: ReportFacts): string[] => [
	countsLine(facts),
	...fileEditLines(facts),
	...undoneLines(facts),
];

/** What the person can do about terms that stay in force. */
export function howToGoOn({ options }: Terms): string {
	const checksStay =
		options.checks.length > 0 && translate("report.checksStay", { commands: commandsOf(options.checks) });
	return [checksStay, translate("report.howToResume")].filter(Boolean).join(" ");
}
