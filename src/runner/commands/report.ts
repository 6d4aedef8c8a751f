// `/todos report`, also from a session other than the run's own.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type SessionEntry, truncateTail } from "@earendil-works/pi-coding-agent";
import type { EarlierSession } from "../../commands/earlier-sessions.ts";
import type { CommandRequest } from "../../commands/request.ts";
import type { ReportEntry, RunOptions } from "../../host.ts";
import { isRecord } from "../../json.ts";
import { stateOf } from "../../list/marks.ts";
import { allTasks, byId, findTasks, shortName } from "../../list/tasks.ts";
import { translate } from "../../settings/languages.ts";
import { refuseCommand } from "../../settings/user-error.ts";
import { hasOwnList } from "../../store/journal.ts";
import { sessionName } from "../../store/leftovers.ts";
import { nameFirst } from "../../text.ts";
import { notify, readsEntries } from "../../ui/notify.ts";
import { stateLabel } from "../../ui/task-text.ts";
import { resultText } from "../../upstream/schema.ts";
import { sanitizeLines } from "../../upstream/text.ts";
import { type Shell, shellForSession, shellOfReader } from "../report/next-steps.ts";
import { quoted, reportOf } from "../report/report.ts";
import { REPORT_ENTRY, TERMS_ENTRY } from "../state/entries.ts";
import { sessionOfLastRun } from "../state/last-run.ts";
import { type RunJournal, withRunRecord } from "../state/record.ts";

// What a report gains when it is shown again, perhaps days later and far from the conversation.

const LAST_WORDS_LIMITS = { maxLines: 8, maxBytes: 1000 };

function changedSinceLines({ ended, listAtEnd, list }: RunJournal): string[] {
	if (!listAtEnd || typeof ended !== "object") return [];
	const [then, now] = [
		findTasks(
			listAtEnd,
			ended.tasks.map(({ id }) => id),
		),
		byId(allTasks(list)),
	];
	const changed = [...then.values()].flatMap((old) => {
		const task = now.get(old.id);
		if (!task) return `${shortName(old)} (${translate("outcome.gone")})`;
		const isSame = stateOf(task) === stateOf(old) && task.subject === old.subject;
		return isSame ? [] : `${shortName(task)} (${stateLabel(stateOf(task))})`;
	});
	return changed.length > 0 ? [translate("report.changedSince", { tasks: nameFirst(changed, 10, String) })] : [];
}

/** The last text that the model wrote during the branch's last run. */
function lastWordsLines(branch: SessionEntry[]): string[] {
	const hasTermsWith = (field: string) => (entry: SessionEntry) =>
		entry.type === "custom" && entry.customType === TERMS_ENTRY && isRecord(entry.data) && !!entry.data[field];
	const run = branch.slice(branch.findLastIndex(hasTermsWith("running")), branch.findLastIndex(hasTermsWith("report")));
	const texts = run.map((entry) =>
		entry.type === "message" && entry.message.role === "assistant" ? resultText(entry.message).trim() : "",
	);
	const words = sanitizeLines(texts.findLast(Boolean) ?? "").replace(/\n\s*\n/g, "\n");
	const { content, truncated } = truncateTail(words, LAST_WORDS_LIMITS);
	return content ? [translate("report.lastWords"), ...quoted(`${truncated ? "…" : ""}${content}`.split("\n"))] : [];
}

/** For a session that has had no list: refuses what was meant for the last run's, and gives the command that works. */
export async function refuseIfListIsElsewhere(ctx: ExtensionContext, typed: string): Promise<void> {
	const last = await sessionOfLastRun(ctx);
	if (!last || allTasks(last.journal.list).length === 0) return;
	const key = ctx.mode === "tui" ? "error.resumeFirst" : "error.listElsewhere";
	const command = shellForSession(ctx, last.session.getSessionId())([typed.trim()]);
	refuseCommand(key, { session: sessionName(last.session), command });
}

function reportLines(
	journal: RunJournal,
	session: ExtensionContext["sessionManager"],
	shell?: Shell,
	optionsElsewhere?: RunOptions,
): string[] {
	const report = reportOf(journal.ended ?? refuseCommand("error.noReport"), shell, optionsElsewhere);
	return [report, ...changedSinceLines(journal), ...lastWordsLines(session.getBranch())];
}

function reportOfOtherSession({ session, journal }: EarlierSession, ctx: ExtensionContext): string[] {
	const [record, name] = [withRunRecord(journal), sessionName(session)];
	const shell = shellForSession(ctx, session.getSessionId());
	const isTerminal = ctx.mode === "tui";
	if (!record.ended)
		refuseCommand(isTerminal ? "error.resumeUnended" : "error.runUnended", { session: name, command: shell(["run"]) });
	return [
		translate("report.ofSession", { session: name }),
		...(isTerminal && record.terms ? [translate("report.howToOpen")] : []),
		...reportLines(record, session, isTerminal ? undefined : shell, record.terms?.options),
	];
}

export async function report({ store, ctx }: CommandRequest, pi: ExtensionAPI): Promise<void> {
	const journal = withRunRecord(store.read(ctx));
	const last = hasOwnList(journal) || journal.lastRunTime ? undefined : await sessionOfLastRun(ctx);
	const lines = last ? reportOfOtherSession(last, ctx) : reportLines(journal, ctx.sessionManager, shellOfReader(ctx));
	// In the terminal, the next notice would replace this one.
	if (readsEntries(ctx)) pi.appendEntry(REPORT_ENTRY, { text: lines.join("\n") } satisfies ReportEntry);
	else notify(ctx, lines.join("\n"));
}
