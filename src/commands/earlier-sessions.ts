import { readdir, readFile, stat } from "node:fs/promises";
import { basename, join, relative } from "node:path";
import { type ExtensionContext, parseSessionEntries, SessionManager } from "@earendil-works/pi-coding-agent";
import { translate } from "../settings/languages.ts";
import { earlyCopyPath } from "../store/early-copy-path.ts";
import { STATE_ENTRY } from "../store/entries.ts";
import { hasOwnList, type Journal, replay } from "../store/journal.ts";
import { type Leftovers, leftoversOf } from "../store/leftovers.ts";
import { notify } from "../ui/notify.ts";
import { TOOL_NAME } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";

const MAX_BYTES = 100_000_000;
const RECENT_SESSIONS = 50;

/** Another session, and what its entries say. */
export interface EarlierSession {
	session: SessionManager;
	journal: Journal;
}

export interface SessionFile {
	path: string;
	size: number;
	time: number;
	/** Nobody has asked for it, so there is no warning if it cannot be read. */
	isUnasked?: true;
}

/**
 * The files of this folder's other sessions, newest first. Pi's own listing parses every session, which takes seconds
 * when there are thousands.
 */
export async function otherSessionFiles(ctx: ExtensionContext): Promise<SessionFile[]> {
	const { cwd, sessionManager } = ctx;
	const folder = sessionManager.getSessionDir() || SessionManager.create(cwd).getSessionDir();
	const names = await readdir(folder).catch(() => []);
	const paths = names.filter((name) => name.endsWith(".jsonl")).map((name) => join(folder, name));
	const stats = await Promise.all(paths.map((path) => stat(path).catch(() => undefined)));
	return stats
		.flatMap((file, index) => (file?.isFile() ? { path: paths[index], size: file.size, time: file.mtimeMs } : []))
		.filter(({ path }) => path !== sessionManager.getSessionFile() && path !== earlyCopyPath(ctx))
		.sort((left, right) => right.time - left.time);
}

/** The newest of those files, for a hint. A folder may have thousands of sessions, and a hint is not worth a wait. */
export async function recentSessionFiles(ctx: ExtensionContext): Promise<SessionFile[]> {
	return (await otherSessionFiles(ctx)).slice(0, RECENT_SESSIONS).map((file) => ({ ...file, isUnasked: true }));
}

/** Returns undefined if the session is another folder's, and throws if the file is damaged. */
function sessionIn(bytes: Buffer, cwd: string): EarlierSession | undefined {
	const [header, ...entries] = parseSessionEntries(bytes.toString());
	if (header?.type !== "session") throw new Error(translate("error.damaged"));
	// `relative` compares folders as Pi does. On Windows it ignores letter case.
	if (!header.cwd || relative(header.cwd, cwd) !== "") return undefined;
	// In memory, because opening a file may migrate or repair it.
	const session = SessionManager.inMemory(cwd, undefined, [header, ...entries]);
	const seen = new Set<string | null>([null]);
	for (const { id, parentId } of session.getEntries()) {
		// Pi would loop forever on a branch whose parent links form a cycle.
		if (seen.has(id) || (!seen.has(parentId) && session.getEntry(parentId ?? "")))
			throw new Error(translate("error.damaged"));
		seen.add(id);
	}
	const journal = replay(session.getBranch());
	if (journal.damage) throw new Error(translate("error.damaged"));
	return { session, journal };
}

/** Only a file that has one of the `markers` is parsed. One that cannot be read is passed over with a warning. */
export async function readSession(
	{ path, size, isUnasked }: SessionFile,
	markers: string[],
	ctx: ExtensionContext,
): Promise<EarlierSession | undefined> {
	try {
		if (size > MAX_BYTES) throw new Error(`> ${MAX_BYTES / 1_000_000} MB`);
		const bytes = await readFile(path);
		return markers.some((marker) => bytes.includes(marker)) ? sessionIn(bytes, ctx.cwd) : undefined;
	} catch (error) {
		const values = { source: basename(path), cause: (error as Error).message };
		if (!isUnasked) notify(ctx, sanitizeTerminalText(translate("notice.skippedSession", values)), "warning");
		return undefined;
	}
}

/**
 * The open tasks of this folder's newest session that had a list. Older sessions are not searched, since their open
 * tasks may have been finished since.
 */
export async function latestLeftovers(files: SessionFile[], ctx: ExtensionContext): Promise<Leftovers | undefined> {
	for (const file of files) {
		const earlier = await readSession(file, [STATE_ENTRY, `"toolName":"${TOOL_NAME}"`], ctx);
		if (earlier && hasOwnList(earlier.journal)) return leftoversOf(earlier.session, earlier.journal);
	}
	return undefined;
}
