// A run keeps its stashes under refs of its own, and adds them to `git stash list` only when it ends. Otherwise the
// model's own `git stash pop` could bring one task's work into another task.

import type { Repository } from "./git.ts";
import { resetIndex } from "./land.ts";
import { type NamedTask, readRecord, updateRecord, type WorkTree } from "./work-tree.ts";

/** A task's stash, as git has it. */
export interface FoundStash extends NamedTask {
	/** What `git stash apply` takes. */
	name: string;
	/** What its task's label calls it. */
	label: string;
	/** The linked file, if that is known. */
	linkedFile?: string;
}

/** In format 4 a name ended in six random digits, which git does not know, and the subject was cut short. */
export const STASH_NAME = /\btodo-(\d+)-(g?)[\da-f]{6,}\b/g;
const TITLE = new RegExp(`^[^:]*: (${STASH_NAME.source}): (.*)`);
/** It stands in the stashes of every release. */
const LINKED_FILE_PREFIX = "Plan: ";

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
	{ id, subject }: NamedTask,
	{ base, work, tips }: StashContent,
): Promise<string> {
	const place = `On ${tree.record.position.branch ?? "(no branch)"}`;
	const commitTree = (content: string, parents: string[], input: string): Promise<string> =>
		tree.git(["commit-tree", content, ...parents.flatMap((parent) => ["-p", parent])], { input });
	const index = await commitTree(`${base}^{tree}`, [base, ...tips], "index");
	const linkedFile = tree.linkedFile;
	const commit = await commitTree(
		work,
		[base, index],
		`${place}: ${subject}${linkedFile ? `\n\n${LINKED_FILE_PREFIX}${linkedFile}` : ""}`,
	);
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
export async function storeStashes(tree: WorkTree): Promise<void> {
	for (const { name, title } of tree.record.unlistedStashes) {
		if (await tree.gitSaysYes(["show-ref", "--quiet", refOf(name)]))
			await tree.git(["stash", "store", "--quiet", "--message", title, refOf(name)]);
		await forgetUnlisted(tree, name);
	}
}

/** Takes back a stash that has only just been made. Its work is then uncommitted in the tree. */
export async function unstash(tree: WorkTree, name: string): Promise<void> {
	// With `--quiet`, git 2.39 would not say that the index is locked.
	await tree.git(["stash", "apply", name]);
	await resetIndex(tree, "HEAD");
	await forgetUnlisted(tree, name);
}

function stashTitled(title: string, linkedFile: string | undefined, hash?: string): FoundStash[] {
	const [, label, id, hasHash, subject] = TITLE.exec(title) ?? [];
	return label ? [{ name: hasHash ? label : `${label}-g${hash}`, label, id: Number(id), subject, linkedFile }] : [];
}

/** The tasks' stashes, oldest first. They include those that have yet to join `git stash list`. */
export async function readStashes(repository: Repository): Promise<FoundStash[]> {
	const entries = await repository.gitList(["stash", "list", "-z", "--format=%h%n%gs%n%b"]);
	const listed = entries.reverse().flatMap((entry) => {
		const [hash, title, body] = entry.split("\n");
		return stashTitled(
			title,
			body.startsWith(LINKED_FILE_PREFIX) ? body.slice(LINKED_FILE_PREFIX.length) : undefined,
			hash,
		);
	});
	const { unlistedStashes = [], linkedFile } = readRecord(repository) ?? {};
	return [...listed, ...unlistedStashes.flatMap(({ title }) => stashTitled(title, linkedFile))];
}
