// The morning after, the person is often in a new session. The last run's session is only read from there.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type EarlierSession, otherSessionFiles, readSession } from "../../commands/earlier-sessions.ts";
import type { CommandRequest } from "../../commands/request.ts";
import { allTasks } from "../../list/tasks.ts";
import { translate } from "../../settings/languages.ts";
import { refuseCommand } from "../../settings/user-error.ts";
import { sessionName } from "../../store/leftovers.ts";
import { notify } from "../../ui/notify.ts";
import { shellForSession, shellOfReader } from "../report/next-steps.ts";
import { reportOf } from "../report/report.ts";
import { TERMS_ENTRY } from "../state/entries.ts";
import { withRunRecord } from "../state/record.ts";

/** The session of this folder's last run. That need not be the newest, since a chat may have gone on in an older one. */
async function sessionOfLastRun(ctx: ExtensionContext): Promise<EarlierSession | undefined> {
	const timeOf = (earlier?: EarlierSession): number => (earlier && withRunRecord(earlier.journal).lastRunTime) ?? 0;
	let latest: EarlierSession | undefined;
	for (const file of await otherSessionFiles(ctx)) {
		const latestTime = timeOf(latest);
		if (file.time < latestTime) break;
		const earlier = await readSession(file, [TERMS_ENTRY], ctx);
		if (timeOf(earlier) > latestTime) latest = earlier;
	}
	return latest;
}

/** For a session that has had no list: refuses what was meant for the last run's, and gives the command that works. */
export async function refuseIfListIsElsewhere(ctx: ExtensionContext, typed: string): Promise<void> {
	const last = await sessionOfLastRun(ctx);
	if (!last || allTasks(last.journal.list).length === 0) return;
	const command = shellForSession(ctx, last.session.getSessionId())([typed.trim()]);
	refuseCommand("error.listElsewhere", { session: sessionName(last.session), command });
}

export async function report({ store, ctx }: CommandRequest): Promise<void> {
	const last = store.read(ctx).changes.length === 0 ? await sessionOfLastRun(ctx) : undefined;
	const session = last?.session ?? ctx.sessionManager;
	const { ended } = withRunRecord(last?.journal ?? store.read(ctx));
	const [name, shell] = [sessionName(session), shellForSession(ctx, session.getSessionId())];
	if (last && !ended) refuseCommand("error.runUnended", { session: name, command: shell(["run"]) });
	const text = reportOf(ended ?? refuseCommand("error.noReport"), last ? shell : shellOfReader(ctx));
	notify(ctx, last ? `${translate("report.ofSession", { session: name })}\n${text}` : text);
}
