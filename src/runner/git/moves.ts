// A repository may track a file that an ignore rule matches. After `git mv` it looks as if it had been added by force.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { inputOf, PATHS_FROM_INPUT } from "./git.ts";
import { ignoredAmong } from "./ignored.ts";
import { updatePosition, type WorkTree } from "./work-tree.ts";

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
	await tree.git(["add", "--all"]);
	const moved = tree.record.position.ignoredMoves?.filter((path) => existsSync(join(tree.root, path))) ?? [];
	if (moved.length > 0)
		await tree.git(["--literal-pathspecs", "add", "--force", ...PATHS_FROM_INPUT], { input: inputOf(moved) });
}
