// Connects a run to Pi's events. This is the only code that starts or prolongs Pi's agent. The handlers last only as
// long as the run, because Pi copies the session for every `turn_end` and `agent_before_settle` that has one.

import type {
	AgentBeforeSettleEvent,
	BoundaryResult,
	ExtensionAPI,
	ExtensionContext,
	InputEvent,
	MessageStartEvent,
	ToolCallEvent,
	ToolCallEventResult,
	TurnEndEvent,
} from "@earendil-works/pi-coding-agent";
import { dismissFailedReply } from "../../pi/failed-reply.ts";
import { isStale } from "../../pi/stale.ts";
import { translate } from "../../settings/languages.ts";
import { afterNote } from "../../store/knowledge.ts";
import { notify } from "../../ui/notify.ts";
import { faultOf } from "../completion/state.ts";
import { STOPPED_MESSAGE, UNWRITABLE_MESSAGE } from "./messages.ts";
import type { Run } from "./run.ts";
import type { Ending } from "./state.ts";

const IDLE_POLL_MS = 50;
/** Two seconds' worth. A prompt that takes longer to be queued is noticed when the model gets it. */
const HINT_LOOKS = 40;

export interface RunEvents {
	/** Sends the run's first message once Pi is idle. If the model is at work, it gets that message when it stops. */
	beginWhenIdle(): void;
	isModelAtWork(): boolean;
	/** False unless a hint was going to end the run. */
	goOnAfterHint(): boolean;
}

/** Print mode takes a last reply that failed or was aborted for an error, and would replace our exit code. */
export function keepExitCode(
	pi: ExtensionAPI,
	ctx: ExtensionContext,
	ending: Ending | undefined,
	exitCode: number,
): void {
	if (exitCode === 0) dismissFailedReply(pi, ctx);
	else if (ending?.why !== "aborted" && exitCode !== 1) dismissFailedReply(pi, ctx, Infinity, STOPPED_MESSAGE);
}

export function connectRun(
	run: Run,
	ctx: ExtensionContext,
	hold: (unsubscribe: (() => unknown) | undefined) => void,
): RunEvents {
	const { pi, store, life } = run.state;
	let isConnected = true;
	// Pi is also busy while it only compacts, but then it has no signal.
	let isModelAtWork = ctx.signal !== undefined;
	/** Why the run did not send the model back. It lapses if something else does. */
	let lastStop: Ending | undefined;
	/** The person has typed a prompt, which Pi may yet turn down or another extension take. */
	let isPromptTyped = false;

	/** Whatever a handler throws ends the run. In older versions of Pi a handler cannot be removed, only disarmed. */
	function handler<Event, Result>(handle: (event: Event) => Promise<Result> | Result) {
		return async (event: Event): Promise<Result | undefined> => {
			try {
				return isConnected ? await handle(event) : undefined;
			} catch (error) {
				// A session that was disposed of has no model to stop, and its run ends without a report.
				if (!isStale(error) && isModelAtWork && !ctx.isIdle()) stopModel(faultOf(error));
				else await life.endNow(faultOf(error));
				return undefined;
			}
		};
	}

	/** Pi offers no way to stop its agent between two turns, other than to abort it. */
	function stopModel(ending: Ending | undefined): undefined {
		if (ending) life.stop(ending);
		if (life.ending()) ctx.abort();
	}

	async function beforeTurn(): Promise<void> {
		isModelAtWork = true;
		lastStop = undefined;
		const why = life.ending() ? undefined : await run.beforeTurn(ctx);
		stopModel(why && { why });
	}

	async function afterTurn(turn: TurnEndEvent): Promise<BoundaryResult | undefined> {
		if (turn.outcome !== "completed") return undefined;
		const step = await run.afterTurn(turn, ctx);
		if ("end" in step) return stopModel(step.end);
		if (turn.toolResults.length > 0) stopModel(undefined);
		return step.entries.length > 0 ? { entries: [...turn.entries, ...step.entries] } : undefined;
	}

	async function beforeSettle({ outcome, entries }: AgentBeforeSettleEvent): Promise<BoundaryResult | undefined> {
		await store.refresh(ctx);
		if (life.ending()) return undefined;
		const step = await run.afterStop(outcome, ctx);
		if ("end" in step) lastStop = step.end;
		return "end" in step || life.ending() ? undefined : { entries: [...entries, ...step.entries], continue: true };
	}

	/** Pi skips agent_before_settle after an abort. It comes here after `session.dispose()` too, with a stale ctx. */
	function onSettled(): Promise<void> {
		isModelAtWork = false;
		return life.endNow(lastStop ?? { why: "aborted" });
	}

	const onCompactionFailed = ({ aborted, reason }: { aborted: boolean; reason: string }) =>
		aborted && reason === "manual" ? onSettled() : undefined;

	function noticeHint(isAccepted = ctx.hasPendingMessages()): void {
		if (!isPromptTyped || !isAccepted) return;
		isPromptTyped = false;
		run.hints.onAccepted();
		run.retries.wake();
		notify(ctx, translate("run.hinted"));
	}

	function onInput({ source }: InputEvent): undefined {
		isPromptTyped ||= source !== "extension";
		// Pi queues the prompt only after every extension has seen it.
		lookForHint(HINT_LOOKS);
	}

	function lookForHint(looksLeft: number): void {
		const look = handler(() => {
			noticeHint();
			if (isPromptTyped && looksLeft > 0) lookForHint(looksLeft - 1);
		});
		setTimeout(look, looksLeft === HINT_LOOKS ? 0 : IDLE_POLL_MS).unref();
	}

	function onMessage({ message }: MessageStartEvent): void {
		if (message.role !== "user") return;
		noticeHint(true);
		run.hints.onDelivered();
	}

	const beginWhenIdle = handler((): void => {
		if (run.hasBegun() || life.ending()) return;
		if (!ctx.isIdle()) return void setTimeout(beginWhenIdle, IDLE_POLL_MS);
		store.read(ctx);
		const message = run.begin();
		// The message holds the due note. Pi stores it only after the events at which that note would be sent again.
		Object.assign(store.journal.model, afterNote(store.journal.model, undefined));
		isModelAtWork = true;
		pi.sendMessage(message, { triggerTurn: true });
	});

	function beforeCall({ toolName, input }: ToolCallEvent): ToolCallEventResult | undefined {
		if (life.ending()?.why === "unwritable") return { block: true, reason: UNWRITABLE_MESSAGE };
		// Pi's `bash` has no timeout by default, so one command that hangs would take the whole night.
		if (toolName === "bash") input.timeout = run.timeoutFor(input.timeout);
		return undefined;
	}

	hold(() => (isConnected = false));
	hold(pi.on("turn_start", handler(beforeTurn)));
	hold(pi.on("tool_call", handler(beforeCall)));
	hold(pi.on("turn_end", handler(afterTurn)));
	hold(pi.on("agent_before_settle", handler(beforeSettle)));
	hold(pi.on("agent_settled", handler(onSettled)));
	hold(pi.on("session_shutdown", handler(onSettled)));
	hold(pi.on("input", handler(onInput)));
	hold(pi.on("message_start", handler(onMessage)));
	hold(pi.on("session_compact", handler(run.progress.loops.forgetCalls)));
	hold(pi.on("session_compact_failed", handler(onCompactionFailed)));

	return {
		beginWhenIdle: () => void beginWhenIdle(undefined),
		isModelAtWork: () => isModelAtWork && !ctx.isIdle(),
		goOnAfterHint() {
			noticeHint();
			return !life.ending() && run.hints.goOn();
		},
	};
}
