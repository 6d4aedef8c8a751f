// `git/` is the git side of `--commit`, and knows nothing of Pi or the list. Start here: this file is what is known of
// one work tree. A task's work is everything since its base (`base.ts`). It either lands as one commit (`land.ts`), or
// is set aside in one stash (`set-aside.ts`).

import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { GitError, type Repository } from "./git.ts";
import type { Head, Operation } from "./status.ts";

/** Where the current task stands in the history. */
export interface Position {
	/** The run's branch. Undefined if it began on a detached HEAD. */
	branch?: string;
	/** The commit that the task began on. */
	start: string;
	/** That commit, or the one that someone other than the model has made the branch's newest since. */
	base: string;
	/** The branch's newest commit, and HEAD, as the model or the run last left them. */
	tip: string;
	head: Head;
	/** The commits and branches that the model has made for this task, less the commits that it may have pushed. */
	newCommits: string[];
	newBranches: string[];
	/** An unfinished merge, rebase or similar git operation that the model started. */
	operation?: Operation;
	/** Where the task has moved tracked files that an ignore rule matches. */
	ignoredMoves?: string[];
}

/** A task as git's records know it. The id is from the session that wrote the record. */
export interface NamedTask {
	id: number;
	subject: string;
}

/** Commits that were made during a task, and stay on the branch as they are. */
export interface UnfoldedCommits {
	task?: NamedTask;
	hashes: string[];
}

export type UnderWay =
	/** The model's work on the current task. */
	| { step: "work" }
	| { step: "commit"; subjects: string[]; base: string; title: string; staged: string }
	/** `stash` is set once that has been saved. */
	| { step: "setAside"; task: NamedTask; stash?: string };

/** What has to outlast a run, and a crash. It belongs to the work tree, so it is kept among git's files. */
export interface TreeRecord {
	/** The linked file of the last run, if that is in this work tree. */
	linkedFile?: string;
	/** The last run's list, which is known by its linked file or else by its session, and that session. */
	listId?: string;
	sessionId?: string;
	position: Position;
	/** The current task. */
	task?: NamedTask;
	/** The files that the last run left uncommitted, each with its `fileId`. Undefined during a run, and after a crash. */
	leftFiles?: Record<string, string>;
	/** What was being done when the record was last written. The next run finishes or mends that. */
	underWay: UnderWay;
	/** The unfolded commits that no report has named yet. */
	unfolded: UnfoldedCommits[];
	/** The model's commits that were folded for a commit which has not come about yet. */
	foldedTip?: string;
	/** The stashes that have yet to join `git stash list`. */
	unlistedStashes: { name: string; title: string }[];
	/** The nested repositories that tasks left behind when they were set aside, each with its task's subject. */
	nested: Record<string, string>;
}

export interface WorkTree extends Repository {
	/** The linked file, if it is in this work tree. */
	linkedFile?: string;
	/** The name and address that commits are made under. */
	author: string;
	record: TreeRecord;
	/** Every path that has been seen ignored, in this run or an earlier one. */
	onceIgnored: Set<string>;
	/** The ignored paths that this run has had to keep out of a commit or a stash. */
	keptOut: Set<string>;
}

export const ownFile = ({ gitDir }: Repository, name: string): string => join(gitDir, "rpiv-todo", name);

/** Writes one of git's files, or one of ours among them. A crash leaves the old text or the new. */
export function writeGitFile(path: string, text: string): void {
	try {
		mkdirSync(dirname(path), { recursive: true });
		writeFileSync(`${path}.new`, text);
		renameSync(`${path}.new`, path);
	} catch (error) {
		throw new GitError((error as Error).message);
	}
}

export function readOwnJson<T>(repository: Repository, name: string): T | undefined {
	const path = ownFile(repository, name);
	try {
		return existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : undefined;
	} catch (error) {
		throw new GitError(`${path}: ${(error as Error).message}`);
	}
}

const RECORD_FILE = "record.json";

export function readRecord(repository: Repository): TreeRecord | undefined {
	const stored = readOwnJson<TreeRecord & { landing?: object; settingAside?: object }>(repository, RECORD_FILE);
	if (!stored || stored.underWay) return stored;
	// Version 0.2.0 had a field for each step.
	const { landing, settingAside, ...record } = stored;
	const step = settingAside ? "setAside" : landing && "commit";
	return { ...record, underWay: { step: step ?? "work", ...(settingAside ?? landing) } as UnderWay };
}

export const writeRecord = (repository: Repository, record: TreeRecord): void =>
	writeGitFile(ownFile(repository, RECORD_FILE), JSON.stringify(record));

export function updateRecord(tree: WorkTree, changes: Partial<TreeRecord>): void {
	tree.record = { ...tree.record, ...changes };
	writeRecord(tree, tree.record);
}

export const updatePosition = (tree: WorkTree, changes: Partial<Position>): void =>
	updateRecord(tree, { position: { ...tree.record.position, ...changes } });

/** The position of a task that begins on this commit. */
export const positionAt = (commit: string, branch: string | undefined): Position => ({
	branch,
	start: commit,
	base: commit,
	tip: commit,
	head: { commit, branch },
	newCommits: [],
	newBranches: [],
});

export const withoutLinkedFile = ({ linkedFile }: WorkTree, paths: string[]): string[] =>
	paths.filter((path) => path !== linkedFile);
