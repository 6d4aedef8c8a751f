// Connects a run to Pi's events. No other code starts Pi's agent or keeps it going. The handlers are removed when the
// run ends, because Pi copies the whole session for each `turn_end` or `agent_before_settle` event that has a handler.

import type {
	AgentBeforeSettleEvent,
	BoundaryResult,
	ExtensionContext,
	InputEvent,
	MessageStartEvent,
	ToolCallEvent,
	ToolCallEventResult,
	TurnEndEvent,
} from "@earendil-works/pi-coding-agent";
import { isStale } from "../../pi/stale.ts";
import { translate } from "../../settings/languages.ts";
import { afterNote } from "../../store/knowledge.ts";
import { notify } from "../../ui/notify.ts";
import type { Ending } from "../state/outcome.ts";
import { faultOf } from "../state/outcome.ts";
import { afterStop, afterTurn, beforeTurn, firstMessage } from "./loop.ts";
import { UNWRITABLE_MESSAGE } from "./messages.ts";
import type { Run } from "./run.ts";

const IDLE_POLL_MS = 50;
const PROMPT_WAIT_MS = 3000;
/** Two seconds' worth. A prompt that takes longer to be queued is noticed when the model gets it. */
const HINT_POLLS = 40;

/**
 * Connects a run that is about to be queued, and sends its first message once Pi is idle. If the model is at work, it
 * gets that message when it stops.
 */
