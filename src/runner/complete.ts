// What it takes to complete a task: its checks, its tick and, under `--commit`, its commit. `saveCompleting`, at the end
// of this file, is that whole sequence.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { changedIds, findTasks, formatIds, idsOf, isWorkable } from "../list/tasks.ts";
import type { AppliedToolCall, PendingCall } from "../model/hooks.ts";
import { refuseCall } from "../model/repair/values.ts";
import type { Journal } from "../store/journal.ts";
import type { Reply } from "../store/knowledge.ts";
import type { MakeChange } from "../store/save-change.ts";
import { type Saved, saveChange, saveWritten, writeChange } from "../store/save-change.ts";
import type { Store } from "../store/store.ts";
import type { CallContext, Failure } from "./checks/bash.ts";
import { quoteCommand } from "./checks/bash.ts";
import { showCheckOnCard } from "./checks/checks.ts";
import { refuseUncommitted } from "./commits/between-runs.ts";
import type { Commits } from "./commits/commits.ts";
import type { SetAsides } from "./commits/set-aside.ts";
import type { Snapshot } from "./git/content.ts";
import { nameFiles } from "./report/task-lines.ts";
import { recordResult } from "./run/closing-check.ts";
import type { Runner } from "./runner.ts";
import { park } from "./state/store.ts";
import { checksGuarding, groupByCheck, isToBeCommitted } from "./state/terms.ts";
import { idsAre } from "./state/text.ts";
import { MAX_FAILURES, recentFailure } from "./state/work.ts";

interface CompletingEdit extends AppliedToolCall {
	/** The commands that passed, each with the tasks that needed it. */
	passedChecks?: Map<string, number[]>;
}

/** An edit that cannot be saved yet. Without a `dueCheck`, it only lacks its commit. */
interface Pending {
	edit: CompletingEdit;
	dueCheck?: [command: string, ids: number[]];
}

/** Why an edit was not saved. `parked` are the tasks that have now failed too often, and wait. */
export interface RefusedCompletion {
	failure: Failure;
	parked: number[];
}

/** Makes those of a failure's tasks wait that have now failed too often. */
async function parkIfOutOfTries(
	{ store }: Runner,
	failure: Failure,
	{ ctx, callId, isOutOfTime }: CallContext,
): Promise<RefusedCompletion> {
	// A command that could not be run, or had no time left, is not the task's fault.
	const blamed = failure.status === "notRun" || isOutOfTime() ? [] : failure.ids;
	const parked = blamed.filter((id) => (recentFailure(store.journal.work, id)?.count ?? 0) >= MAX_FAILURES);
	if (parked.length > 0)
		await park(store, ctx, parked, `${quoteCommand(failure.command)} failed ${MAX_FAILURES} times`, callId);
	return { failure, parked };
}

/** A commit or a stash would take half of what a background job is writing. */
function refuseDuringJobs({ jobs, store }: Runner, { before, list }: CompletingEdit): void {
	if (jobs.running.size === 0) return;
	const ids = changedIds(before, list);
	const stillWorkable = idsOf([...findTasks(list, ids).values()].filter(isWorkable));
	const ended = [...findTasks(before, ids).values()].filter(
		(task) => isWorkable(task) && !stillWorkable.includes(task.id) && isToBeCommitted(task, store.journal.terms),
	);
	if (ended.length > 0)
		refuseCall(
			`${formatIds(idsOf(ended))} cannot be completed, dropped or made to wait while a background job (${jobs.names}) may be writing files, since git would take half of its work. End your turn to wait for its result, or stop the job`,
		);
}

/** A commit takes all the work in the tree, so none of it may belong to a task that has been given up. */
async function refuseMixedWork(
	commits: Commits,
	setAsides: SetAsides,
	edit: CompletingEdit,
	callContext: CallContext,
	lastReply?: Reply,
): Promise<void> {
	const completed = formatIds(idsOf(edit.completed));
	const notCompleted = `${idsAre(idsOf(edit.completed))} not completed`;
	const setAside = await setAsides.ifDue(callContext.ctx, callContext);
	if (setAside.length > 0)
		refuseCall([`${notCompleted}, since the work so far was another task's`, ...setAside].join("\n"));
	const givenUp = setAsides.givenUpBy(changedIds(edit.before, edit.list), edit.before, edit.list);
	const justSetAside = setAsides.done.findLast(({ stash, reply }) => stash && reply === lastReply);
	if (givenUp.length === 0 && !justSetAside) return;
	const files = await commits.workFiles();
	if (givenUp.length > 0 && files.length > 0)
		refuseCall(
			`${completed} would be committed with the work on ${formatIds(idsOf(givenUp))}: ${nameFiles(files)}\n` +
				`Give each a call of its own. If these files are the work on ${completed}, complete that first, or they go into a git stash`,
		);
	if (justSetAside && files.length === 0)
		refuseCall(
			`${notCompleted}, since no file is changed and these just went into a git stash with #${justSetAside.task.id}: ${nameFiles(justSetAside.files)}\n` +
				`Get back any that are its work with git checkout ${justSetAside.stash} -- FILE, then complete it again`,
		);
}

