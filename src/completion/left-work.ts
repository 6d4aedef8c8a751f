// The model was cut off in the middle of a task, and is about to go on. That task's work must not end up in another's
// commit, as it would if an earlier task had been answered meanwhile.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { NamedTask } from "../git/work-tree.ts";
import { applyCall } from "../list/apply.ts";
import type { Call } from "../list/call.ts";
import { allTasks, readyTasks } from "../list/tasks.ts";
import { offeredList } from "../store/active-run.ts";
import { saveChange } from "../store/save-change.ts";
import type { Store } from "../store/store.ts";
import { nameFiles } from "./commit-text.ts";
import { findNamedIn } from "./find-stashes.ts";
import type { Completion } from "./state.ts";

export interface LeftWork {
	/** What differs from the base, the linked file aside. */
	files: string[];
	task?: NamedTask;
	/** Nobody has changed those files since. */
	isUntouched: boolean;
}

async function startIfReady(store: Store, ctx: ExtensionContext, id: number): Promise<void> {
	await saveChange(store, ctx, "run", async ({ list }) => {
		const isReady = readyTasks(offeredList(list, store.run)).some((task) => task.id === id);
		const call: Call = { action: "update", id, status: "in_progress" };
		return { op: "start", call, list: isReady ? (await applyCall(list, call)).list : list };
	});
}

/**
 * Puts that task first or, if it cannot go on, sets its work aside. Gives what to tell the model, and the files that
 * stay as work on the next task.
 */
export async function takeUpLeftWork(
	{ store, commits }: Completion,
	ctx: ExtensionContext,
	{ files, task: named, isUntouched }: LeftWork,
): Promise<{ lines: string[]; files: string[] }> {
	if (!commits || !named || files.length === 0) return { lines: [], files };
	const { setAsides } = commits;
	// It may have been taken out of the list, and its id may be another task's.
	const [task = { id: 0, subject: named.subject, status: "deleted" as const }] = findNamedIn(
		allTasks(store.journal.list),
	)(named);
	const isInHand = (): boolean => setAsides.taskInHand()?.id === task.id;
	if (!isInHand()) await startIfReady(store, ctx, task.id);
	if (isInHand())
		return { lines: [`Work on #${task.id} was cut short. Go on from these files: ${nameFiles(files)}`], files };
	if (!isUntouched || task.status === "completed") return { lines: [], files };
	setAsides.onSkipped(task);
	return { lines: await setAsides.ifDue(ctx), files: [] };
}
