// The runner's side of each hook that the list calls. `index.ts` loads this file once a session has a run or a check.

import type { ExtensionAPI, ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import type { CommandRequest } from "../commands/request.ts";
import type { Task, TaskWork } from "../host.ts";
import type { FileTurn, OpenedFile } from "../linked-file/file-turn.ts";
import { formatIds } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { withBacklog } from "../list/views.ts";
import type { CallEnd, PendingCall } from "../model/hooks.ts";
import type { CallOrder } from "../pi/call-order.ts";
import type { LoadedSession } from "../pi/loaded-session.ts";
import type { Config } from "../settings/config.ts";
import { translate } from "../settings/languages.ts";
import { hiddenMessage } from "../store/entries.ts";
import type { Offer } from "../store/hooks.ts";
import type { Journal } from "../store/journal.ts";
import type { LinesAround } from "../text.ts";
import { normalize } from "../text.ts";
import type { MakeEdit } from "../ui/hooks.ts";
import { warnDuringChange } from "../ui/notify.ts";
import { aroundCall } from "./around-call.ts";
import { checkProtection } from "./checks/protection.ts";
import { refuseIfListIsElsewhere, report } from "./commands/report.ts";
import { runRequestIn } from "./commands/run-arguments.ts";
import { refusePersonsEarlyDone } from "./commits/between-runs.ts";
import { refreshStashes } from "./commits/find-stashes.ts";
import { askAtNextPrompt } from "./pause.ts";
import { runningLine, workLines } from "./report/cards.ts";
import { ignoredEditMessage } from "./run/messages.ts";
import { Runner } from "./runner.ts";
import { withRunRecord } from "./state/record.ts";
import { optionsFor, owesOpenTasks } from "./state/terms.ts";
import { superviseTools } from "./supervisor.ts";

export type RunnerHooks = ReturnType<typeof createRunnerHooks>;

export function createRunnerHooks(pi: ExtensionAPI, config: Config, callOrder: CallOrder, loaded: LoadedSession) {
	const runner = new Runner(pi, config, callOrder, loaded);
	const { store } = runner;
	superviseTools(runner);
	askAtNextPrompt(runner);

	function onIgnoredEdit(ids: number[], ctx: ExtensionContext): void {
		warnDuringChange(store, ctx, translate("run.ignoredEdit", { ids: formatIds(ids) }));
		// Only during a turn. After the model's final answer, another message would stop print mode from printing that
		// answer.
		const isInTurn = !ctx.isIdle() && store.journal.model.pendingCallIds.length > 0;
		if (isInTurn) pi.sendMessage(hiddenMessage(ignoredEditMessage(ids)), { triggerTurn: false });
	}

	return {
		offer: (list: List): Offer | undefined => runner.run?.offer(list),
		claimOn(task: Task): "committed" | "underTerms" | undefined {
			const { work, terms } = store.journal;
			if (work.commits.has(task.id)) return "committed";
			return optionsFor(task, terms) && "underTerms";
		},
		planLines: (): LinesAround | undefined => runner.run?.linesAroundPlan(),
		/** If Pi was killed during a run, the file has now been read, and any later edit of it is the person's. */
		noticeCrash(ctx: ExtensionContext): void {
			const { terms } = store.journal;
			if (terms?.isRunning && !runner.run) store.saveTerms(ctx, { ...terms, isRunning: false });
		},
		/** Applies the last run's terms to the work that the model is about to do. */
		async resumeTerms(ctx: ExtensionContext): Promise<void> {
			if (runner.run || !store.read(ctx).terms) return;
			const { terms, list } = await store.refresh(ctx);
			if (terms && owesOpenTasks(terms, list)) runner.beginWorkUnderTerms();
		},
		aroundCall: (call: PendingCall): Promise<CallEnd> => aroundCall(runner, call),
		async refuseEdit(makeEdit: MakeEdit, ctx: ExtensionContext): Promise<void> {
			const journal = store.read(ctx);
			if (journal.terms?.options.commit)
				await refusePersonsEarlyDone(store, await makeEdit({ ...journal, list: withBacklog(journal.list) }), ctx);
		},
		openFile: async (turn: FileTurn, ctx: ExtensionContext): Promise<OpenedFile> => ({
			...(await store.reverts.open(turn, ctx)),
			protection: checkProtection(store.journal, ctx, (ids) => onIgnoredEdit(ids, ctx)),
		}),
		run: async (request: CommandRequest): Promise<void> =>
			normalize(request.input) === "off"
				? runner.stop(request.ctx)
				: runner.start(request.ctx, await runRequestIn(request)),
		report: (request: CommandRequest): Promise<void> => report(request, pi),
		toggleRun: (ctx: ExtensionContext): Promise<void> => (runner.run ? runner.stop(ctx) : runner.start(ctx)),
		refuseIfListIsElsewhere,
		isPaused: (): boolean => runner.pause !== undefined,
		refreshStashes: (ctx: ExtensionContext): Promise<void> => refreshStashes(store, ctx),
		heading: (): string | undefined =>
			runner.run && translate(runner.jobs.isWaitedFor ? "run.onJobs" : "run.on", { jobs: runner.jobs.names }),
		workLines: (task: Task, journal: Journal): LinesAround => workLines(task, withRunRecord(journal)),
		answerFields(journal: Journal) {
			const { lastRunTime, terms, outcome, checked, work } = withRunRecord(journal);
			return {
				run: lastRunTime || terms ? { running: runner.run !== undefined, outcome } : undefined,
				workOn: ({ id }: Task): TaskWork => ({
					checked: checked.has(id) || undefined,
					commit: work.commits.get(id)?.hash,
					stash: work.stashes.get(id)?.at(-1),
				}),
			};
		},
		runningLines(callId: string, theme: Theme, redraw: () => void): string[] {
			const running = runner.runningCommands.get(callId);
			return running ? [runningLine(running, theme, redraw)] : [];
		},
	};
}
