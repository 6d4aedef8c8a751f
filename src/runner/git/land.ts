import type { CommitMessage } from "./base.ts";
import { followOthers, keepFoldedTip, noteUnfolded, ownCommitsUpTo, readRefs } from "./base.ts";
import type { Repository } from "./git.ts";
import { inputOf } from "./git.ts";
import {
	addAll,
	hideAgain,
	ignoredAmong,
	isIgnoredMove,
	noteIgnoredMoves,
	onceIgnoredAs,
	rememberIgnored,
	safeStatus,
	safeStatusWithIgnored,
	setExcluded,
} from "./ignored.ts";
import { filesWithNewMarkers, nestedRepositories, type Obstacle, obstacleInHistory } from "./obstacles.ts";
import { differences, pathsOf, type Status, type StatusWithIgnored } from "./status.ts";
import type { TreeRecord } from "./work-tree.ts";
import {
	type NamedTask,
	positionAt,
	updatePosition,
	updateRecord,
	type WorkTree,
	withoutLinkedFile,
} from "./work-tree.ts";

/** Such a title only points at another commit, and a linter may find it too long. */
const AUTOSQUASH_TITLE = /^(?:fixup|squash|amend)! .*/;

/** One message for several commits. The trailers go last, since git reads them only in the last paragraph. */
export function joinMessages(messages: CommitMessage[]): string {
	const bodies = messages.map(({ text, trailers }) => {
		const end = trailers.trim() ? text.lastIndexOf(trailers.trim()) : -1;
		return (end < 0 ? text : text.slice(0, end)).replace(AUTOSQUASH_TITLE, "").trim();
	});
	const trailers = new Set(messages.flatMap(({ trailers }) => trailers.trim().split(/\n(?!\s)/)));
	const paragraphs = [...new Set(bodies)].filter(Boolean);
	return paragraphs.length > 0 ? [...paragraphs, [...trailers].filter(Boolean).join("\n")].join("\n\n").trim() : "";
}

/** How the repository words its commits. */
export const recentTitles = ({ gitList }: Repository, count: number): Promise<string[]> =>
	gitList(["log", "-z", "--no-merges", `--max-count=${count}`, "--format=%s"]);

export interface LandingRequest {
	/** The subjects of the tasks whose work it is. */
	subjects: string[];
	/** The first of the tasks, for the report. */
	task?: NamedTask;
	/** Used unless the model's own commits give one. */
	message: string;
	/** The status, if it has only just been read. */
	status?: Status;
	/** Runs `git commit`, hooks and all. Returns whether a hook refused. */
	commit(message: string): Promise<{ isRefused: boolean }>;
}

export interface Landed {
	/** Undefined if nothing differed from the base. */
	hash?: string;
	/** The tree that was to be committed. A hook may have changed it since. */
	staged: string;
	/** Not counting the linked file. */
	filesChanged: number;
}

/** Makes the index the same as a commit, and touches no file. */
export const resetIndex = (tree: WorkTree, commit: string): Promise<string> =>
	tree.git(["reset", "--quiet", commit, "--", ":/"]);

/** Lets git see the nested repositories again that these tasks left when they were set aside. */
async function revealNested(tree: WorkTree, subjects: string[]): Promise<boolean> {
	const { theirs = [], others = [] } = Object.groupBy(Object.entries(tree.record.nested), ([, subject]) =>
		subjects.includes(subject) ? "theirs" : "others",
	);
	if (theirs.length === 0) return false;
	await setExcluded(tree, Object.keys(Object.fromEntries(theirs)), false);
	updateRecord(tree, { nested: Object.fromEntries(others) });
	return true;
}

/** Stages every file, and unstages any ignored one that the model has added. Returns the tree, or what is in the way. */
async function stageAll(tree: WorkTree, status: Status, base: string): Promise<string | Obstacle> {
	const added = (await differences(tree, base)).filter(({ kind }) => kind === "A");
	await hideAgain(tree, pathsOf(added));
	const matched = await ignoredAmong(tree, pathsOf(added));
	if (matched.length > 0) await noteIgnoredMoves(tree, base);
	const ignored = new Set(matched.filter((path) => !isIgnoredMove(tree, path)));
	const nested = await nestedRepositories(
		tree,
		status,
		added.filter(({ path }) => !ignored.has(path)),
	);
	const unwanted = [...ignored, ...nested];
	if (unwanted.length > 0)
		await tree.git(["update-index", "--force-remove", "-z", "--stdin"], { input: inputOf(unwanted) });
	if (nested.length > 0) return { kind: "nested", files: nested };
	for (const path of ignored)
		if (!Object.hasOwn(tree.record.nested, `${path}/`)) tree.keptOut.add(onceIgnoredAs(tree, path) ?? path);
	await addAll(tree);
	return tree.git(["write-tree"]);
}

