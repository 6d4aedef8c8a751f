import type {
	AgentBeforeSettleEvent,
	BoundaryResult,
	ExtensionAPI,
	ExtensionContext,
	SessionBoundaryDraft,
	TurnEndEvent,
} from "@earendil-works/pi-coding-agent";
import { currentTask, formatIds } from "../list/tasks.ts";
import { takeDueNote } from "../model/notes.ts";
import { inScope } from "../model/scope.ts";
import { continueMessage, ignoredEditMessage, STOPPED_MESSAGE, startMessage } from "../run/messages.ts";
import { RECORD_ENTRY, type RunOptions } from "../run/record.ts";
import { createRun, type RunEnd } from "../run/run.ts";
import type { Tally } from "../run/tally.ts";
import { createTrimmer } from "../run/trim.ts";
import { translate } from "../settings/languages.ts";
import { NOTE_ENTRY, RUN_ENTRY } from "../store/entries.ts";
import { notify } from "../ui/notify.ts";
import { TOOL_NAME } from "../upstream/schema.ts";
import type { LoadedSession } from "./loaded-session.ts";
import { guard } from "./stale.ts";

const IDLE_POLL_MS = 50;
const EXIT = { error: 1, unfinished: 2 };
const HIDDEN = { customType: RUN_ENTRY, display: false };

export interface ActiveRun {
	end(ctx: ExtensionContext, why: RunEnd): Promise<void>;
	/** The run has ended, and Pi has come to rest. */
	over: Promise<void>;
}

/**
 * The only code that starts or prolongs Pi's agent. Its handlers last as long as the run, because Pi copies the session
 * for every `turn_end` and `agent_before_settle` that has one.
 */
