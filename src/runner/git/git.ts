// Runs git as a child process, without Pi's `bash` tool.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, realpathSync, statSync } from "node:fs";
import { devNull } from "node:os";
import { isAbsolute, join, relative, resolve, sep } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

// The person's git config may change what a command prints, sees or runs. Our own commands pin all of that here.

/** From git 2.54 hooks can also be defined in config. These are the events that our commands can cause. */
const HOOK_EVENTS = ["reference-transaction", "post-index-change", "post-checkout", "pre-auto-gc"];

const SETTINGS = [
	// Hooks are the repository's code, and may run only through Pi's `bash`. The file system monitor is a hook too.
	`core.hooksPath=${devNull}`,
	"core.fsmonitor=",
	...HOOK_EVENTS.map((event) => `hook.${event}.enabled=false`),
	"log.showSignature=false",
];

/** An inherited setting would change how git reads our pathspecs, and some commands refuse each of these. */
const PLAIN_PATHSPECS = {
	GIT_LITERAL_PATHSPECS: "0",
	GIT_GLOB_PATHSPECS: "0",
	GIT_NOGLOB_PATHSPECS: "0",
	GIT_ICASE_PATHSPECS: "0",
};

/** A submodule's own `ignore` setting gives way only to an option. */
const SEE_SUBMODULES = "--ignore-submodules=none";

const OPTIONS_BY_COMMAND: Record<string, string[]> = {
	status: [SEE_SUBMODULES],
	"diff-tree": [SEE_SUBMODULES],
	"diff-index": [SEE_SUBMODULES],
	"diff-files": [SEE_SUBMODULES],
};

/** A command's arguments, with the settings ahead of them and the command's own options after its name. */
function withPinnedSettings(args: string[]): string[] {
	const afterName = args.findIndex((argument) => !argument.startsWith("-")) + 1;
	const options = OPTIONS_BY_COMMAND[args[afterName - 1]] ?? [];
	// Without the first option, a mere `git status` would write the index.
	return [
		"--no-optional-locks",
		...SETTINGS.flatMap((setting) => ["-c", setting]),
		...args.toSpliced(afterName, 0, ...options),
	];
}

/** Git cannot do what it was asked to. The message is git's own, or the file system's. */
export class GitError extends Error {}

/** How long another program, such as an editor, may hold the index. */
const INDEX_WAIT = { totalMs: 5000, stepMs: 200 };

const FATAL_EXIT_CODE = 128;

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
	/** The folder that Pi works in, as a real path. */
	cwd: string;
	/** The path of a file, which need not exist, as git spells it. Undefined if it is outside the work tree. */
	pathOf(file: string): Promise<string | undefined>;
}

export const PATHS_FROM_INPUT = ["--pathspec-from-file=-", "--pathspec-file-nul"];

/** Paths as the input of a command with `-z`. */
export const inputOf = (paths: string[]): string => paths.map((path) => `${path}\0`).join("");

/** Tries `attempt` again for a few seconds, for as long as its result says that the index may be locked. */
export async function waitForIndex<T>(attempt: () => Promise<T>, isLocked: (result: T) => boolean): Promise<T> {
	const deadline = Date.now() + INDEX_WAIT.totalMs;
	for (;;) {
		const result = await attempt();
		if (!isLocked(result) || Date.now() > deadline) return result;
		await sleep(INDEX_WAIT.stepMs);
	}
}

/** The line that says why git failed, without the advice around it. */
export const causeIn = (output: string): string => /^(?:fatal|error): .*/m.exec(output)?.[0] ?? output.trim();

async function spawnGit(cwd: string, args: string[], { input, indexFile }: GitOptions) {
	const child = spawn("git", withPinnedSettings(args), {
		cwd,
		env: { ...process.env, ...PLAIN_PATHSPECS, ...(indexFile && { GIT_INDEX_FILE: indexFile }) },
		windowsHide: true,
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
		// Some commands give no message for a locked index.
		({ code, stderr }) => (code !== 0 && stderr.includes("index.lock")) || (code === FATAL_EXIT_CODE && !stderr),
	);
	if (code !== 0 && !(code === 1 && options.mayFindNothing))
		throw new GitError(causeIn(stderr) || `git ${args[0]} failed`);
	return { isYes: code === 0, output: stdout.replace(/\n$/, "") };
}

function isSameFile(left: string, right: string): boolean {
	const [first, second] = [left, right].map((path) => statSync(path, { bigint: true, throwIfNoEntry: false }));
	return first !== undefined && first.ino === second?.ino;
}

/** A disk may ignore letter case and Unicode form, as macOS's does, so git is asked which of its paths is this file. */
async function spellingOf({ root, gitList }: Repository, path: string): Promise<string> {
	const forms = new Set([path, path.normalize("NFC"), path.normalize("NFD")]);
	const pathspecs = [...forms].map((form) => `:(icase,literal)${form}`);
	// The second has to search the disk, so it is tried only for a file that is not tracked.
	for (const kind of [["--cached"], ["--others", "--exclude-standard"]]) {
		const known = await gitList(["ls-files", "-z", ...kind, "--", ...pathspecs]);
		const found = known.includes(path) ? path : known.find((each) => isSameFile(join(root, each), join(root, path)));
		if (found) return found;
	}
	return path;
}

/** Throws a GitError unless `folder` is in a work tree. */
export async function openRepository(folder: string): Promise<Repository> {
	const { output } = await runGit(folder, ["rev-parse", "--show-toplevel", "--absolute-git-dir"]);
	const [root, gitDir] = output.split("\n");
	const cwd = realpathSync.native(folder);
	const git: Repository["git"] = async (args, options) => (await runGit(root, args, options)).output;
	const repository: Repository = {
		root,
		gitDir,
		cwd,
		git,
		gitList: async (args, options) => (await git(args, options)).split("\0").filter(Boolean),
		gitSaysYes: async (args) => (await runGit(root, args, { mayFindNothing: true })).isYes,
		async pathOf(file) {
			const whole = resolve(cwd, file);
			const real = existsSync(whole) ? realpathSync.native(whole) : whole;
			const path = relative(realpathSync.native(root), real).replaceAll(sep, "/");
			return path.startsWith("../") || isAbsolute(path) ? undefined : spellingOf(repository, path);
		},
	};
	return repository;
}

/** The first version in which `add`, `reset` and `restore` take `--pathspec-from-file`. */
export const OLDEST_GIT = "2.25";

export const gitVersion = async ({ git }: Repository): Promise<string> =>
	/\d+(\.\d+)+/.exec(await git(["version"]))?.[0] ?? "0";

export const isAtLeast = (version: string, wanted: string): boolean =>
	version.localeCompare(wanted, "en", { numeric: true }) >= 0;
