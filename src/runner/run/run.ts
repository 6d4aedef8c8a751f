// `run/` is `/todos run`, which keeps the model working until the list is done or it gets no further. Start here: `Run`
// is all the state of one run. `start.ts` begins it, `events.ts` connects it to Pi, `loop.ts` decides after each turn
// whether it goes on, and `end.ts` judges it and makes its report.

import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { RunOptions, Task } from "../../host.ts";
import { isWaiting } from "../../list/marks.ts";
import { withNested } from "../../list/nesting.ts";
import { allTasks, currentTask, findTasks, idsOf } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";
import type { Config } from "../../settings/config.ts";
import type { Change } from "../../store/changes.ts";
import type { Offer } from "../../store/hooks.ts";
import { offeredList } from "../../store/offered.ts";
import type { LinesAround } from "../../text.ts";
import type { Checks } from "../checks/checks.ts";
import type { Commits } from "../commits/commits.ts";
import type { SetAsides } from "../commits/set-aside.ts";
import { remainsOf } from "../git/land.ts";
import type { Ending, Spent } from "../state/outcome.ts";
import { ERRORS, faultOf } from "../state/outcome.ts";
import type { RunStore } from "../state/store.ts";
import type { Terms } from "../state/terms.ts";
import { scopeTest } from "../state/terms.ts";
import { Hints } from "./hints.ts";
import type { BackgroundJobs } from "./jobs.ts";
import { detailsForModel, runRules } from "./messages.ts";
import { createRetries } from "./retries.ts";
import { createLoopDetector, createStallDetector } from "./stuck.ts";
import type { Trimmer } from "./trim.ts";
import { createTrimmer } from "./trim.ts";
import type { Verdict } from "./verdict.ts";
import { judge } from "./verdict.ts";

export type Phase =
	/** It may yet be refused, and has saved nothing. */
	| "preparing"
	/** Its terms are saved, and it is taking up the work that the last run left. */
	| "starting"
	/** Its first message waits for the model to be free. */
	| "queued"
	| "on"
	/** It has its reason to end, and waits for the model to stop. */
	| "stopping"
	/** It is making its report. */
	| "ending"
	| "over";

/**
 * Used if the person clears the list during a run, which ends its terms. Nothing is in scope, so the run cannot
 * succeed.
 */
const NO_TERMS: Terms = {
	options: { checks: [], only: [] },
	owed: new Set(),
	lost: [],
	fileEdits: [],
	isRunning: true,
};

/**
 * An entry's cost, as Pi counts it: requests, tools that use a model, summaries, and the `usage` entries of sub-agents
 * and cache warming.
 */
function costOf(entry: SessionEntry): number {
	const holder = entry.type === "message" ? entry.message : entry;
	return ("usage" in holder && holder.usage?.cost.total) || 0;
}

/** One run of the list. None of this is saved: what has to outlast the run is in its terms. */
export class Run {
	readonly pi: ExtensionAPI;
	readonly config: Config;
	readonly store: RunStore;
	readonly checks: Checks;
	readonly jobs: BackgroundJobs;

	phase: Phase = "preparing";
	/** Undefined until the run has a reason to end. */
	ending?: Ending;
	/** Aborts when the run is turned off or ends. It dismisses a question of the run's start, and ends a wait for a job. */
	readonly cancel = new AbortController();
	// Pi is also busy while it only compacts, so it cannot be asked this.
	isModelAtWork = false;

	options: RunOptions = { checks: [] };
	/** Both are set under `--commit`. */
	commits?: Commits;
	setAsides?: SetAsides;
	/** What the first message says of the work that the last run left. */
	leftWorkLines: string[] = [];

	readonly hints = new Hints();
	readonly stalls = createStallDetector();
	readonly loops = createLoopDetector();
	readonly retries = createRetries();
	readonly trimmer: Trimmer;
	/** The closing check's failures, how often the model was asked for a call to run it in, and its last output. */
	readonly closing: { failures: number; requests: number; isAwaitingCall: boolean; output?: string } = {
		failures: 0,
		requests: 0,
		isAwaitingCall: false,
	};