export async function launchRun(
	pi: ExtensionAPI,
	{ store, screen }: LoadedSession,
	{ options, tally, notice, trimAfter }: { options: RunOptions; tally: Tally; notice: string; trimAfter: number },
	startCtx: ExtensionContext,
): Promise<ActiveRun> {
	const over = Promise.withResolvers<void>();
	const run = createRun(store, options, tally, (ids, ctx) => {
		notify(ctx, translate("run.ignoredEdit", { ids: formatIds(ids) }), "warning");
		// After the model's last word, a message would keep print mode from showing that.
		if (isInTurn) pi.sendMessage({ ...HIDDEN, content: ignoredEditMessage(ids) }, { triggerTurn: false });
	});
	const trimmer = createTrimmer(trimAfter, startCtx.cwd);
	const isOn = (): boolean => store.run === run;
	const unsubscribers: ((() => void) | undefined)[] = [];
	let hasBegun = false;
	let isInTurn = false;
	let hasAborted = false;

	function close(): void {
		// Older versions of Pi cannot take a handler back.
		for (const unsubscribe of unsubscribers.splice(0)) unsubscribe?.();
		over.resolve();
	}

	async function end(ctx: ExtensionContext, why: RunEnd): Promise<void> {
		// A box that was ticked at the last moment is still subject to its check.
		if (isOn()) await store.refresh(ctx);
		if (!isOn()) return;
		store.run = undefined;
		if (ctx.isIdle() || why === "aborted") close();
		if (!ctx.hasUI && why === "error") process.exitCode = EXIT.error;
		// An earlier command's error outranks unfinished work.
		if (!ctx.hasUI && !run.isAllDone()) process.exitCode ||= EXIT.unfinished;
		pi.appendEntry(RECORD_ENTRY, run.record());
		const tokens = trimmer.tokensTrimmed();
		const trimmed = tokens > 0 ? `\n${translate("run.trimmed", { tokens })}` : "";
		notify(ctx, run.report(why) + trimmed, ["done", "off", "prompt"].includes(why) ? "info" : "warning");
		screen.draw(ctx);
	}

	async function afterTurn(turn: TurnEndEvent, ctx: ExtensionContext): Promise<BoundaryResult | undefined> {
		const { toolResults, outcome, entries } = turn;
		isInTurn = false;
		if (!isOn() || outcome !== "completed") return undefined;
		if (toolResults.some(({ toolName }) => toolName !== TOOL_NAME)) run.onWork();
		const bound = toolResults.length > 0 && run.boundReached();
		if (bound) {
			await end(ctx, run.lackOfWork() ?? bound);
			hasAborted = true;
			return void ctx.abort();
		}
		const ended = run.takeEnded();
		// After the last task, no request is left to pay for the cache that a trim would lose.
		if (!hasBegun || trimAfter === 0 || (ended.length > 0 && run.lackOfWork())) return undefined;
		const edits = trimmer.afterTurn(turn, store.journal.list, ended);
		return edits.length > 0 ? { entries: [...entries, ...edits] } : undefined;
	}

	async function beforeSettle(
		{ outcome, entries }: AgentBeforeSettleEvent,
		ctx: ExtensionContext,
	): Promise<BoundaryResult | undefined> {
		if (isOn()) await store.refresh(ctx);
		if (!isOn()) return undefined;
		// A turn that was under way when the run was asked for is no stop.
		const isTakeover = !hasBegun;
		hasBegun = true;
		if (outcome !== "completed") return void (await end(ctx, outcome));
		const why = isTakeover ? (run.lackOfWork() ?? run.boundReached()) : await run.afterStop(ctx);
		if (why) return void (await end(ctx, why));

		const note = isTakeover ? undefined : takeDueNote(store.journal, run);
		const drafts: SessionBoundaryDraft[] = note
			? [{ type: "custom_message", customType: NOTE_ENTRY, display: false, ...note }]
			: [];
		if (isTakeover) run.onPlanRestated();
		const task = currentTask(inScope(store.journal.list, run));
		const message = isTakeover
			? startMessage(store.journal, run)
			: { content: continueMessage(task, run.takeBriefing(task)) };
		return { entries: [...entries, ...drafts, { type: "custom_message", ...HIDDEN, ...message }], continue: true };
	}

	async function onSettled(_event: unknown, ctx: ExtensionContext): Promise<void> {
		try {
			// Pi skips agent_before_settle after an abort.
			await end(ctx, "aborted");
			// Print mode takes an aborted last message for an error, and would replace our exit code.
			if (hasAborted) pi.sendMessage({ ...HIDDEN, content: STOPPED_MESSAGE }, { triggerTurn: false });
			hasAborted = false;
		} finally {
			close();
		}
	}

	/** A model that is at work is sent on when it stops. If Pi is only compacting, the run begins after that. */
	function beginWhenIdle(): void {
		if (!isOn() || hasBegun) return;
		if (!startCtx.isIdle()) return void setTimeout(guard(beginWhenIdle), IDLE_POLL_MS);
		hasBegun = true;
		run.isStarting = true;
		run.onPlanRestated();
		pi.sendMessage({ ...HIDDEN, ...startMessage(store.read(startCtx), run) }, { triggerTurn: true });
	}

	store.run = run;
	const lack = run.lackOfWork();
	if (lack) {
		await end(startCtx, lack);
		return { end, over: Promise.resolve() };
	}

	unsubscribers.push(
		store.subscribe((change, ctx) => {
			const lines = isOn() ? run.onChange(change) : [];
			if (!ctx.hasUI) for (const line of lines) notify(ctx, line);
		}),
		pi.on("turn_start", () => {
			run.isStarting = false;
			isInTurn = true;
		}),
		pi.on("message_end", ({ message }) => run.spend("usage" in message ? (message.usage?.cost.total ?? 0) : 0)),
		pi.on("session_compact", ({ compactionEntry }) => run.spend(compactionEntry.usage?.cost.total ?? 0)),
		pi.on("turn_end", guard(afterTurn)),
		pi.on("agent_before_settle", guard(beforeSettle)),
		pi.on("agent_settled", guard(onSettled)),
		pi.on("session_shutdown", guard(onSettled)),
		pi.on(
			"input",
			guard(async ({ source }, ctx) => {
				if (source !== "extension") await end(ctx, "prompt");
			}),
		),
		pi.on(
			"session_compact_failed",
			guard(async ({ aborted, reason }, ctx) => {
				if (aborted && reason === "manual") await end(ctx, "aborted");
			}),
		),
	);
	pi.appendEntry(RECORD_ENTRY, run.record());
	beginWhenIdle();
	notify(startCtx, notice);
	screen.draw(startCtx);
	return { end, over: over.promise };
}
