// A stash joins `git stash list` only when the run ends. Until then the model's own `git stash; git stash pop` could
// bring it into another task, so it is kept under a ref.
import { resetIndex } from "./land.ts";
import { updateRecord, type WorkTree } from "./work-tree.ts";

export interface StashOwner {
	id: number;
	subject: string;
}

interface StashContent {
	base: string;
	/** The tree with the work in it. */
	work: string;
	/** Commits to keep reachable. */
	tips: string[];
}

const refOf = (name: string): string => `refs/${name}`;

/**
 * Returns the stash's name, such as `todo-2-g4f2a9c1e`. Git reads any name that ends in `-g` and a hash as that commit,
 * so the name goes on working without a ref, and dropping the stash leaves nothing behind.
 */
export async function saveStash(
	tree: WorkTree,
	{ id, subject }: StashOwner,
	{ base, work, tips }: StashContent,
): Promise<string> {
	const place = `On ${tree.record.position.branch ?? "(no branch)"}`;
	const commitTree = (content: string, parents: string[], input: string): Promise<string> =>
		tree.git(["commit-tree", content, ...parents.flatMap((parent) => ["-p", parent])], { input });
	const index = await commitTree(`${base}^{tree}`, [base, ...tips], "index");
	const commit = await commitTree(work, [base, index], `${place}: ${subject}`);
	const name = `todo-${id}-g${await tree.git(["rev-parse", "--short=8", commit])}`;
	updateRecord(tree, {
		unlistedStashes: [...tree.record.unlistedStashes, { name, title: `${place}: ${name}: ${subject}` }],
	});
	await tree.git(["update-ref", refOf(name), commit]);
	return name;
}

async function forgetUnlisted(tree: WorkTree, name: string): Promise<void> {
	await tree.git(["update-ref", "-d", refOf(name)]);
	updateRecord(tree, { unlistedStashes: tree.record.unlistedStashes.filter((stash) => stash.name !== name) });
}

/** Puts the stashes into `git stash list`, also those of a run that was killed. */
export async function listStashes(tree: WorkTree): Promise<void> {
	for (const { name, title } of tree.record.unlistedStashes) {
		if (await tree.gitSaysYes(["show-ref", "--quiet", refOf(name)]))
			await tree.git(["stash", "store", "--quiet", "--message", title, refOf(name)]);
		await forgetUnlisted(tree, name);
	}
}

/** Takes back a stash that has only just been made. Its work is then uncommitted in the tree. */
export async function unstash(tree: WorkTree, name: string): Promise<void> {
	await tree.git(["stash", "apply", "--quiet", name]);
	await resetIndex(tree, "HEAD");
	await forgetUnlisted(tree, name);
}
