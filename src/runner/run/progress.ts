// Tracks how far a run has got. A task counts as "settled" once it is completed, dropped or made to wait.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Task } from "../../host.ts";
import { stateOf } from "../../list/marks.ts";
import { findTask, findTasks, isWorkable } from "../../list/tasks.ts";
import type { Change } from "../../store/changes.ts";
import { notify } from "../../ui/notify.ts";
import { spentText, taskLine } from "../report/task-lines.ts";
import type { Spent } from "../state/outcome.ts";
import { taskOutcomes } from "./outcome.ts";
import type { Run } from "./run.ts";
import type { Verdict } from "./verdict.ts";

/** The tasks that these changes, taken together, have finished, dropped or made wait. */
function settledBy(changes: Change[]): number[] {
	if (changes.length === 0) return [];
	const ids = new Set(changes.flatMap((change) => change.ids));
	const [was, is] = [findTasks(changes[0].before, ids), findTasks(changes[changes.length - 1].after, ids)];
	return [...ids].filter((id) => {
		const [old, task] = [was.get(id), is.get(id)];
		return !(task && isWorkable(task)) && (old && stateOf(old)) !== (task && stateOf(task));
	});
}

/** One line for each of these tasks, which have just been settled. `spent` is since the last such line. */
function progressLines(ids: number[], run: Run, verdict: Verdict, spent: Spent): string[] {
	const { tasks } = verdict;
	const ended = tasks.filter(({ task, result }) => (result === "leftOut" ? !isWorkable(task) : result !== "open"));
	// After a clear, a lost task's id may be another task's.
	const isMeant = (task: Task): boolean =>
		ids.includes(task.id) && (findTask(run.store.journal.list, task.id) ?? task) === task;
	const justEnded = taskOutcomes(run, { ...verdict, tasks: ended.filter(({ task }) => isMeant(task)) });
	return justEnded.map((task, index) => {
		const place = `[${ended.length - justEnded.length + index + 1}/${tasks.length}]`;
		return `${place} ${taskLine(task)} · ${spentText(index === 0 ? spent : { ms: 0, cost: 0 })}`;
	});
}

/** Takes account of the tasks that were settled since it was last called, and returns their ids. */
export async function countProgress(run: Run, ctx: ExtensionContext): Promise<number[]> {
	const changes = run.recentChanges.splice(0);
	const parked = changes.flatMap(({ op, ids }) => (op === "park" ? ids : []));
	const settled = settledBy(changes);
	for (const id of settled) {
		const isRunTask = run.unsettled.delete(id);
		run.stalls.onSettled({ isRunTask, isParkedByRun: parked.includes(id) });
		run.loops.onSettled(id, isRunTask);
	}
	if (settled.length === 0 || ctx.hasUI) return settled;

	const [spent, last] = [run.spent(ctx), run.spentAtLastProgress];
	const lines = progressLines(settled, run, await run.verdict(ctx, false), {
		ms: spent.ms - last.ms,
		cost: spent.cost - last.cost,
	});
	if (lines.length > 0) run.spentAtLastProgress = spent;
	for (const line of lines) notify(ctx, line);
	return settled;
}
