import type {
	AgentBeforeSettleEvent,
	ExtensionAPI,
	ExtensionContext,
	SessionBoundaryDraft,
	TurnEndEvent,
} from "@earendil-works/pi-coding-agent";
import { isOptional, stateOf } from "../list/marks.ts";
import { findTasks, isOpen, isWorkable } from "../list/tasks.ts";
import { takeDueNote } from "../model/notes.ts";
import { isDirect } from "../model/other-writers.ts";
import type { Config } from "../settings/config.ts";
import { translate } from "../settings/languages.ts";
import type { ActiveRun, CommandResult } from "../store/active-run.ts";
import type { Change } from "../store/changes.ts";
import { NOTE_ENTRY } from "../store/entries.ts";
import { callsIn } from "../store/knowledge.ts";
import { park } from "../store/park.ts";
import type { Store } from "../store/store.ts";
import type { RunOptions, Terms } from "../store/terms.ts";
import { clip } from "../text.ts";
import { notify } from "../ui/notify.ts";
import { commandsOf, namesOf } from "../ui/task-text.ts";
import { type Task, TOOL_NAME } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { createAssignments } from "./assignments.ts";
import type { Spent } from "./budget.ts";
import { createBudget } from "./budget.ts";
import { type ClosingCheck, createClosingCheck } from "./closing-check.ts";
import type { LoopFinding } from "./loops.ts";
import { createLoopDetector } from "./loops.ts";
import {
	asEntry,
	CLOSING_REQUEST,
	closingFailureLines,
	continueMessage,
	LOOP_REASONS,
	LOOP_WARNING,
	lastWords,
	RETRY_MESSAGE,
	type RunMessage,
	runMessage,
	startMessage,
} from "./messages.ts";
import { durationText, howToGoOn, progressLines, type ReportFacts, summaryLines } from "./report.ts";
import { createRetries } from "./retries.ts";
import { createStallDetector, MOST_FRUITLESS } from "./stalls.ts";
import { createTrimmer } from "./trim.ts";
import { judge, type Verdict } from "./verdict.ts";

type Limit = "parked" | "limit" | "looping" | "minutes" | "cost" | "notRun" | "unchecked";
export type RunEnd = "done" | "incomplete" | "stuck" | "unreadable" | Limit | "aborted" | "error" | "prompt" | "off";

const EXIT = { error: 1, unfinished: 2 };
/** The endings for which no task is to blame. */
const ERRORS: RunEnd[] = ["error", "notRun"];

/** These never count as success: after a prompt or `off`, the model may go on changing files. */
const UNPROVEN: RunEnd[] = [...ERRORS, "prompt", "off"];

/** Stands in while the person has cleared the list under a run. Nothing is in scope, so the run cannot succeed. */
const NO_TERMS: Terms = {
	options: { checks: [], only: [] },
	owed: new Set(),
	lost: [],
	fileEdits: [],
	isRunning: true,
};

export interface RunSession {
	pi: ExtensionAPI;
	store: Store;
	config: Config;
}

/** What happens next: the run ends, or goes on with these entries added to the session. */
export type Step = { end: RunEnd } | { entries: SessionBoundaryDraft[] };

/** One run of the list: it hears of each turn, and decides what happens next. */
export interface Run extends ActiveRun {
	hasBegun(): boolean;
	/** Gives the first message to the model. */
	begin(): RunMessage;
	onChange(change: Change): void;
	closingCheck: ClosingCheck;
	/** Why there is nothing to ask of the model, if so. */
	lackOfWork(ctx: ExtensionContext): Promise<RunEnd | undefined>;
	/** The seconds that a `bash` call may take, given the timeout that it asks for, if any. */
	timeoutFor(asked: unknown): number;
	/** Sits out a pause of `--wait`, if one is due. Gives a reason if the request that follows must not be sent. */
	beforeTurn(ctx: ExtensionContext): Promise<RunEnd | undefined>;
	afterTurn(turn: TurnEndEvent, ctx: ExtensionContext): Promise<Step>;
	/** The model has stopped, or its request has failed. */
	afterStop(outcome: AgentBeforeSettleEvent["outcome"], ctx: ExtensionContext): Promise<Step>;
	end(ctx: ExtensionContext, why: RunEnd): Promise<void>;
}

