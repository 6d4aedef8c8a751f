import type {
	AgentBeforeSettleEvent,
	ExtensionAPI,
	ExtensionContext,
	SessionBoundaryDraft,
	TurnEndEvent,
} from "@earendil-works/pi-coding-agent";
import { stateOf } from "../list/marks.ts";
import { currentTask, findTasks, formatIds, isOpen, isWorkable, type List } from "../list/tasks.ts";
import { takeDueNote } from "../model/notes.ts";
import { inScope, taskBriefing } from "../model/scope.ts";
import type { Config } from "../settings/config.ts";
import { translate } from "../settings/languages.ts";
import type { Change } from "../store/changes.ts";
import { NOTE_ENTRY } from "../store/entries.ts";
import { park } from "../store/park.ts";
import type { ActiveRun, Store } from "../store/store.ts";
import { notify } from "../ui/notify.ts";
import { namesOf } from "../ui/task-text.ts";
import { type Task, TOOL_NAME } from "../upstream/schema.ts";
import {
	continueMessage,
	ignoredEditMessage,
	lastWords,
	type RunMessage,
	runMessage,
	startMessage,
} from "./messages.ts";
import { RECORD_ENTRY, type RunOptions, type RunRecord } from "./record.ts";
import { progressLines, type Spent, summaryLines } from "./report.ts";
import { createStallDetector, MOST_FRUITLESS } from "./stalls.ts";
import { allGiven, follow, isAllDone, outcomeOf, type Tally } from "./tally.ts";
import { createTrimmer } from "./trim.ts";

type Bound = "parked" | "limit" | "minutes" | "cost";
export type RunEnd = "done" | "incomplete" | "stuck" | Bound | "aborted" | "error" | "prompt" | "off";

const EXIT = { error: 1, unfinished: 2 };

export interface RunSession {
	pi: ExtensionAPI;
	store: Store;
	config: Config;
}

/** What happens next: the run ends, or goes on with these entries added to the session. */
export type Step = { end: RunEnd } | { entries: SessionBoundaryDraft[] };

/** Where one run of the list stands, and what it does next. */
export interface Run extends ActiveRun {
	hasBegun(): boolean;
	/** Gives the first message to the model. */
	begin(): RunMessage;
	onChange(change: Change, ctx: ExtensionContext): void;
	spend(cost: number): void;
	/** Why there is nothing to work on, if so. */
	lackOfWork(): RunEnd | undefined;
	afterTurn(turn: TurnEndEvent, ctx: ExtensionContext): Promise<Step>;
	/** The model has stopped, or its request has failed. */
	afterStop(outcome: AgentBeforeSettleEvent["outcome"], ctx: ExtensionContext): Promise<Step>;
	end(ctx: ExtensionContext, why: RunEnd): Promise<void>;
	record(): RunRecord;
}

