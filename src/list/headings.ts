import type { Task } from "../upstream/schema.ts";
import { phaseOf } from "./marks.ts";
import type { List } from "./types.ts";

export const HEADING_SEPARATOR = " › ";

/** Gives the headings above a task, outermost first. Only a linked file's box has more of them than its phase shows. */
export function headingsIn({ link }: List): (task: Task) => string[] {
	const syncedTasks = new Map(link?.syncedTasks.map(({ id, headings }) => [id, headings]));
	return (task) => syncedTasks.get(task.id) ?? phaseOf(task)?.split(HEADING_SEPARATOR) ?? [];
}

export const isUnder = (headings: string[], outer: string[]): boolean =>
	outer.every((heading, level) => headings[level] === heading);

/** Gives a task's headings as one line. A title that stands above the whole file says nothing, and is left out. */
export function headingLineIn(list: List): (task: Task) => string {
	const headingsOf = headingsIn(list);
	const outermost = new Set(list.link?.syncedTasks.map(({ headings, phase }) => headings?.[0] ?? phase));
	return (task) => {
		const headings = headingsOf(task);
		const hasTitle = headings.length > 1 && outermost.size === 1 && outermost.has(headings[0]);
		return headings.slice(hasTitle ? 1 : 0).join(HEADING_SEPARATOR);
	};
}
