import { isUtf8 } from "node:buffer";
import { accessSync, constants, readFileSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { sep } from "node:path";
import { type Checklist, parseChecklist } from "../list/markdown/parse.ts";
import { type NamedFile, type Problem, refuseFile } from "./file-refusal.ts";

export const CHECKLIST_BYTES = 1024 * 1024;

export function readBytes(file: NamedFile, mostBytes = CHECKLIST_BYTES): Buffer {
	let problem: Problem;
	try {
		const stats = statSync(file.path);
		if (stats.isFile() && stats.size <= mostBytes) return readFileSync(file.path);
		problem = stats.isFile() ? "tooLarge" : "notAFile";
	} catch (error) {
		const { code, message } = error as NodeJS.ErrnoException;
		return refuseFile(code === "ENOENT" ? "noFile" : "unreadable", file, message);
	}
	return refuseFile(problem, file);
}

/** For a file that will be written. In any other encoding than UTF-8, the rest of it could not be kept as it was. */
export function readEditable(file: NamedFile, mostBytes?: number): string {
	const bytes = readBytes(file, mostBytes);
	return isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : refuseFile("encoding", file);
}

export function checklistIn(text: string, file: NamedFile): Checklist {
	const checklist = parseChecklist(text, file.path.split(sep).includes(".kiro"));
	const isInConflict = checklist.lines.some(({ kind, text }) => kind !== "code" && /^<{7}( |$)/.test(text));
	return isInConflict ? refuseFile("conflict", file) : checklist;
}

/** Replaces the file in one step, so that a failure leaves it whole. */
export function writeText(file: NamedFile, text: string): void {
	const writeAtomically: typeof import("write-file-atomic") = createRequire(import.meta.url)("write-file-atomic");
	try {
		const stats = statSync(file.path, { throwIfNoEntry: false });
		// Replacing a file heeds only its folder's permissions, and root heeds none.
		if (stats && (stats.mode & 0o222) === 0) throw new Error("read-only");
		if (stats) accessSync(file.path, constants.W_OK);
		// Replacing would cut a hard link.
		if (stats && stats.nlink > 1) writeFileSync(file.path, text);
		else writeAtomically.sync(file.path, text);
	} catch (error) {
		refuseFile("unwritable", file, (error as Error).message);
	}
}
