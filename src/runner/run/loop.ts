// After each turn, and whenever the model stops, this decides whether the run goes on.

import type { ToolCall } from "@earendil-works/pi-ai";
import { isContextOverflow } from "@earendil-works/pi-ai";
import type {
	AgentBeforeSettleEvent,
	ExtensionContext,
	SessionBoundaryDraft,
	TurnEndEvent,
} from "@earendil-works/pi-coding-agent";
import type { RunEnd, StopReason, Task } from "../../host.ts";
import { isOptional } from "../../list/marks.ts";
import { takeDueNote } from "../../model/notes.ts";
import { translate } from "../../settings/languages.ts";
import type { HiddenMessage } from "../../store/entries.ts";
import { hiddenMessage, NOTE_ENTRY } from "../../store/entries.ts";
import { callsIn } from "../../store/knowledge.ts";
import { truncate } from "../../text.ts";
import { notify } from "../../ui/notify.ts";
import { TOOL_NAME } from "../../upstream/schema.ts";
import { sanitizeTerminalText } from "../../upstream/text.ts";
import type { Ending } from "../state/outcome.ts";
import { park } from "../state/store.ts";
import { durationText } from "../state/text.ts";
import { MAX_CLOSING_ATTEMPTS, mayRequestCall, noteCallRequested } from "./closing-check.ts";
import {
	asEntry,
	CLOSING_REQUEST,
	continueMessage,
	JOBS_MESSAGE,
	LOOP_REASONS,
	LOOP_WARNING,
	lastWords,
	RETRY_MESSAGE,
	startMessage,
} from "./messages.ts";
import { countProgress } from "./progress.ts";
import { isKeyRefused } from "./retries.ts";
import type { Run } from "./run.ts";
import type { LoopFinding } from "./stuck.ts";
import { acceptsContextEdits } from "./trim.ts";

/** What happens next: the run ends, or goes on with these entries added to the session. */
export type Step = { end: Ending } | { entries: SessionBoundaryDraft[] };

const ends = (why: RunEnd): Step => ({ end: { why } });
const withEntries = (entries: SessionBoundaryDraft[], step: Step): Step =>
	"end" in step ? step : { entries: [...entries, ...step.entries] };

/** Turns a queued run on, and returns its first message to the model. */
export function firstMessage(run: Run): HiddenMessage {
	if (run.phase === "queued") run.enter("on");
	run.hints.isInEarlierAnswer = false;
	const hasTask = run.currentTask() !== undefined;
	if (!hasTask) noteCallRequested(run);
	const { above, below } = run.linesAroundPlan(true);
	return startMessage(run.store.journal, run, { above: [...above, ...run.leftWorkLines], below }, hasTask);
}

/** The reason to end the run, if there is nothing left to ask of the model. */
export async function reasonToEnd(run: Run, ctx: ExtensionContext): Promise<RunEnd | undefined> {
	if (run.currentTask()) return undefined;
	await run.store.reverts.undo(ctx);
	const verdict = await run.verdict(ctx);
	const { tasks, isFileReadable, isWorkDone, isSuccess } = verdict;
	if (isSuccess) return "done";
	if (isWorkDone) return mayRequestCall(run, verdict) ? undefined : "unchecked";
	if (!isFileReadable) return "unreadable";
	return tasks.some(({ result }) => result === "open" || result === "waiting") ? "stuck" : "incomplete";
}

function limitReached(run: Run, ctx: ExtensionContext): StopReason | undefined {
	if (run.closing.failures >= MAX_CLOSING_ATTEMPTS) return "unchecked";
	return run.stalls.hasParkedTooMany() ? "parked" : run.exceededBudget(ctx);
}

/** Between turns no tool is running. Returns what to tell the model. */
async function setAsideIfDue({ setAsides }: Run, ctx: ExtensionContext): Promise<SessionBoundaryDraft[]> {
	return ((await setAsides?.ifDue(ctx)) ?? []).map((line) => asEntry(hiddenMessage(line)));
}

/** Ends the run, or sends the model to the current task or, if there is none, to the closing check. */
async function continueOrEnd(run: Run, ctx: ExtensionContext): Promise<Step> {
	const why = (await reasonToEnd(run, ctx)) ?? limitReached(run, ctx);
	if (why) return ends(why);
	if (run.phase === "queued") return { entries: [asEntry(firstMessage(run))] };
	const note = takeDueNote(run.store.journal, run.store.extension);
	const task = run.currentTask();
	if (!task) noteCallRequested(run);
	else if (isOptional(task)) run.optional.sentBack.add(task.id);
	const request = hiddenMessage(task ? continueMessage(task, run.takeTaskDetails(task)) : CLOSING_REQUEST);
	const messages = note ? [{ customType: NOTE_ENTRY, display: false, ...note }, request] : [request];
	return { entries: messages.map(asEntry) };
}

async function parkAndMoveOn(run: Run, { id }: Task, reason: string, ctx: ExtensionContext): Promise<Step> {
	await park(run.store, ctx, [id], reason);
	const stashed = await setAsideIfDue(run, ctx);
	await countProgress(run, ctx);
	run.stalls.moveOn();
	return withEntries(stashed, await continueOrEnd(run, ctx));
}

