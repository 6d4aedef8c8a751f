// Puts the runner together for one session, once `index.ts` has found that it is needed.

import type { ExtensionAPI, ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import type { CommandRequest } from "../commands/request.ts";
import type { Task, TaskWork } from "../host.ts";
import type { FileTurn, OpenedFile } from "../linked-file/file-turn.ts";
import { formatIds } from "../list/tasks.ts";
import { withBacklog } from "../list/views.ts";
import type { CallEnd, PendingCall } from "../model/hooks.ts";
import type { CallOrder } from "../pi/call-order.ts";
import type { LoadedSession } from "../pi/loaded-session.ts";
import type { Config } from "../settings/config.ts";
import { translate } from "../settings/languages.ts";
import { aside } from "../store/entries.ts";
import type { Journal } from "../store/journal.ts";
import type { LinesAround } from "../text.ts";
import type { MakeEdit } from "../ui/hooks.ts";
import { warnDuringChange } from "../ui/notify.ts";
import { createChecks } from "./checks/checks.ts";
import { checkProtection } from "./checks/protection.ts";
import { refuseIfListIsElsewhere, report } from "./commands/report.ts";
import { run } from "./commands/run.ts";
import { refusePersonsEarlyDone } from "./commits/between-runs.ts";
import { refreshStashes } from "./commits/find-stashes.ts";
import { aroundCall } from "./completion/around-call.ts";
import type { Completer } from "./completion/completer.ts";
import { createRuns } from "./life/life.ts";
import { createSupervisor } from "./life/supervise.ts";
import { runningLine, workLines } from "./report/cards.ts";
import { ignoredEditMessage } from "./run/messages.ts";
import { withRunRecord } from "./state/record.ts";
import { createRunStore } from "./state/store.ts";
import { owesOpenTasks } from "./state/terms.ts";

export type Runner = ReturnType<typeof createRunner>;

export function createRunner(pi: ExtensionAPI, config: Config, callOrder: CallOrder, loaded: LoadedSession) {
	const store = createRunStore(loaded.store);
	const completion: Completer = {
		...{ pi, config, store, callOrder, checks: createChecks() },
		writingCallIds: new Set(),
		runningCommands: new Map(),
		hasDeferredToRun: false,
		currentRun: () => undefined,
	};
	const supervise = createSupervisor(completion);
	const runs = createRuns(completion, loaded.screen, supervise);

	function onIgnoredEdit(ids: number[], ctx: ExtensionContext): void {
		warnDuringChange(store, ctx, translate("run.ignoredEdit", { ids: formatIds(ids) }));
		// Only during a turn. After the model's final answer, another message would stop print mode from printing that
		// answer.
		const isInTurn = !ctx.isIdle() && store.journal.model.pendingCallIds.length > 0;
		if (isInTurn) pi.sendMessage(aside(ignoredEditMessage(ids)), { triggerTurn: false });
	}

	return {
		runs,
		/** If Pi was killed during a run, the file has now been read, and any later edit of it is the person's. */
		noticeCrash(ctx: ExtensionContext): void {
			const { terms } = store.journal;
			if (terms?.isRunning && !runs.current()) store.saveTerms(ctx, { ...terms, isRunning: false });
		},
		/** Applies the last run's terms to the work that the model is about to do. */
		async resumeTerms(ctx: ExtensionContext): Promise<void> {
			if (runs.current() || !store.read(ctx).terms) return;
			const { terms, list } = await store.refresh(ctx);
			if (terms && owesOpenTasks(terms, list)) supervise();
		},
		aroundCall: (call: PendingCall): Promise<CallEnd> => aroundCall(completion, call),
		async refuseEdit(makeEdit: MakeEdit, ctx: ExtensionContext): Promise<void> {
			const journal = store.read(ctx);
			if (journal.terms?.options.commit)
				await refusePersonsEarlyDone(completion, await makeEdit({ ...journal, list: withBacklog(journal.list) }), ctx);
		},
		openFile: async (turn: FileTurn, ctx: ExtensionContext): Promise<OpenedFile> => ({
			...(await store.reverts.open(turn, ctx)),
			protection: checkProtection(store.journal, ctx, (ids) => onIgnoredEdit(ids, ctx)),
		}),
		run: (request: CommandRequest): Promise<void> => run(request, runs),
		report: (request: CommandRequest): Promise<void> => report(request, pi),
		toggleRun: (ctx: ExtensionContext): Promise<void> => (runs.current() ? runs.stop(ctx) : runs.start(ctx)),
		refuseIfListIsElsewhere,
		refreshStashes: (ctx: ExtensionContext): Promise<void> => refreshStashes(store, ctx),
		heading: (): string | undefined => runs.current() && translate("run.on"),
		workLines: (task: Task, journal: Journal): LinesAround => workLines(task, withRunRecord(journal)),
		answerFields(journal: Journal) {
			const { lastRunTime, terms, outcome, checked, work } = withRunRecord(journal);
			return {
				run: lastRunTime || terms ? { running: runs.current() !== undefined, outcome } : undefined,
				workOn: ({ id }: Task): TaskWork => ({
					checked: checked.has(id) || undefined,
					commit: work.commits.get(id)?.hash,
					stash: work.stashes.get(id)?.at(-1),
				}),
			};
		},
		runningLines(callId: string, theme: Theme, redraw: () => void): string[] {
			const running = completion.runningCommands.get(callId);
			return running ? [runningLine(running, theme, redraw)] : [];
		},
	};
}
