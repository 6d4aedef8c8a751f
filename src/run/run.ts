// `run/` is `/todos run`, which keeps the model working until the list is done or it gets no further. `start.ts` begins
// a run. This file decides, after each turn, whether it goes on. `closing-check.ts` checks the final files, `verdict.ts`
// judges whether it has succeeded, and `report.ts` tells the person.

import type {
	AgentBeforeSettleEvent,
	ExtensionContext,
	SessionBoundaryDraft,
	TurnEndEvent,
} from "@earendil-works/pi-coding-agent";
import { refreshStashes } from "../completion/find-stashes.ts";
import { isOptional } from "../list/marks.ts";
import { takeDueNote } from "../model/notes.ts";
import { translate } from "../settings/languages.ts";
import type { ActiveRun } from "../store/active-run.ts";
import type { Change } from "../store/changes.ts";
import { NOTE_ENTRY, type RunMessage, runMessage } from "../store/entries.ts";
import { callsIn } from "../store/knowledge.ts";
import { park } from "../store/park.ts";
import { undoRevert } from "../store/save-change.ts";
import { durationText, truncate } from "../text.ts";
import { notify } from "../ui/notify.ts";
import { type Task, TOOL_NAME } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { createClosingCheck } from "./closing-check.ts";
import { setAsideBetweenTurns } from "./commits-after-run.ts";
import { concludeRun } from "./end.ts";
import type { LoopFinding } from "./loops.ts";
import {
	asEntry,
	CLOSING_REQUEST,
	continueMessage,
	LOOP_REASONS,
	LOOP_WARNING,
	lastWords,
	RETRY_MESSAGE,
	startMessage,
} from "./messages.ts";
import { followProgress } from "./progress.ts";
import { writeQuestionsToFile } from "./questions.ts";
import { createRetries, isKeyRefused } from "./retries.ts";
import type { RunEnd, RunState, StopReason } from "./state.ts";
import { acceptsContextEdits } from "./trim-safety.ts";

/** What happens next: the run ends, or goes on with these entries added to the session. */
export type Step = { end: RunEnd } | { entries: SessionBoundaryDraft[] };

/** One run of the list. `pi/run-handlers.ts` tells it of each turn, and it decides what happens next. */
export interface Run extends ActiveRun {
	hasBegun(): boolean;
	hasSucceeded(): boolean;
	/** Returns the first message to the model. */
	begin(): RunMessage;
	onChange(change: Change): void;
	/** The reason to end the run, if there is nothing left to ask of the model. */
	reasonToEnd(ctx: ExtensionContext): Promise<RunEnd | undefined>;
	/** The seconds that a `bash` call may take, given the timeout that it asks for, if any. */
	timeoutFor(asked: unknown): number;
	/** Sits out a pause of `--wait`, if one is due. Returns a reason if the request that follows must not be sent. */
	beforeTurn(ctx: ExtensionContext): Promise<RunEnd | undefined>;
	afterTurn(turn: TurnEndEvent, ctx: ExtensionContext): Promise<Step>;
	/** The model has stopped, or its request has failed. */
	afterStop(outcome: AgentBeforeSettleEvent["outcome"], ctx: ExtensionContext): Promise<Step>;
	end(ctx: ExtensionContext, why: RunEnd): Promise<void>;
}

const withEntries = (entries: SessionBoundaryDraft[], step: Step): Step =>
	"end" in step ? step : { entries: [...entries, ...step.entries] };

