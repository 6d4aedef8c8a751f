// Finds the reasons why a task's work must not be committed, such as an unfinished merge.
import { isAncestor, type Refs } from "./base.ts";
import { withoutSlash } from "./ignored.ts";
import { type Difference, pathsOf, REPOSITORY_MODE, type Status } from "./status.ts";
import type { WorkTree } from "./work-tree.ts";

export type Obstacle =
	| { kind: "operation"; operation: string }
	| { kind: "unmerged" | "markers" | "nested"; files: string[] }
	/** HEAD is not on the run's branch. That is undefined if the run began detached. */
	| { kind: "elsewhere"; branch?: string; tip: string }
	| { kind: "rewritten"; base: string };

const MARKER = "^(<{7}|>{7})([[:space:]]|$)";

/** What is wrong with HEAD or the index, whatever the files hold. */
export async function obstacleInHistory(
	tree: WorkTree,
	status: Status,
	{ operation }: Refs,
): Promise<Obstacle | undefined> {
	const { branch, base, tip, newBranches } = tree.record.position;
	const { head, hasUpstream, unmerged } = status;
	if (operation) return { kind: "operation", operation: operation.name };
	if (unmerged.length > 0) return { kind: "unmerged", files: unmerged };
	const isOnNewBranch = head.branch !== undefined && newBranches.includes(head.branch) && !hasUpstream;
	if (head.branch !== branch && !isOnNewBranch) return { kind: "elsewhere", branch, tip };
	return head.commit && (await isAncestor(tree, base, head.commit)) ? undefined : { kind: "rewritten", base };
}

/** The new repositories inside the work tree that are no submodules. `staged` are the index's new paths. */
export async function nestedRepositories(tree: WorkTree, status: Status, staged: Difference[]): Promise<string[]> {
	const untracked = status.untracked.filter((path) => path.endsWith("/")).map(withoutSlash);
	const nested = [...untracked, ...pathsOf(staged.filter(({ mode }) => mode === REPOSITORY_MODE))];
	if (nested.length === 0) return [];
	const args = ["config", "-z", "--file", ".gitmodules", "--get-regexp", String.raw`^submodule\..*\.path$`];
	const submodules = (await tree.gitList(args, { mayFindNothing: true })).map((setting) => setting.split("\n")[1]);
	return nested.filter((path) => !submodules.includes(path));
}

/** The files that gain conflict markers between two trees. A lone `=======` may underline a heading, and is none. */
export async function filesWithNewMarkers(tree: WorkTree, from: string, to: string): Promise<string[]> {
	const linesWithMarker = (side: string, file: string): Promise<string> =>
		tree.git(["grep", "-I", "--count", "-h", "-E", MARKER, side, "--", `:(literal)${file}`], { mayFindNothing: true });
	const files: string[] = [];
	for (const file of await tree.gitList(["diff-tree", "-r", "-z", "-M", "--name-only", `-G${MARKER}`, from, to])) {
		const hasMore = Number(await linesWithMarker(to, file)) > Number(await linesWithMarker(from, file));
		// A file that holds markers on purpose can tell git that its own are longer.
		const [, , size] = await tree.gitList(["check-attr", "-z", "conflict-marker-size", "--", file]);
		if (hasMore && !(Number(size) > 7)) files.push(file);
	}
	return files;
}
