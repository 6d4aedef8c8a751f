// Pi writes no session file before the first prompt, and then insists on creating it. So until then the session is kept
// in a copy beside that file, which Pi finds as it does any session.
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type ExtensionContext, parseSessionEntries } from "@earendil-works/pi-coding-agent";

export interface EarlyCopy {
	/** Brings the copy up to date, if there is one or `isNeeded` says so. True if that began the copy. */
	update(ctx: ExtensionContext, isNeeded: () => boolean): boolean;
	/** Removes the copy if Pi has saved the session itself. */
	dropIfSaved(ctx: ExtensionContext): void;
	/** For a session that ends unsaved: its copy gets the name that Pi has told hosts. */
	rename(ctx: ExtensionContext, nextSessionFile?: string): void;
}

export function earlyCopyPath({ sessionManager }: ExtensionContext): string | undefined {
	const file = sessionManager.getSessionFile();
	return file && join(dirname(file), `unprompted_${sessionManager.getSessionId()}.jsonl`);
}

/** Undefined for a session that has no file, or that was opened from a copy, which Pi then saves to. */
function pathsOf(ctx: ExtensionContext): { file: string; copy: string } | undefined {
	const [file, copy] = [ctx.sessionManager.getSessionFile(), earlyCopyPath(ctx)];
	return file && copy && file !== copy ? { file, copy } : undefined;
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
			if (!paths || !existsSync(paths.copy) || paths.copy === nextSessionFile) return;
			if (!existsSync(paths.file)) writeWhole(paths.file, ctx);
			removeUnlessOpened(paths.copy, ctx);
		},
	};
}
