// `run/` is `/todos run`, which keeps the model working until the list is done or it gets no further. `start.ts` begins
// a run. This file decides, after each turn, whether it goes on. `closing-check.ts` checks the final files, `verdict.ts`
// judges whether it has succeeded, and `outcome.ts` says how it ended.

import { isContextOverflow, type ToolCall } from "@earendil-works/pi-ai";
import type {
	AgentBeforeSettleEvent,
	ExtensionContext,
	SessionBoundaryDraft,
	TurnEndEvent,
} from "@earendil-works/pi-coding-agent";
import type { RunEnd, StopReason, Task } from "../../host.ts";
import { isOptional } from "../../list/marks.ts";
import { takeDueNote } from "../../model/notes.ts";
import { todoCallsIn } from "../../model/other-writers.ts";
import { translate } from "../../settings/languages.ts";
import type { Change } from "../../store/changes.ts";
import { type Aside, aside, NOTE_ENTRY } from "../../store/entries.ts";
import { callsIn } from "../../store/knowledge.ts";
import type { LinesAround } from "../../text.ts";
import { truncate } from "../../text.ts";
import { notify } from "../../ui/notify.ts";
import { TOOL_NAME } from "../../upstream/schema.ts";
import { sanitizeTerminalText } from "../../upstream/text.ts";
import { takeUpLeftWork } from "../commits/set-aside.ts";
import type { RunInHand } from "../completion/completer.ts";
import type { RunControl } from "../completion/state.ts";
import { asksToComplete } from "../completion/tool-events.ts";
import { makesCommits, mayMoveRefs, onlyCommits } from "../git/verbs.ts";
import { park } from "../state/store.ts";
import { durationText } from "../state/text.ts";
import { createClosingCheck } from "./closing-check.ts";
import { followHints, type Hints } from "./hints.ts";
import {
	asEntry,
	CLOSING_REQUEST,
	continueMessage,
	LOOP_REASONS,
	LOOP_WARNING,
	lastWords,
	RETRY_MESSAGE,
	runRules,
	startMessage,
} from "./messages.ts";
import { followProgress, type Progress } from "./progress.ts";
import { createRetries, isKeyRefused, type Retries } from "./retries.ts";
import type { Ending, RunState } from "./state.ts";
import type { LoopFinding } from "./stuck.ts";
import { acceptsContextEdits } from "./trim.ts";

/** What happens next: the run ends, or goes on with these entries added to the session. */
export type Step = { end: Ending } | { entries: SessionBoundaryDraft[] };

/** One run of the list. `life/events.ts` tells it of each turn, and it decides what happens next. */
export interface Run extends RunInHand {
	state: RunState;
	hints: Hints;
	progress: Progress;
	retries: Retries;
	hasBegun(): boolean;
	/** What goes with the plan when the model is sent that again. */
	linesAroundPlan(): LinesAround;
	/** Deals with the work that the last run left. Returns the files that stay as work on the task in hand. */
	takeUpLeftWork(ctx: ExtensionContext): Promise<string[]>;
	/** Returns the first message to the model. */
	begin(): Aside;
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
}

const ends = (why: RunEnd): Step => ({ end: { why } });

const withEntries = (entries: SessionBoundaryDraft[], step: Step): Step =>
	"end" in step ? step : { entries: [...entries, ...step.entries] };

