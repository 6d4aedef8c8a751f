// Runs git directly, with hooks off: they are the repository's code, and may run only through Pi's `bash`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, realpathSync } from "node:fs";
import { devNull } from "node:os";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

/** Git cannot do what it was asked to. The message is git's own, or the file system's. */
export class GitError extends Error {}

/** How long another program, such as an editor, may hold the index. */
const INDEX_WAIT = { totalMs: 5000, stepMs: 200 };

/** The file system monitor is a hook too, though a setting of its own names it. */
const WITHOUT_HOOKS = ["-c", `core.hooksPath=${devNull}`, "-c", "core.fsmonitor="];

interface GitOptions {
	input?: string;
	/** An index to use in place of the repository's. */
	indexFile?: string;
	/** Exit code 1 is an answer, such as "no match", and not a failure. */
	mayFindNothing?: boolean;
}

/** All paths are relative to `root`, as git prints them. */
export interface Repository {
	root: string;
	/** This work tree's own folder of git's files. */
	gitDir: string;
	/** Returns the output, or throws a GitError. */
	git(args: string[], options?: GitOptions): Promise<string>;
	/** The same, for a command whose output is a list with `-z`. */
	gitList(args: string[], options?: GitOptions): Promise<string[]>;
	/** For a command that answers by its exit code. */
	gitSaysYes(args: string[]): Promise<boolean>;
	/** The path of a file, which need not exist. Undefined if it is outside the work tree. */
	pathOf(file: string): string | undefined;
}

/** Paths as the input of a command with `-z`. */
export const inputOf = (paths: string[]): string => paths.map((path) => `${path}\0`).join("");

/** Tries `attempt` again for a few seconds, for as long as its error output shows that the index is locked. */
export async function waitForIndex<T>(attempt: () => Promise<T>, errorOf: (result: T) => string): Promise<T> {
	const deadline = Date.now() + INDEX_WAIT.totalMs;
	for (;;) {
		const result = await attempt();
		if (!errorOf(result).includes("index.lock") || Date.now() > deadline) return result;
		await sleep(INDEX_WAIT.stepMs);
	}
}

/** The line that says why git failed, without the advice around it. */
export const causeIn = (output: string): string => /^(?:fatal|error): .*/m.exec(output)?.[0] ?? output.trim();

async function spawnGit(cwd: string, args: string[], { input, indexFile }: GitOptions) {
	const child = spawn("git", [...WITHOUT_HOOKS, ...args], {
		cwd,
		env: { ...process.env, ...(indexFile && { GIT_INDEX_FILE: indexFile }) },
		// In a process group of its own, so that Ctrl+C cannot stop it halfway.
		detached: process.platform !== "win32",
	});
	// A git that fails may not read its input.
	child.stdin.on("error", () => {}).end(input);
	const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]).catch(
		(error: Error) => Promise.reject(new GitError(error.message)),
	);
	return { code: child.exitCode, stdout, stderr };
}

async function runGit(cwd: string, args: string[], options: GitOptions = {}) {
	const { code, stdout, stderr } = await waitForIndex(
		() => spawnGit(cwd, args, options),
		(result) => (result.code === 0 ? "" : result.stderr),
	);
	if (code !== 0 && !(code === 1 && options.mayFindNothing))
		throw new GitError(causeIn(stderr) || `git ${args[0]} failed`);
	return { isYes: code === 0, output: stdout.replace(/\n$/, "") };
}

/** Throws a GitError unless `cwd` is in a work tree. */
export async function openRepository(cwd: string): Promise<Repository> {
	const { output } = await runGit(cwd, ["rev-parse", "--show-toplevel", "--absolute-git-dir"]);
	const [root, gitDir] = output.split("\n");
	const git: Repository["git"] = async (args, options) => (await runGit(root, args, options)).output;
	return {
		root,
		gitDir,
		git,
		gitList: async (args, options) => (await git(args, options)).split("\0").filter(Boolean),
		gitSaysYes: async (args) => (await runGit(root, args, { mayFindNothing: true })).isYes,
		pathOf(file) {
			const whole = resolve(realpathSync(cwd), file);
			const path = relative(root, existsSync(whole) ? realpathSync(whole) : whole).replaceAll(sep, "/");
			return path.startsWith("../") || isAbsolute(path) ? undefined : path;
		},
	};
}
