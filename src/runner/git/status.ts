import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Repository } from "./git.ts";

export interface Head {
	/** Undefined on a branch that has no commit yet. */
	commit?: string;
	/** Undefined if HEAD is detached. */
	branch?: string;
}

/** A nested repository is one path, which ends in a slash. */
export interface Status {
	head: Head;
	hasUpstream: boolean;
	/** All that differs from HEAD, the next two included. */
	changed: string[];
	untracked: string[];
	unmerged: string[];
}

export interface StatusWithIgnored extends Status {
	/** An ignored folder is one path, which ends in a slash. */
	ignored: string[];
}

/** A path that differs between two trees, with what the second has there. */
export interface Difference {
	path: string;
	/** `A`dded, `D`eleted, `M`odified, or of another `T`ype. */
	kind: string;
	mode: string;
	hash: string;
}

/** The mode of a submodule, or of any other nested repository. */
export const REPOSITORY_MODE = "160000";

/** How many words come before the path, for each kind of line of `git status --porcelain=v2`. */
const WORDS_BEFORE_PATH: Record<string, number> = { "1": 8, u: 10, "?": 1, "!": 1 };

/** A merge, rebase, cherry-pick or revert that is in progress. */
export interface Operation {
	name: string;
	/** The commit that it is applying, which tells one such operation from another. */
	commit?: string;
}

/** The folder that git keeps while each of these is in progress. */
const OPERATION_FOLDERS = { "rebase-merge": "rebase", "rebase-apply": "rebase", sequencer: "cherry-pick" };
/** In a reftable repository these are not all files. */
const OPERATION_REFS = { MERGE_HEAD: "merge", CHERRY_PICK_HEAD: "cherry-pick", REVERT_HEAD: "revert" };

/** It does not split the line, since there is one for each ignored file. */
function afterWords(line: string, count: number): string {
	let start = 0;
	for (let word = 0; word < count; word++) start = line.indexOf(" ", start) + 1;
	return line.slice(start);
}

async function runStatus({ gitList }: Repository, listIgnored: "matching" | "no"): Promise<StatusWithIgnored> {
	const lines = await gitList([
		...["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind"],
		...["--no-renames", "--untracked-files=all", `--ignored=${listIgnored}`],
	]);
	const byKind = Map.groupBy(lines, (line) => line[0]);
	const pathsOf = (kind: string): string[] =>
		byKind.get(kind)?.map((line) => afterWords(line, WORDS_BEFORE_PATH[kind])) ?? [];
	const header = (name: string): string | undefined =>
		byKind
			.get("#")
			?.find((line) => line.startsWith(`# branch.${name} `))
			?.split(" ")[2];
	const [commit, branch, untracked, unmerged] = [header("oid"), header("head"), pathsOf("?"), pathsOf("u")];
	return {
		head: { commit: commit === "(initial)" ? undefined : commit, branch: branch === "(detached)" ? undefined : branch },
		hasUpstream: header("upstream") !== undefined,
		changed: [...new Set([...pathsOf("1"), ...unmerged, ...untracked])],
		untracked,
		unmerged,
		ignored: pathsOf("!"),
	};
}

export const readStatus = (repository: Repository): Promise<Status> => runStatus(repository, "no");

/** Slower where many files are ignored, so it is only for a base or a set-aside. */
export const readStatusWithIgnored = (repository: Repository): Promise<StatusWithIgnored> =>
	runStatus(repository, "matching");

/** Much quicker than `readStatus`, since it looks at no file. */
export async function readHead({ git }: Repository): Promise<Head> {
	const [commit, ref] = await Promise.all([
		git(["rev-parse", "--quiet", "--verify", "HEAD"], { mayFindNothing: true }),
		git(["symbolic-ref", "--quiet", "HEAD"], { mayFindNothing: true }),
	]);
	return { commit: commit || undefined, branch: ref.replace("refs/heads/", "") || undefined };
}

export async function operationInProgress({ git, gitDir }: Repository): Promise<Operation | undefined> {
	const input = `${Object.keys(OPERATION_REFS).join("\n")}\n`;
	const answers = (await git(["cat-file", "--batch-check=%(objectname)"], { input })).split("\n");
	const index = answers.findIndex((answer) => !answer.endsWith(" missing"));
	const ofFolder = Object.entries(OPERATION_FOLDERS).find(([folder]) => existsSync(join(gitDir, folder)))?.[1];
	const name = ofFolder === "rebase" ? ofFolder : (Object.values(OPERATION_REFS)[index] ?? ofFolder);
	return name ? { name, commit: answers[index] } : undefined;
}

/** What differs between two commits or trees. Without the second, the first is compared with the index. */
export async function differences({ gitList }: Repository, from: string, to?: string): Promise<Difference[]> {
	const fields = await gitList(to ? ["diff-tree", "-r", "-z", from, to] : ["diff-index", "--cached", "-z", from]);
	return Array.from({ length: fields.length / 2 }, (_, index) => {
		const [, mode, , hash, kind] = fields[2 * index].split(" ");
		return { path: fields[2 * index + 1], kind, mode, hash };
	});
}

export const pathsOf = (files: Difference[]): string[] => files.map(({ path }) => path);
