import type { Task } from "../../host.ts";
import { changesPhase, phaseOf, reasonOf } from "../../list/marks.ts";
import { wholePlan } from "../../list/plans.ts";
import { allTasks, fullName } from "../../list/tasks.ts";
import { translate } from "../../settings/languages.ts";
import type { Journal } from "../../store/journal.ts";
import { normalize } from "../../text.ts";
import { sanitizeTerminalText } from "../../upstream/text.ts";

/** A line of the board: a task, or the heading of those that follow. */
export type Row = Task | string;

export const isTaskRow = (row: Row): row is Task => typeof row !== "string";

const searchText = new WeakMap<Task, string>();

function matches(task: Task, words: string[]): boolean {
	const text =
		searchText.get(task) ??
		normalize([fullName(task), task.description, task.owner, phaseOf(task), reasonOf(task)].join(" "));
	searchText.set(task, text);
	return words.every((word) => text.includes(word));
}

/** The current plan under its phases, then what earlier plans have left, archive included. */
export function boardRows({ plan, list }: Journal, filter = ""): Row[] {
	const words = normalize(filter).split(" ").filter(Boolean);
	const isWanted = (task: Task): boolean => words.length === 0 || matches(task, words);
	const inPlan = new Set(wholePlan(plan, list));
	const current = [...inPlan].filter(isWanted);
	const earlier = allTasks(list).filter((task) => !inPlan.has(task) && isWanted(task));
	const rows = current.flatMap((task, index): Row[] => {
		const phase = phaseOf(task);
		if (!changesPhase(current, index)) return [task];
		return [phase ? sanitizeTerminalText(phase) : translate("board.noPhase"), task];
	});
	return earlier.length > 0 ? [...rows, translate("board.earlier"), ...earlier] : rows;
}