/** The current task has ended, and the next begins on HEAD. */
export async function beginTask(tree: WorkTree, { head, ignored }: StatusWithIgnored): Promise<void> {
	rememberIgnored(tree, ignored);
	await keepFoldedTip(tree, undefined);
	updateRecord(tree, {
		position: positionAt(head.commit ?? tree.record.position.base, head.branch),
		underWay: { step: "work" },
	});
}

/**
 * Makes one commit on the base of all that has been done since, the model's own commits included. Returns undefined if
 * `git commit` made none. After a hook's refusal the work is then uncommitted on the base. After any other failure, and
 * after an obstacle, the model's commits are as they were.
 */
export async function land(tree: WorkTree, request: LandingRequest): Promise<Landed | Obstacle | undefined> {
	const hasRevealed = await revealNested(tree, request.subjects);
	const status = (!hasRevealed && request.status) || (await safeStatus(tree));
	const refs = await readRefs(tree, status.head);
	followOthers(tree, refs);
	const obstacle = await obstacleInHistory(tree, status, refs);
	if (obstacle) return obstacle;

	const { base: taskStart, branch, tip } = tree.record.position;
	const { commit: oldHead = taskStart, branch: headBranch } = status.head;
	const { commits, floor: base } = await ownCommitsUpTo(tree, oldHead, headBranch);
	const staged = await stageAll(tree, status, base);
	if (typeof staged !== "string") return staged;
	const [marked, changed] = await Promise.all([
		filesWithNewMarkers(tree, taskStart, staged),
		differences(tree, taskStart, staged),
	]);
	if (marked.length > 0) {
		await resetIndex(tree, oldHead);
		return { kind: "markers", files: marked };
	}

	const message = joinMessages(commits) || request.message;
	updateRecord(tree, {
		underWay: { step: "commit", subjects: request.subjects, base, staged, title: message.split("\n")[0] },
	});
	if (oldHead !== base) {
		await keepFoldedTip(tree, oldHead);
		await tree.git(["reset", "--quiet", "--soft", base]);
	}
	const toCommit = base === taskStart ? changed : await differences(tree, base, staged);
	const attempt = toCommit.length > 0 ? await request.commit(message) : undefined;
	const after = await safeStatusWithIgnored(tree);
	// Not judged by the exit code, which an abort and some replacements of `bash` do not give.
	const hash = after.head.commit === base ? undefined : after.head.commit;
	if (attempt && !hash) {
		const head = attempt.isRefused ? base : oldHead;
		await tree.git(["reset", "--quiet", head]);
		updatePosition(tree, { head: { commit: head, branch: headBranch }, tip: headBranch === branch ? head : tip });
		updateRecord(tree, { underWay: { step: "work" } });
		return undefined;
	}
	await noteUnfolded(tree, base, request.task);
	await beginTask(tree, after);
	return { hash, staged, filesChanged: withoutLinkedFile(tree, pathsOf(changed)).length };
}

/**
 * Finds out how a landing ended during which Pi was killed. `hash` is its commit, if that was made. Undefined if there
 * was no such landing, or if the history has moved on so that we cannot tell.
 */
export async function interruptedLanding(
	repository: Repository,
	{ underWay, foldedTip }: TreeRecord,
	head: string,
): Promise<{ subjects: string[]; base: string; hash?: string } | undefined> {
	if (underWay.step !== "commit") return undefined;
	const { subjects, base, staged, title } = underWay;
	if (head === base || head === foldedTip) return { subjects, base };
	const since = await repository.gitList([
		"log",
		"-z",
		"--first-parent",
		"--format=%H %T %s",
		"--ignore-missing",
		head,
		"--not",
		base,
		"--",
	]);
	const [, hash, itsTree, itsTitle] = /^(\w+) (\w+) (.*)/.exec(since.at(-1) ?? "") ?? [];
	return itsTree === staged || itsTitle?.startsWith(title) ? { subjects, base, hash } : undefined;
}

/**
 * What has yet to land: the files that differ from the base, and whether the history needs mending too, because the
 * model has made commits on top of it or has left something in the way.
 */
export async function remainsOf(tree: WorkTree, status: Status): Promise<{ files: string[]; hasLooseEnds: boolean }> {
	const refs = await readRefs(tree);
	followOthers(tree, refs);
	if (await obstacleInHistory(tree, status, refs)) return { files: status.changed, hasLooseEnds: true };
	const { commit = tree.record.position.base, branch } = status.head;
	const { floor } = await ownCommitsUpTo(tree, commit, branch);
	const committed = floor === commit ? [] : pathsOf(await differences(tree, floor, commit));
	return { files: [...new Set([...status.changed, ...committed])], hasLooseEnds: floor !== commit };
}