export function createRun(
	{ pi, store, config }: RunSession,
	options: RunOptions,
	tally: Tally,
	{ cwd }: ExtensionContext,
): Run {
	const trimmer = createTrimmer(config.trimAfter, cwd);
	let hasBegun = false;
	const stalls = createStallDetector();
	const began = Date.now();
	let cost = 0;
	let reported: Spent = { ms: 0, cost: 0 };
	const spent = (): Spent => ({ ms: Date.now() - began, cost });
	const ended: number[] = [];
	/** What the model has been told of each task beside its subject. */
	const briefings = new Map<number, string>();
	const settledOnce = new Set<number>();
	/** With `--only`, the model's own new tasks belong to the work as well. */
	const scope = options.only && new Set(tally.given.keys());
	const left = (): List => inScope(store.journal.list, run);

	function markTried(): void {
		const given = tally.given.get(currentTask(left())?.id ?? 0);
		if (given) given.isTried = true;
	}

	function countSettled({ ids, before, after, by }: Change): void {
		const [was, is] = [findTasks(before, ids), findTasks(after, ids)];
		for (const id of ids) {
			const [old, task] = [was.get(id), is.get(id)];
			if (!old && by === "model") scope?.add(id);
			if ((task && isWorkable(task)) || (old && task && stateOf(old) === stateOf(task))) continue;
			const isGiven = tally.given.has(id) && !settledOnce.has(id);
			settledOnce.add(id);
			ended.push(id);
			stalls.onSettled({ isGiven, isParkedByRun: by === "run" });
		}
	}

	function boundReached(): Bound | undefined {
		if (stalls.hasParkedTooMany()) return "parked";
		if (options.minutes && spent().ms >= options.minutes * 60_000) return "minutes";
		return options.cost && cost >= options.cost ? "cost" : undefined;
	}

	const run: Run = {
		checks: options.checks,
		takeBriefing(task) {
			const lines = taskBriefing(task);
			if (!task || briefings.get(task.id) === lines.join()) return [];
			briefings.set(task.id, lines.join());
			return lines;
		},
		onPlanRestated() {
			briefings.clear();
			run.takeBriefing(currentTask(left()));
		},
		isStarting: false,
		onIgnoredEdit(ids, ctx) {
			notify(ctx, translate("run.ignoredEdit", { ids: formatIds(ids) }), "warning");
			// After the model's last word, a message would keep print mode from showing that.
			if (store.journal.model.unanswered.length > 0)
				pi.sendMessage(runMessage(ignoredEditMessage(ids)), { triggerTurn: false });
		},
		hasBegun: () => hasBegun,
		begin() {
			hasBegun = true;
			run.onPlanRestated();
			return startMessage(store.journal, run);
		},
		isInScope: ({ id }) => scope?.has(id) ?? true,
		onChange(change, ctx) {
			countSettled(change);
			const given = follow(tally, change, !scope);
			if (given.length === 0 || ctx.hasUI) return;
			const [last, now] = [reported, spent()];
			reported = now;
			for (const line of progressLines(tally, given, { ms: now.ms - last.ms, cost: now.cost - last.cost }))
				notify(ctx, line);
		},
		spend(amount) {
			cost += amount;
		},
		lackOfWork() {
			const list = left();
			if (currentTask(list)) return undefined;
			if (list.tasks.some(isOpen)) return "stuck";
			return isAllDone(tally) ? "done" : "incomplete";
		},
		async afterTurn(turn) {
			if (turn.toolResults.some(({ toolName }) => toolName !== TOOL_NAME)) {
				stalls.onWork();
				markTried();
			}
			const bound = turn.toolResults.length > 0 && boundReached();
			if (bound) return { end: run.lackOfWork() ?? bound };
			const ids = ended.splice(0);
			// After the last task, no request is left to pay for the cache that a trim would lose.
			if (!hasBegun || config.trimAfter === 0 || (ids.length > 0 && run.lackOfWork())) return { entries: [] };
			return { entries: trimmer.afterTurn(turn, store.journal.list, ids) };
		},
		async afterStop(outcome, ctx) {
			if (outcome !== "completed") return { end: outcome };
			const stoppedOn = currentTask(left());
			// A turn that was under way when the run was asked for is no stop.
			const reaction = hasBegun && stoppedOn && stalls.afterStop(stoppedOn.id);
			if (reaction === "limit") return { end: reaction };
			if (stoppedOn && reaction === "park") {
				await park(store, ctx, [stoppedOn.id], lastWords(store.journal));
				stalls.moveOn();
			}
			const why = run.lackOfWork() ?? boundReached();
			if (why) return { end: why };
			if (!hasBegun) return { entries: [{ type: "custom_message", ...run.begin() }] };
			const note = takeDueNote(store.journal, run);
			const task = currentTask(left());
			const messages = [
				...(note ? [{ customType: NOTE_ENTRY, display: false, ...note }] : []),
				runMessage(continueMessage(task, run.takeBriefing(task))),
			];
			return { entries: messages.map((message) => ({ type: "custom_message", ...message })) };
		},
		record() {
			const tasksThatAre = (...outcomes: string[]): Task[] =>
				allGiven(tally).flatMap((given) => (outcomes.includes(outcomeOf(given)) ? given.task : []));
			const lost = tasksThatAre("dropped", "gone").map(({ description: _long, ...task }) => task);
			return { options, open: tasksThatAre("open", "untried", "waiting").map(({ id }) => id), lost };
		},
		async end(ctx, why) {
			// A box that was ticked at the last moment is still subject to its check.
			await store.refresh(ctx);
			if (store.run !== run) return;
			store.run = undefined;
			if (!ctx.hasUI && why === "error") process.exitCode = EXIT.error;
			// An earlier command's error outranks unfinished work.
			if (!ctx.hasUI && !isAllDone(tally)) process.exitCode ||= EXIT.unfinished;
			pi.appendEntry(RECORD_ENTRY, run.record());
			const tokens = trimmer.tokensTrimmed();
			const lines = [
				translate(`run.${why}`, { tasks: namesOf(left().tasks.filter(isOpen)), most: MOST_FRUITLESS }),
				...summaryLines(tally, spent(), store.journal.list),
				...(tokens > 0 ? [translate("run.trimmed", { tokens })] : []),
			];
			notify(ctx, lines.join("\n"), ["done", "off", "prompt"].includes(why) ? "info" : "warning");
		},
	};
	return run;
}
