import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { stateOf } from "../list/marks.ts";
import { currentTask, findTasks, isOpen, isWorkable, type List } from "../list/tasks.ts";
import { inScope, taskBriefing } from "../model/scope.ts";
import { translate } from "../settings/languages.ts";
import type { Change } from "../store/changes.ts";
import { park } from "../store/park.ts";
import type { Running, Store } from "../store/store.ts";
import { namesOf } from "../ui/task-text.ts";
import type { Task } from "../upstream/schema.ts";
import { lastWords } from "./messages.ts";
import { createPatience, MOST_FRUITLESS } from "./patience.ts";
import type { RunOptions, RunRecord } from "./record.ts";
import { progressLines, type Spent, summaryLines } from "./report.ts";
import { allGiven, follow, isAllDone, outcomeOf, type Tally } from "./tally.ts";

type Bound = "parked" | "limit" | "minutes" | "cost";
export type RunEnd = "done" | "incomplete" | "stuck" | Bound | "aborted" | "error" | "prompt" | "off";

/** Where one run of the list stands, and what it does next. */
export interface Run extends Running {
	/** Gives a line for each of its tasks that the change has ended. */
	onChange(change: Change): string[];
	onWork(): void;
	/** The tasks that were finished, dropped or parked since this was last asked. */
	takeEnded(): number[];
	spend(cost: number): void;
	/** Why there is nothing to work on, if so. */
	lackOfWork(): RunEnd | undefined;
	boundReached(): Bound | undefined;
	/** The model has stopped: parks its task if that is due, and gives the reason to end, if any. */
	afterStop(ctx: ExtensionContext): Promise<RunEnd | undefined>;
	isAllDone(): boolean;
	record(): RunRecord;
	report(why: RunEnd): string;
}

export function createRun(
	store: Store,
	options: RunOptions,
	tally: Tally,
	onIgnoredEdit: Running["onIgnoredEdit"],
): Run {
	const patience = createPatience();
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
			patience.onSettled({ isGiven, isParkedByRun: by === "run" });
		}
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
		onIgnoredEdit,
		isInScope: ({ id }) => scope?.has(id) ?? true,
		onChange(change) {
			countSettled(change);
			const given = follow(tally, change, !scope);
			if (given.length === 0) return [];
			const [last, now] = [reported, spent()];
			reported = now;
			return progressLines(tally, given, { ms: now.ms - last.ms, cost: now.cost - last.cost });
		},
		onWork() {
			patience.onWork();
			markTried();
		},
		takeEnded: () => ended.splice(0),
		spend(amount) {
			cost += amount;
		},
		lackOfWork() {
			const list = left();
			if (currentTask(list)) return undefined;
			if (list.tasks.some(isOpen)) return "stuck";
			return isAllDone(tally) ? "done" : "incomplete";
		},
		boundReached() {
			if (patience.hasParkedTooMany()) return "parked";
			if (options.minutes && spent().ms >= options.minutes * 60_000) return "minutes";
			return options.cost && cost >= options.cost ? "cost" : undefined;
		},
		async afterStop(ctx) {
			const task = currentTask(left());
			const verdict = task && patience.afterStop(task.id);
			if (verdict === "limit") return verdict;
			if (task && verdict === "park") {
				await park(store, ctx, [task.id], lastWords(store.journal));
				patience.moveOn();
			}
			return run.lackOfWork() ?? run.boundReached();
		},
		isAllDone: () => isAllDone(tally),
		record() {
			const tasksThatAre = (...outcomes: string[]): Task[] =>
				allGiven(tally).flatMap((given) => (outcomes.includes(outcomeOf(given)) ? given.task : []));
			const lost = tasksThatAre("dropped", "gone").map(({ description: _long, ...task }) => task);
			return { options, open: tasksThatAre("open", "untried", "waiting").map(({ id }) => id), lost };
		},
		report(why) {
			const values = { tasks: namesOf(left().tasks.filter(isOpen)), most: MOST_FRUITLESS };
			return [translate(`run.${why}`, values), ...summaryLines(tally, spent(), store.journal.list)].join("\n");
		},
	};
	return run;
}
