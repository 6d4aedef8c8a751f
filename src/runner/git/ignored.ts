// A file that git has once ignored, such as `.env`, must never be committed or stashed. That holds even after a task
// has changed `.gitignore`, or a stash has removed `.gitignore`.

import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { ownCommitsUpTo, readRefs, runTipIn } from "./base.ts";
import { gitVersion, inputOf, isAtLeast, PATHS_FROM_INPUT, type Repository } from "./git.ts";
import { readStatus, readStatusWithIgnored, type Status, type StatusWithIgnored } from "./status.ts";
import { ownFile, readOwnJson, updatePosition, type WorkTree, writeGitFile } from "./work-tree.ts";

const IGNORED_FILE = "ignored.json";
const EXCLUDE_COMMENT = "# Added by /todos run --commit:";
/** `git check-ignore --verbose` prints a source, a line, a pattern and the path. */
const FIELDS_PER_MATCH = 4;

/** `a/b/c` gives `a/`, `a/b/` and itself. */
export const pathAndFolders = (path: string): string[] => [
	...[...path.matchAll(/\/(?=.)/gs)].map(({ index }) => path.slice(0, index + 1)),
	path,
];

export const withoutSlash = (path: string): string => path.replace(/\/$/, "");

/** The remembered path that is this one, or a folder that holds it. */
export const onceIgnoredAs = ({ onceIgnored }: WorkTree, path: string): string | undefined =>
	pathAndFolders(path).find((each) => onceIgnored.has(each));

/** What earlier runs have seen ignored. A path that no longer exists is forgotten. */
export const readOnceIgnored = (repository: Repository): Set<string> =>
	new Set(readOwnJson<string[]>(repository, IGNORED_FILE)?.filter((path) => existsSync(join(repository.root, path))));

export function rememberIgnored(tree: WorkTree, paths: string[]): void {
	const { onceIgnored, record } = tree;
	const unknown = paths.filter((path) => !onceIgnored.has(path) && !Object.hasOwn(record.nested, path));
	for (const path of unknown) onceIgnored.add(path);
	if (unknown.length > 0) writeGitFile(ownFile(tree, IGNORED_FILE), JSON.stringify([...onceIgnored]));
}

/** For each path, the last ignore rule that matches it, or "". Whether the path is tracked makes no difference. */
async function matchingRules({ git }: Repository, paths: string[]): Promise<string[]> {
	if (paths.length === 0) return [];
	// With `./`, a name that begins with a colon is still a name.
	const input = inputOf(paths.map((path) => `./${withoutSlash(path)}`));
	const args = ["check-ignore", "--no-index", "--verbose", "--non-matching", "-z", "--stdin"];
	const fields = (await git(args, { input, mayFindNothing: true })).split("\0");
	return paths.map((_path, index) => fields[FIELDS_PER_MATCH * index + 2]);
}

export async function ignoredAmong(repository: Repository, paths: string[]): Promise<string[]> {
	const rules = await matchingRules(repository, paths);
	return paths.filter((_path, index) => rules[index] && !rules[index].startsWith("!"));
}

/** A rule for this path alone. A line break or a byte that is not UTF-8 can only be matched by a wildcard. */
const ruleFor = (path: string): string => `/${path.replace(/[\\*?[ ]/g, "\\$&").replace(/[\n\r\ufffd]/g, "*")}`;

/** Adds these paths to `.git/info/exclude`, or takes them out of it. */
export async function setExcluded({ git, root }: Repository, paths: string[], isExcluded: boolean): Promise<void> {
	if (paths.length === 0) return;
	const file = resolve(root, await git(["rev-parse", "--git-path", "info/exclude"]));
	const rules = new Set(paths.map(ruleFor));
	const oldLines = existsSync(file) ? readFileSync(file, "utf8").replace(/\n$/, "").split("\n") : [];
	const lines = oldLines.filter((line) => !rules.has(line));
	if (isExcluded && !lines.includes(EXCLUDE_COMMENT)) lines.push(EXCLUDE_COMMENT);
	writeGitFile(file, `${[...lines, ...(isExcluded ? rules : [])].join("\n")}\n`);
}

