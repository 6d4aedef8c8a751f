// A checklist is written in place, so a power cut can leave it half-written. Its old text is kept in Pi's agent folder
// until the new one is on disk.
import { createHash } from "node:crypto";
import { closeSync, existsSync, fsyncSync, mkdirSync, openSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import type { NamedFile } from "./files.ts";
import { realPath } from "./files.ts";

const copiesFolder = (): string => join(getAgentDir(), "rpiv-todo-lean");

/** The same for every spelling of a file's path, and fit to be part of a name. */
const fileKey = ({ path }: NamedFile): string => createHash("sha256").update(realPath(path)).digest("hex").slice(0, 16);

/** A new file's name is safe only once its folder is synced. Windows cannot do that, and has no need to. */
function syncFolder(folder: string): void {
	if (process.platform === "win32") return;
	const descriptor = openSync(folder, "r");
	try {
		fsyncSync(descriptor);
	} finally {
		closeSync(descriptor);
	}
}

/** Returns the copy's path, once it is on disk. If the folder cannot take a copy, the write goes on without one. */
export function saveCopy(file: NamedFile, bytes: Buffer): string | undefined {
	const path = join(copiesFolder(), `${fileKey(file)}-${Date.now()}.md`);
	try {
		mkdirSync(copiesFolder(), { recursive: true });
		writeFileSync(path, bytes, { mode: 0o600, flush: true });
		syncFolder(copiesFolder());
		return path;
	} catch {
		if (existsSync(path)) rmSync(path);
		return undefined;
	}
}

/** The copies of writes that have not finished. With the file's lock held, none of those is still under way. */
export function leftoverCopies(file: NamedFile): string[] {
	try {
		const names = readdirSync(copiesFolder()).filter((name) => name.startsWith(fileKey(file)));
		return names.map((name) => join(copiesFolder(), name));
	} catch {
		return [];
	}
}
