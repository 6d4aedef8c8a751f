// The morning after, the person is often in a new session. The last run's session is only read from there.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type EarlierSession, otherSessionFiles, readSession } from "../../commands/earlier-sessions.ts";
import type { CommandRequest } from "../../commands/request.ts";
import { allTasks } from "../../list/tasks.ts";
import { translate } from "../../settings/languages.ts";
import { refuseCommand } from "../../settings/user-error.ts";
import { sessionName } from "../../store/leftovers.ts";
import type { Store } from "../../store/store.ts";
import { notify } from "../../ui/notify.ts";
import { shellForSession, shellOfReader } from "../report/next-steps.ts";
import { reportOf } from "../report/report.ts";
import { TERMS_ENTRY } from "../state/entries.ts";
import { withRunRecord } from "../state/record.ts";

interface Typed {
	store: Store;
	ctx: ExtensionContext;
	input: string;
}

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

/** Undefined if this session has had a list of its own. */
async function lastRunElsewhere({ store, ctx }: Omit<Typed, "input">): Promise<EarlierSession | undefined> {
	return store.read(ctx).changes.length === 0 ? sessionOfLastRun(ctx) : undefined;
}

/** Refuses a subcommand that is meant for the last run's list, and gives the whole command that would work. */
export async function refuseIfListIsElsewhere(request: Typed, subcommand: string): Promise<void> {
	const last = await lastRunElsewhere(request);
	if (!last || allTasks(last.journal.list).length === 0) return;
	const command = shellForSession(request.ctx, last.session.getSessionId())([`${subcommand} ${request.input}`.trim()]);
	refuseCommand("error.listElsewhere", { session: sessionName(last.session), command });
}

export async function report(request: CommandRequest): Promise<void> {
	const { store, ctx } = request;
	const last = await lastRunElsewhere(request);
	const session = last?.session ?? ctx.sessionManager;
	const { ended } = withRunRecord(last?.journal ?? store.read(ctx));
	const [name, shell] = [sessionName(session), shellForSession(ctx, session.getSessionId())];
	if (last && !ended) refuseCommand("error.runUnended", { session: name, command: shell(["run"]) });
	const text = reportOf(ended ?? refuseCommand("error.noReport"), last ? shell : shellOfReader(ctx));
	notify(ctx, last ? `${translate("report.ofSession", { session: name })}\n${text}` : text);
}
