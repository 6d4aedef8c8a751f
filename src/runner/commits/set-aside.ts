// Under `--commit`, when the current task ends without being completed, its work goes into a stash, so that it cannot
// fail the tasks after it or end up in their commits.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Task } from "../../host.ts";
import { sameJson } from "../../json.ts";
import { applyCall } from "../../list/apply.ts";
import type { Call, TaskFields } from "../../list/call.ts";
import { LIMITS } from "../../list/limits.ts";
import { isWaiting, reasonOf, STASH_PHRASE } from "../../list/marks.ts";
import {
	allTasks,
	completedBy,
	findTask,
	findTasks,
	idsOf,
	isActive,
	isWorkable,
	readyTasks,
	shortName,
} from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";
import { translate } from "../../settings/languages.ts";
import type { Change } from "../../store/changes.ts";
import type { Reply } from "../../store/knowledge.ts";
import { offeredList } from "../../store/offered.ts";
import { saveChange } from "../../store/save-change.ts";
import { truncate } from "../../text.ts";
import { notify } from "../../ui/notify.ts";
import type { CallContext } from "../checks/bash.ts";
import type { Checks } from "../checks/checks.ts";
import type { SetAside } from "../git/set-aside.ts";
import { setAside } from "../git/set-aside.ts";
import { unstash } from "../git/stashes.ts";
import type { NamedTask } from "../git/work-tree.ts";
import { updatePosition, updateRecord } from "../git/work-tree.ts";
import { nameFiles } from "../report/task-lines.ts";
import type { RunStore } from "../state/store.ts";
import { isToBeCommitted } from "../state/terms.ts";
import { idsAre } from "../state/text.ts";
import { MAX_FAILURES, recentFailure } from "../state/work.ts";
import type { Commits } from "./commits.ts";
import { findNamedIn } from "./find-stashes.ts";
import { namedTask, setAsideLines } from "./messages.ts";

/** Leaves room for the stash's name within the limit on a reason. */
const KEPT_REASON_LENGTH = LIMITS.reason - 100;
const FILES_ON_CARD = 20;
const CHECKS_OWN_FILES = { id: 0, subject: "files that the check wrote" };

function tellPerson(task: NamedTask, { stash, files }: SetAside, ctx: ExtensionContext): void {
	if (stash)
		notify(ctx, translate("run.setAside", { task: shortName(task), stash, files: nameFiles(files) }), "warning");
}

/** Makes a task the first in progress, unless it waits, is blocked or is out of the run's scope. */
export async function makeCurrent(store: RunStore, ctx: ExtensionContext, id: number, callId?: string): Promise<void> {
	await saveChange(store, ctx, "run", async ({ list }) => {
		const offered = offeredList(list, store.extension);
		const canGoOn = [...offered.tasks.filter(isActive), ...readyTasks(offered)].some((task) => task.id === id);
		const ahead = offered.tasks
			.slice(
				0,
				offered.tasks.findIndex((task) => task.id === id),
			)
			.filter(isActive);
		const tasks: TaskFields[] = [
			...ahead.map((task): TaskFields => ({ id: task.id, status: "pending" })),
			{ id, status: "in_progress" },
		];
		const call: Call = { action: "update", tasks };
		return { op: "start", call, callId, list: canGoOn ? (await applyCall(list, call)).list : list };
	});
}

/** The stashes of one run. */
export class SetAsides {
	/** What has been set aside, each with the model's message that was then the last. */
	readonly done: (SetAside & { task: Task; reply?: Reply })[] = [];
	/** The tasks that have been given up, and whose work is still in the tree. */
	private readonly due = new Map<number, Task>();
	private hasFailed = false;
	private readonly store: RunStore;
	private readonly checks: Checks;
	private readonly commits: Commits;
	private readonly currentTask: (list?: List) => Task | undefined;

	constructor(commits: Commits, currentTask: (list?: List) => Task | undefined) {
		this.store = commits.store;
		this.checks = commits.checks;
		this.commits = commits;
		this.currentTask = currentTask;
	}

	/** The task that the tree's work is taken to be for. */
	private ownerOfWork(): Task | undefined {
		return [...this.due.values()].at(0) ?? this.currentTask();
	}