async function breakLoop(run: Run, finding: LoopFinding, ctx: ExtensionContext): Promise<Step> {
	if (finding === "warn") return { entries: [asEntry(hiddenMessage(LOOP_WARNING))] };
	if (run.taskOfTurn && finding !== "noProgress") return parkAndMoveOn(run, run.taskOfTurn, LOOP_REASONS[finding], ctx);
	return ends((await reasonToEnd(run, ctx)) ?? "looping");
}

/** The pause itself is in `beforeTurn`, since only there can it be aborted. */
async function retryOrEnd(run: Run, ctx: ExtensionContext): Promise<Step> {
	// The model's last words are not worth a wait.
	if ((await reasonToEnd(run, ctx)) === "done") return ends("done");
	const { reply } = run.store.read(ctx).model;
	const error = reply?.errorMessage ?? "";
	// Pi has tried to compact once, and will not again, so each retry would be as oversized as this one.
	if (reply && isContextOverflow(reply)) return { end: { why: "overflow", cause: truncate(error, 200) } };
	const ms = isKeyRefused(error) ? undefined : run.retries.planPause(run.options.wait);
	if (ms === undefined) return ends("error");
	const why = limitReached(run, ctx);
	if (why) return ends(why);
	const cause = truncate(sanitizeTerminalText(error), 200);
	notify(ctx, translate("run.pausing", { cause, time: durationText(ms) }), "warning");
	return { entries: [asEntry(run.phase === "queued" ? firstMessage(run) : hiddenMessage(RETRY_MESSAGE))] };
}

/** A call after the message's last `todo` call is work on the task that came next. */
function noteTried(run: Run, calls: ToolCall[]): void {
	if (calls.every(({ name }) => name === TOOL_NAME)) return;
	run.stalls.onWork();
	if (calls[0].name !== TOOL_NAME) run.tried.add(run.taskOfTurn?.id ?? 0);
	if (calls.at(-1)?.name !== TOOL_NAME) run.tried.add(run.currentTask()?.id ?? 0);
}

async function stepAfter(run: Run, turn: TurnEndEvent, ctx: ExtensionContext): Promise<Step> {
	const { store, config, taskOfTurn } = run;
	const calls = callsIn(store.read(ctx).model.reply);
	noteTried(run, calls);
	const loop = run.loops.afterTurn(taskOfTurn?.id, calls);
	const settled = await countProgress(run, ctx);
	const limit = turn.toolResults.length > 0 && limitReached(run, ctx);
	if (limit) return ends((await reasonToEnd(run, ctx)) ?? limit);
	// Asking again and again how a background job is doing is no loop.
	const isExcused =
		(taskOfTurn && settled.includes(taskOfTurn.id)) || (run.jobs.running.size > 0 && loop !== "noProgress");
	if (loop && !isExcused) return breakLoop(run, loop, ctx);
	// The model can change during a run.
	const mayTrim = run.phase === "on" && config.trimAfter > 0 && ctx.model && acceptsContextEdits(ctx.model);
	// A trim loses the prompt cache, and after the last task there are no more requests for it to pay off in.
	if (!mayTrim || (settled.length > 0 && !run.currentTask())) return { entries: [] };
	return { entries: run.trimmer.afterTurn(turn, store.journal.list, settled) };
}

/** Sits out a pause of `--wait`, if one is due. Returns a reason if the request that follows must not be sent. */
export async function beforeTurn(run: Run, ctx: ExtensionContext): Promise<RunEnd | undefined> {
	const hasPaused = await run.retries.pause(run.msLeft(), ctx.signal);
	run.taskOfTurn = run.currentTask();
	return hasPaused ? run.exceededBudget(ctx) : undefined;
}

export async function afterTurn(run: Run, turn: TurnEndEvent, ctx: ExtensionContext): Promise<Step> {
	run.retries.onSuccess();
	await run.store.refresh(ctx);
	return withEntries(await setAsideIfDue(run, ctx), await stepAfter(run, turn, ctx));
}

/** The model has stopped, or its request has failed. */
export async function afterStop(
	run: Run,
	outcome: AgentBeforeSettleEvent["outcome"],
	ctx: ExtensionContext,
): Promise<Step> {
	if (outcome === "aborted") return ends(outcome);
	if (outcome === "error") return retryOrEnd(run, ctx);
	await countProgress(run, ctx);
	// The news that ended the wait for a job has brought the model no message. Its next stop is waited out again.
	if (run.jobs.running.size > 0) return { entries: [asEntry(hiddenMessage(JOBS_MESSAGE))] };
	if (run.hints.endsAtNextStop) return ends("prompt");
	const stoppedOn = run.currentTask();
	// A turn that began before the run did is no stop on the run's task.
	if (run.phase === "queued" || !stoppedOn) return continueOrEnd(run, ctx);
	if (run.optional.sentBack.has(stoppedOn.id)) {
		run.optional.skipped.add(stoppedOn.id);
		run.stalls.moveOn();
		run.setAsides?.onSkipped(stoppedOn);
		return withEntries(await setAsideIfDue(run, ctx), await continueOrEnd(run, ctx));
	}
	const reaction = run.stalls.afterStop(stoppedOn.id);
	if (reaction === "limit") return ends(reaction);
	const shouldPark = reaction === "park" && !isOptional(stoppedOn);
	return shouldPark ? parkAndMoveOn(run, stoppedOn, lastWords(run.store.journal), ctx) : continueOrEnd(run, ctx);
}