	/** The task that was current when this turn began. */
	taskOfTurn?: Task;
	/** The tasks that the model has worked on. */
	readonly tried = new Set<number>();
	/** The tasks that the model has dropped. */
	readonly droppedByModel = new Map<number, Task>();
	/** The optional tasks that the model has been sent back to, and those that it has then left undone. */
	readonly optional = { sentBack: new Set<number>(), skipped: new Set<number>() };
	/** The changes since progress was last counted. */
	readonly recentChanges: Change[] = [];
	/** Only finishing one of these tasks, or making it wait, is progress, since the model can add tasks for ever. */
	unsettled = new Set<number>();
	spentAtLastProgress: Spent = { ms: 0, cost: 0 };

	/** The tasks that were waiting when the run began, or that the person has made wait since. */
	private personsWaits = new Set<number>();
	private readonly completedByModel = new Set<number>();
	/** What the model has been told of each task beside its subject. */
	private readonly detailsSent = new Map<number, string>();
	private began = { time: 0, entryCount: 0 };
	/** The lock, the handlers and whatever else has to be given back. */
	private readonly held: ((() => unknown) | undefined)[] = [];
	private nextPhase = Promise.withResolvers<void>();

	constructor(pi: ExtensionAPI, config: Config, store: RunStore, checks: Checks, jobs: BackgroundJobs, cwd: string) {
		this.pi = pi;
		this.config = config;
		this.store = store;
		this.checks = checks;
		this.jobs = jobs;
		this.trimmer = createTrimmer(pi, config.trimAfter, cwd);
	}

	enter(phase: Phase): void {
		this.phase = phase;
		this.nextPhase.resolve();
		this.nextPhase = Promise.withResolvers();
	}

	async whilePhaseIs(...phases: Phase[]): Promise<void> {
		while (phases.includes(this.phase)) await this.nextPhase.promise;
	}

	/** Saves the run's terms, from which its time and its cost count. */
	start(terms: Terms, ctx: ExtensionContext): void {
		this.store.saveTerms(ctx, terms);
		this.options = terms.options;
		this.unsettled = new Set(terms.owed);
		this.personsWaits = new Set(idsOf(allTasks(this.store.journal.list).filter(isWaiting)));
		this.began = { time: Date.now(), entryCount: ctx.sessionManager.getEntries().length };
		this.hints.isInEarlierAnswer = !ctx.isIdle();
		this.checks.clear();
		const follow = async (change: Change): Promise<void> => this.onChange(change);
		this.hold(this.store.subscribe((change) => void follow(change).catch((error) => this.stop(faultOf(error)))));
		this.enter("starting");
	}

	/** The run ends once the model has stopped, which is at the end of this turn at the latest. */
	stop(ending: Ending): void {
		// The first reason counts, unless an error follows it.
		const isError = ({ why }: Ending): boolean => ERRORS.includes(why) || why === "unwritable";
		if (!this.ending || (isError(ending) && !isError(this.ending))) this.ending = ending;
		if (this.phase === "queued" || this.phase === "on") this.enter("stopping");
	}

	/** Ends the run without waiting for the model, and resolves when it is over. */
	async endNow(ending: Ending): Promise<void> {
		this.stop(ending);
		this.cancel.abort();
		if (this.phase === "stopping") this.enter("ending");
		await this.whilePhaseIs("preparing", "starting", "ending");
	}

	/** Keeps something until the run is over. */
	hold(giveBack: (() => unknown) | undefined): void {
		this.held.push(giveBack);
	}

	release(): void {
		for (const giveBack of this.held.splice(0).reverse()) {
			try {
				giveBack?.();
			} catch (error) {
				this.store.deferError(error);
			}
		}
		this.enter("over");
	}

	get terms(): Terms {
		return this.store.journal.terms ?? NO_TERMS;
	}

	offer(list: List): Offer {
		const { personsWaits } = this;
		const isInScope = scopeTest(list, this.terms.options);
		// `--only` may have chosen a task without the waiting one that it is nested in.
		const held = withNested(list, [...personsWaits].filter(isInScope)).union(personsWaits);
		const isOffered = (id: number): boolean =>
			isInScope(id) && (personsWaits.has(id) || !held.has(id)) && !this.optional.skipped.has(id);
		return { offered: new Set(idsOf(allTasks(list)).filter(isOffered)), held, reopenable: this.completedByModel };
	}