	/** Saves that task among git's files, where it outlasts a crash. */
	recordOwnerOfWork(): void {
		const [task, { tree }] = [this.ownerOfWork(), this.commits];
		const named = task && namedTask(task);
		if (!sameJson(named, tree.record.task)) updateRecord(tree, { task: named });
	}

	/** Those of these tasks that an edit from `before` to `after` gives up while the tree's work is likely to be theirs. */
	givenUpBy(ids: number[], before: List, after: List, terms = this.store.journal.terms): Task[] {
		const now = findTasks(after, ids);
		function isGivenUp({ id }: Task): boolean {
			const task = now.get(id);
			// A step that the model made up and then dropped is only part of the work on an owed task.
			return task && task.status !== "deleted" ? isWaiting(task) : terms?.owed.has(id) === true;
		}
		const wasWorkedOn = (task: Task): boolean =>
			isActive(task) ||
			recentFailure(this.store.journal.work, task.id) !== undefined ||
			this.currentTask(before)?.id === task.id;
		return [...findTasks(before, ids).values()].filter(
			(task) => isToBeCommitted(task, terms) && isWorkable(task) && isGivenUp(task) && wasWorkedOn(task),
		);
	}

	/** The model will not go on with a task that stays open, such as an optional one. */
	onSkipped(task: Task): void {
		this.due.set(task.id, task);
		this.recordOwnerOfWork();
	}

	onChange(change: Change): void {
		const { ids, by, before, after } = change;
		const { due, commits } = this;
		for (const id of ids.filter((each) => due.has(each))) {
			const task = findTask(after, id);
			// It was answered, undone or completed in time.
			if (task && (isWorkable(task) || task.status === "completed")) due.delete(id);
		}
		for (const task of this.givenUpBy(ids, before, after, this.store.journal.termsBefore.get(change)))
			due.set(task.id, task);
		// The commits of a task that someone else has completed must not be folded into the next one's.
		if (by !== "model" && idsOf(completedBy(ids, before, after)).includes(commits.tree.record.task?.id ?? 0))
			updatePosition(commits.tree, { newCommits: [] });
		this.recordOwnerOfWork();
	}

	/** Sets aside the work of the tasks that were given up since it was last called. Returns what to tell the model. */
	async ifDue(ctx: ExtensionContext, callContext?: CallContext): Promise<string[]> {
		if (this.due.size === 0) return [];
		await callContext?.otherToolsEnded();
		// If a script has left another tool running, this waits for the end of the turn.
		if (this.checks.writingCallIds.size > 0) return [];
		// After a failure halfway the work is left as it is, for the next run to set aside.
		if (this.hasFailed && this.commits.tree.record.underWay.step === "setAside") return [];
		try {
			return await this.setAsideAll([...this.due.values()], ctx, callContext);
		} catch (error) {
			this.hasFailed = true;
			return this.commits.stopOnGitError(error) ?? [];
		}
	}

	/**
	 * The last run was cut off in the middle of a task, whose work must not end up in another's commit. This puts that task
	 * first or, if it cannot go on, sets its work aside. Returns what to tell the model, and the files that stay.
	 */
	async takeUpLeftWork(ctx: ExtensionContext): Promise<{ lines: string[]; files: string[] }> {
		const { task: named, underWay } = this.commits.tree.record;
		const wasSettingAside = underWay.step === "setAside";
		const files = await this.commits.workFiles();
		if (!named || (files.length === 0 && !wasSettingAside)) return { lines: [], files };
		// It may have been taken out of the list, and its id may be another task's.
		const [task = { id: 0, subject: named.subject, status: "deleted" as const }] = findNamedIn(
			allTasks(this.store.journal.list),
		)(named);
		if (!wasSettingAside) {
			if (task.status === "completed") return { lines: [], files };
			if (this.ownerOfWork()?.id !== task.id) await makeCurrent(this.store, ctx, task.id);
			if (this.ownerOfWork()?.id === task.id)
				return { lines: [`Work on #${task.id} was cut short. Go on from these files: ${nameFiles(files)}`], files };
		}
		this.onSkipped(task);
		return { lines: await this.ifDue(ctx), files: [] };
	}