/** The tasks that these changes, taken together, have finished, dropped or made wait. */
function settledBy(changes: Change[]): number[] {
	if (changes.length === 0) return [];
	const ids = new Set(changes.flatMap((change) => change.ids));
	const [was, is] = [findTasks(changes[0].before, ids), findTasks(changes[changes.length - 1].after, ids)];
	return [...ids].filter((id) => {
		const [old, task] = [was.get(id), is.get(id)];
		return !(task && isWorkable(task)) && (old && stateOf(old)) !== (task && stateOf(task));
	});
}

export function createRun({ pi, store, config }: RunSession, options: RunOptions, startCtx: ExtensionContext): Run {
	const trimmer = createTrimmer(config.trimAfter, startCtx.cwd);
	const stalls = createStallDetector();
	const loops = createLoopDetector();
	const retries = createRetries(options.wait);
	/** Aborts when the run ends, with its `RunEnd` as the reason. */
	const ended = new AbortController();
	const closingCheck = createClosingCheck(pi, store);
	const budget = createBudget(options, startCtx);
	let hasBegun = false;
	/** Set by a call of the tool that finds the run unable to go on. The run ends with that turn. */
	let halt: { why: Limit; values: Record<string, string> } | undefined;
	let spentAtLastLine: Spent = { ms: 0, cost: 0 };
	const recentChanges: Change[] = [];
	/** The task that was current when this turn began. */
	let taskOfTurn: Task | undefined;
	const tried = new Set<number>();

	const terms = (): Terms => store.journal.terms ?? NO_TERMS;
	const assignments = createAssignments(store, () => terms().options);
	const current = (): Task | undefined => assignments.currentIn(store.journal.list);
	/** Only settling one of these is progress, since the model can add tasks and boxes for ever. */
	const unsettled = new Set(terms().owed);

	async function verdictNow(ctx: ExtensionContext): Promise<Verdict> {
		const { list } = await store.refresh(ctx);
		const isFileReadable = !list.link || (await store.linkedFile()).isReadable();
		return judge({ terms: terms(), list: store.journal.list, isFileReadable, passedChecks: closingCheck.passed() });
	}

	const factsOf = (verdict: Verdict, ctx: ExtensionContext): ReportFacts => ({
		journal: store.journal,
		terms: terms(),
		verdict,
		tried,
		spent: budget.spent(ctx),
	});

	async function printProgress(ids: number[], ctx: ExtensionContext): Promise<void> {
		const facts = factsOf(await verdictNow(ctx), ctx);
		const { ms, cost } = facts.spent;
		const lines = progressLines(ids, {
			...facts,
			spent: { ms: ms - spentAtLastLine.ms, cost: cost - spentAtLastLine.cost },
		});
		if (lines.length > 0) spentAtLastLine = facts.spent;
		for (const line of lines) notify(ctx, line);
	}

	/** Takes account of the tasks that were settled since it was last called, and gives their ids. */
	async function recordProgress(ctx: ExtensionContext): Promise<number[]> {
		const changes = recentChanges.splice(0);
		const parked = changes.flatMap(({ op, ids }) => (op === "park" ? ids : []));
		const settled = settledBy(changes);
		for (const id of settled) {
			const isGiven = unsettled.delete(id);
			stalls.onSettled({ isGiven, isParkedByRun: parked.includes(id) });
			loops.onSettled(id, isGiven);
		}
		if (settled.length > 0 && !ctx.hasUI) await printProgress(settled, ctx);
		return settled;
	}

	function limitReached(ctx: ExtensionContext): Limit | undefined {
		if (halt) return halt.why;
		if (closingCheck.hasFailedTooOften()) return "unchecked";
		if (stalls.hasParkedTooMany()) return "parked";
		return budget.exceeded(ctx);
	}

	function haltIfNotRun(command: string, { status, output }: CommandResult): void {
		if (status === "notRun") halt = { why: "notRun", values: { command: commandsOf([command]), cause: output } };
	}

	/** Sends the model to the current task or, if there is none, to the closing check. */
	function goOn(): Step {
		if (!hasBegun) return { entries: [asEntry(run.begin())] };
		const note = takeDueNote(store.journal, run);
		const task = current();
		if (task) assignments.onSentBack(task);
		else closingCheck.onCallRequested();
		const request = runMessage(task ? continueMessage(task, run.takeBriefing(task)) : CLOSING_REQUEST);
		const messages = note ? [{ customType: NOTE_ENTRY, display: false, ...note }, request] : [request];
		return { entries: messages.map(asEntry) };
	}

	async function goOnOrEnd(ctx: ExtensionContext): Promise<Step> {
		const why = (await run.lackOfWork(ctx)) ?? limitReached(ctx);
		return why ? { end: why } : goOn();
	}

	async function parkAndMoveOn({ id }: Task, reason: string, ctx: ExtensionContext): Promise<Step> {
		await park(store, ctx, [id], reason);
		await recordProgress(ctx);
		stalls.moveOn();
		return goOnOrEnd(ctx);
	}

	async function breakLoop(finding: LoopFinding, ctx: ExtensionContext): Promise<Step> {
		if (finding === "warn") return { entries: [asEntry(runMessage(LOOP_WARNING))] };
		if (taskOfTurn && finding !== "noProgress") return parkAndMoveOn(taskOfTurn, LOOP_REASONS[finding], ctx);
		return { end: (await run.lackOfWork(ctx)) ?? "looping" };
	}

	/** The pause itself is in `beforeTurn`, since only there can it be aborted. */
	function retryOrEnd(ctx: ExtensionContext): Step {
		const ms = retries.planPause();
		if (ms === undefined) return { end: "error" };
		const why = limitReached(ctx);
		if (why) return { end: why };
		const cause = clip(sanitizeTerminalText(store.read(ctx).model.reply?.errorMessage ?? ""), 200);
		notify(ctx, translate("run.pausing", { cause, time: durationText(ms) }), "warning");
		return { entries: [asEntry(hasBegun ? runMessage(RETRY_MESSAGE) : run.begin())] };
	}

	const run: Run = {
		isStarting: false,
		closingCheck,
		heldIn: assignments.heldIn,
		offeredIn: assignments.offeredIn,
		takeBriefing: assignments.takeBriefing,
		onPlanRestated: assignments.onPlanRestated,
		async runCheck(command, shell) {
			const result = await closingCheck.runCheck(command, shell);
			haltIfNotRun(command, result);
			return result;
		},
		async afterCall(shell, hasCompletedTasks) {
			// With only optional tasks left the model may stop at any time, so the closing check does not wait for them.
			const next = current();
			if (halt || (next && !(hasCompletedTasks && isOptional(next)))) return { lines: [] };
			await shell.otherToolsEnded();
			const { isWorkDone, dueChecks } = await verdictNow(shell.ctx);
			if (!isWorkDone || dueChecks.size === 0) return { lines: [] };
			const failures = await closingCheck.runAll(dueChecks, shell);
			if (failures.length === 0) return { lines: ["The closing check passed"] };
			haltIfNotRun(failures[0].command, failures[0]);
			const lines = closingFailureLines(failures);
			// A script shows the model no reply.
			if (!isDirect(store.journal, shell.callId)) pi.sendMessage(runMessage(lines.join("\n")), { triggerTurn: false });
			return { lines, hasClosingCheckFailed: true };
		},
		hasBegun: () => hasBegun,
		begin() {
			hasBegun = true;
			if (!current()) closingCheck.onCallRequested();
			run.onPlanRestated();
			return startMessage(store.journal, run);
		},
		onChange(change) {
			recentChanges.push(change);
			assignments.onChange(change);
			for (const id of change.ids) {
				if (change.by === "model") tried.add(id);
				if (change.by === "user" && id >= change.before.nextId) unsettled.add(id);
			}
		},
		async lackOfWork(ctx) {
			if (current()) return undefined;
			const { tasks, isFileReadable, isWorkDone, isSuccess } = await verdictNow(ctx);
			if (isSuccess) return "done";
			if (isWorkDone) return closingCheck.mayRequestCall() ? undefined : "unchecked";
			if (!isFileReadable) return "unreadable";
			return tasks.some(({ outcome }) => outcome === "open" || outcome === "waiting") ? "stuck" : "incomplete";
		},
		timeoutFor(asked) {
			const secondsLeft = Math.max(1, Math.ceil(budget.msLeft() / 1000));
			return Math.min(typeof asked === "number" && asked > 0 ? asked : config.checkSeconds, secondsLeft);
		},
		isOutOfTime: () => budget.msLeft() <= 0,
		async beforeTurn(ctx) {
			run.isStarting = false;
			const signal = AbortSignal.any([ended.signal, ctx.signal ?? ended.signal]);
			const hasPaused = await retries.pause(budget.msLeft(), signal);
			taskOfTurn = current();
			if (!hasPaused) return undefined;
			// After a prompt of the person's, the request is theirs.
			if (ended.signal.aborted) return ended.signal.reason === "prompt" ? undefined : "off";
			return budget.exceeded(ctx);
		},
		async afterTurn(turn, ctx) {
			retries.onSuccess();
			if (turn.toolResults.some(({ toolName }) => toolName !== TOOL_NAME)) {
				stalls.onWork();
				tried.add(current()?.id ?? 0);
			}
			const loop = loops.afterTurn(taskOfTurn?.id, callsIn(store.read(ctx).model.reply));
			const settled = await recordProgress(ctx);
			const limit = turn.toolResults.length > 0 && limitReached(ctx);
			if (limit) return { end: halt?.why ?? (await run.lackOfWork(ctx)) ?? limit };
			if (loop && !(taskOfTurn && settled.includes(taskOfTurn.id))) return breakLoop(loop, ctx);
			// After the last task, no request is left to pay for the cache that a trim would lose.
			if (!hasBegun || config.trimAfter === 0 || (settled.length > 0 && !current())) return { entries: [] };
			return { entries: trimmer.afterTurn(turn, store.journal.list, settled) };
		},
		async afterStop(outcome, ctx) {
			if (outcome === "aborted") return { end: outcome };
			if (outcome === "error") return retryOrEnd(ctx);
			await recordProgress(ctx);
			const stoppedOn = current();
			// A turn that was under way when the run was asked for is no stop, and neither is one that skips a task.
			const reaction =
				hasBegun && stoppedOn && !assignments.skipIfOptional(stoppedOn) && stalls.afterStop(stoppedOn.id);
			if (reaction === "limit") return { end: reaction };
			const shouldPark = stoppedOn && reaction === "park" && !isOptional(stoppedOn);
			return shouldPark ? parkAndMoveOn(stoppedOn, lastWords(store.journal), ctx) : goOnOrEnd(ctx);
		},
		async end(ctx, cause) {
			await recordProgress(ctx);
			const verdict = await verdictNow(ctx);
			if (store.run !== run) return;
			// The file may have changed since the reason to end was found, so only this verdict can make it "done".
			let why: RunEnd = cause === "done" ? "incomplete" : cause;
			if (verdict.isSuccess && !UNPROVEN.includes(cause)) why = "done";
			const facts = factsOf(verdict, ctx);
			const remaining = why === "done" ? undefined : store.journal.terms;
			store.run = undefined;
			ended.abort(cause);
			// An earlier command's error outranks unfinished work.
			if (!ctx.hasUI && why !== "done")
				process.exitCode = ERRORS.includes(why) ? EXIT.error : process.exitCode || EXIT.unfinished;
			store.saveTerms(ctx, remaining && { ...remaining, isRunning: false });
			const tokens = trimmer.tokensTrimmed();
			const open = verdict.tasks.map(({ task }) => task).filter(isOpen);
			const lines = [
				translate(
					why === "done" && verdict.tasks.some(({ outcome }) => outcome === "leftOut")
						? "run.requiredDone"
						: `run.${why}`,
					{
						tasks: namesOf(open),
						most: MOST_FRUITLESS,
						commands: commandsOf([...verdict.dueChecks.keys()]),
						...halt?.values,
					},
				),
				...summaryLines(facts),
				...(tokens > 0 ? [translate("run.trimmed", { tokens })] : []),
				...(remaining ? [howToGoOn(remaining)] : []),
			];
			notify(ctx, lines.join("\n"), ["done", "off", "prompt"].includes(why) ? "info" : "warning");
		},
	};
	return run;
}
