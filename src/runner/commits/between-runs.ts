// We commit only during a run, but the `--commit` option is kept after a run has stopped. Until the run is resumed, a
// task with uncommitted work cannot be completed, because that work would end up in the next task's commit or stash.

import { resolve } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Task } from "../../host.ts";
import { allTasks, completedBy, formatIds, idsOf, isActive, isOpen } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";
import { refuseCall } from "../../model/repair/values.ts";
import { translate } from "../../settings/languages.ts";
import { refuseCommand } from "../../settings/user-error.ts";
import type { Edit } from "../../store/entries.ts";
import type { CallContext } from "../checks/bash.ts";
import { GitError, openRepository, type Repository } from "../git/git.ts";
import { lockWorkTree } from "../git/lock.ts";
import { filesNotAsLeft, type ListInTree } from "../git/open.ts";
import { readStatus } from "../git/status.ts";
import { readRecord, type TreeRecord, writeRecord } from "../git/work-tree.ts";
import { nameFiles } from "../report/task-lines.ts";
import type { RunStore } from "../state/store.ts";
import { isToBeCommitted } from "../state/terms.ts";
import { idsAre } from "../state/text.ts";
import { findNamedIn } from "./find-stashes.ts";
import { namedTask } from "./messages.ts";
import { makeCurrent } from "./set-aside.ts";

export async function listInTree(repository: Repository, list: List, ctx: ExtensionContext): Promise<ListInTree> {
	const sessionId = ctx.sessionManager.getSessionId();
	const linkedFile = list.link && (await repository.pathOf(list.link.path));
	return {
		linkedFile,
		sessionId,
		listId: linkedFile ?? (list.link ? resolve(ctx.cwd, list.link.path) : sessionId),
		stateOf(named) {
			const [task] = findNamedIn(allTasks(list))(named);
			if (task && isOpen(task)) return "open";
			return task?.status === "completed" ? "completed" : "gone";
		},
	};
}

interface TreeNow {
	repository: Repository;
	/** The uncommitted files, not counting the linked file. */
	files: string[];
	/** What the last run of this list recorded. */
	record?: TreeRecord;
}

/** Changes nothing. Undefined outside a repository. */
async function readTree(list: List, ctx: ExtensionContext): Promise<TreeNow | undefined> {
	const repository = await openRepository(ctx.cwd).catch((error) =>
		error instanceof GitError ? undefined : Promise.reject(error),
	);
	if (!repository) return undefined;
	const { linkedFile, listId } = await listInTree(repository, list, ctx);
	const record = readRecord(repository);
	const files = (await readStatus(repository)).changed.filter((path) => path !== linkedFile);
	return { repository, files, record: record?.listId === listId ? record : undefined };
}

/** Changes our own record of the last run, unless another run is at work in the tree. */
function amendRecord({ repository, record }: TreeNow, change: (record: TreeRecord) => Partial<TreeRecord>): void {
	const unlock = record?.leftFiles && lockWorkTree(repository);
	if (!record || typeof unlock !== "function") return;
	try {
		writeRecord(repository, { ...record, ...change(record) });
	} finally {
		unlock();
	}
}

/** After a push between runs, the commits of a task that was cut short may no longer be folded. */
export async function forgetOwnCommits(list: List, ctx: ExtensionContext): Promise<void> {
	const tree = await readTree(list, ctx);
	if (tree) amendRecord(tree, ({ position }) => ({ position: { ...position, newCommits: [] } }));
}

/** Those of these tasks that the uncommitted files are likely to be work on. */
function ownersOfFiles(tasks: Task[], list: List, { files, record }: TreeNow): Task[] {
	const recorded = record?.task ? idsOf(findNamedIn(allTasks(list))(record.task)) : [];
	const active = idsOf(list.tasks.filter(isActive));
	return files.length > 0 ? tasks.filter(({ id }) => recorded.includes(id) || active.includes(id)) : [];
}

/** For the person's `done`, in a run too. */
export async function refusePersonsEarlyDone(
	store: RunStore,
	{ op, call, list }: Edit,
	ctx: ExtensionContext,
): Promise<void> {
	const { list: before, terms } = store.journal;
	const ids = op === "done" ? (call.tasks?.flatMap(({ id }) => id ?? []) ?? []) : [];
	const owed = completedBy(ids, before, list).filter((task) => isToBeCommitted(task, terms));
	const tree = owed.length > 0 && (await readTree(before, ctx));
	const owners = tree ? ownersOfFiles(owed, before, tree) : [];
	if (tree && owners.length > 0)
		refuseCommand("error.uncommittedWork", { tasks: formatIds(idsOf(owners)), files: nameFiles(tree.files) });
}

/** For a call that cannot commit: the model's outside a run, which has a `callContext`, or another extension's. */
export async function refuseUncommitted(
	store: RunStore,
	completed: Task[],
	ctx: ExtensionContext,
	callContext?: CallContext,
): Promise<void> {
	const { list, terms } = store.journal;
	const owed = completed.filter((task) => isToBeCommitted(task, terms));
	const tree = owed.length > 0 && (await readTree(list, ctx));
	if (!tree || tree.files.length === 0 || (!callContext && ownersOfFiles(owed, list, tree).length === 0)) return;
	const ids = formatIds(idsOf(owed));
	if (callContext) {
		await makeCurrent(store, ctx, owed[0].id, callContext.callId);
		amendRecord(tree, () => ({ task: namedTask(owed[0]) }));
		const wouldBeRefused =
			!ctx.hasUI && (await filesNotAsLeft(tree.repository, tree.files, tree.record?.leftFiles)).length > 0;
		callContext.deferToRun(translate(wouldBeRefused ? "run.commitByHand" : "run.commitsOnlyInRun", { tasks: ids }));
	}
	refuseCall(
		`${idsAre(idsOf(owed))} not completed: the work is uncommitted, and only the user's /todos run commits it. Do not commit it yourself. Stop here, and begin no other task`,
	);
}
