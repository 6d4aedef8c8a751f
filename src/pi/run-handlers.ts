import type {
	AgentBeforeSettleEvent,
	BoundaryResult,
	ExtensionContext,
	TurnEndEvent,
} from "@earendil-works/pi-coding-agent";
import type { Runner } from "../commands/request.ts";
import { STOPPED_MESSAGE } from "../run/messages.ts";
import type { Run } from "../run/run.ts";
import { forgetTerms, type RunRequest, startRun } from "../run/start.ts";
import type { RunEnd, RunSession } from "../run/state.ts";
import { translate } from "../settings/languages.ts";
import { refuseCommand } from "../settings/user-error.ts";
import { runMessage } from "../store/entries.ts";
import { notify } from "../ui/notify.ts";
import type { Screen } from "../ui/screen.ts";
import { dismissFailedReply } from "./failed-reply.ts";
import { guardStale } from "./stale.ts";
import type { Supervisor, Unsubscribe } from "./supervise.ts";

const IDLE_POLL_MS = 50;
const INTERRUPTED_EXIT_CODE = 130;

interface LaunchedRun {
	end(ctx: ExtensionContext, why: RunEnd): Promise<void>;
	/** Resolves when the run has ended and Pi is idle. */
	over: Promise<void>;
}

/**
 * Print mode shuts down in good order on SIGTERM, but dies at once on Ctrl+C, with no report and with a check still
 * running. So where nobody else handles Ctrl+C, it becomes a SIGTERM. Returns the function that undoes this.
 */
function treatInterruptAsTermination(): (() => void) | undefined {
	// Counted, because a library of Pi's listens to both signals only to remove its lock files.
	if (process.listenerCount("SIGTERM") <= process.listenerCount("SIGINT")) return undefined;
	function terminate(): void {
		process.once("exit", () => {
			process.exitCode = INTERRUPTED_EXIT_CODE;
		});
		process.emit("SIGTERM", "SIGTERM");
	}
	process.on("SIGINT", terminate);
	return () => process.off("SIGINT", terminate);
}

/**
 * Connects a run to Pi's events. This is the only code that starts or prolongs Pi's agent. The handlers last only as
 * long as the run, because Pi copies the session for every `turn_end` and `agent_before_settle` that has one.
 */
