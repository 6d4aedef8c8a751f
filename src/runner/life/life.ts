// The life of a run, from `/todos run` to its report. `live` is that whole sequence, and the only way out of it.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { guardStale, messageOf } from "../../pi/stale.ts";
import { translate } from "../../settings/languages.ts";
import { refuseCommand } from "../../settings/user-error.ts";
import type { Change } from "../../store/changes.ts";
import { notify } from "../../ui/notify.ts";
import type { Screen } from "../../ui/screen.ts";
import { sanitizeLines } from "../../upstream/text.ts";
import type { Completer } from "../completion/completer.ts";
import { faultOf } from "../completion/state.ts";
import { concludeRun } from "../run/end.ts";
import { connectRun, keepExitCode, type RunEvents } from "../run/events.ts";
import { ERRORS } from "../run/outcome.ts";
import { failOnExit, treatInterruptAsTermination } from "../run/process-guards.ts";
import type { Run } from "../run/run.ts";
import { announceStart, BARE_RUN, forgetTerms, prepareRun, type RunRequest } from "../run/start.ts";
import type { Ending, Life } from "../run/state.ts";

/** `stopping` has its reason to end, and waits for the model to stop. `ending` is making the report. */
type Phase = "idle" | "starting" | "on" | "stopping" | "ending";

/** What belongs to one run, and goes with it. */
interface Current {
	/** Undefined until the run's terms are saved. */
	run?: Run;
	events?: RunEvents;
	ending?: Ending;
	/** Dismisses a question of the run's start. */
	cancel: AbortController;
	/** The lock, the handlers and whatever else has to be given back. */
	held: ((() => unknown) | undefined)[];
}

const nothingYet = (): Current => ({ cancel: new AbortController(), held: [] });

function setExitCode(exitCode: number): void {
	// If an earlier command has set the exit code to 1, that is kept.
	if (exitCode > 0 && process.exitCode !== 1) process.exitCode = exitCode;
}

export interface Runs {
	/** Without a UI, the promise resolves only when the run is over. */
	start(ctx: ExtensionContext, request?: RunRequest): Promise<void>;
	stop(ctx: ExtensionContext): Promise<void>;
	current(): Run | undefined;
}

export function createRuns(session: Completer, screen: Screen, superviseCalls: () => void): Runs {
	const { store } = session;
	let phase: Phase = "idle";
	let current = nothingYet();
	let nextPhase = Promise.withResolvers<void>();
	/** Resolves when the phase is `idle` again. */
	let over: Promise<unknown> = Promise.resolve();
	session.currentRun = () => current.run;

	function enter(next: Phase): void {
		phase = next;
		nextPhase.resolve();
		nextPhase = Promise.withResolvers();
	}

	async function whilePhaseIs(...phases: Phase[]): Promise<void> {
		while (phases.includes(phase)) await nextPhase.promise;
	}

	function release(): void {
		for (const giveBack of current.held.splice(0).reverse()) {
			try {
				giveBack?.();
			} catch (error) {
				store.deferError(error);
			}
		}
	}

	const life: Life = {
		ending: () => current.ending,
		stop(ending) {
			if (phase === "idle") return;
			// The first reason counts, unless an error follows it.
			const isError = ({ why }: Ending): boolean => ERRORS.includes(why) || why === "unwritable";
			if (!current.ending || (isError(ending) && !isError(current.ending))) current.ending = ending;
			if (phase === "on") enter("stopping");
		},
		async endNow(ending) {
			life.stop(ending);
			if (phase === "stopping") enter("ending");
			await over;
		},
	};

	const fail = (error: unknown): void => life.stop(faultOf(error));

	async function runToItsEnd(run: Run, request: RunRequest, ctx: ExtensionContext): Promise<void> {
		const leftFiles = await run.takeUpLeftWork(ctx);
		const lack = await run.reasonToEnd(ctx);
		if (lack) life.stop({ why: lack });
		if (current.ending) return;
		announceStart(run, request, leftFiles, ctx);
		superviseCalls();
		const events = connectRun(run, ctx, (giveBack) => current.held.push(giveBack));
		current.events = events;
		enter("on");
		screen.draw(ctx);
		events.beginWhenIdle();
		await whilePhaseIs("on", "stopping");
	}

	/** Rejects only if the run was refused, or failed before it had terms to report on. */
	async function live(ctx: ExtensionContext, request: RunRequest): Promise<void> {
		const isHeadless = !ctx.hasUI;
		let exitCode = 1;
		enter("starting");
		try {
			if (isHeadless) current.held.push(failOnExit(), treatInterruptAsTermination());
			const hold = (giveBack: () => void): void => void current.held.push(giveBack);
			const run = await prepareRun(session, ctx, request, { ...life, hold, signal: current.cancel.signal });
			current.run = run;
			const follow = async (change: Change): Promise<void> => run.onChange(change);
			hold(store.subscribe((change) => void follow(change).catch(fail)));
			await runToItsEnd(run, request, ctx).catch(fail);
			enter("ending");
			exitCode = (await guardStale(conclude)(run, ctx)) ?? exitCode;
		} finally {
			release();
			current = nothingYet();
			enter("idle");
			if (isHeadless) setExitCode(exitCode);
			guardStale(screen.draw)(ctx);
		}
	}

	/** Gives the exit code. If no report can be made, the person is at least told why. */
	async function conclude(run: Run, ctx: ExtensionContext): Promise<number> {
		// Reading throws if the session has been disposed of. Its run then ends as a crash would, with git left alone.
		store.read(ctx);
		try {
			const { exitCode } = await concludeRun(run, ctx);
			keepExitCode(session.pi, ctx, current.ending, exitCode);
			return exitCode;
		} catch (error) {
			notify(ctx, translate("run.fault", { cause: sanitizeLines(messageOf(error)) }), "error");
			return 1;
		}
	}

	return {
		current: () => current.run,
		async start(ctx, request = BARE_RUN) {
			while (phase === "starting" || phase === "ending") await nextPhase.promise;
			if (phase !== "idle") {
				if (request.typed) refuseCommand("run.already");
				return notify(ctx, translate(current.events?.goOnAfterHint() ? "run.goesOn" : "run.already"));
			}
			const lived = live(ctx, request);
			over = lived.catch(() => {});
			await Promise.race([lived, whilePhaseIs("starting", "ending")]);
			if (current.run) request.onBegun?.();
			// Without a UI, Pi exits as soon as its last command returns.
			if (!ctx.hasUI || phase === "idle") await lived;
			else lived.catch(store.deferError);
		},
		async stop(ctx) {
			if (phase === "idle") return forgetTerms(store, ctx);
			current.cancel.abort();
			life.stop({ why: "off" });
			if (phase === "stopping" && !ctx.isIdle()) ctx.abort();
			// Pi's agent does not settle if it is only compacting.
			if (!current.events?.isModelAtWork()) await life.endNow({ why: "off" });
			await over;
		},
	};
}
