// Opens a work tree for a run. It finishes what a crashed run left half done, and finds the files that the last run
// left uncommitted.

import { join } from "node:path";
import { sameJson } from "../../json.ts";
import { noteUnfolded, readRefs, runTipIn, unfoldedUpTo } from "./base.ts";
import { fileId } from "./content.ts";
import type { Repository } from "./git.ts";
import { readOnceIgnored, rememberIgnored, safeStatus, safeStatusWithIgnored } from "./ignored.ts";
import { interruptedLanding } from "./land.ts";
import { storeStashes } from "./stashes.ts";
import { operationInProgress, readHead, type StatusWithIgnored } from "./status.ts";
import {
	type NamedTask,
	positionAt,
	readRecord,
	type TreeRecord,
	type UnfoldedCommits,
	updateRecord,
	type WorkTree,
	withoutLinkedFile,
} from "./work-tree.ts";

/** The list that is to be run. */
export interface ListInTree extends Pick<TreeRecord, "linkedFile" | "listId" | "sessionId"> {
	/** What has become of a task that the last run was working on. `gone` was dropped or removed. */
	stateOf(task: NamedTask): "open" | "completed" | "gone";
}

export interface OpenedTree {
	tree: WorkTree;
	status: StatusWithIgnored;
	/** The task that the last run of this list was working on, unless it has been completed since. */
	leftTask?: NamedTask;
	/** The uncommitted files that are not as the last run of this list left them. */
	unknownFiles: string[];
	/** The last run was this session's, and was killed. */
	isResumeOfCrash: boolean;
	/** An unfinished merge or rebase that the model did not start. */
	foreignOperation?: string;
	/** The tasks that were being committed when Pi was killed, and their commit if it came about. */
	interrupted?: { subjects: string[]; base: string; hash?: string };
}

export async function filesNotAsLeft(
	{ root }: Repository,
	files: string[],
	left: Record<string, string> = {},
): Promise<string[]> {
	const unknown: string[] = [];
	for (const path of files)
		if (!Object.hasOwn(left, path) || left[path] !== (await fileId(join(root, path)))) unknown.push(path);
	return unknown;
}

/**
 * Reads what is known of a work tree, which must be locked. Throws a GitError unless it has a commit and can make more.
 * The record is not saved until `beginWork`, so that a run which is refused changes nothing of it.
 */
export async function openWorkTree(repository: Repository, { stateOf, ...list }: ListInTree): Promise<OpenedTree> {
	const { git } = repository;
	const commit = await git(["log", "-1", "--format=%H"]);
	const [head, operation, author] = await Promise.all([
		readHead(repository),
		operationInProgress(repository),
		git(["var", "GIT_AUTHOR_IDENT"]),
		git(["var", "GIT_COMMITTER_IDENT"]),
	]);
	const stored = readRecord(repository);
	const last = stored?.listId === list.listId ? stored : undefined;
	const { foldedTip, unlistedStashes = [], nested = {}, unfolded = [] } = stored ?? {};
	const tree: WorkTree = {
		...repository,
		linkedFile: list.linkedFile,
		// Git adds the time after the address.
		author: author.slice(0, author.lastIndexOf(">") + 1),
		record: {
			...list,
			position: positionAt(commit, head.branch),
			foldedTip,
			underWay: { step: "work" },
			unlistedStashes,
			nested,
			unfolded,
		},
		onceIgnored: readOnceIgnored(repository),
		keptOut: new Set(),
	};
	const interrupted =
		stored && stored.linkedFile === list.linkedFile ? await interruptedLanding(tree, stored, commit) : undefined;
	// The box of a task whose commit was interrupted is ticked either way, so only that commit tells.
	const taskState = last?.task && (interrupted ? (interrupted.hash ? "completed" : "open") : stateOf(last.task));
	const isHeadAsLeft = last !== undefined && sameJson(last.position.head, head);
	const hasWork = last && (last.position.newCommits.length > 0 || !sameJson(last.leftFiles, {}));
	const setAside = isHeadAsLeft && last.underWay.step === "setAside" ? last.underWay : undefined;
	const goesOn = isHeadAsLeft && ((taskState === "open" && hasWork) || setAside !== undefined);
	if (goesOn)
		Object.assign(tree.record, { position: { ...last.position, operation }, underWay: setAside ?? { step: "work" } });
	else if (stored?.sessionId && !stored.leftFiles) {
		// A run that was killed made no report.
		const tip = interrupted?.hash ? interrupted.base : commit;
		tree.record.unfolded = [...unfolded, ...(await unfoldedUpTo(tree, stored.position.start, tip, stored.task))];
	}

	const status = await safeStatusWithIgnored(tree);
	const isTicked = taskState === "completed";
	const isOwnOperation = goesOn && last.leftFiles && sameJson(last.position.operation, operation);
	return {
		tree,
		status,
		leftTask: setAside?.task ?? (isTicked ? undefined : last?.task),
		unknownFiles: await filesNotAsLeft(tree, withoutLinkedFile(tree, status.changed), isTicked ? {} : last?.leftFiles),
		isResumeOfCrash: last !== undefined && !last.leftFiles && last.sessionId === list.sessionId,
		foreignOperation: isOwnOperation ? undefined : operation?.name,
		interrupted,
	};
}

export function beginWork({ tree, status, leftTask }: OpenedTree): void {
	rememberIgnored(tree, status.ignored);
	updateRecord(tree, { task: leftTask });
}

export interface LeftOver {
	/** The uncommitted files. */
	files: string[];
	/** The `fileId` of each. */
	fileIds: Record<string, string>;
	unfolded: UnfoldedCommits[];
}

/** Records how the run leaves the tree. Unless `isTasksWork`, the next run may not take the files unasked. */
export async function endWork(tree: WorkTree, isTasksWork: boolean): Promise<LeftOver> {
	await storeStashes(tree);
	const files = withoutLinkedFile(tree, (await safeStatus(tree)).changed);
	const ids: [string, string][] = [];
	for (const path of files) ids.push([path, await fileId(join(tree.root, path))]);
	await noteUnfolded(tree, runTipIn(await readRefs(tree), tree), tree.record.task);
	const [{ unfolded }, fileIds] = [tree.record, Object.fromEntries(ids)];
	updateRecord(tree, { leftFiles: isTasksWork ? fileIds : {}, unfolded: [] });
	return { files, fileIds, unfolded };
}