/**
 * Has git ignore those of these new files that it once ignored and no rule speaks of now. A `!` rule therefore lets a
 * file in. Returns whether it hid any.
 */
export async function hideAgain(tree: WorkTree, newFiles: string[]): Promise<boolean> {
	const known = newFiles.filter((path) => onceIgnoredAs(tree, path));
	const rules = await matchingRules(tree, known);
	const unruled = known.filter((_path, index) => !rules[index]);
	if (unruled.length === 0) return false;
	// The person may since have committed such a path on purpose, or a file in such a folder.
	const { floor } = await ownCommitsUpTo(tree, runTipIn(await readRefs(tree), tree), tree.record.position.branch);
	const tracked = new Set(await tree.gitList(["ls-tree", "-r", "-t", "-z", "--name-only", floor]));
	const entryOf = (path: string): string | undefined =>
		pathAndFolders(path).find((each) => tree.onceIgnored.has(each) && !tracked.has(withoutSlash(each)));
	await setExcluded(
		tree,
		unruled.flatMap((path) => entryOf(path) ?? []),
		true,
	);
	const hidden = await ignoredAmong(tree, unruled);
	for (const path of hidden) tree.keptOut.add(entryOf(path) ?? path);
	return hidden.length > 0;
}

/** The status, once git ignores again all that it ignored before. */
async function readSafely<T extends Status>(tree: WorkTree, read: (tree: WorkTree) => Promise<T>): Promise<T> {
	const status = await read(tree);
	return (await hideAgain(tree, status.untracked)) ? read(tree) : status;
}

export const safeStatus = (tree: WorkTree): Promise<Status> => readSafely(tree, readStatus);

export const safeStatusWithIgnored = (tree: WorkTree): Promise<StatusWithIgnored> =>
	readSafely(tree, readStatusWithIgnored);

// A repository may track a file that an ignore rule matches. After `git mv` it looks as if it had been added by force.

const FIELDS_PER_MOVE = 3;

/**
 * Takes note of such moves in the index, which a refused commit or a set-aside then empties. A move counts only if a
 * rule matches the old path too, so that `.env` cannot pass for a moved `.env.example`.
 */
export async function noteIgnoredMoves(tree: WorkTree, base: string): Promise<void> {
	const fields = await tree.gitList(["diff-index", "--cached", "-z", "-M", "--diff-filter=R", "--name-status", base]);
	const moves = Array.from({ length: fields.length / FIELDS_PER_MOVE }, (_, index) =>
		fields.slice(FIELDS_PER_MOVE * index + 1, FIELDS_PER_MOVE * (index + 1)),
	);
	const ignored = new Set(await ignoredAmong(tree, moves.flat()));
	const moved = moves.flatMap(([from, to]) =>
		ignored.has(from) && ignored.has(to) && !tree.onceIgnored.has(to) ? to : [],
	);
	if (moved.length > 0)
		updatePosition(tree, { ignoredMoves: [...new Set([...(tree.record.position.ignoredMoves ?? []), ...moved])] });
}

export const isIgnoredMove = ({ record }: WorkTree, path: string): boolean =>
	record.position.ignoredMoves?.includes(path) === true;

/** Stages all that git does not ignore, and the moved files that it does. */
export async function addAll(tree: WorkTree): Promise<void> {
	// From git 2.34, a new file outside a sparse checkout's cone would fail the command.
	const isSparse = existsSync(join(tree.gitDir, "info", "sparse-checkout"));
	const add = isSparse && isAtLeast(await gitVersion(tree), "2.34") ? ["add", "--sparse"] : ["add"];
	await tree.git([...add, "--all"]);
	const moved = tree.record.position.ignoredMoves?.filter((path) => existsSync(join(tree.root, path))) ?? [];
	if (moved.length > 0)
		await tree.git(["--literal-pathspecs", ...add, "--force", ...PATHS_FROM_INPUT], { input: inputOf(moved) });
}
