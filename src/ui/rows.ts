import type { Task } from "../host.ts";
import { isWaiting } from "../list/marks.ts";
import { currentTask, isActive } from "../list/tasks.ts";
import { translate } from "../settings/languages.ts";
import { selectOverlayLayout } from "../upstream/rendering.ts";
import { formatStatusLabel, upstreamString } from "../upstream/text.ts";

export interface Rows {
	shown: Task[];
	/** Counts the tasks that did not fit. */
	summary?: string;
}

/**
 * Chooses the rows that fit in `budget` lines. This is upstream's choice, except that active tasks, waiting ones and the
 * next are cut last, and the `other` group is cut first. Hosts parse the summary line and know only "completed" and
 * "pending" in it, so `countsEachState` is only for the terminal.
 */
export function chooseRows(tasks: Task[], budget: number, countsEachState: boolean, other: Task[] = []): Rows {
	if (tasks.length <= budget) return { shown: tasks };
	const active = tasks.filter(isActive);
	const waiting = tasks.filter(isWaiting);
	const last = new Set(other);
	const current = currentTask({ tasks: tasks.filter((task) => !last.has(task)), nextId: 0 });
	const byState = [...new Set(active.concat(waiting, current ?? [], tasks))];
	const byPriority = [...byState.filter((task) => !last.has(task)), ...byState.filter((task) => last.has(task))];
	const { visible, hiddenCompleted, truncatedTail } = selectOverlayLayout({ tasks: byPriority, nextId: 0 }, budget);

	const chosen = new Set(visible);
	const cutOf = (group: Task[]): number => (countsEachState ? group.filter((task) => !chosen.has(task)).length : 0);
	const counts: [number, string][] = [
		[hiddenCompleted, formatStatusLabel("completed")],
		[cutOf(active), formatStatusLabel("in_progress")],
		[cutOf(waiting), translate("task.waiting")],
		[truncatedTail - cutOf(active) - cutOf(waiting), formatStatusLabel("pending")],
	];
	const parts = counts.filter(([count]) => count > 0).map((count) => count.join(" "));
	return {
		shown: visible.toSorted((left, right) => tasks.indexOf(left) - tasks.indexOf(right)),
		summary: `+${tasks.length - visible.length} ${upstreamString("overlay.more", "more")} (${parts.join(", ")})`,
	};
}
