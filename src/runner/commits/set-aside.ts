// Under `--commit`, when the task in hand ends without being completed, its work goes into a stash, so that it cannot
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
	currentTask,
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
import type { Completion, RunControl } from "../completion/state.ts";
import { type SetAside, setAside } from "../git/set-aside.ts";
import { unstash } from "../git/stashes.ts";
import { type NamedTask, updatePosition, updateRecord, type WorkTree } from "../git/work-tree.ts";
import { nameFiles } from "../report/task-lines.ts";
import type { RunStore } from "../state/store.ts";
import { isToBeCommitted } from "../state/terms.ts";
import { idsAre } from "../state/text.ts";
import { MAX_FAILURES, recentFailure } from "../state/work.ts";
import { findNamedIn } from "./find-stashes.ts";
import { namedTask, setAsideLines } from "./messages.ts";

/** Leaves room for the stash's name within the limit on a reason. */
const KEPT_REASON_LENGTH = LIMITS.reason - 100;
const FILES_ON_CARD = 20;
const CHECKS_OWN_FILES = { id: 0, subject: "files that the check wrote" };

export interface SetAsides {
	/** Those of these tasks that an edit from `before` to `after` gives up while the tree's work is likely to be theirs. */
	givenUpBy(ids: number[], before: List, after: List): Task[];
	/** The model will not go on with a task that stays open, such as an optional one. */
	onSkipped(task: Task): void;
	/** The task that the tree's work is taken to be for. */
	taskInHand(): Task | undefined;
	/** Sets aside the work of the tasks that were given up since it was last called. Returns what to tell the model. */
	ifDue(ctx: ExtensionContext, callContext?: CallContext): Promise<string[]>;
	/** What has been set aside, each with the model's message that was then the last. */
	done: (SetAside & { task: Task; reply?: Reply })[];
	/** Saves which task is in hand among git's files, where it outlasts a crash. */
	recordTaskInHand(): void;
	onChange(change: Change): void;
}

function tellPerson(task: NamedTask, { stash, files }: SetAside, ctx: ExtensionContext): void {
	if (stash)
		notify(ctx, translate("run.setAside", { task: shortName(task), stash, files: nameFiles(files) }), "warning");
}

