import type { TaskCommit, TaskFailure } from "../../host.ts";
import { isRecord, sameJson } from "../../json.ts";
import { checksOf } from "../../list/marks.ts";
import { findTask, isWorkable } from "../../list/tasks.ts";
import type { Change } from "../../store/changes.ts";

/** What has become of the work on each task, by its id. */
export interface Work {
	/** In the order of the commits. */
	commits: Map<number, TaskCommit>;
	stashes: Map<number, string[]>;
	/** Each task's last failure, and how often it has failed since its tries last began again. */
	failures: Map<number, TaskFailure & { count: number }>;
}

export const emptyWork = (): Work => ({ commits: new Map(), stashes: new Map(), failures: new Map() });

export function recordWork(work: Work, data: unknown): void {
	if (!isRecord(data) || !Array.isArray(data.ids)) return;
	const { commit, stashes, failure } = data;
	for (const id of data.ids) {
		if (Array.isArray(stashes)) work.stashes.set(id, stashes.map(String));
		if (isRecord(failure)) {
			const count = (work.failures.get(id)?.count ?? 0) + 1;
			work.failures.set(id, { command: String(failure.command), output: String(failure.output), count });
		}
		if (!isRecord(commit)) continue;
		work.commits.delete(id);
		work.commits.set(id, {
			hash: typeof commit.hash === "string" ? commit.hash : undefined,
			filesChanged: typeof commit.filesChanged === "number" ? commit.filesChanged : undefined,
		});
	}
}

export const MAX_FAILURES = 3;

/** A task's last failure, unless its tries have begun again since. */
export function recentFailure({ failures }: Work, id: number): (TaskFailure & { count: number }) | undefined {
	const failure = failures.get(id);
	return failure?.count ? failure : undefined;
}

/** A task gets all its tries again when a run begins, when it is completed or ends a wait, and when its checks change. */
export function restartTries({ failures }: Work, change?: Change): void {
	for (const [id, failure] of failures) {
		if (change && !change.ids.includes(id)) continue;
		const [old, task] = change ? [findTask(change.before, id), findTask(change.after, id)] : [];
		// A run ends a wait only to put a task back that was not to blame, and its report shows that failure.
		const endsWait = old && task && !isWorkable(old) && isWorkable(task) && change?.by !== "run";
		if (!old || !task || endsWait || task.status === "completed" || !sameJson(checksOf(old), checksOf(task)))
			failures.set(id, { ...failure, count: 0 });
	}
}

/** After a clear, a new task gets an old one's id. */
export function forgetReusedIds(work: Work, { before, ids, undid }: Change): void {
	for (const id of undid ? [] : ids.filter((each) => each >= before.nextId))
		for (const byId of Object.values(work)) byId.delete(id);
}