/**
 * The tick has to be in the commit, but the list says "completed" only once that commit exists. Other changes wait
 * meanwhile, since a hook may rewrite the file or take back edits of it.
 */
async function tickCommitAndSave(
	store: Store,
	ctx: ExtensionContext,
	makeEdit: MakeChange<CompletingEdit>,
	commit: () => Promise<Failure | undefined>,
): Promise<Saved<CompletingEdit> | { failure: Failure }> {
	async function commitTick(): ReturnType<typeof tickCommitAndSave> {
		const { edit, written } = await writeChange(store, ctx, "model", makeEdit);
		let isCommitted = false;
		try {
			const failure = await commit();
			if (failure) return { failure };
			isCommitted = true;
			const isSaved = saveWritten(store, ctx, "model", written);
			return { ...edit, list: store.journal.list, isSaved };
		} finally {
			// The link then has a tick that the task lacks, so the next reading of the file clears that box.
			const list = { ...store.journal.list, link: written?.list.link };
			if (!isCommitted && list.link) saveWritten(store, ctx, "file", { op: "sync", call: { action: "update" }, list });
		}
	}
	return store.hold(commitTick).finally(() => store.refresh(ctx));
}

/**
 * Saves an edit that may complete tasks: check, tick, commit, save. `callContext` is given for the model's edit, and
 * not for another extension's.
 *
 * Checks and hooks can be slow, so they run outside the store's queue, where they do not block the person. `makeEdit`
 * is called again after each, since the list may have changed.
 */
export async function saveCompleting(
	runner: Runner,
	ctx: ExtensionContext,
	makeEdit: PendingCall["makeEdit"],
	callContext?: CallContext,
): Promise<Saved<CompletingEdit> | RefusedCompletion> {
	const { store, checks, run } = runner;
	const by = callContext ? "model" : "extension";
	const commits = callContext && run?.commits;
	/** A task has to be committed, this call cannot commit, and the tree has turned out to hold no work. */
	let isTreeClean = false;
	const passed = new Map<string, number[]>();
	let snapshot: Snapshot | undefined;

	async function checkedEdit(journal: Journal): Promise<CompletingEdit> {
		const edit = await makeEdit(journal);
		return { ...edit, passedChecks: passed, checked: [...new Set([...passed.values()].flat())] };
	}

	/** Leaves the list as it is if the edit still needs a check or its commit, and says so in `pending`. */
	async function editIfReady(journal: Journal): Promise<CompletingEdit & { pending?: Pending }> {
		callContext?.signal?.throwIfAborted();
		const edit = await checkedEdit(journal);
		if (callContext) refuseDuringJobs(runner, edit);
		const needed = groupByCheck(edit.completed, (task) => checksGuarding(task, store.journal.terms));
		const dueCheck = [...needed].find(([command]) => !passed.has(command));
		const needsCommit = !isTreeClean && edit.completed.some((task) => isToBeCommitted(task, store.journal.terms));
		return dueCheck || needsCommit ? { ...edit, list: journal.list, pending: { edit, dueCheck } } : edit;
	}

	// Another extension may read the list from a hook of our own commit, which must then not wait for that commit.
	const read = !callContext && store.isHeld() && (await makeEdit(store.journal));
	if (read && read.list === read.before) return { ...read, isSaved: false };

	let attempt = await saveChange(store, ctx, by, editIfReady);
	if (attempt.pending && !commits) {
		await callContext?.otherToolsEnded();
		await refuseUncommitted(store, attempt.pending.edit.completed, ctx, callContext);
		isTreeClean = true;
		attempt = await saveChange(store, ctx, by, editIfReady);
	}
	if (!attempt.pending) return attempt;
	if (!callContext)
		return refuseCall(
			`only the model or the user can complete a task that has a check: ${formatIds(attempt.pending.dueCheck?.[1] ?? [])}`,
		);
	await callContext.otherToolsEnded();
	if (commits && run?.setAsides)
		await refuseMixedWork(commits, run.setAsides, attempt.pending.edit, callContext, store.journal.model.reply);
	while (attempt.pending?.dueCheck) {
		const [command, ids] = attempt.pending.dueCheck;
		const { snapshot: afterCheck, ...result } = await checks.run(command, callContext, commits?.snapshot);
		showCheckOnCard(callContext, command, result);
		recordResult(store, run, { ...result, command, ids }, ctx);
		if (result.status !== "passed") return parkIfOutOfTries(runner, { ...result, command, ids }, callContext);
		passed.set(command, ids);
		snapshot = afterCheck;
		attempt = await saveChange(store, ctx, by, editIfReady);
	}
	if (!attempt.pending || !commits) return attempt;

	const { completed } = attempt;
	await store.reverts.undo(ctx);
	const landing = await tickCommitAndSave(store, ctx, checkedEdit, () =>
		commits.land(completed, callContext, snapshot),
	);
	if (!("failure" in landing)) return landing;
	recordResult(store, run, landing.failure, ctx);
	return parkIfOutOfTries(runner, landing.failure, callContext);
}
