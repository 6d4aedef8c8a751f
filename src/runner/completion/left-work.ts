// The model was cut off in the middle of a task, and is about to go on. That task's work must not end up in another's
// commit, as it would if an earlier task had been answered meanwhile.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { applyCall } from "../../list/apply.ts";
import type { Call, TaskFields } from "../../list/call.ts";
import { allTasks, isActive, readyTasks } from "../../list/tasks.ts";
import { offeredList } from "../../store/offered.ts";
import { saveChange } from "../../store/save-change.ts";
import { nameFiles } from "../report/task-lines.ts";
import type { RunStore } from "../state/store.ts";
import type { Commits } from "./commits.ts";
import { findNamedIn } from "./find-stashes.ts";

/** Makes a task the first in progress, unless it waits, is blocked or is out of the run's scope. */
export async function putInHand(store: RunStore, ctx: ExtensionContext, id: number, callId?: string): Promise<void> {
	await saveChange(store, ctx, "run", async ({ list }) => {
		const offered = offeredList(list, store.extension);
		const canGoOn = [...offered.tasks.filter(isActive), ...readyTasks(offered)].some((task) => task.id === id);
		const ahead = offered.tasks
			.slice(
				0,
				offered.tasks.findIndex((task) => task.id === id),
			)
			.filter(isActive);
		const tasks: TaskFields[] = [
			...ahead.map((task): TaskFields => ({ id: task.id, status: "pending" })),
			{ id, status: "in_progress" },
		];
		const call: Call = { action: "update", tasks };
		return { op: "start", call, callId, list: canGoOn ? (await applyCall(list, call)).list : list };
	});
}

/**
 * Puts that task first or, if it cannot go on, sets its work aside. Gives what to tell the model, and the files that
 * stay as work on the task in hand.
 */
export async function takeUpLeftWork(
	store: RunStore,
	{ tree, setAsides, workFiles }: Commits,
	ctx: ExtensionContext,
): Promise<{ lines: string[]; files: string[] }> {
	const { task: named, settingAside } = tree.record;
	const files = (await workFiles()) ?? [];
	if (!named || (files.length === 0 && !settingAside)) return { lines: [], files };
	// It may have been taken out of the list, and its id may be another task's.
	const [task = { id: 0, subject: named.subject, status: "deleted" as const }] = findNamedIn(
		allTasks(store.journal.list),
	)(named);
	if (!settingAside) {
		if (task.status === "completed") return { lines: [], files };
		if (setAsides.taskInHand()?.id !== task.id) await putInHand(store, ctx, task.id);
		if (setAsides.taskInHand()?.id === task.id)
			return { lines: [`Work on #${task.id} was cut short. Go on from these files: ${nameFiles(files)}`], files };
	}
	setAsides.onSkipped(task);
	return { lines: await setAsides.ifDue(ctx), files: [] };
}
