import { reasonOf } from "../list/marks.ts";
import { formatIds, type List, openBlockers, shortName } from "../list/tasks.ts";
import { translate } from "../settings/languages.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { allGiven, type Given, hasEnded, type Outcome, outcomeOf, type Tally } from "./tally.ts";

const MOST_NAMED = 100;

export interface Spent {
	ms: number;
	cost: number;
}

function spentText({ ms, cost }: Spent): string {
	const seconds = Math.round(ms / 1000);
	return `${Math.floor(seconds / 60)}m ${seconds % 60}s, $${cost.toFixed(cost < 1 ? 3 : 2)}`;
}

function taskLine(given: Given): string {
	const outcome = translate(given.isChecked ? "outcome.checked" : `outcome.${outcomeOf(given)}`);
	const reason = reasonOf(given.task);
	return `${shortName(given.task)}: ${outcome}${reason ? ` (${sanitizeTerminalText(reason)})` : ""}`;
}

/** One line for each task that has just ended. What was spent since the last such line goes with the first. */
export function progressLines(tally: Tally, ended: Given[], spent: Spent): string[] {
	const all = allGiven(tally);
	const endedBefore = all.filter(hasEnded).length - ended.length;
	return ended.map(
		(given, index) =>
			`[${endedBefore + index + 1}/${all.length}] ${taskLine(given)} · ${spentText(index === 0 ? spent : { ms: 0, cost: 0 })}`,
	);
}

/** The counts, then each task that is not done. */
export function summaryLines(tally: Tally, spent: Spent, list: List): string[] {
	const all = allGiven(tally);
	const count = (...outcomes: Outcome[]): number => all.filter((given) => outcomes.includes(outcomeOf(given))).length;
	const counts = translate("run.counts", {
		total: all.length,
		done: count("done"),
		checked: all.filter(({ isChecked }) => isChecked).length,
		waiting: count("waiting"),
		dropped: count("dropped", "gone"),
		open: count("open"),
		untried: count("untried"),
	});
	const undone = all.filter((given) => outcomeOf(given) !== "done");
	const { untried = [], others = [] } = Object.groupBy(undone, (given) =>
		outcomeOf(given) === "untried" ? "untried" : "others",
	);
	const unnamed = untried.slice(MOST_NAMED).map(({ task }) => task.id);
	const blockersOf = openBlockers(list);
	function withBlockers(given: Given): string {
		const blockers = given.isGone ? [] : blockersOf(given.task);
		return taskLine(given) + (blockers.length > 0 ? ` ⛓ ${formatIds(blockers)}` : "");
	}
	return [
		`${counts} · ${spentText(spent)}`,
		...[...others, ...untried.slice(0, MOST_NAMED)].map(withBlockers),
		...(unnamed.length > 0 ? [`${formatIds(unnamed)}: ${translate("outcome.untried")}`] : []),
	];
}