export function createRun(state: RunState): Run {
	const { store, config, completion, assignments, budget, trimmer } = state;
	const closingCheck = createClosingCheck(state);
	const progress = followProgress(state);
	const { stalls, loops } = progress;
	const retries = createRetries(state.options.wait);
	/** Aborts when the run ends, with its `RunEnd` as the reason. */
	const ended = new AbortController();
	let hasBegun = false;
	let hasSucceeded = false;
	let ending: Promise<void> | undefined;
	/** The task that was current when this turn began. */
	let taskOfTurn: Task | undefined;

	function limitReached(ctx: ExtensionContext): StopReason | undefined {
		if (completion.halt) return completion.halt.why;
		if (closingCheck.hasFailedTooOften()) return "unchecked";
		if (stalls.hasParkedTooMany()) return "parked";
		return budget.exceeded(ctx);
	}

	/** Sends the model to the current task or, if there is none, to the closing check. */
	function continueStep(): Step {
		if (!hasBegun) return { entries: [asEntry(run.begin())] };
		const note = takeDueNote(store.journal, run);
		const task = state.currentTask();
		if (task) assignments.onSentBack(task);
		else closingCheck.onCallRequested();
		const request = runMessage(task ? continueMessage(task, run.takeTaskDetails(task)) : CLOSING_REQUEST);
		const messages = note ? [{ customType: NOTE_ENTRY, display: false, ...note }, request] : [request];
		return { entries: messages.map(asEntry) };
	}

	async function continueOrEnd(ctx: ExtensionContext): Promise<Step> {
		const why = (await run.reasonToEnd(ctx)) ?? limitReached(ctx);
		return why ? { end: why } : continueStep();
	}

	async function parkAndMoveOn({ id }: Task, reason: string, ctx: ExtensionContext): Promise<Step> {
		await park(store, ctx, [id], reason);
		const stashed = await setAsideBetweenTurns(completion, ctx);
		await progress.record(ctx);
		stalls.moveOn();
		return withEntries(stashed, await continueOrEnd(ctx));
	}

	async function breakLoop(finding: LoopFinding, ctx: ExtensionContext): Promise<Step> {
		if (finding === "warn") return { entries: [asEntry(runMessage(LOOP_WARNING))] };
		if (taskOfTurn && finding !== "noProgress") return parkAndMoveOn(taskOfTurn, LOOP_REASONS[finding], ctx);
		return { end: (await run.reasonToEnd(ctx)) ?? "looping" };
	}

	/** The pause itself is in `beforeTurn`, since only there can it be aborted. */
	async function retryOrEnd(ctx: ExtensionContext): Promise<Step> {
		// The model's last words are not worth a wait.
		if ((await run.reasonToEnd(ctx)) === "done") return { end: "done" };
		const error = store.read(ctx).model.reply?.errorMessage ?? "";
		const ms = isKeyRefused(error) ? undefined : retries.planPause();
		if (ms === undefined) return { end: "error" };
		const why = limitReached(ctx);
		if (why) return { end: why };
		const cause = truncate(sanitizeTerminalText(error), 200);
		notify(ctx, translate("run.pausing", { cause, time: durationText(ms) }), "warning");
		return { entries: [asEntry(hasBegun ? runMessage(RETRY_MESSAGE) : run.begin())] };
	}

	async function stepAfter(turn: TurnEndEvent, ctx: ExtensionContext): Promise<Step> {
		if (turn.toolResults.some(({ toolName }) => toolName !== TOOL_NAME)) {
			stalls.onWork();
			state.tried.add(state.currentTask()?.id ?? 0);
		}
		const { reply } = store.read(ctx).model;
		const loop = loops.afterTurn(taskOfTurn?.id, callsIn(reply));
		const settled = await progress.record(ctx);
		const limit = turn.toolResults.length > 0 && limitReached(ctx);
		if (limit) return { end: completion.halt?.why ?? (await run.reasonToEnd(ctx)) ?? limit };
		if (loop && !(taskOfTurn && settled.includes(taskOfTurn.id))) return breakLoop(loop, ctx);
		// The model can change during a run.
		if (!ctx.model || !acceptsContextEdits(ctx.model)) return { entries: [] };
		// A trim loses the prompt cache, and after the last task there are no more requests for it to pay off in.
		if (!hasBegun || config.trimAfter === 0 || (settled.length > 0 && !state.currentTask())) return { entries: [] };
		return { entries: trimmer.afterTurn(turn, store.journal.list, settled) };
	}

	async function endOnce(ctx: ExtensionContext, cause: RunEnd): Promise<void> {
		// Then the commits stay open until the model stops (`pi/supervise.ts`).
		const doesModelGoOn = (cause === "prompt" || cause === "off") && !ctx.isIdle();
		try {
			await undoRevert(store, ctx);
			if (!doesModelGoOn) await completion.commits?.close(ctx);
			await writeQuestionsToFile(store, ctx);
			await refreshStashes(store, ctx);
			await progress.record(ctx);
			const verdict = await state.verdict(ctx);
			store.run = undefined;
			ended.abort(cause);
			hasSucceeded = concludeRun(state, cause, verdict, ctx).reason === "done";
		} finally {
			if (!doesModelGoOn) completion.commits = undefined;
		}
	}

	const run: Run = {
		isStarting: false,
		heldIn: assignments.heldIn,
		offeredIn: assignments.offeredIn,
		wasCompletedByModel: assignments.wasCompletedByModel,
		takeTaskDetails: assignments.takeTaskDetails,
		onPlanRestated: assignments.onPlanRestated,
		closeIfDue: closingCheck.closeIfDue,
		hasBegun: () => hasBegun,
		hasSucceeded: () => hasSucceeded,
		begin() {
			hasBegun = true;
			if (!state.currentTask()) closingCheck.onCallRequested();
			run.onPlanRestated();
			return startMessage(store.journal, run, state.commitLines);
		},
		onChange(change) {
			assignments.onChange(change);
			progress.onChange(change);
		},
		async reasonToEnd(ctx) {
			if (state.currentTask()) return undefined;
			await undoRevert(store, ctx);
			const verdict = await state.verdict(ctx);
			const { tasks, isFileReadable, isWorkDone, isSuccess } = verdict;
			if (isSuccess) return "done";
			if (isWorkDone) return closingCheck.mayRequestCall(verdict) ? undefined : "unchecked";
			if (!isFileReadable) return "unreadable";
			return tasks.some(({ outcome }) => outcome === "open" || outcome === "waiting") ? "stuck" : "incomplete";
		},
		timeoutFor(asked) {
			const secondsLeft = Math.max(1, Math.ceil(budget.msLeft() / 1000));
			return Math.min(typeof asked === "number" && asked > 0 ? asked : config.checkSeconds, secondsLeft);
		},
		isOutOfTime: budget.isOutOfTime,
		async beforeTurn(ctx) {
			run.isStarting = false;
			const signal = AbortSignal.any([ended.signal, ctx.signal ?? ended.signal]);
			const hasPaused = await retries.pause(budget.msLeft(), signal);
			taskOfTurn = state.currentTask();
			if (!hasPaused) return undefined;
			// If the person's prompt ended the run, the request goes ahead so that the prompt is answered.
			if (ended.signal.aborted) return ended.signal.reason === "prompt" ? undefined : "off";
			return budget.exceeded(ctx);
		},
		async afterTurn(turn, ctx) {
			retries.onSuccess();
			await store.refresh(ctx);
			return withEntries(await setAsideBetweenTurns(completion, ctx), await stepAfter(turn, ctx));
		},
		async afterStop(outcome, ctx) {
			if (outcome === "aborted") return { end: outcome };
			if (outcome === "error") return retryOrEnd(ctx);
			await progress.record(ctx);
			const stoppedOn = state.currentTask();
			// A turn that began before the run did is no stop on the run's task.
			if (!hasBegun || !stoppedOn) return continueOrEnd(ctx);
			if (assignments.skipIfOptional(stoppedOn)) {
				stalls.moveOn();
				completion.commits?.setAsides.onSkipped(stoppedOn);
				return withEntries(await setAsideBetweenTurns(completion, ctx), await continueOrEnd(ctx));
			}
			const reaction = stalls.afterStop(stoppedOn.id);
			if (reaction === "limit") return { end: reaction };
			const shouldPark = reaction === "park" && !isOptional(stoppedOn);
			return shouldPark ? parkAndMoveOn(stoppedOn, lastWords(store.journal), ctx) : continueOrEnd(ctx);
		},
		end(ctx, cause) {
			ending ??= endOnce(ctx, cause);
			return ending;
		},
	};
	return run;
}
