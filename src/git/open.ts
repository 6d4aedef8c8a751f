import { sameJson } from "../json.ts";
import { contentId } from "./content.ts";
import type { Repository } from "./git.ts";
import { readOnceIgnored, rememberIgnored, safeStatus, safeStatusWithIgnored } from "./ignored.ts";
import { interruptedLanding } from "./land.ts";
import { listStashes } from "./stashes.ts";
import { readHead, type Status, type StatusWithIgnored } from "./status.ts";
import {
	type LeftTree,
	type NamedTask,
	positionAt,
	RECORD_FILE,
	readOwnJson,
	type TreeRecord,
	updateRecord,
	type WorkTree,
	withoutPlan,
} from "./work-tree.ts";

export interface OpenedTree {
	tree: WorkTree;
	status: StatusWithIgnored;
	/** HEAD is where the last run of this plan left it, so the task that was then in hand goes on from its base. */
	isHeadAsLeft: boolean;
	/** The task that was then in hand. */
	leftTask?: NamedTask;
	/** The branch and the files are as they were then too, the linked file aside. */
	areFilesAsLeft: boolean;
	/** The tasks that were being committed when Pi was killed, and their commit if it came about. */
	interrupted?: { subjects: string[]; hash?: string };
}

async function matchesLeft(tree: WorkTree, left: LeftTree, { head, changed }: Status): Promise<boolean> {
	// A commit that the person has rewritten may since have been pruned.
	const hasReference = await tree.gitSaysYes(["cat-file", "-e", left.reference]);
	if (!hasReference || !head.commit || head.branch !== left.branch) return false;
	return (await contentId(tree, left.reference, head.commit, changed)) === left.contentId;
}

/**
 * Reads what is known of a work tree, which must be locked. Throws a GitError unless it has a commit and can make more.
 * The record is not saved until `beginWork`, so that a run which is refused changes nothing of it.
 */
export async function openWorkTree(repository: Repository, plan: string | undefined): Promise<OpenedTree> {
	const { git } = repository;
	const commit = await git(["log", "-1", "--format=%H"]);
	const [head, author] = await Promise.all([
		readHead(repository),
		git(["var", "GIT_AUTHOR_IDENT"]),
		git(["var", "GIT_COMMITTER_IDENT"]),
	]);
	const last = readOwnJson<TreeRecord>(repository, RECORD_FILE);
	const isSamePlan = last !== undefined && last.plan === plan;
	const isHeadAsLeft = isSamePlan && sameJson(last.position.head, head);
	const tree: WorkTree = {
		...repository,
		plan,
		// Git adds the time after the address.
		author: author.slice(0, author.lastIndexOf(">") + 1),
		record: {
			unlistedStashes: [],
			nested: {},
			...last,
			position: isHeadAsLeft ? last.position : positionAt(commit, head.branch),
		},
		onceIgnored: readOnceIgnored(repository),
		keptOut: new Set(),
	};
	const interrupted = isSamePlan ? await interruptedLanding(tree, commit) : undefined;
	const status = await safeStatusWithIgnored(tree);
	const left = isSamePlan ? last.left : undefined;
	const areFilesAsLeft = left !== undefined && (await matchesLeft(tree, left, status));
	return { tree, status, isHeadAsLeft, leftTask: left?.task, areFilesAsLeft, interrupted };
}

export function beginWork({ tree, status }: OpenedTree): void {
	rememberIgnored(tree, status.ignored);
	updateRecord(tree, { plan: tree.plan, landing: undefined, left: undefined });
}

/** Records how the model leaves the tree, with this task in hand. Returns the uncommitted files. */
export async function endWork(tree: WorkTree, task?: NamedTask): Promise<string[]> {
	await listStashes(tree);
	const { head, changed } = await safeStatus(tree);
	const reference = head.commit ?? tree.record.position.base;
	const left = {
		branch: head.branch,
		reference,
		contentId: await contentId(tree, reference, reference, changed),
		task,
	};
	updateRecord(tree, { plan: tree.plan, left });
	return withoutPlan(tree, changed);
}
