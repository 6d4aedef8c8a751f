import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, sep } from "node:path";
import { type Checklist, parseChecklist } from "../checklist/parse.ts";
import type { StringKey } from "../settings/languages.ts";
import { UserError } from "../settings/user-error.ts";

export const CHECKLIST_BYTES = 1024 * 1024;

/** The folders of tools that write `[-]` for a task in progress. */
const DASH_IS_ACTIVE_UNDER = [".kiro", ".spec-workflow"];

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
	const checklist = parseChecklist(
		text,
		file.path.split(sep).some((name) => DASH_IS_ACTIVE_UNDER.includes(name)),
		linkedSubjects,
	);
	const isInConflict = checklist.lines.some(({ kind, text }) => kind !== "code" && /^<{7}( |$)/.test(text));
	return isInConflict ? refuseFile("error.conflict", file) : checklist;
}

/** The path that every spelling of a file's path leads to. The file need not exist. */
export function realPath(path: string): string {
	if (existsSync(path)) return realpathSync.native(path);
	return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}
