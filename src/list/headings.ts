import type { Task } from "../host.ts";
import { phaseOf } from "./marks.ts";
import type { List } from "./types.ts";

export const HEADING_SEPARATOR = " › ";

/**
 * Returns a function that gives the headings above a task, outermost first. For a task that is not in a linked file,
 * they come from its phase.
 */
export function headingsIn({ link }: List): (task: Task) => string[] {
	const syncedTasks = new Map(link?.syncedTasks.map(({ id, headings }) => [id, headings]));
	return (task) => syncedTasks.get(task.id) ?? phaseOf(task)?.split(HEADING_SEPARATOR) ?? [];
}

export const isUnder = (headings: string[], outer: string[]): boolean =>
	outer.every((heading, level) => headings[level] === heading);

/**
 * Returns a function that gives a task's headings as one line. A title above the whole file adds nothing, and is left
 * out.
 */
export function headingLineIn(list: List): (task: Task) => string {
	const headingsOf = headingsIn(list);
	const outermost = new Set(list.link?.syncedTasks.map(({ headings, phase }) => headings?.[0] ?? phase));
	return (task) => {
		const headings = headingsOf(task);
		const hasTitle = headings.length > 1 && outermost.size === 1 && outermost.has(headings[0]);
		return headings.slice(hasTitle ? 1 : 0).join(HEADING_SEPARATOR);
	};
}
