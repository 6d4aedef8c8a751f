// Pi writes no session file before the first prompt, and at that prompt it fails if the file exists already. Tasks
// added earlier would be lost, so until then we keep the session in a copy beside that file. `pi -c` and `/resume` find
// the copy as they do any session.
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import {
	type ExtensionAPI,
	type ExtensionContext,
	parseSessionEntries,
	SessionManager,
} from "@earendil-works/pi-coding-agent";
import { isRecord } from "../json.ts";
import { earlyCopyPath } from "./early-copy-path.ts";

export interface EarlyCopy {
	/** Brings the copy up to date, if there is one or `isNeeded` says so. True if that began the copy. */
	update(ctx: ExtensionContext, isNeeded: () => boolean): boolean;
	/** Removes the copy if Pi has saved the session itself. */
	dropIfSaved(ctx: ExtensionContext): void;
	/** For a session that ends unsaved: its copy gets the name that Pi has told hosts. */
	rename(ctx: ExtensionContext, nextSessionFile?: string): void;
}

/** Undefined for a session that is not saved at all, as under `--no-session`. */
function pathsOf(ctx: ExtensionContext): { file: string; copy: string } | undefined {
	const [file, copy] = [ctx.sessionManager.getSessionFile(), earlyCopyPath(ctx)];
	return file && copy ? { file, copy } : undefined;
}

const asLines = (entries: unknown[]): string => entries.map((entry) => `${JSON.stringify(entry)}\n`).join("");

function writeWhole(path: string, { sessionManager }: ExtensionContext): void {
	mkdirSync(dirname(path), { recursive: true });
	writeFileSync(`${path}.new`, asLines([sessionManager.getHeader(), ...sessionManager.getEntries()]));
	renameSync(`${path}.new`, path);
}

const entryIdsIn = (copy: string): Set<string> =>
	new Set(parseSessionEntries(readFileSync(copy, "utf8")).flatMap(({ type, id }) => (type === "session" ? [] : id)));

/** Another process may have opened the copy, as `pi -c` would. It then has entries of its own, and must stay. */
function removeUnlessOpened(copy: string, { sessionManager }: ExtensionContext): void {
	if ([...entryIdsIn(copy)].every((id) => sessionManager.getEntry(id))) rmSync(copy);
}

/** Appends to this session all our entries from another session's copy. `saveOwnCopy` then saves this session. */
export function takeOverCopy(path: string, pi: ExtensionAPI, ctx: ExtensionContext, saveOwnCopy: () => void): void {
	const earlier = SessionManager.inMemory(ctx.cwd, undefined, parseSessionEntries(readFileSync(path, "utf8")));
	const newIds = new Map<unknown, string | null>();
	for (const entry of earlier.getBranch()) {
		if (entry.type !== "custom" || !entry.customType.startsWith("rpiv-todo-")) continue;
		const { customType, data } = entry;
		// An undo names the entry that it took back, and Pi gives every appended entry a new id.
		pi.appendEntry(customType, isRecord(data) && data.undid ? { ...data, undid: newIds.get(data.undid) } : data);
		newIds.set(entry.id, ctx.sessionManager.getLeafId());
	}
	saveOwnCopy();
	// A copy with a conversation has been opened since, as `pi -c` would, and is a session in its own right.
	if (!earlier.getEntries().some(({ type }) => type === "message")) rmSync(path);
}

export function createEarlyCopy(): EarlyCopy {
	/** The entries that the copy has. They are read from it after a reload. */
	let copiedIds: Set<string> | undefined;
	return {
		update(ctx, isNeeded) {
			const paths = pathsOf(ctx);
			if (!paths || existsSync(paths.file)) return false;
			if (!existsSync(paths.copy)) {
				if (!isNeeded()) return false;
				copiedIds = undefined;
				writeWhole(paths.copy, ctx);
				return true;
			}
			const copied = copiedIds ?? entryIdsIn(paths.copy);
			const fresh = ctx.sessionManager.getEntries().filter(({ id }) => !copied.has(id));
			appendFileSync(paths.copy, asLines(fresh));
			for (const { id } of fresh) copied.add(id);
			copiedIds = copied;
			return false;
		},
		dropIfSaved(ctx) {
			const paths = pathsOf(ctx);
			if (paths && existsSync(paths.copy) && existsSync(paths.file)) removeUnlessOpened(paths.copy, ctx);
		},
		rename(ctx, nextSessionFile) {
			const paths = pathsOf(ctx);
			if (!paths || !existsSync(paths.copy)) return;
			// Pi has opened the next session already. If that has this session's path, it takes the copy over instead.
			if (nextSessionFile === paths.copy || nextSessionFile === paths.file) return;
			if (!existsSync(paths.file)) writeWhole(paths.file, ctx);
			removeUnlessOpened(paths.copy, ctx);
		},
	};
}
