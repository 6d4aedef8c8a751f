import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../json.ts";
import { findTasks, isOpen } from "../list/tasks.ts";
import type { Journal } from "../store/journal.ts";
import { isTask } from "../store/snapshot.ts";
import type { Task } from "../upstream/schema.ts";

export const RECORD_ENTRY = "rpiv-todo-run-state";

export interface RunOptions {
	checks: string[];
	/** The ids that `--only` chose. */
	only?: number[];
	minutes?: number;
	cost?: number;
}

/** Saved when a run begins and when it ends, so that a bare `run` can take it up again. */
export interface RunRecord {
	options: RunOptions;
	/** The tasks that it was given and that are still open. */
	open: number[];
	/** Those that were dropped or removed. Without them, a second attempt would report success. */
	lost: Task[];
}

const isRunRecord = (data: unknown): data is RunRecord =>
	isRecord(data) &&
	isRecord(data.options) &&
	Array.isArray(data.options.checks) &&
	Array.isArray(data.open) &&
	Array.isArray(data.lost) &&
	data.lost.every(isTask);

/** The last run, if it left work undone and the list has not moved on to other work. */
export function interruptedRun(branch: SessionEntry[], { list, changes }: Journal): RunRecord | undefined {
	const undone = new Set(changes.map(({ undid }) => undid));
	const clear = changes.findLast((change) => change.restartsIds && !change.undid && !undone.has(change));
	const last = branch.findLast(
		(entry) => entry.id === clear?.entryId || (entry.type === "custom" && entry.customType === RECORD_ENTRY),
	);
	if (last?.type !== "custom" || !isRunRecord(last.data)) return undefined;
	const isStillOpen = [...findTasks(list, last.data.open).values()].some(isOpen);
	const isOnlyLossLeft = last.data.lost.length > 0 && !list.tasks.some(isOpen);
	return isStillOpen || isOnlyLossLeft ? last.data : undefined;
}
