// Tells the model's own commits, which may be folded into its task's, from all others, which are never rewritten.
import { sameJson } from "../../json.ts";
import type { Repository } from "./git.ts";
import { type Head, type Operation, operationInProgress, readHead } from "./status.ts";
import { makesCommits, pushes } from "./verbs.ts";
import { type NamedTask, type UnfoldedCommits, updatePosition, updateRecord, type WorkTree } from "./work-tree.ts";

export interface CommitMessage {
	text: string;
	/** The end of `text` that git reads as trailers, such as `Signed-off-by: …`. */
	trailers: string;
}

export interface Refs {
	head: Head;
	/** Each branch's newest commit. */
	branches: Map<string, string>;
	operation?: Operation;
	/** When they were read, in git's whole seconds. */
	time: number;
}

export interface OwnCommits {
	/** Oldest first. */
	commits: (CommitMessage & { hash: string })[];
	/** The commit that they stand on. */
	floor: string;
}

/** A pull can bring thousands. */
const MAX_UNFOLDED = 100;
const FOLDED_REF = "refs/worktree/todo-folded";

/** `knownHead` is given if it has only just been read. */
export async function readRefs(repository: Repository, knownHead?: Head): Promise<Refs> {
	const time = Math.floor(Date.now() / 1000);
	const [head, lines, operation] = await Promise.all([
		knownHead ?? readHead(repository),
		repository.git(["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads"]),
		operationInProgress(repository),
	]);
	return {
		head,
		time,
		operation,
		branches: new Map([...lines.matchAll(/(.+) (.+)/g)].map(([, name, hash]) => [name, hash])),
	};
}

export const tipsOf = ({ head, branches }: Refs): Set<string> =>
	new Set([head.commit ?? [], ...branches.values()].flat());

/** The newest commit of the run's branch. If that branch is gone, it is the one that was seen last. */
export function runTipIn({ head, branches }: Refs, { record: { position } }: WorkTree): string {
	if (position.branch) return branches.get(position.branch) ?? position.tip;
	return head.branch ? position.tip : (head.commit ?? position.tip);
}

/** If the run's branch has moved outside the model's git commands, that was someone else's doing, and is the new base. */
export function followOthers(tree: WorkTree, refs: Refs): void {
	const tip = runTipIn(refs, tree);
	if (tip !== tree.record.position.tip) updatePosition(tree, { base: tip, tip });
}

/** Takes note of what one of the model's git commands has done. */
export async function followModel(tree: WorkTree, command: string, before: Refs, after: Refs): Promise<void> {
	const oldTips = tipsOf(before);
	// Someone else may commit while a slow command runs.
	const newTips = makesCommits(command) ? [...tipsOf(after).difference(oldTips)] : [];
	const input = [...newTips, ...[...oldTips].map((tip) => `^${tip}`), ""].join("\n");
	// A commit with an earlier date was only fetched or checked out.
	const made = newTips.length > 0 ? await tree.git(["rev-list", `--max-age=${before.time}`, "--stdin"], { input }) : "";
	const { newCommits, newBranches, operation } = tree.record.position;
	updatePosition(tree, {
		tip: runTipIn(after, tree),
		head: after.head,
		operation: !before.operation || sameJson(before.operation, operation) ? after.operation : undefined,
		// A push need leave no remote branch here to show for it.
		newCommits: pushes(command) ? [] : [...new Set([...newCommits, ...(made.match(/.+/g) ?? [])])],
		newBranches: [...newBranches, ...[...after.branches.keys()].filter((name) => !before.branches.has(name))],
	});
}

/**
 * The unbroken row of the model's own commits that ends in `tip`. `branch` is the one that is to be rewritten. A commit
 * on any other branch that is older than the task is not the model's own.
 */
export async function ownCommitsUpTo(tree: WorkTree, tip: string, branch: string | undefined): Promise<OwnCommits> {
	const { base, newCommits, newBranches } = tree.record.position;
	const own: OwnCommits = { commits: [], floor: tip };
	if (!newCommits.includes(tip)) return own;
	const excluded = [branch ?? [], newBranches].flat().map((name) => `--exclude=${name}`);
	const unheld = await tree.gitList([
		...["log", "-z", "--first-parent", "--encoding=UTF-8", `--max-count=${newCommits.length}`],
		"--format=%H%x1f%P%x1f%an <%ae>%x1f%(trailers)%x1f%B",
		...[tip, "--not", base, "--remotes", "--tags", ...excluded, "--branches", "--"],
	]);
	for (const commit of unheld) {
		const [hash, parents, author, trailers, text] = commit.split("\x1f");
		const hasOneParent = /^\w+$/.test(parents);
		if (!newCommits.includes(hash) || !hasOneParent || author !== tree.author) break;
		own.commits.unshift({ hash, text, trailers });
		own.floor = parents;
	}
	return own;
}

export const isAncestor = async (repository: Repository, older: string, newer: string): Promise<boolean> =>
	older === newer || repository.gitSaysYes(["merge-base", "--is-ancestor", older, newer]);

/** The commits from a task's `start` up to `tip`, which stay as they are. */
export async function unfoldedUpTo(
	repository: Repository,
	start: string,
	tip: string,
	task?: NamedTask,
): Promise<UnfoldedCommits[]> {
	if (start === tip) return [];
	const list = await repository.git([
		"rev-list",
		"--reverse",
		"--first-parent",
		"--ignore-missing",
		`--max-count=${MAX_UNFOLDED}`,
		tip,
		"--not",
		start,
		"--",
	]);
	return list ? [{ task, hashes: list.split("\n") }] : [];
}

/** Keeps the task's unfolded commits for the report, which may be a later run's if this one is killed. */
export async function noteUnfolded(tree: WorkTree, tip: string, task: NamedTask | undefined): Promise<void> {
	const unfolded = await unfoldedUpTo(tree, tree.record.position.start, tip, task);
	if (unfolded.length > 0) updateRecord(tree, { unfolded: [...tree.record.unfolded, ...unfolded] });
}

/** Keeps the model's folded commits under a ref until their work is in a commit or a stash. Undefined lets them go. */
export async function keepFoldedTip(tree: WorkTree, tip: string | undefined): Promise<void> {
	if (tip === tree.record.foldedTip) return;
	await tree.git(["update-ref", ...(tip ? [FOLDED_REF, tip] : ["-d", FOLDED_REF])]);
	updateRecord(tree, { foldedTip: tip });
}