	/** The task that the model is working on, or should go on with. */
	currentTask(list = this.store.journal.list): Task | undefined {
		return currentTask(offeredList(list, this));
	}

	/** A task's description, checks and headings, unless the model has been sent them. This marks them as sent. */
	takeTaskDetails(task: Task | undefined): string[] {
		const lines = detailsForModel(task, this.store.journal);
		if (!task || this.detailsSent.get(task.id) === lines.join()) return [];
		this.detailsSent.set(task.id, lines.join());
		return lines;
	}

	/** What goes with the plan whenever the model is sent that: the run's rules if it lacks them, and the current task's details. */
	linesAroundPlan(lacksRules = this.phase === "on" && this.store.journal.model.hasLostListToCompaction): LinesAround {
		const [task, { journal }] = [this.currentTask(), this.store];
		this.detailsSent.clear();
		this.takeTaskDetails(task);
		// The plan has just given the task's heading.
		return {
			above: lacksRules ? runRules(journal, this.commits?.rules) : [],
			below: detailsForModel(task, journal, false),
		};
	}

	spent({ sessionManager }: ExtensionContext): Spent {
		const entries = sessionManager.getEntries().slice(this.began.entryCount);
		return { ms: Date.now() - this.began.time, cost: entries.reduce((sum, entry) => sum + costOf(entry), 0) };
	}

	/** Infinity without `--minutes`. */
	msLeft(): number {
		return this.began.time + (this.options.minutes ?? Infinity) * 60_000 - Date.now();
	}

	exceededBudget(ctx: ExtensionContext): "minutes" | "cost" | undefined {
		if (this.msLeft() <= 0) return "minutes";
		// Adding up the cost reads the whole session, and this is asked after every turn.
		return this.options.cost && this.spent(ctx).cost >= this.options.cost ? "cost" : undefined;
	}

	/** Reads the linked file, and judges how things stand. Without `asksGit`, only the tasks' results can be relied on. */
	async verdict(ctx: ExtensionContext, asksGit = true): Promise<Verdict> {
		const { store, checks, commits } = this;
		const { link } = (await store.refresh(ctx)).list;
		const isFileReadable = !link || (await store.linkedFile()).isReadable();
		const evidence = {
			terms: this.terms,
			list: store.journal.list,
			isFileReadable,
			isJobRunning: this.jobs.running.size > 0,
			passedChecks: checks.passedOn(undefined),
		};
		const verdict = judge(evidence);
		// Asking git is slow, and can change nothing while a task is open.
		const snapshot = asksGit && verdict.isWorkDone ? await commits?.snapshot() : undefined;
		const remains =
			commits && snapshot && (await remainsOf(commits.tree, snapshot.status).catch(commits.stopOnGitError));
		if (!remains) return verdict;
		const { files: uncommitted, hasLooseEnds } = remains;
		return judge({ ...evidence, passedChecks: checks.passedOn(snapshot), uncommitted, hasLooseEnds });
	}

	private onChange(change: Change): void {
		const { before, after, ids, op, by } = change;
		const [was, is] = [findTasks(before, ids), findTasks(after, ids)];
		for (const id of ids) {
			const [old, task] = [was.get(id), is.get(id)];
			if (task?.status !== "completed") this.completedByModel.delete(id);
			else if (by === "model" && old?.status !== "completed") this.completedByModel.add(id);
			const isNewWait = !old || !isWaiting(old) || op === "wait";
			if (!task || !isWaiting(task)) this.personsWaits.delete(id);
			else if (isNewWait && (by === "user" || by === "file")) this.personsWaits.add(id);
			if (by === "model") this.tried.add(id);
			if (task && task.status !== "deleted") this.droppedByModel.delete(id);
			else if (task && by === "model") this.droppedByModel.set(id, task);
			if (by === "user" && id >= before.nextId) this.unsettled.add(id);
		}
		this.recentChanges.push(change);
		this.setAsides?.onChange(change);
	}
}
