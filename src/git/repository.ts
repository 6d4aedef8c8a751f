// The git commands that `--commit` runs directly. `git commit` is not among them: its hooks run the repository's code,
// so it goes through Pi's `bash`.
import { existsSync, realpathSync } from "node:fs";
import { relative, resolve, sep } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Link } from "../list/types.ts";
import { nameFirst } from "../text.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";

/** The message is git's own. */
export class GitError extends Error {}

/** All paths are relative to the repository's root, as git prints them. */
export interface Repository {
	/** The hash of a revision, such as `HEAD`. */
	hashOf(revision: string): Promise<string>;
	/** Untracked files included. */
	uncommittedFiles(): Promise<string[]>;
	filesCommittedSince(commit: string): Promise<string[]>;
	/** Returns the hash of the tree that is then staged. */
	stageAll(): Promise<string>;
	unstageAll(): Promise<unknown>;
	/** Stashes all uncommitted files but one. Returns the files that it took. */
	stash(message: string, except: string | undefined): Promise<string[]>;
	/** `index` counts from the newest stash, which is 0. */
	popStash(index: number): Promise<unknown>;
	/** Whether a file, which need not exist yet, is inside the repository and not ignored. */
	wouldCommit(path: string): Promise<boolean>;
	pathOf(link: Link | undefined): string | undefined;
}

/** Throws a GitError unless `cwd` is in a repository that has a commit and can make more. */
export async function openRepository(pi: ExtensionAPI, cwd: string): Promise<Repository> {
	let root = cwd;

	async function git(...args: string[]): Promise<string> {
		const { code, stdout, stderr } = await pi.exec("git", args, { cwd: root });
		const cause = /^(?:fatal|error): .*/m.exec(stderr)?.[0] ?? stderr.trim();
		if (code !== 0) throw new GitError(cause || `git ${args[0]} failed`);
		return stdout.replace(/\n$/, "");
	}

	const listOf = async (...args: string[]): Promise<string[]> => (await git(...args)).split("\0").filter(Boolean);

	root = await git("rev-parse", "--show-toplevel");
	await git("log", "-1", "--format=%H");
	await git("var", "GIT_COMMITTER_IDENT");

	const repository: Repository = {
		hashOf: (revision) => git("rev-parse", "--verify", revision),
		async uncommittedFiles() {
			const lines = await listOf("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all");
			return [...new Set(lines.map((line) => line.slice("XY ".length)))];
		},
		filesCommittedSince: (commit) => listOf("diff", "--name-only", "-z", commit, "HEAD", "--"),
		async stageAll() {
			await git("add", "--all");
			return git("write-tree");
		},
		unstageAll: () => git("reset", "--quiet", "--", ":/"),
		async stash(message, except) {
			const before = await repository.uncommittedFiles();
			if (before.every((file) => file === except)) return [];
			// A stash holds all that is staged, whichever paths it is given.
			await repository.unstageAll();
			// Git refuses to exclude a file that it ignores.
			const paths = except && before.includes(except) ? ["--", ":/", `:(exclude,literal)${except}`] : [];
			await git("stash", "push", "--quiet", "--include-untracked", "--message", message, ...paths);
			const left = new Set(await repository.uncommittedFiles());
			return before.filter((file) => !left.has(file));
		},
		popStash: (index) => git("stash", "pop", "--quiet", `stash@{${index}}`),
		// The exit code is 0 for an ignored file, and 128 for one outside the repository.
		wouldCommit: async (path) =>
			(await pi.exec("git", ["check-ignore", "--quiet", "--", path], { cwd: root })).code === 1,
		pathOf(link) {
			const path = link && resolve(cwd, link.path);
			return path && relative(root, existsSync(path) ? realpathSync(path) : path).replaceAll(sep, "/");
		},
	};
	return repository;
}

/** The first few, for a message. */
export const nameFiles = (files: string[]): string => sanitizeTerminalText(nameFirst(files, 10, String));
