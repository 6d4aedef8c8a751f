import { existsSync } from "node:fs";
import { join } from "node:path";
import { translate } from "../settings/languages.ts";
import { hasOwnList } from "../store/journal.ts";
import { latestLeftovers, readSession, recentSessionFiles } from "./earlier-sessions.ts";
import type { CommandRequest } from "./request.ts";

async function hintsOfOtherSessions({ ctx, store, leftovers }: CommandRequest): Promise<string[]> {
	const files = await recentSessionFiles(ctx);
	const count = (leftovers ?? (await latestLeftovers(files, ctx)))?.tasks.length;
	const lines = count ? [translate("notice.carry", { count })] : [];
	async function isInRecentSession(entryType: string): Promise<boolean> {
		for (const file of files) if (await readSession(file, [`"customType":"${entryType}"`], ctx)) return true;
		return false;
	}
	for (const { hint } of Object.values(store.extension.subcommands ?? {}))
		if (hint && (await isInRecentSession(hint.entryType))) lines.push(translate(hint.key));
	return lines;
}

/** Where a person with an empty list may find tasks. */
export async function emptyListHints(request: CommandRequest): Promise<string[]> {
	const { ctx, store } = request;
	return [
		...(!store.journal.list.link && existsSync(join(ctx.cwd, "TODO.md")) ? [translate("notice.sync")] : []),
		...(hasOwnList(store.journal) ? [] : await hintsOfOtherSessions(request)),
	];
}
