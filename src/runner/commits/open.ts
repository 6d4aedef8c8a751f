import { resolve } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Task } from "../../host.ts";
import { applyCall } from "../../list/apply.ts";
import type { Call } from "../../list/call.ts";
import { reopenTasks } from "../../list/operations.ts";
import { allTasks, idsOf, isOpen, shortName } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";
import { translate } from "../../settings/languages.ts";
import { refuseCommand } from "../../settings/user-error.ts";
import { saveChange } from "../../store/save-change.ts";
import { GitError, gitVersion, isAtLeast, OLDEST_GIT, openRepository, type Repository } from "../git/git.ts";
import { recentTitles } from "../git/land.ts";
import { lockWorkTree } from "../git/lock.ts";
import { filesNotAsLeft, type OpenedTree, openWorkTree } from "../git/open.ts";
import type { NamedTask } from "../git/work-tree.ts";
import { nameFiles } from "../report/task-lines.ts";
import type { RunStore } from "../state/store.ts";
import { listInTree } from "./between-runs.ts";
import { commitRules, subjectLine } from "./messages.ts";

interface PlannedWork {
	/** The list that the run will have. */
	list: List;
	firstTask?: Task;
	/** Files that the person has agreed to already, each with the `fileId` that it then had. */
	agreedFiles?: Record<string, string>;
}

const RECENT_TITLES = 4;

const QUESTION_MS = 60_000;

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
export async function mendInterruptedCommit(
	store: RunStore,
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

/** Asks with `select`, since `confirm` puts Yes first. */
async function belongToTask(
	files: string[],
	task: NamedTask | undefined,
	ctx: ExtensionContext,
	signal: AbortSignal,
): Promise<boolean> {
	if (!ctx.hasUI || !task) return false;
	const [no, yes] = [translate("run.notItsFiles"), translate("run.itsFiles")];
	const title = translate("run.whoseFiles", { task: shortName(task), files: nameFiles(files) });
	return (await ctx.ui.select(title, [no, yes], { timeout: QUESTION_MS, signal })) === yes;
}

/** Opens the tree, once every uncommitted file in it may be taken for work on the current task. */
async function openWithConsent(
	repository: Repository,
	{ list, firstTask, agreedFiles }: PlannedWork,
	ctx: ExtensionContext,
	signal: AbortSignal,
): Promise<OpenedTree> {
	const agreed = new Set<string>();
	for (;;) {
		const opened = await openWorkTree(repository, await listInTree(repository, list, ctx));
		const { foreignOperation: operation, unknownFiles, isResumeOfCrash, leftTask } = opened;
		if (operation) refuseCommand("run.operation", { operation });
		const files = (await filesNotAsLeft(repository, unknownFiles, agreedFiles)).filter((path) => !agreed.has(path));
		if (files.length === 0 || (isResumeOfCrash && !ctx.hasUI)) return opened;
		if (!(await belongToTask(files, leftTask ?? firstTask ?? list.tasks.at(-1), ctx, signal)))
			refuseCommand("run.dirty", { files: nameFiles(files) });
		// The person may have gone on working while the question was open.
		for (const path of files) agreed.add(path);
	}
}

/**
 * Locks the work tree, or throws a UserError if git cannot commit there. The lock
 * is handed to `hold`, and `signal` dismisses a question. Nothing is changed until `beginWork`.
 */
export async function openForRun(
	ctx: ExtensionContext,
	planned: PlannedWork,
	hold: (unlock: () => void) => void,
	signal: AbortSignal,
): Promise<OpenedTree & { rules: string }> {
	try {
		const repository = await openRepository(ctx.cwd);
		const version = await gitVersion(repository);
		if (!isAtLeast(version, OLDEST_GIT)) refuseCommand("run.oldGit", { version, oldest: OLDEST_GIT });
		await refuseSessionInTree(repository, ctx);
		const lock = lockWorkTree(repository);
		if (typeof lock === "number") refuseCommand("run.locked", { id: lock });
		hold(lock);
		const opened = await openWithConsent(repository, planned, ctx, signal);
		return { ...opened, rules: commitRules(await recentTitles(repository, RECENT_TITLES)) };
	} catch (error) {
		if (error instanceof GitError) refuseCommand("run.noRepository", { cause: error.message });
		throw error;
	}
}
