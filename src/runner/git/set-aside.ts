// `reset --hard`, `checkout`, `rebase --abort` and `git stash` would each delete an ignored file that the model has
// force-added. So the stash is built by hand, and the files change only once it is safe under a ref.

import { existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { sameJson } from "../../json.ts";
import { followOthers, isAncestor, noteUnfolded, ownCommitsUpTo, readRefs } from "./base.ts";
import { GitError, inputOf, openRepository, PATHS_FROM_INPUT } from "./git.ts";
import {
	addAll,
	ignoredAmong,
	isIgnoredMove,
	noteIgnoredMoves,
	onceIgnoredAs,
	pathAndFolders,
	rememberIgnored,
	safeStatusWithIgnored,
	setExcluded,
	withoutSlash,
} from "./ignored.ts";
import { beginTask, resetIndex } from "./land.ts";
import { saveStash } from "./stashes.ts";
import { type Difference, differences, type Head, operationInProgress, pathsOf, REPOSITORY_MODE } from "./status.ts";
import { type NamedTask, ownFile, updateRecord, type WorkTree, withoutLinkedFile } from "./work-tree.ts";

export interface SetAside {
	/** Undefined if there was no work. */
	stash?: string;
	files: string[];
	hasMovedHead: boolean;
	/** What no stash can take: nested repositories, edits in submodules, and files that are still being written. */
	left: string[];
}

const MAX_RESTORE_ATTEMPTS = 3;

async function unstage(tree: WorkTree, base: string, paths: string[]): Promise<void> {
	// An empty list would mean every path.
	if (paths.length === 0) return;
	const args = ["--literal-pathspecs", "reset", "--quiet", ...PATHS_FROM_INPUT, base];
	await tree.git(args, { input: inputOf(paths) });
}

/** Stages all but the linked file, and returns that tree. Ignored paths and nested repositories stay out, and are listed. */
async function stageFiles(tree: WorkTree, base: string, { subject }: NamedTask) {
	await noteIgnoredMoves(tree, base);
	await resetIndex(tree, base);
	const { untracked, ...status } = await safeStatusWithIgnored(tree);
	const ignored = status.ignored.filter((path) => !isIgnoredMove(tree, path));
	rememberIgnored(tree, ignored);
	const nested = untracked.filter((path) => path.endsWith("/"));
	updateRecord(tree, {
		nested: { ...tree.record.nested, ...Object.fromEntries(nested.map((path) => [path, subject])) },
	});
	await setExcluded(tree, nested, true);
	await addAll(tree);
	await unstage(tree, base, [tree.linkedFile ?? []].flat());
	return { files: await tree.git(["write-tree"]), ignored, nested };
}

/** Those of these paths that git ignores, or once did. */
async function secretsAmong(tree: WorkTree, paths: string[]): Promise<Set<string>> {
	return new Set([...paths.filter((path) => onceIgnoredAs(tree, path)), ...(await ignoredAmong(tree, paths))]);
}

/**
 * The task's changes to files. The model may have left commits on the run's branch and gone on elsewhere, and what that
 * other place held already is none of its work.
 */
async function workOf(tree: WorkTree, head: Head, base: string, files: string): Promise<Difference[]> {
	const { tip, branch } = tree.record.position;
	const underHead = await ownCommitsUpTo(tree, head.commit ?? base, branch);
	const inFiles = await differences(tree, underHead.floor, files);
	if (underHead.commits.some(({ hash }) => hash === tip)) return inFiles;
	const onBranch = await differences(tree, (await ownCommitsUpTo(tree, tip, branch)).floor, tip);
	const secrets = await secretsAmong(tree, pathsOf(onBranch.filter(({ kind }) => kind === "A")));
	// Leaving the branch has taken those off the disk, and the commit that holds them is about to go.
	const missing = [...secrets].filter((path) => !existsSync(join(tree.root, path)));
	if (missing.length > 0)
		await tree.git(["--literal-pathspecs", "restore", `--source=${tip}`, ...PATHS_FROM_INPUT], {
			input: inputOf(missing),
		});
	return [...onBranch.filter(({ path }) => path !== tree.linkedFile && !secrets.has(path)), ...inFiles];
}

async function treeWith(tree: WorkTree, base: string, changes: Difference[]): Promise<string> {
	const indexFile = ownFile(tree, "index");
	const input = inputOf(changes.map(({ mode, hash, path }) => `${mode} ${hash}\t${path}`));
	await tree.git(["read-tree", base], { indexFile });
	await tree.git(["update-index", "-z", "--index-info"], { indexFile, input });
	return tree.git(["write-tree"], { indexFile }).finally(() => rmSync(indexFile));
}

/** The model's newest commits, for the stash to keep reachable. One that would bring an ignored file along is left out. */
async function tipsToKeep(tree: WorkTree, head: Head, base: string): Promise<string[]> {
	const { position, foldedTip } = tree.record;
	const tips: string[] = [];
	for (const tip of position.newCommits.filter((hash) => [position.tip, head.commit, foldedTip].includes(hash))) {
		const args = ["log", "-z", "--format=", "--name-only", "--no-renames", "--diff-filter=A", tip, "--not", base, "--"];
		if (tip !== base && (await secretsAmong(tree, await tree.gitList(args))).size === 0) tips.push(tip);
	}
	return tips;
}

/** Git deletes whatever is ignored where it has to put a tracked file or folder back, so that is renamed first. */
function moveOutOfTheWay(tree: WorkTree, protectedPaths: string[], returning: string[]): void {
	const files = new Set(returning);
	const filesAndFolders = new Set(returning.flatMap(pathAndFolders));
	const suffix = `.kept-${Date.now()}`;
	for (const path of protectedPaths) {
		const isFileForFolder = !path.endsWith("/") && filesAndFolders.has(`${path}/`);
		const clash = isFileForFolder
			? path
			: pathAndFolders(path)
					.map(withoutSlash)
					.find((each) => files.has(each));
		if (!clash) continue;
		const moved = clash + suffix + path.slice(clash.length);
		mkdirSync(dirname(join(tree.root, moved)), { recursive: true });
		renameSync(join(tree.root, path), join(tree.root, moved));
		rememberIgnored(tree, [moved]);
	}
}

/** Makes the staged files the base's again. One that has changed since it was staged, such as a log, stays as it is. */
async function restoreFiles(tree: WorkTree, base: string, attempt = 1): Promise<void> {
	await tree.git(["update-index", "-q", "--refresh"], { mayFindNothing: true });
	await unstage(tree, base, await tree.gitList(["diff-files", "--name-only", "-z"]));
	try {
		await tree.git(["read-tree", "-m", "-u", "--no-recurse-submodules", await tree.git(["write-tree"]), base]);
	} catch (error) {
		if (!(error instanceof GitError) || attempt === MAX_RESTORE_ATTEMPTS) throw error;
		await restoreFiles(tree, base, attempt + 1);
	}
}

/** Puts each submodule that the task moved back on the base's commit. A ref in it keeps the commit that it was on. */
async function returnSubmodules(tree: WorkTree, toBase: Difference[]): Promise<void> {
	for (const { path, hash } of toBase.filter(({ kind, mode }) => kind === "M" && mode === REPOSITORY_MODE)) {
		if (!existsSync(join(tree.root, path, ".git"))) continue;
		const { git } = await openRepository(join(tree.root, path));
		const moved = await git(["rev-parse", "HEAD"]);
		await git(["update-ref", `refs/todo-set-aside/${moved}`, moved]);
		await git(["checkout", "--quiet", "--detach", "--no-overwrite-ignore", hash]);
	}
}

/** Puts HEAD and the run's branch on the base, with nothing in progress. It touches no file, and no other branch. */
async function returnHead(tree: WorkTree, base: string): Promise<void> {
	const { branch } = tree.record.position;
	if ((await operationInProgress(tree))?.name === "rebase") {
		// `git am` keeps its state where one kind of rebase does.
		await tree.git(["rebase", "--quit"]).catch(() => tree.git(["am", "--quit"]));
	}
	await tree.git(
		branch ? ["symbolic-ref", "HEAD", `refs/heads/${branch}`] : ["update-ref", "--no-deref", "HEAD", base],
	);
	await tree.git(["reset", "--quiet", base]);
	if (await operationInProgress(tree)) await tree.git(["cherry-pick", "--quit"]);
}

/** Puts all the work since the base into one stash, and makes HEAD, the index and the files the base's. */
export async function setAside(tree: WorkTree, owner: NamedTask): Promise<SetAside> {
	const refs = await readRefs(tree);
	followOthers(tree, refs);
	const { head } = refs;
	const { base: taskStart, tip, branch, operation } = tree.record.position;
	const { underWay } = tree.record;
	const earlierStash = underWay.step === "setAside" ? underWay.stash : undefined;
	if (refs.operation && !sameJson(refs.operation, operation))
		throw new GitError(`a ${refs.operation.name} that the model did not begin is in progress`);
	updateRecord(tree, { underWay: { step: "setAside", task: owner, stash: earlierStash } });
	const base = (await isAncestor(tree, taskStart, tip)) ? (await ownCommitsUpTo(tree, tip, branch)).floor : taskStart;

	const { files, ignored, nested } = await stageFiles(tree, base, owner);
	const work = await treeWith(tree, base, await workOf(tree, head, base, files));
	const changed = pathsOf(await differences(tree, base, work));
	// A set-aside that was interrupted has its stash already, unless the files have changed since.
	const unlikeEarlier = earlierStash && new Set(pathsOf(await differences(tree, earlierStash, work)));
	const isSaved = unlikeEarlier ? !changed.some((path) => unlikeEarlier.has(path)) : changed.length === 0;
	const stash = isSaved
		? earlierStash
		: await saveStash(tree, owner, { base, work, tips: await tipsToKeep(tree, head, base) });
	updateRecord(tree, { underWay: { step: "setAside", task: owner, stash } });

	const deleted = (await differences(tree, base, files)).filter(({ kind }) => kind === "D");
	moveOutOfTheWay(tree, [...ignored, ...nested], pathsOf(deleted));
	await restoreFiles(tree, base);
	await returnSubmodules(tree, await differences(tree, files, base));
	// Git removes a folder that has become empty, even the one that Pi works in.
	mkdirSync(tree.cwd, { recursive: true });
	await returnHead(tree, base);
	const after = await safeStatusWithIgnored(tree);
	await noteUnfolded(tree, base, owner);
	await beginTask(tree, after);
	return {
		stash,
		files: isSaved && stash ? pathsOf(await differences(tree, base, stash)) : changed,
		hasMovedHead: head.commit !== base || head.branch !== branch,
		left: [...nested, ...withoutLinkedFile(tree, after.changed)],
	};
}
