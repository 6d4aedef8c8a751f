import { readdir, readFile, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { type ExtensionContext, parseSessionEntries, SessionManager } from "@earendil-works/pi-coding-agent";
import { translate } from "../settings/languages.ts";
import { STATE_ENTRY } from "../store/entries.ts";
import { replay } from "../store/journal.ts";
import { type Leftovers, leftoversOf } from "../store/leftovers.ts";
import { notify } from "../ui/notify.ts";
import { TOOL_NAME } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";

const MAX_BYTES = 100_000_000;

/**
 * The session files in a folder, newest first. Pi's own listing parses every session, which takes seconds when there
 * are thousands.
 */
async function sessionFiles(folder: string): Promise<{ path: string; size: number }[]> {
	const names = await readdir(folder).catch(() => []);
	const paths = names.filter((name) => name.endsWith(".jsonl")).map((name) => join(folder, name));
	const stats = await Promise.all(paths.map((path) => stat(path).catch(() => undefined)));
	return stats
		.flatMap((file, index) => (file?.isFile() ? { path: paths[index], size: file.size, time: file.mtimeMs } : []))
		.sort((left, right) => right.time - left.time);
}

/**
 * The open tasks in a session file. Returns undefined if the session is another folder's or never had a list, and
 * throws if the file is damaged.
 */
function leftoversIn(bytes: Buffer, cwd: string): Leftovers | undefined {
	if (!bytes.includes(STATE_ENTRY) && !bytes.includes(`"toolName":"${TOOL_NAME}"`)) return undefined;
	const [header, ...entries] = parseSessionEntries(bytes.toString());
	if (header?.type !== "session") throw new Error(translate("error.damaged"));
	if (header.cwd !== cwd) return undefined;
	// In memory, because opening a file may migrate or repair it.
	const session = SessionManager.inMemory(cwd, undefined, [header, ...entries]);
	const seen = new Set<string | null>([null]);
	for (const { id, parentId } of session.getEntries()) {
		// Pi would loop forever on a branch whose parent links form a cycle.
		if (seen.has(id) || (!seen.has(parentId) && session.getEntry(parentId ?? "")))
			throw new Error(translate("error.damaged"));
		seen.add(id);
	}
	const { list, changes, damage } = replay(session.getBranch());
	if (damage) throw new Error(translate("error.damaged"));
	return changes.length > 0 ? leftoversOf(session, list) : undefined;
}

/**
 * The open tasks of this folder's newest session that had a list. Older sessions are not searched, since their open
 * tasks may have been finished since.
 */
export async function latestLeftovers(ctx: ExtensionContext): Promise<Leftovers | undefined> {
	const { cwd, sessionManager } = ctx;
	const folder = sessionManager.getSessionDir() || SessionManager.create(cwd).getSessionDir();
	for (const { path, size } of await sessionFiles(folder)) {
		if (path === sessionManager.getSessionFile()) continue;
		try {
			if (size > MAX_BYTES) throw new Error(`> ${MAX_BYTES / 1_000_000} MB`);
			const leftovers = leftoversIn(await readFile(path), cwd);
			if (leftovers) return leftovers;
		} catch (error) {
			const values = { source: basename(path), cause: (error as Error).message };
			notify(ctx, sanitizeTerminalText(translate("notice.skippedSession", values)), "warning");
		}
	}
	return undefined;
}