export function createRun(state: RunState, control: RunControl, isAnswering: boolean): Run {
	const { store, config, life, assignments, budget, trimmer } = state;
	const closingCheck = createClosingCheck(state, control);
	const progress = followProgress(state);
	const { stalls, loops } = progress;
	const retries = createRetries(state.options.wait);
	const hints = followHints(state, isAnswering);
	let hasBegun = false;
	/** What the first message says of the work that the last run left. */
	let leftWorkLines: string[] = [];
	/** The task that was current when this turn began. */
	let taskOfTurn: Task | undefined;

	function limitReached(ctx: ExtensionContext): StopReason | undefined {
		if (closingCheck.hasFailedTooOften()) return "unchecked";
		if (stalls.hasParkedTooMany()) return "parked";
		return budget.exceeded(ctx);
	}

	/** Between turns no tool is running. Returns what to tell the model. */
	async function setAsideIfDue(ctx: ExtensionContext): Promise<SessionBoundaryDraft[]> {
		const lines = (await state.commits?.setAsides.ifDue(ctx)) ?? [];
		return lines.map((line) => asEntry(aside(line)));
	}

	/** Sends the model to the current task or, if there is none, to the closing check. */
	function continueStep(): Step {
		if (!hasBegun) return { entries: [asEntry(run.begin())] };
		const note = takeDueNote(store.journal, store.extension);
		const task = state.currentTask();
		if (task) assignments.onSentBack(task);
		else closingCheck.onCallRequested();
		const request = aside(task ? continueMessage(task, run.takeTaskDetails(task)) : CLOSING_REQUEST);
		const messages = note ? [{ customType: NOTE_ENTRY, display: false, ...note }, request] : [request];
		return { entries: messages.map(asEntry) };
	}

	async function continueOrEnd(ctx: ExtensionContext): Promise<Step> {
		const why = (await run.reasonToEnd(ctx)) ?? limitReached(ctx);
		return why ? ends(why) : continueStep();
	}

	async function parkAndMoveOn({ id }: Task, reason: string, ctx: ExtensionContext): Promise<Step> {
		await park(store, ctx, [id], reason);
		const stashed = await setAsideIfDue(ctx);
		await progress.record(ctx);
		stalls.moveOn();
		return withEntries(stashed, await continueOrEnd(ctx));
	}

	async function breakLoop(finding: LoopFinding, ctx: ExtensionContext): Promise<Step> {
		if (finding === "warn") return { entries: [asEntry(aside(LOOP_WARNING))] };
		if (taskOfTurn && finding !== "noProgress") return parkAndMoveOn(taskOfTurn, LOOP_REASONS[finding], ctx);
		return ends((await run.reasonToEnd(ctx)) ?? "looping");
	}

	/** The pause itself is in `beforeTurn`, since only there can it be aborted. */
	async function retryOrEnd(ctx: ExtensionContext): Promise<Step> {
		// The model's last words are not worth a wait.
		if ((await run.reasonToEnd(ctx)) === "done") return ends("done");
		const { reply } = store.read(ctx).model;
		const error = reply?.errorMessage ?? "";
		// Pi has tried to compact once, and will not again, so each retry would be as oversized as this one.
		if (reply && isContextOverflow(reply)) return { end: { why: "overflow", cause: truncate(error, 200) } };
		const ms = isKeyRefused(error) ? undefined : retries.planPause();
		if (ms === undefined) return ends("error");
		const why = limitReached(ctx);
		if (why) return ends(why);
		const cause = truncate(sanitizeTerminalText(error), 200);
		notify(ctx, translate("run.pausing", { cause, time: durationText(ms) }), "warning");
		return { entries: [asEntry(hasBegun ? aside(RETRY_MESSAGE) : run.begin())] };
	}

	async function stepAfter(turn: TurnEndEvent, ctx: ExtensionContext): Promise<Step> {
		const { reply } = store.read(ctx).model;
		noteTried(callsIn(reply));
		const loop = loops.afterTurn(taskOfTurn?.id, callsIn(reply));
		const settled = await progress.record(ctx);
		const limit = turn.toolResults.length > 0 && limitReached(ctx);
		if (limit) return ends((await run.reasonToEnd(ctx)) ?? limit);
		if (loop && !(taskOfTurn && settled.includes(taskOfTurn.id))) return breakLoop(loop, ctx);
		// The model can change during a run.
		if (!ctx.model || !acceptsContextEdits(ctx.model)) return { entries: [] };
		// A trim loses the prompt cache, and after the last task there are no more requests for it to pay off in.
		if (!hasBegun || config.trimAfter === 0 || (settled.length > 0 && !state.currentTask())) return { entries: [] };
		return { entries: trimmer.afterTurn(turn, store.journal.list, settled) };
	}

	/** A call after the message's last `todo` call is work on the task that came next. */
	function noteTried(calls: ToolCall[]): void {
		if (calls.every(({ name }) => name === TOOL_NAME)) return;
		stalls.onWork();
		if (calls[0].name !== TOOL_NAME) state.tried.add(taskOfTurn?.id ?? 0);
		if (calls.at(-1)?.name !== TOOL_NAME) state.tried.add(state.currentTask()?.id ?? 0);
	}

	const run: Run = {
		...control,
		state,
		hints,
		progress,
		retries,
		commits: state.commits,
		offer: assignments.offer,
		takeTaskDetails: assignments.takeTaskDetails,
		closeIfDue: closingCheck.closeIfDue,
		hasBegun: () => hasBegun,
		linesAroundPlan: () => ({
			above:
				hasBegun && store.journal.model.hasLostListToCompaction ? runRules(store.journal, state.commits?.rules) : [],
			below: assignments.onPlanRestated(),
		}),
		async takeUpLeftWork(ctx) {
			if (!state.commits) return [];
			const { lines, files } = await takeUpLeftWork(store, state.commits, ctx);
			state.commits.setAsides.recordTaskInHand();
			leftWorkLines = lines;
			return files;
		},
		begin() {
			hasBegun = true;
			hints.onRunBegun();
			if (!state.currentTask()) closingCheck.onCallRequested();
			const above = [...runRules(store.journal, state.commits?.rules), ...leftWorkLines];
			return startMessage(store.journal, run, { above, below: assignments.onPlanRestated() });
		},
		onChange(change) {
			assignments.onChange(change);
			progress.onChange(change);
			state.commits?.setAsides.onChange(change);
		},
		async followCommand(command) {
			// A commit in the message that completes a task is how the model gives that task's commit its title.
			const isTitle =
				makesCommits(command) &&
				onlyCommits(command) &&
				todoCallsIn(store.journal).some((call) => asksToComplete(call.arguments));
			const mayBePersonsWish = hints.mayBeWorkingForPerson() && !isTitle;
			if (!state.commits || !(mayBePersonsWish || mayMoveRefs(command))) return undefined;
			const hasMovedHead = await state.commits.onCommand(command, mayBePersonsWish);
			return async () => {
				if (await hasMovedHead()) await life.endNow({ why: "handedOver" });
			};
		},
		async reasonToEnd(ctx) {
			if (state.currentTask()) return undefined;
			await store.reverts.undo(ctx);
			const verdict = await state.verdict(ctx);
			const { tasks, isFileReadable, isWorkDone, isSuccess } = verdict;
			if (isSuccess) return "done";
			if (isWorkDone) return closingCheck.mayRequestCall(verdict) ? undefined : "unchecked";
			if (!isFileReadable) return "unreadable";
			return tasks.some(({ result }) => result === "open" || result === "waiting") ? "stuck" : "incomplete";
		},
		timeoutFor(asked) {
			const secondsLeft = Math.max(1, Math.ceil(budget.msLeft() / 1000));
			return Math.min(typeof asked === "number" && asked > 0 ? asked : config.checkSeconds, secondsLeft);
		},
		async beforeTurn(ctx) {
			const hasPaused = await retries.pause(budget.msLeft(), ctx.signal);
			taskOfTurn = state.currentTask();
			return hasPaused ? budget.exceeded(ctx) : undefined;
		},
		async afterTurn(turn, ctx) {
			retries.onSuccess();
			await store.refresh(ctx);
			return withEntries(await setAsideIfDue(ctx), await stepAfter(turn, ctx));
		},
		async afterStop(outcome, ctx) {
			if (outcome === "aborted") return ends(outcome);
			if (outcome === "error") return retryOrEnd(ctx);
			await progress.record(ctx);
			if (hints.endsAtNextStop()) return ends("prompt");
			const stoppedOn = state.currentTask();
			// A turn that began before the run did is no stop on the run's task.
			if (!hasBegun || !stoppedOn) return continueOrEnd(ctx);
			if (assignments.skipIfOptional(stoppedOn)) {
				stalls.moveOn();
				state.commits?.setAsides.onSkipped(stoppedOn);
				return withEntries(await setAsideIfDue(ctx), await continueOrEnd(ctx));
			}
			const reaction = stalls.afterStop(stoppedOn.id);
			if (reaction === "limit") return ends(reaction);
			const shouldPark = reaction === "park" && !isOptional(stoppedOn);
			return shouldPark ? parkAndMoveOn(stoppedOn, lastWords(store.journal), ctx) : continueOrEnd(ctx);
		},
	};
	return run;
}
