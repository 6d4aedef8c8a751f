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
import { type NamedFile, refuseFile } from "./files.ts";
import { saveCopy } from "./safety-copies.ts";

/** Thrown by a write that finds the file changed since it was read. */
export class FileChanged extends Error {}

/**
 * Writes the bytes from `start` to `end`, each at its own position. On a nearly full disk one write stores only some of
 * its bytes without an error, and only the next one throws.
 */
function writeRange(descriptor: number, bytes: Buffer, start: number, end: number): void {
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

function withDescriptor(file: NamedFile, use: (descriptor: number) => void): void {
	const descriptor = openSync(file.path, "r+");
	try {
		use(descriptor);
	} finally {
		closeSync(descriptor);
	}
}

/** Makes the file `bytes`, which differ from it only from `start` to `end`. It is never emptied, so it keeps its space. */
function putOnDisk(descriptor: number, bytes: Buffer, start: number, end: number, isShorter: boolean): void {
	writeRange(descriptor, bytes, start, end);
	// Only if need be, since that would cut off a line which an editor has just appended.
	if (isShorter) ftruncateSync(descriptor, bytes.length);
	fsyncSync(descriptor);
}

function overwrite(file: NamedFile, old: Buffer, bytes: Buffer): void {
	const [start, end] = changedRange(old, bytes);
	const canBeTorn = old.length > 0 && (bytes.length !== old.length || end - start > 1);
	const copy = canBeTorn && saveCopy(file, old);
	let isWhole = true;
	try {
		withDescriptor(file, (descriptor) => {
			if (!readFileSync(descriptor).equals(old)) throw new FileChanged();
			try {
				putOnDisk(descriptor, bytes, start, end, bytes.length < old.length);
			} catch (error) {
				isWhole = false;
				putOnDisk(descriptor, old, start, old.length, true);
				isWhole = true;
				throw error;
			}
		});
	} finally {
		if (copy && isWhole) rmSync(copy);
	}
}

/**
 * Replaces `oldText`, which is undefined for a new file. It is for `FileTurn.write` alone. It writes in place, as
 * Pi's `edit` does, which keeps the file's owner, permissions and hard links, and needs no writable folder. After a
 * failure the file is as it was.
 */
export function replaceText(file: NamedFile, oldText: string | undefined, text: string): void {
	let isCreated = false;
	try {
		if (existsSync(file.path) !== (oldText !== undefined)) throw new FileChanged();
		if (oldText === undefined) {
			closeSync(openSync(file.path, "a"));
			isCreated = true;
		}
		// Tested here because the system would let root write a read-only file.
		if ((statSync(file.path).mode & 0o222) === 0) throw new Error("read-only");
		overwrite(file, Buffer.from(oldText ?? ""), Buffer.from(text));
	} catch (error) {
		if (error instanceof FileChanged) throw error;
		if (isCreated) rmSync(file.path, { force: true });
		refuseFile("error.unwritable", file, (error as Error).message);
	}
}