export function connectRun(run: Run, ctx: ExtensionContext, redraw: () => void): void {
	const { pi, store, jobs } = run;
	/** Why the run did not send the model back. It lapses if something else does. */
	let lastStop: Ending | undefined;

	/** Whatever a handler throws ends the run. In older versions of Pi a handler cannot be removed, only disarmed. */
	function handler<Event, Result>(handle: (event: Event) => Promise<Result> | Result) {
		return async (event: Event): Promise<Result | undefined> => {
			try {
				return run.phase === "over" ? undefined : await handle(event);
			} catch (error) {
				// A session that was disposed of has no model to stop, and its run ends without a report.
				if (!isStale(error) && run.isModelAtWork && !ctx.isIdle()) stopModel(faultOf(error));
				else await run.endNow(faultOf(error));
				return undefined;
			}
		};
	}

	/** Pi offers no way to stop its agent between two turns, other than to abort it. */
	function stopModel(ending: Ending | undefined): undefined {
		if (ending) run.stop(ending);
		if (run.ending) ctx.abort();
	}

	async function onTurnStart(): Promise<void> {
		run.isModelAtWork = true;
		lastStop = undefined;
		jobs.hasNews = false;
		const why = run.ending ? undefined : await beforeTurn(run, ctx);
		stopModel(why && { why });
	}

	async function onTurnEnd(turn: TurnEndEvent): Promise<BoundaryResult | undefined> {
		if (turn.outcome !== "completed") return undefined;
		const step = await afterTurn(run, turn, ctx);
		if ("end" in step) return stopModel(step.end);
		if (turn.toolResults.length > 0) stopModel(undefined);
		return step.entries.length > 0 ? { entries: [...turn.entries, ...step.entries] } : undefined;
	}

	/** Only here can a stop be waited out so that Esc and `abort` work, and hosts get a single `agent_settled`. */
	async function waitForJobs(): Promise<void> {
		const { signal } = ctx;
		const hasStopped = store.read(ctx).model.reply?.stopReason !== "error" && signal && !signal.aborted;
		if (!hasStopped || run.ending || jobs.running.size === 0 || jobs.hasNews || ctx.hasPendingMessages()) return;
		notify(ctx, translate("run.waitingForJobs", { jobs: jobs.names }));
		const waiting = jobs.wait(run.msLeft(), AbortSignal.any([signal, run.cancel.signal]));
		redraw();
		if (!(await waiting)) run.stop({ why: run.exceededBudget(ctx) ?? "jobSilent" });
		redraw();
	}

	async function beforeSettle({ outcome, entries }: AgentBeforeSettleEvent): Promise<BoundaryResult | undefined> {
		await store.refresh(ctx);
		if (run.ending) return undefined;
		const step = await afterStop(run, outcome, ctx);
		if ("end" in step) lastStop = step.end;
		return "end" in step || run.ending ? undefined : { entries: [...entries, ...step.entries], continue: true };
	}

	/** Pi skips agent_before_settle after an abort. It comes here after `session.dispose()` too, with a stale ctx. */
	function onSettled(): Promise<void> {
		run.isModelAtWork = false;
		return run.endNow(lastStop ?? { why: "aborted" });
	}

	function onShutdown(): Promise<void> {
		run.isModelAtWork = false;
		return run.endNow(lastStop ?? { why: "aborted", isShutdown: true });
	}

	const onCompactionFailed = ({ aborted, reason }: { aborted: boolean; reason: string }) =>
		aborted && reason === "manual" ? onSettled() : undefined;

	function onInput({ source }: InputEvent): undefined {
		run.hints.isPromptTyped ||= source !== "extension" && !run.hints.isCorrectionDue;
		// Pi queues the prompt only after every extension has seen it.
		pollForHint(HINT_POLLS);
	}

	function pollForHint(pollsLeft: number): void {
		const poll = handler(() => {
			noticeHint(run, ctx);
			if (run.hints.isPromptTyped && pollsLeft > 0) pollForHint(pollsLeft - 1);
		});
		setTimeout(poll, pollsLeft === HINT_POLLS ? 0 : IDLE_POLL_MS).unref();
	}

	function onMessage({ message }: MessageStartEvent): void {
		if (message.role !== "user") return;
		noticeHint(run, ctx, true);
		run.hints.onDelivered(run.currentTask());
	}

	const beginWhenIdle = handler((): void => {
		if (run.phase !== "queued") return;
		if (!ctx.isIdle()) return void setTimeout(beginWhenIdle, IDLE_POLL_MS);
		store.read(ctx);
		const message = firstMessage(run);
		// The message holds the due note. Pi stores it only after the events at which that note would be sent again.
		Object.assign(store.journal.model, afterNote(store.journal.model, undefined));
		const { isCorrectionDue } = run.hints;
		run.isModelAtWork = !isCorrectionDue;
		pi.sendMessage(message, { triggerTurn: !isCorrectionDue });
		if (isCorrectionDue) setTimeout(endUnlessPrompted, PROMPT_WAIT_MS).unref();
	});

	/** Pi or another extension may turn down the prompt that was to start the model. */
	const endUnlessPrompted = handler(async (): Promise<void> => {
		if (run.isModelAtWork) return;
		if (ctx.isIdle()) await run.endNow({ why: "aborted" });
		else setTimeout(endUnlessPrompted, PROMPT_WAIT_MS).unref();
	});

	function beforeCall({ toolName, input }: ToolCallEvent): ToolCallEventResult | undefined {
		if (run.ending?.why === "unwritable") return { block: true, reason: UNWRITABLE_MESSAGE };
		if (toolName !== "bash") return undefined;
		// Pi's `bash` has no timeout by default, so one command that hangs would take the whole night.
		const asked = typeof input.timeout === "number" && input.timeout > 0 ? input.timeout : run.config.checkSeconds;
		input.timeout = Math.min(asked, Math.max(1, Math.ceil(run.msLeft() / 1000)));
		return undefined;
	}

	run.isModelAtWork = ctx.signal !== undefined;
	run.hold(pi.on("turn_start", handler(onTurnStart)));
	run.hold(pi.on("tool_call", handler(beforeCall)));
	run.hold(pi.on("turn_end", handler(onTurnEnd)));
	run.hold(pi.on("agent_end", handler(waitForJobs)));
	run.hold(pi.on("agent_before_settle", handler(beforeSettle)));
	run.hold(pi.on("agent_settled", handler(onSettled)));
	run.hold(pi.on("session_shutdown", handler(onShutdown)));
	run.hold(pi.on("input", handler(onInput)));
	run.hold(pi.on("message_start", handler(onMessage)));
	run.hold(pi.on("session_compact", handler(run.loops.forgetCalls)));
	run.hold(pi.on("session_compact_failed", handler(onCompactionFailed)));
	run.enter("queued");
	beginWhenIdle(undefined);
}

/** Takes a typed prompt for a hint, once Pi has accepted it. */
export function noticeHint(run: Run, ctx: ExtensionContext, isAccepted = ctx.hasPendingMessages()): void {
	if (!run.hints.isPromptTyped || !isAccepted) return;
	run.hints.onAccepted();
	run.retries.wake();
	run.jobs.wake();
	notify(ctx, translate("run.hinted"));
}