export function createSetAsides(
	completion: Completion,
	tree: WorkTree,
	run: RunControl,
	{ haltOnGitError, followLink }: { haltOnGitError(error: unknown): undefined; followLink(): Promise<void> },
): SetAsides {
	const { store, checks } = completion;
	const due = new Map<number, Task>();
	const done: SetAsides["done"] = [];

	const currentIn = (list: List): Task | undefined => currentTask(offeredList(list, store.extension));

	const taskInHand = (): Task | undefined => [...due.values()].at(0) ?? currentIn(store.journal.list);

	function recordTaskInHand(): void {
		const task = taskInHand();
		const named = task && namedTask(task);
		if (!sameJson(named, tree.record.task)) updateRecord(tree, { task: named });
	}

	function givenUpBy(ids: number[], before: List, after: List, terms = store.journal.terms): Task[] {
		const now = findTasks(after, ids);
		function isGivenUp({ id }: Task): boolean {
			const task = now.get(id);
			// A step that the model made up and then dropped is only part of the work on an owed task.
			return task && task.status !== "deleted" ? isWaiting(task) : terms?.owed.has(id) === true;
		}
		const wasInHand = (task: Task): boolean =>
			isActive(task) || recentFailure(store.journal.work, task.id) !== undefined || currentIn(before)?.id === task.id;
		return [...findTasks(before, ids).values()].filter(
			(task) => isToBeCommitted(task, terms) && isWorkable(task) && isGivenUp(task) && wasInHand(task),
		);
	}

	function saveStashes(tasks: Task[], change: (names: string[]) => string[], ctx: ExtensionContext): void {
		for (const { id } of tasks)
			store.saveWork(ctx, { ids: [id], stashes: change(store.journal.work.stashes.get(id) ?? []) });
	}

	/** Updates those of these tasks that still wait: the person may have answered meanwhile. */
	async function updateWaiting(
		tasks: Task[],
		fieldsFor: (task: Task) => TaskFields,
		ctx: ExtensionContext,
		callId?: string,
	): Promise<void> {
		await saveChange(store, ctx, "run", async ({ list }) => {
			const waiting = [...findTasks(list, idsOf(tasks)).values()].filter(isWaiting);
			const call: Call = { action: "update", tasks: waiting.map((task) => ({ id: task.id, ...fieldsFor(task) })) };
			return { op: "update", call, callId, list: (await applyCall(list, call)).list };
		});
	}

	/**
	 * The `--check` whose failures made one of these tasks wait, if it also fails now that their work is gone. One that
	 * has passed in this run is known to work, and may only be flaky.
	 */
	async function checkThatFailsAnyway(tasks: Task[], callContext: CallContext): Promise<string | undefined> {
		const { work, terms } = store.journal;
		const lastTries = tasks
			.flatMap(({ id }) => recentFailure(work, id) ?? [])
			.filter(({ count }) => count >= MAX_FAILURES);
		const command = lastTries.find((failure) => terms?.options.checks.includes(failure.command))?.command;
		if (!command || checks.hasEverPassed(command)) return undefined;
		const { status } = await checks.run(command, callContext);
		return status === "failed" && !run.isOutOfTime() ? command : undefined;
	}

	async function putBack(tasks: Task[], stash: string | undefined, { ctx, callId }: CallContext): Promise<void> {
		// What the check has just written could be in the way, and we discard nothing.
		if (stash) tellPerson(CHECKS_OWN_FILES, await setAside(tree, CHECKS_OWN_FILES), ctx);
		if (stash) await unstash(tree, stash);
		done.pop();
		saveStashes(tasks, (names) => names.filter((name) => name !== stash), ctx);
		await updateWaiting(tasks, () => ({ status: "pending" }), ctx, callId);
	}

	async function setAsideAll(tasks: Task[], ctx: ExtensionContext, callContext?: CallContext): Promise<string[]> {
		const [task] = tasks;
		await followLink();
		const result = await setAside(tree, namedTask(task));
		for (const { id } of tasks) due.delete(id);
		recordTaskInHand();
		done.push({ ...result, task, reply: store.journal.model.reply });
		const { stash, files } = result;
		if (stash) saveStashes(tasks, (names) => [...new Set([...names, stash])], ctx);
		const withStash = (waiting: Task): TaskFields => ({
			reason: [truncate(reasonOf(waiting) ?? "", KEPT_REASON_LENGTH), `${STASH_PHRASE} ${stash}`]
				.filter(Boolean)
				.join("; "),
		});
		if (stash) await updateWaiting(tasks, withStash, ctx, callContext?.callId);

		const command = callContext && (await checkThatFailsAnyway(tasks, callContext));
		if (!command && stash && callContext)
			callContext.sideEffects.setAside = { stash, files: files.slice(0, FILES_ON_CARD), count: files.length };
		// A card in the terminal says the same.
		if (!command && !(callContext && ctx.mode === "tui")) tellPerson(task, result, ctx);
		if (!command) return setAsideLines(tasks, result);
		await putBack(tasks, stash, callContext);
		run.stop({ why: "checkFailsAnyway", command, tasks });
		return [
			`The check fails on the last commit too, so ${idsAre(idsOf(tasks))} left open with the edits. Only the user can mend that`,
		];
	}

	return {
		givenUpBy,
		onSkipped(task) {
			due.set(task.id, task);
			recordTaskInHand();
		},
		taskInHand,
		recordTaskInHand,
		async ifDue(ctx, callContext) {
			if (due.size === 0) return [];
			await callContext?.otherToolsEnded();
			// If a script has left another tool running, this waits for the end of the turn.
			if (completion.writingCallIds.size > 0) return [];
			// After a failure of git the work is left as it is, for the next run to set aside.
			if (tree.record.settingAside && run.ending()) return [];
			return (await setAsideAll([...due.values()], ctx, callContext).catch(haltOnGitError)) ?? [];
		},
		done,
		onChange(change) {
			const { ids, by, before, after } = change;
			for (const id of ids.filter((each) => due.has(each))) {
				const task = findTask(after, id);
				// It was answered, undone or completed in time.
				if (task && (isWorkable(task) || task.status === "completed")) due.delete(id);
			}
			for (const task of givenUpBy(ids, before, after, store.journal.termsBefore.get(change))) due.set(task.id, task);
			// The commits of a task that someone else has completed must not be folded into the next one's.
			if (by !== "model" && idsOf(completedBy(ids, before, after)).includes(tree.record.task?.id ?? 0))
				updatePosition(tree, { newCommits: [] });
			recordTaskInHand();
		},
	};
}

// The model was cut off in the middle of a task, and is about to go on. That task's work must not end up in another's
// commit, as it would if an earlier task had been answered meanwhile.

/** Makes a task the first in progress, unless it waits, is blocked or is out of the run's scope. */
export async function putInHand(store: RunStore, ctx: ExtensionContext, id: number, callId?: string): Promise<void> {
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

/**
 * Puts that task first or, if it cannot go on, sets its work aside. Gives what to tell the model, and the files that
 * stay as work on the task in hand.
 */
export async function takeUpLeftWork(
	store: RunStore,
	{ tree, setAsides, workFiles }: { tree: WorkTree; setAsides: SetAsides; workFiles(): Promise<string[] | undefined> },
	ctx: ExtensionContext,
): Promise<{ lines: string[]; files: string[] }> {
	const { task: named, settingAside } = tree.record;
	const files = (await workFiles()) ?? [];
	if (!named || (files.length === 0 && !settingAside)) return { lines: [], files };
	// It may have been taken out of the list, and its id may be another task's.
	const [task = { id: 0, subject: named.subject, status: "deleted" as const }] = findNamedIn(
		allTasks(store.journal.list),
	)(named);
	if (!settingAside) {
		if (task.status === "completed") return { lines: [], files };
		if (setAsides.taskInHand()?.id !== task.id) await putInHand(store, ctx, task.id);
		if (setAsides.taskInHand()?.id === task.id)
			return { lines: [`Work on #${task.id} was cut short. Go on from these files: ${nameFiles(files)}`], files };
	}
	setAsides.onSkipped(task);
	return { lines: await setAsides.ifDue(ctx), files: [] };
}
