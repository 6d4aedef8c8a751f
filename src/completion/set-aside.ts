// Under `--commit`, when the task in hand ends without being completed, its work goes into a stash, so that it cannot
// fail the tasks after it or end up in their commits.
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type SetAside, setAside } from "../git/set-aside.ts";
import { unstash } from "../git/stashes.ts";
import type { WorkTree } from "../git/work-tree.ts";
import { applyCall } from "../list/apply.ts";
import type { Call, TaskFields } from "../list/call.ts";
import { LIMITS } from "../list/limits.ts";
import { isWaiting, reasonOf } from "../list/marks.ts";
import { currentTask, findTask, findTasks, formatIds, idsOf, isActive, isWorkable } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { type CallContext, offeredList } from "../store/active-run.ts";
import { saveChange } from "../store/save-change.ts";
import { isToBeCommitted, type Terms } from "../store/terms.ts";
import { truncate } from "../text.ts";
import type { Task } from "../upstream/schema.ts";
import { setAsideLines, subjectLine } from "./commit-text.ts";
import type { Completion } from "./state.ts";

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
	/** What has been set aside, for the report. */
	done: (SetAside & { task: Task })[];
	stop(): void;
}

export function createSetAsides(
	completion: Completion,
	tree: WorkTree,
	haltOnGitError: (error: unknown) => undefined,
	followLink: () => Promise<void>,
): SetAsides {
	const { store, checks, failures } = completion;
	const due = new Map<number, Task>();
	const done: SetAsides["done"] = [];

	function currentIn(list: List, terms: Terms | undefined): Task | undefined {
		const withoutRun = { offeredIn: () => (id: number) => terms?.owed.has(id) === true };
		return currentTask(offeredList(list, store.run ?? withoutRun));
	}

	function givenUpBy(ids: number[], before: List, after: List, terms = store.journal.terms): Task[] {
		const now = findTasks(after, ids);
		function isGivenUp({ id }: Task): boolean {
			const task = now.get(id);
			// A step that the model made up and then dropped is only part of the work on an owed task.
			return task && task.status !== "deleted" ? isWaiting(task) : terms?.owed.has(id) === true;
		}
		const wasInHand = (task: Task): boolean =>
			isActive(task) || failures.lastOf(task.id) !== undefined || currentIn(before, terms)?.id === task.id;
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
		const command = tasks.map(({ id }) => failures.runCheckThatParked(id)).find(Boolean);
		if (!command || checks.hasEverPassed(command)) return undefined;
		const { status } = await checks.run(command, callContext);
		return status === "failed" && !store.run?.isOutOfTime() ? command : undefined;
	}

	async function putBack(tasks: Task[], stash: string | undefined, { ctx, callId }: CallContext): Promise<void> {
		// What the check has just written could be in the way, and we discard nothing.
		if (stash) await setAside(tree, CHECKS_OWN_FILES);
		if (stash) await unstash(tree, stash);
		done.pop();
		saveStashes(tasks, (names) => names.filter((name) => name !== stash), ctx);
		await updateWaiting(tasks, () => ({ status: "pending" }), ctx, callId);
	}

	async function setAsideAll(tasks: Task[], ctx: ExtensionContext, callContext?: CallContext): Promise<string[]> {
		const [task] = tasks;
		await followLink();
		const result = await setAside(tree, { id: task.id, subject: subjectLine(task) });
		done.push({ ...result, task });
		const { stash, files } = result;
		if (stash) saveStashes(tasks, (names) => [...new Set([...names, stash])], ctx);
		const withStash = (waiting: Task): TaskFields => ({
			reason: [truncate(reasonOf(waiting) ?? "", KEPT_REASON_LENGTH), `edits are in git stash ${stash}`]
				.filter(Boolean)
				.join("; "),
		});
		if (stash) await updateWaiting(tasks, withStash, ctx, callContext?.callId);

		const command = callContext && (await checkThatFailsAnyway(tasks, callContext));
		if (!command && stash && callContext)
			callContext.sideEffects.setAside = { stash, files: files.slice(0, FILES_ON_CARD), count: files.length };
		if (!command) return setAsideLines(tasks, result);
		await putBack(tasks, stash, callContext);
		completion.halt = { why: "checkFailsAnyway", command, tasks };
		return [
			`The check fails on the last commit too, so ${formatIds(idsOf(tasks))} stays open with its edits. Only the user can mend that`,
		];
	}

	return {
		givenUpBy,
		onSkipped: (task) => void due.set(task.id, task),
		taskInHand: () => [...due.values()].at(0) ?? currentIn(store.journal.list, store.journal.terms),
		async ifDue(ctx, callContext) {
			if (due.size === 0) return [];
			await callContext?.otherToolsEnded();
			// If a script has left another tool running, this waits for the end of the turn.
			if (completion.writingCallIds.size > 0) return [];
			const tasks = [...due.values()];
			due.clear();
			return (await setAsideAll(tasks, ctx, callContext).catch(haltOnGitError)) ?? [];
		},
		done,
		stop: store.subscribe(({ ids, before, after, termsBefore }) => {
			for (const id of ids.filter((each) => due.has(each))) {
				const task = findTask(after, id);
				// It was answered, undone or completed in time.
				if (task && (isWorkable(task) || task.status === "completed")) due.delete(id);
			}
			for (const task of givenUpBy(ids, before, after, termsBefore)) due.set(task.id, task);
		}),
	};
}
