// A checklist is written in place, so a power cut can leave it half-written. Its old text is kept in Pi's agent folder
// until the new one is on disk.
import { closeSync, fsyncSync, mkdirSync, openSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import { fileKey } from "./file-turn.ts";
import type { NamedFile } from "./files.ts";

const copiesFolder = (): string => join(getAgentDir(), "rpiv-todo-lean");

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

/** Returns the copy's path, once it is on disk. */
export function saveCopy(file: NamedFile, bytes: Buffer): string {
	const path = join(copiesFolder(), `${fileKey(file)}-${Date.now()}.md`);
	mkdirSync(copiesFolder(), { recursive: true });
	try {
		writeFileSync(path, bytes, { mode: 0o600, flush: true });
		syncFolder(copiesFolder());
	} catch (error) {
		rmSync(path, { force: true });
		throw error;
	}
	return path;
}

/** The copies of writes that never finished. Ask during the file's turn, when no write is under way. */
export function leftoverCopies(file: NamedFile): string[] {
	const names = statSync(copiesFolder(), { throwIfNoEntry: false })?.isDirectory() ? readdirSync(copiesFolder()) : [];
	return names.filter((name) => name.startsWith(fileKey(file))).map((name) => join(copiesFolder(), name));
}