function launchRun(
	{ pi, store }: RunSession,
	screen: Screen,
	run: Run,
	startCtx: ExtensionContext,
	supervisor: Supervisor,
): LaunchedRun {
	const over = Promise.withResolvers<void>();
	const isOn = (): boolean => store.run === run;
	let hasAborted = false;

	async function removeHandlers(ctx: ExtensionContext): Promise<void> {
		if (unsubscribers.length === 0) return;
		for (const unsubscribe of unsubscribers.splice(0)) unsubscribe?.();
		await supervisor.end(ctx).finally(over.resolve);
	}

	async function end(ctx: ExtensionContext, why: RunEnd): Promise<void> {
		if (!isOn()) return;
		await run.end(ctx, why);
		if (ctx.isIdle() || why === "aborted") await removeHandlers(ctx);
		screen.draw(ctx);
	}

	/** Pi offers no way to stop its agent between two turns, other than to abort it. */
	async function endAndAbort(ctx: ExtensionContext, why: RunEnd): Promise<undefined> {
		await end(ctx, why);
		hasAborted = true;
		ctx.abort();
	}

	async function beforeTurn(_event: unknown, ctx: ExtensionContext): Promise<void> {
		const why = await run.beforeTurn(ctx);
		if (why) await endAndAbort(ctx, why);
	}

	async function afterTurn(turn: TurnEndEvent, ctx: ExtensionContext): Promise<BoundaryResult | undefined> {
		if (!isOn() || turn.outcome !== "completed") return undefined;
		const step = await run.afterTurn(turn, ctx);
		if ("end" in step) return endAndAbort(ctx, step.end);
		return step.entries.length > 0 ? { entries: [...turn.entries, ...step.entries] } : undefined;
	}

	async function beforeSettle(
		{ outcome, entries }: AgentBeforeSettleEvent,
		ctx: ExtensionContext,
	): Promise<BoundaryResult | undefined> {
		if (isOn()) await store.refresh(ctx);
		if (!isOn()) return undefined;
		const step = await run.afterStop(outcome, ctx);
		if ("end" in step) return void (await end(ctx, step.end));
		return isOn() ? { entries: [...entries, ...step.entries], continue: true } : undefined;
	}

	async function onSettled(_event: unknown, ctx: ExtensionContext): Promise<void> {
		try {
			// Pi skips agent_before_settle after an abort.
			await end(ctx, "aborted");
			// Print mode takes an aborted last message for an error, and would replace our exit code.
			if (hasAborted) pi.sendMessage(runMessage(STOPPED_MESSAGE), { triggerTurn: false });
			else if (run.hasSucceeded()) dismissFailedReply(pi, ctx);
			hasAborted = false;
		} finally {
			await removeHandlers(ctx);
		}
	}

	/**
	 * Sends the run's first message once Pi is idle. If the model is at work, `afterStop` sends it instead when the model
	 * stops.
	 */
	function beginWhenIdle(): void {
		if (!isOn() || run.hasBegun()) return;
		if (!startCtx.isIdle()) return void setTimeout(guardStale(beginWhenIdle), IDLE_POLL_MS);
		store.read(startCtx);
		run.isStarting = true;
		pi.sendMessage(run.begin(), { triggerTurn: true });
	}

	const unsubscribers: Unsubscribe[] = [
		startCtx.hasUI ? undefined : treatInterruptAsTermination(),
		store.subscribe((change) => isOn() && run.onChange(change)),
		pi.on("turn_start", guardStale(beforeTurn)),
		pi.on("tool_call", ({ toolName, input }) => {
			// Pi's `bash` has no timeout by default, so one command that hangs would take the whole night.
			if (isOn() && toolName === "bash") input.timeout = run.timeoutFor(input.timeout);
		}),
		pi.on("turn_end", guardStale(afterTurn)),
		pi.on("agent_before_settle", guardStale(beforeSettle)),
		pi.on("agent_settled", guardStale(onSettled)),
		pi.on("session_shutdown", guardStale(onSettled)),
		pi.on(
			"input",
			guardStale(async ({ source }, ctx) => {
				if (source !== "extension") await end(ctx, "prompt");
			}),
		),
		pi.on(
			"session_compact_failed",
			guardStale(async ({ aborted, reason }, ctx) => {
				if (aborted && reason === "manual") await end(ctx, "aborted");
			}),
		),
	];
	beginWhenIdle();
	return { end, over: over.promise };
}

export function createRunner(session: RunSession, screen: Screen, supervisor: Supervisor): Runner {
	const { store } = session;
	let launched: LaunchedRun | undefined;
	/** A start takes a while, so a second command waits for it, and then finds the run on. */
	let lastStart: Promise<unknown> = Promise.resolve();

	async function startUnlessOn(ctx: ExtensionContext, request?: RunRequest): Promise<LaunchedRun | undefined> {
		if (store.run && request?.typed) refuseCommand("run.already");
		if (store.run) return void notify(ctx, translate("run.already"));
		const run = await startRun(session, ctx, request);
		if (run) supervisor.begin();
		launched = run && launchRun(session, screen, run, ctx, supervisor);
		screen.draw(ctx);
		return launched;
	}

	return {
		async start(ctx, request) {
			const starting = lastStart.then(() => startUnlessOn(ctx, request));
			lastStart = starting.catch(() => {});
			const started = await starting;
			// Without a UI, Pi exits as soon as its last command returns.
			if (!ctx.hasUI) await started?.over;
		},
		async stop(ctx) {
			await lastStart;
			return store.run ? launched?.end(ctx, "off") : forgetTerms(store, ctx);
		},
	};
}
