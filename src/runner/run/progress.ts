import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Task } from "../../host.ts";
import { stateOf } from "../../list/marks.ts";
import { findTask, findTasks, isWorkable } from "../../list/tasks.ts";
import type { Change } from "../../store/changes.ts";
import { notify } from "../../ui/notify.ts";
import { spentText, taskLine } from "../report/task-lines.ts";
import type { Spent } from "../state/outcome.ts";
import { taskOutcomes } from "./outcome.ts";
import type { RunState } from "./state.ts";
import type { StallDetector } from "./stuck.ts";
import { createLoopDetector, createStallDetector, type LoopDetector } from "./stuck.ts";
import type { Verdict } from "./verdict.ts";

/** Follows which tasks get settled, which means completed, dropped or made to wait. */
export interface Progress {
	stalls: StallDetector;
	loops: LoopDetector;
	onChange(change: Change): void;
	/** Takes account of the tasks that were settled since it was last called, and gives their ids. */
	record(ctx: ExtensionContext): Promise<number[]>;
}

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

export function followProgress(state: RunState): Progress {
	const [stalls, loops] = [createStallDetector(), createLoopDetector()];
	const recentChanges: Change[] = [];
	/** Only settling one of these is progress, since the model can add tasks and boxes for ever. */
	const unsettled = new Set(state.terms().owed);
	let spentAtLastLine: Spent = { ms: 0, cost: 0 };

	async function printProgress(ids: number[], ctx: ExtensionContext): Promise<void> {
		const spent = state.budget.spent(ctx);
		const sinceLastLine = { ms: spent.ms - spentAtLastLine.ms, cost: spent.cost - spentAtLastLine.cost };
		const lines = progressLines(ids, state, await state.verdictOnTasks(ctx), sinceLastLine);
		if (lines.length > 0) spentAtLastLine = spent;
		for (const line of lines) notify(ctx, line);
	}

	return {
		stalls,
		loops,
		onChange(change) {
			recentChanges.push(change);
			for (const id of change.ids) {
				if (change.by === "model") state.tried.add(id);
				if (change.by === "user" && id >= change.before.nextId) unsettled.add(id);
			}
		},
		async record(ctx) {
			const changes = recentChanges.splice(0);
			const parked = changes.flatMap(({ op, ids }) => (op === "park" ? ids : []));
			const settled = settledBy(changes);
			for (const id of settled) {
				const isRunTask = unsettled.delete(id);
				stalls.onSettled({ isRunTask, isParkedByRun: parked.includes(id) });
				loops.onSettled(id, isRunTask);
			}
			if (settled.length > 0 && !ctx.hasUI) await printProgress(settled, ctx);
			return settled;
		},
	};
}

/** One line for each of these tasks, which have just been settled. `spent` is since the last such line. */
function progressLines(ids: number[], state: RunState, verdict: Verdict, spent: Spent): string[] {
	const { tasks } = verdict;
	const ended = tasks.filter(({ task, result }) => (result === "leftOut" ? !isWorkable(task) : result !== "open"));
	// After a clear, a lost task's id may be another task's.
	const isMeant = (task: Task): boolean =>
		ids.includes(task.id) && (findTask(state.store.journal.list, task.id) ?? task) === task;
	const justEnded = taskOutcomes(state, { ...verdict, tasks: ended.filter(({ task }) => isMeant(task)) });
	return justEnded.map((task, index) => {
		const place = `[${ended.length - justEnded.length + index + 1}/${tasks.length}]`;
		return `${place} ${taskLine(task)} · ${spentText(index === 0 ? spent : { ms: 0, cost: 0 })}`;
	});
}
