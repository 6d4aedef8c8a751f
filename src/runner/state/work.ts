import { isRecord } from "../../json.ts";
import type { Change } from "../../store/changes.ts";

export interface TaskCommit {
	/** Undefined if the task changed nothing, so that there was nothing to commit. */
	hash?: string;
	/** Not counting the linked file. Unknown if Pi was killed during the commit. */
	filesChanged?: number;
}

export interface TaskFailure {
	command: string;
	output: string;
}

/** The data of a `rpiv-todo-work` entry. Each field replaces what was known of those tasks. */
export interface WorkEntry {
	ids: number[];
	commit?: TaskCommit;
	/** Oldest first. */
	stashes?: string[];
	failure?: TaskFailure;
}

/** What has become of the work on each task, by its id. */
export interface Work {
	/** In the order of the commits. */
	commits: Map<number, TaskCommit>;
	stashes: Map<number, string[]>;
	failures: Map<number, TaskFailure>;
}

export const emptyWork = (): Work => ({ commits: new Map(), stashes: new Map(), failures: new Map() });

export function recordWork(work: Work, data: unknown): void {
	if (!isRecord(data) || !Array.isArray(data.ids)) return;
	const { commit, stashes, failure } = data;
	for (const id of data.ids) {
		if (Array.isArray(stashes)) work.stashes.set(id, stashes.map(String));
		if (isRecord(failure)) work.failures.set(id, { command: String(failure.command), output: String(failure.output) });
		if (!isRecord(commit)) continue;
		work.commits.delete(id);
		work.commits.set(id, {
			hash: typeof commit.hash === "string" ? commit.hash : undefined,
			filesChanged: typeof commit.filesChanged === "number" ? commit.filesChanged : undefined,
		});
	}
}

/** After a clear, a new task gets an old one's id. */
export function forgetReusedIds(work: Work, { before, ids, undid }: Change): void {
	for (const id of undid ? [] : ids.filter((each) => each >= before.nextId))
		for (const byId of Object.values(work)) byId.delete(id);
}
