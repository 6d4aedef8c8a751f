import {
	closeSync,
	existsSync,
	fsyncSync,
	ftruncateSync,
	openSync,
	readFileSync,
	rmSync,
	statSync,
	writeSync,
} from "node:fs";
import { FileChanged } from "./file-turn.ts";
import { type NamedFile, refuseFile } from "./files.ts";

/**
 * Writes the bytes from `start` to `end`, each at its own position. On a nearly full disk one write stores only some of
 * its bytes without an error, and only the next one throws.
 */
function writeRange(descriptor: number, bytes: Buffer, start: number, end = bytes.length): void {
	let position = start;
	while (position < end) position += writeSync(descriptor, bytes, position, end - position, position);
}

/** The part of `bytes` that has to be written over `old`. */
function changedRange(old: Buffer, bytes: Buffer): [start: number, end: number] {
	let [start, end] = [0, bytes.length];
	while (start < end && old[start] === bytes[start]) start++;
	while (end > start && old[end - 1] === bytes[end - 1]) end--;
	return [start, end];
}

/** The file is never emptied first, so it keeps its disk space, and the old bytes can be put back. */
function overwrite(descriptor: number, old: Buffer, bytes: Buffer, [start, end]: [number, number]): void {
	if (!readFileSync(descriptor).equals(old)) throw new FileChanged();
	try {
		writeRange(descriptor, bytes, start, end);
		// Ahead of the slow sync, during which an editor may append a line.
		if (bytes.length < old.length) ftruncateSync(descriptor, bytes.length);
		fsyncSync(descriptor);
	} catch (error) {
		ftruncateSync(descriptor, old.length);
		writeRange(descriptor, old, start);
		throw error;
	}
}

/**
 * Replaces `oldText`, which is undefined for a new file. It is for use within `withFileTurn`. It writes in place, as
 * Pi's `edit` does, which keeps the file's owner, permissions and hard links, and needs no writable folder. After a
 * failure the file is as it was.
 */
export function replaceText(file: NamedFile, oldText: string | undefined, text: string): void {
	const [old, bytes] = [Buffer.from(oldText ?? ""), Buffer.from(text)];
	const range = changedRange(old, bytes);
	let isCreated = false;
	try {
		if (existsSync(file.path) !== (oldText !== undefined)) throw new FileChanged();
		// Tested here because the system would let root write a read-only file.
		if (oldText !== undefined && (statSync(file.path).mode & 0o222) === 0) throw new Error("read-only");
		const descriptor = openSync(file.path, oldText === undefined ? "w+" : "r+");
		isCreated = oldText === undefined;
		try {
			overwrite(descriptor, old, bytes, range);
		} finally {
			closeSync(descriptor);
		}
	} catch (error) {
		if (error instanceof FileChanged) throw error;
		if (isCreated) rmSync(file.path, { force: true });
		refuseFile("error.unwritable", file, (error as Error).message);
	}
}
