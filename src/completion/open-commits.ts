import { resolve } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { GitError, openRepository, type Repository } from "../git/git.ts";
import { safeStatus } from "../git/ignored.ts";
import { remainsOf } from "../git/land.ts";
import { lockWorkTree } from "../git/lock.ts";
import { recentTitles } from "../git/message.ts";
import { beginWork, type OpenedTree, openWorkTree } from "../git/open.ts";
import { operationInProgress } from "../git/status.ts";
import { withoutPlan } from "../git/work-tree.ts";
import { applyCall } from "../list/apply.ts";
import type { Call } from "../list/call.ts";
import { reopenTasks } from "../list/operations.ts";
import { allTasks, idsOf, isOpen } from "../list/tasks.ts";
import type { Link, List } from "../list/types.ts";
import { refuseCommand } from "../settings/user-error.ts";
import { saveChange } from "../store/save-change.ts";
import type { Store } from "../store/store.ts";
import type { Task } from "../upstream/schema.ts";
import { commitRules, subjectLine } from "./commit-text.ts";
import { type Commits, createCommits } from "./commits.ts";
import type { LeftWork } from "./left-work.ts";
import type { Completion } from "./state.ts";

const RECENT_TITLES = 4;

/** A work tree that is locked and can be committed to. Either `begin` or `cancel` has to follow. */
export interface PendingCommits {
	/** The files that differ from the last commit, the linked file aside. */
	uncommitted: string[];
	/** The branch and the files are as the last run of this plan left them. */
	areFilesAsLeft: boolean;
	/** HEAD has not moved since then. */
	isHeadAsLeft: boolean;
	/** Sets the completion's `commits`. */
	begin(): Promise<LeftWork>;
	cancel(): void;
}

/** A session that is disposed of says nothing, but its contexts throw from then on. */
function isAlive(ctx: ExtensionContext): boolean {
	try {
		return ctx.sessionManager !== undefined;
	} catch {
		return false;
	}
}

/** The tree could never be clean, and a stash would take the file away while Pi is writing it. */
async function refuseSessionInTree(repository: Repository, { sessionManager }: ExtensionContext): Promise<void> {
	const file = sessionManager.getSessionFile();
	const path = file && (await repository.pathOf(resolve(file)));
	if (path && !(await repository.gitSaysYes(["check-ignore", "--quiet", "--", path])))
		refuseCommand("run.sessionInTree", { path: file });
}

/** Of two tasks with the same subject, we cannot tell which is meant. */
function taskNamed(subject: string, list: List): Task | undefined {
	const tasks = allTasks(list).filter((task) => subjectLine(task) === subject);
	return tasks.length === 1 ? tasks[0] : undefined;
}

/** Pi was killed during a commit. Its tasks are completed if that commit exists, and otherwise open. */
async function mend(
	store: Store,
	ctx: ExtensionContext,
	{ subjects, hash }: NonNullable<OpenedTree["interrupted"]>,
): Promise<void> {
	const tasks = subjects.flatMap((subject) => taskNamed(subject, store.journal.list) ?? []);
	if (hash) store.saveWork(ctx, { ids: idsOf(tasks), commit: { hash } });
	await saveChange(store, ctx, "run", async ({ list }) => {
		const ids = idsOf(tasks.filter((task) => (hash ? isOpen(task) : task.status === "completed")));
		const call: Call = { action: "update", tasks: ids.map((id) => ({ id, status: hash ? "completed" : "pending" })) };
		if (!hash) return { op: "reopen", call, list: await reopenTasks(list, ids) };
		return { op: "done", call, list: (await applyCall(list, call)).list };
	});
}

function refuseGitError(error: unknown): never {
	if (error instanceof GitError) refuseCommand("run.noRepository", { cause: error.message });
	throw error;
}

/** The model is at work under the last run's terms, and may be in the middle of a commit. A new run takes that over. */
async function alreadyOpen({ tree }: Commits): Promise<PendingCommits> {
	const uncommitted = withoutPlan(tree, (await safeStatus(tree)).changed);
	const begin = async (): Promise<LeftWork> => ({ files: uncommitted, isUntouched: false });
	return { uncommitted, areFilesAsLeft: false, isHeadAsLeft: false, begin, cancel() {} };
}

/** Throws a UserError unless git can commit here. `link` is the one that the run will have. */
export async function prepareCommits(
	completion: Completion,
	ctx: ExtensionContext,
	link: Link | undefined,
): Promise<PendingCommits> {
	const { store, commits } = completion;
	if (commits) return alreadyOpen(commits).catch(refuseGitError);
	let unlock = (): void => {};

	async function begin(opened: OpenedTree): Promise<LeftWork> {
		const { tree, status, interrupted, leftTask, areFilesAsLeft } = opened;
		if (interrupted) await mend(store, ctx, interrupted);
		beginWork(opened);
		const rules = commitRules(await recentTitles(tree, RECENT_TITLES));
		const { files } = await remainsOf(tree, status);
		completion.commits = createCommits(completion, tree, rules, unlock);
		return { files: withoutPlan(tree, files), task: leftTask, isUntouched: areFilesAsLeft };
	}

	async function open(): Promise<PendingCommits> {
		const repository = await openRepository(ctx.cwd);
		await refuseSessionInTree(repository, ctx);
		const lock = lockWorkTree(repository, () => isAlive(ctx));
		if (typeof lock === "number") refuseCommand("run.locked", { id: lock });
		unlock = lock;
		const opened = await openWorkTree(repository, link && (await repository.pathOf(link.path)));
		// Setting a task aside would end it, and it is the person's.
		const operation = !opened.isHeadAsLeft && (await operationInProgress(repository))?.name;
		if (operation) refuseCommand("run.operation", { operation });
		const uncommitted = withoutPlan(opened.tree, opened.status.changed);
		const { areFilesAsLeft, isHeadAsLeft } = opened;
		return {
			uncommitted,
			areFilesAsLeft,
			isHeadAsLeft,
			begin: () => begin(opened).catch(unlockAndRefuse),
			cancel: unlock,
		};
	}

	function unlockAndRefuse(error: unknown): never {
		unlock();
		return refuseGitError(error);
	}

	return open().catch(unlockAndRefuse);
}
