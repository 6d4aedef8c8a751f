import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { checksOf } from "../list/marks.ts";
import { allTasks, shortName } from "../list/tasks.ts";
import type { CallOrder } from "../pi/call-order.ts";
import type { LoadedSession } from "../pi/loaded-session.ts";
import { guardStale } from "../pi/stale.ts";
import type { Config } from "../settings/config.ts";
import { translate } from "../settings/languages.ts";
import { refuseCommand } from "../settings/user-error.ts";
import { notify } from "../ui/notify.ts";
import type { Screen } from "../ui/screen.ts";
import { Checks } from "./checks/checks.ts";
import type { RunningCommand } from "./report/cards.ts";
import { concludeRun } from "./run/end.ts";
import { connectRun, noticeHint } from "./run/events.ts";
import { BackgroundJobs } from "./run/jobs.ts";
import { failOnExit, treatInterruptAsTermination } from "./run/process-guards.ts";
import type { Phase } from "./run/run.ts";
import { Run } from "./run/run.ts";
import type { Pause, RunRequest } from "./run/start.ts";
import { BARE_RUN, forgetTerms, prepareRun, startWork } from "./run/start.ts";
import { faultOf } from "./state/outcome.ts";
import type { RunJournal } from "./state/record.ts";
import type { RunStore } from "./state/store.ts";
import { createRunStore } from "./state/store.ts";

/** The phases in which a run is neither over nor in the model's hands. A command waits for them to pass. */
const BETWEEN_PHASES: Phase[] = ["preparing", "starting", "ending"];
function needsOrder({ terms, list }: RunJournal): boolean {
	if (!terms) return false;
	const { commit, checks } = terms.options;
	return commit === true || checks.length > 0 || allTasks(list).some((task) => checksOf(task).length > 0);
}

function setExitCode(exitCode: number): void {
	// If an earlier command has set the exit code to 1, that is kept.
	if (exitCode > 0 && process.exitCode !== 1) process.exitCode = exitCode;
}

/** The runner of one session. It outlasts its runs, as their terms do. */
export class Runner {
	readonly pi: ExtensionAPI;
	readonly config: Config;
	readonly callOrder: CallOrder;
	readonly store: RunStore;
	readonly screen: Screen;
	readonly checks = new Checks();
	readonly jobs: BackgroundJobs;
	/** The check or commit that each call is running. */
	readonly runningCommands = new Map<string, RunningCommand>();
	/** The model is at work on tasks that a run owes, in that run or in a chat after it. */
	isWorkUnderTerms = false;
	/** Since the last prompt, a completion has been refused because only a run may commit its work. */
	hasDeferredToRun = false;
	/** A paused run is off. It holds no lock, and this is all that is left of it. */
	pause?: Pause;
	private lastRun?: Run;
	private sessionNames: unknown[] = [];

	constructor(pi: ExtensionAPI, config: Config, callOrder: CallOrder, { store, screen }: LoadedSession) {
		this.pi = pi;
		this.config = config;
		this.callOrder = callOrder;
		this.store = createRunStore(store);
		this.screen = screen;
		this.jobs = new BackgroundJobs(pi, this.checks, () => this.run && this.sessionNames);
	}

	/** The run whose terms are saved, and which has yet to make its report. */
	get run(): Run | undefined {
		return this.lastRun?.phase === "preparing" || this.lastRun?.phase === "over" ? undefined : this.lastRun;
	}

	beginWorkUnderTerms(): void {
		this.isWorkUnderTerms = true;
		this.callOrder.setSequential(needsOrder(this.store.journal));
	}

	/** `/todos run`. Without a UI, the promise resolves only when the run is over. */
	async start(ctx: ExtensionContext, request = BARE_RUN): Promise<void> {
		const isBetween = (run?: Run): run is Run => run !== undefined && BETWEEN_PHASES.includes(run.phase);
		while (isBetween(this.lastRun)) await this.lastRun.whilePhaseIs(...BETWEEN_PHASES);
		if (this.run) return this.goOn(this.run, request, ctx);

		const run = new Run(this.pi, this.config, this.store, this.checks, this.jobs, ctx.cwd);
		this.lastRun = run;
		this.pause = undefined;
		const ended = this.runToReport(run, request, ctx);
		await Promise.race([ended, run.whilePhaseIs(...BETWEEN_PHASES)]);
		if (this.run) request.onBegun?.();
		// Without a UI, Pi exits as soon as its last command returns.
		if (!ctx.hasUI || run.phase === "over") await ended;
		else ended.catch(this.store.deferError);
	}

	/** `/todos run off`. */
	async stop(ctx: ExtensionContext): Promise<void> {
		const run = this.lastRun;
		if (!run || run.phase === "over") return forgetTerms(this.store, ctx);
		run.cancel.abort();
		run.stop({ why: "off" });
		if (run.phase === "stopping" && !ctx.isIdle()) ctx.abort();
		// Pi's agent does not settle if it is only compacting.
		if (!run.isModelAtWork || ctx.isIdle()) await run.endNow({ why: "off" });
		await run.whilePhaseIs("stopping", ...BETWEEN_PHASES);
	}

	/** A bare `/todos run` keeps a run on that a hint was going to end. */
	private goOn(run: Run, request: RunRequest, ctx: ExtensionContext): void {
		if (request.typed) refuseCommand("run.already");
		noticeHint(run, ctx);
		notify(ctx, translate(!run.ending && run.hints.goOn(run.currentTask()) ? "run.goesOn" : "run.already"));
	}

	/** All of a run, and the only way out of it. It rejects only if the run was refused, or failed before it had terms. */
	private async runToReport(run: Run, request: RunRequest, ctx: ExtensionContext): Promise<void> {
		const isHeadless = !ctx.hasUI;
		let exitCode = 1;
		try {
			if (isHeadless) for (const undo of [failOnExit(), treatInterruptAsTermination()]) run.hold(undo);
			this.sessionNames = [ctx.sessionManager.getSessionId(), ctx.sessionManager.getSessionFile()];
			await prepareRun(run, request, ctx);
			await this.work(run, request, ctx).catch((error) => run.stop(faultOf(error)));
			run.enter("ending");
			exitCode = (await guardStale(() => this.conclude(run, ctx))()) ?? exitCode;
		} finally {
			run.release();
			if (isHeadless) setExitCode(exitCode);
			guardStale(this.screen.draw)(ctx);
		}
	}

	/** Makes the report, and returns the exit code. After Esc in the terminal, the run counts as paused. */
	private async conclude(run: Run, ctx: ExtensionContext): Promise<number> {
		const wasEsc = (): boolean => run.ending?.why === "aborted" && !("isShutdown" in run.ending) && ctx.mode === "tui";
		const task = wasEsc() ? run.currentTask() : undefined;
		// Set ahead of the report, which the terminal draws more briefly for a pause.
		this.pause = task && { taskId: task.id };
		const exitCode = await concludeRun(run, ctx);
		const isPaused = task && wasEsc() && this.store.journal.terms;
		this.pause = isPaused ? { taskId: task.id, leftFiles: run.commits?.leftOver?.fileIds } : undefined;
		if (isPaused) notify(ctx, translate("run.paused", { task: shortName(task) }));
		return exitCode;
	}

	private async work(run: Run, request: RunRequest, ctx: ExtensionContext): Promise<void> {
		await startWork(run, request, ctx);
		if (run.ending) return;
		this.beginWorkUnderTerms();
		this.screen.draw(ctx);
		connectRun(run, ctx, () => this.screen.draw(ctx));
		await run.whilePhaseIs("queued", "on", "stopping");
	}
}