	private async setAsideAll(tasks: Task[], ctx: ExtensionContext, callContext?: CallContext): Promise<string[]> {
		const [task] = tasks;
		await this.commits.followLink();
		const result = await setAside(this.commits.tree, namedTask(task));
		for (const { id } of tasks) this.due.delete(id);
		this.recordOwnerOfWork();
		this.done.push({ ...result, task, reply: this.store.journal.model.reply });
		const { stash, files } = result;
		if (stash) this.saveStashes(tasks, (names) => [...new Set([...names, stash])], ctx);
		const withStash = (waiting: Task): TaskFields => ({
			reason: [truncate(reasonOf(waiting) ?? "", KEPT_REASON_LENGTH), `${STASH_PHRASE} ${stash}`]
				.filter(Boolean)
				.join("; "),
		});
		if (stash) await this.updateWaiting(tasks, withStash, ctx, callContext?.callId);

		const command = callContext && (await this.checkThatFailsAnyway(tasks, callContext));
		if (command) return this.putBack(tasks, stash, command, callContext);
		if (stash && callContext)
			callContext.sideEffects.setAside = { stash, files: files.slice(0, FILES_ON_CARD), count: files.length };
		// A card in the terminal says the same.
		if (!(callContext && ctx.mode === "tui")) tellPerson(task, result, ctx);
		return setAsideLines(tasks, result);
	}

	/**
	 * The `--check` whose failures made one of these tasks wait, if it also fails now that their work is gone. One that
	 * has passed in this run is known to work, and may only be flaky.
	 */
	private async checkThatFailsAnyway(tasks: Task[], callContext: CallContext): Promise<string | undefined> {
		const { work, terms } = this.store.journal;
		const lastTries = tasks
			.flatMap(({ id }) => recentFailure(work, id) ?? [])
			.filter(({ count }) => count >= MAX_FAILURES);
		const command = lastTries.find((failure) => terms?.options.checks.includes(failure.command))?.command;
		if (!command || this.checks.hasEverPassed(command)) return undefined;
		const { status } = await this.checks.run(command, callContext);
		return status === "failed" && !callContext.isOutOfTime() ? command : undefined;
	}

	/** The tasks were not to blame for that command's failures. They get their work back, and the run ends. */
	private async putBack(
		tasks: Task[],
		stash: string | undefined,
		command: string,
		{ ctx, callId }: CallContext,
	): Promise<string[]> {
		const { tree, stopRun } = this.commits;
		// What the check has just written could be in the way, and we discard nothing.
		if (stash) tellPerson(CHECKS_OWN_FILES, await setAside(tree, CHECKS_OWN_FILES), ctx);
		if (stash) await unstash(tree, stash);
		this.done.pop();
		this.saveStashes(tasks, (names) => names.filter((name) => name !== stash), ctx);
		await this.updateWaiting(tasks, () => ({ status: "pending" }), ctx, callId);
		stopRun({ why: "checkFailsAnyway", command, tasks });
		return [
			`The check fails on the last commit too, so ${idsAre(idsOf(tasks))} left open with the edits. Only the user can mend that`,
		];
	}

	private saveStashes(tasks: Task[], change: (names: string[]) => string[], ctx: ExtensionContext): void {
		for (const { id } of tasks)
			this.store.saveWork(ctx, { ids: [id], stashes: change(this.store.journal.work.stashes.get(id) ?? []) });
	}

	/** Updates those of these tasks that still wait: the person may have answered meanwhile. */
	private async updateWaiting(
		tasks: Task[],
		fieldsFor: (task: Task) => TaskFields,
		ctx: ExtensionContext,
		callId?: string,
	): Promise<void> {
		await saveChange(this.store, ctx, "run", async ({ list }) => {
			const waiting = [...findTasks(list, idsOf(tasks)).values()].filter(isWaiting);
			const call: Call = { action: "update", tasks: waiting.map((task) => ({ id: task.id, ...fieldsFor(task) })) };
			return { op: "update", call, callId, list: (await applyCall(list, call)).list };
		});
	}
}
