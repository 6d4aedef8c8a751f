// Finds the session of this folder's last run, since the person often asks for the report from a new session. The run's
// session is only read, never changed.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { EarlierSession, SessionFile } from "../../commands/earlier-sessions.ts";
import { otherSessionFiles, readSession, recentSessionFiles } from "../../commands/earlier-sessions.ts";
import type { RunOptions } from "../../host.ts";
import { TERMS_ENTRY } from "./entries.ts";
import { withRunRecord } from "./record.ts";
import { optionsInForce } from "./terms.ts";

/** The session of the last run among these. That need not be the newest, since a chat may have gone on in an older one. */
async function lastRunIn(
	files: SessionFile[],
	ctx: ExtensionContext,
	linkedPath?: string,
): Promise<EarlierSession | undefined> {
	const timeOf = (earlier?: EarlierSession): number => (earlier && withRunRecord(earlier.journal).lastRunTime) ?? 0;
	let latest: EarlierSession | undefined;
	for (const file of files) {
		const latestTime = timeOf(latest);
		if (file.time < latestTime) break;
		const earlier = await readSession(file, [TERMS_ENTRY], ctx);
		const isOfFile = !linkedPath || earlier?.journal.list.link?.path === linkedPath;
		if (isOfFile && timeOf(earlier) > latestTime) latest = earlier;
	}
	return latest;
}

export const sessionOfLastRun = async (ctx: ExtensionContext): Promise<EarlierSession | undefined> =>
	lastRunIn(await otherSessionFiles(ctx), ctx);

/** The options with which another session last ran this file, if they had a check or `--commit` and work was left. */
export async function optionsOfLastRun(
	linkedPath: string,
	ownRunTime: number,
	ctx: ExtensionContext,
): Promise<RunOptions | undefined> {
	const last = await lastRunIn(await recentSessionFiles(ctx), ctx, linkedPath);
	const { terms, kept, lastRunTime = 0 } = (last && withRunRecord(last.journal)) ?? {};
	const options = terms?.options ?? optionsInForce(kept);
	return lastRunTime > ownRunTime && options && (options.commit || options.checks.length > 0) ? options : undefined;
}
