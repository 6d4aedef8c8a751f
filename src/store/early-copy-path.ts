// Where a session is kept until its first prompt. `early-copy.ts` says why. This part is loaded at Pi's start.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";

const copyPrefix = (sessionFile: string): string => `unprompted_${basename(sessionFile)}.`;

/** A copy is named after the session's file, so that it can be found again. The id keeps two sessions' copies apart. */
export function earlyCopyPath({ sessionManager }: ExtensionContext): string | undefined {
	const file = sessionManager.getSessionFile();
	return file && join(dirname(file), `${copyPrefix(file)}${sessionManager.getSessionId()}.jsonl`);
}

/**
 * Given a path with no file, Pi opens an empty session under a new id. This finds the copy that an earlier session left
 * for the same path.
 */
export function findAbandonedCopy({ sessionManager }: ExtensionContext): string | undefined {
	const file = sessionManager.getSessionFile();
	// A path that Pi has just made up holds the session's id. No copy can exist for it, so the folder is not searched.
	if (!file || file.includes(sessionManager.getSessionId()) || existsSync(file)) return undefined;
	const names = existsSync(dirname(file)) ? readdirSync(dirname(file)) : [];
	const isCopy = (name: string): boolean => name.startsWith(copyPrefix(file)) && name.endsWith(".jsonl");
	// Ids sort by time.
	const newest = names.filter(isCopy).sort().at(-1);
	return newest && join(dirname(file), newest);
}
