import { createHash } from "node:crypto";
import { createReadStream, existsSync, lstatSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { openRepository } from "./git.ts";
import { differences, readStatus, type Status } from "./status.ts";
import { type WorkTree, withoutLinkedFile } from "./work-tree.ts";

const EXECUTABLE = 0o100;

/** A changed path that is a folder is a submodule or a nested repository. */
async function repositoryId(path: string): Promise<string> {
	if (!existsSync(join(path, ".git"))) return "folder";
	const { head, changed } = await readStatus(await openRepository(path));
	const ids = [head.commit];
	for (const name of changed) ids.push(name, await fileId(join(path, name)));
	return createHash("sha256").update(ids.join("\0")).digest("hex");
}

/** Equal for equal content. */
export async function fileId(path: string): Promise<string> {
	try {
		const stats = lstatSync(path);
		if (stats.isSymbolicLink()) return `link to ${readlinkSync(path)}`;
		if (!stats.isFile()) return await repositoryId(path);
		const hash = createHash("sha256");
		for await (const chunk of createReadStream(path)) hash.update(chunk);
		return `${stats.mode & EXECUTABLE} ${hash.digest("hex")}`;
	} catch {
		return "missing";
	}
}

/**
 * A string that stands for the files' content, not counting the linked file. That content is a commit or tree, `committed`,
 * with the `changed` files as they are on disk. Two ids can be compared if they have the same `reference` commit.
 */
export async function contentId(
	tree: WorkTree,
	reference: string,
	committed: string,
	changed: string[],
): Promise<string> {
	const linkedFile = tree.linkedFile;
	const hash = createHash("sha256");
	hash.update(
		JSON.stringify((await differences(tree, reference, committed)).filter(({ path }) => path !== linkedFile)),
	);
	for (const path of withoutLinkedFile(tree, changed).sort())
		hash.update(`\0${path}\0${await fileId(join(tree.root, path))}`);
	return hash.digest("hex");
}

/** The files at one moment. */
export interface Snapshot {
	status: Status;
	/** Equal for equal content, not counting the linked file. */
	contentId: string;
}
