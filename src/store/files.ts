import { isUtf8 } from "node:buffer";
import { closeSync, fsyncSync, ftruncateSync, openSync, readFileSync, rmSync, statSync, writeSync } from "node:fs";
import { sep } from "node:path";
import { type Checklist, parseChecklist } from "../list/markdown/parse.ts";
import type { StringKey } from "../settings/languages.ts";
import { UserError } from "../settings/user-error.ts";

export const CHECKLIST_BYTES = 1024 * 1024;

export interface NamedFile {
	path: string;
	/** The name that the person knows it by. */
	source: string;
}

export function refuseFile(key: StringKey, file: NamedFile, cause = ""): never {
	throw new UserError(key, { ...file, cause });
}

export function readBytes(file: NamedFile, maxBytes = CHECKLIST_BYTES): Buffer {
	let problem: StringKey;
	try {
		const stats = statSync(file.path);
		if (stats.isFile() && stats.size <= maxBytes) return readFileSync(file.path);
		problem = stats.isFile() ? "error.tooLarge" : "error.notAFile";
	} catch (error) {
		const { code, message } = error as NodeJS.ErrnoException;
		return refuseFile(code === "ENOENT" ? "error.noFile" : "error.unreadable", file, message);
	}
	return refuseFile(problem, file);
}

/**
 * Reads a file that we may write back. It must be UTF-8, since in another encoding we could not keep the rest of it
 * unchanged.
 */
export function readEditable(file: NamedFile, maxBytes?: number): string {
	const bytes = readBytes(file, maxBytes);
	return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : refuseFile("error.encoding", file);
}

export function checklistIn(text: string, file: NamedFile, linkedSubjects?: string[]): Checklist {
	const checklist = parseChecklist(text, file.path.split(sep).includes(".kiro"), linkedSubjects);
	const isInConflict = checklist.lines.some(({ kind, text }) => kind !== "code" && /^<{7}( |$)/.test(text));
	return isInConflict ? refuseFile("error.conflict", file) : checklist;
}

/**
 * Writes until every byte is stored. On a nearly full disk one write stores only some of its bytes without an error,
 * and only the next one throws.
 */
function writeAll(descriptor: number, bytes: Buffer): void {
	let written = 0;
	while (written < bytes.length) written += writeSync(descriptor, bytes, written, bytes.length - written, written);
}

/** The file is never emptied first, so it keeps its disk space, and the old bytes can always be put back. */
function overwrite(descriptor: number, bytes: Buffer): void {
	const old = readFileSync(descriptor);
	try {
		// Blank lines cover the rest of a longer old text, so that the file is whole even before it is cut to length.
		writeAll(descriptor, Buffer.concat([bytes, Buffer.alloc(Math.max(0, old.length - bytes.length), "\n")]));
		fsyncSync(descriptor);
	} catch (error) {
		ftruncateSync(descriptor, old.length);
		writeAll(descriptor, old);
		throw error;
	}
	ftruncateSync(descriptor, bytes.length);
}

/**
 * Writes in place, as Pi's `edit` does. That keeps the file's owner, permissions and hard links, and needs no writable
 * folder. After a failure the file is as it was.
 */
export function writeText(file: NamedFile, text: string): void {
	let isCreated = false;
	try {
		const stats = statSync(file.path, { throwIfNoEntry: false });
		// Tested here because the system would let root write a read-only file.
		if (stats && (stats.mode & 0o222) === 0) throw new Error("read-only");
		const descriptor = openSync(file.path, stats ? "r+" : "w+");
		isCreated = !stats;
		try {
			overwrite(descriptor, Buffer.from(text));
		} finally {
			closeSync(descriptor);
		}
	} catch (error) {
		if (isCreated) rmSync(file.path, { force: true });
		refuseFile("error.unwritable", file, (error as Error).message);
	}
}
