// `commits/` is `--commit`: it ties the work tree (`git/`) to the session's tasks. Start here: `Commits.land` makes a
// task's commit. `set-aside.ts` stashes the work of a task that is given up, and `open.ts` prepares the tree for a run.

import type { Task } from "../../host.ts";
import { sameJson } from "../../json.ts";
import { idsOf } from "../../list/tasks.ts";
import { sanitizeTerminalText } from "../../upstream/text.ts";
import type { CallContext, CommandResult, Failure } from "../checks/bash.ts";
import { runInBash } from "../checks/bash.ts";
import type { Checks } from "../checks/checks.ts";
import type { Refs } from "../git/base.ts";
import { followModel, followOthers, readRefs } from "../git/base.ts";
import type { Snapshot } from "../git/content.ts";
import { contentId } from "../git/content.ts";
import { causeIn, GitError, waitForIndex } from "../git/git.ts";
import { safeStatus } from "../git/ignored.ts";
import type { Landed } from "../git/land.ts";
import { land, remainsOf } from "../git/land.ts";
import type { LeftOver } from "../git/open.ts";
import { endWork } from "../git/open.ts";
import { mayMoveRefs } from "../git/verbs.ts";
import type { Position, WorkTree } from "../git/work-tree.ts";
import { withoutLinkedFile } from "../git/work-tree.ts";
import type { Halt } from "../state/outcome.ts";
import type { RunStore } from "../state/store.ts";
import { idsAre, shellQuote, shortHash } from "../state/text.ts";
import {
	explainObstacle,
	HOOK_ADVICE,
	keptOutLine,
	messageFor,
	namedTask,
	REMAINS_MESSAGE,
	subjectLine,
} from "./messages.ts";

/** Goes through Pi's `bash`, since hooks run the repository's code. An abort is a result too, as a commit may exist. */
function runGitCommit(message: string, callContext: CallContext): Promise<CommandResult> {
	// Git would find nothing to commit in the pointer of a submodule that it is told to ignore.
	const command = `git commit --quiet --allow-empty --cleanup=whitespace --message ${shellQuote(message)}`;
	return waitForIndex(
		() => runInBash(command, callContext),
		(result) => isGitsOwnFailure(result) && result.output.includes("index.lock"),
	).catch((error: Error) => ({ status: "notRun", output: error.message }));
}

/** Git exits with 1 whatever a hook that refuses exits with. */
const isGitsOwnFailure = ({ exitCode, output }: CommandResult): boolean =>
	exitCode === undefined ? /^fatal: /m.test(output) : exitCode > 1;

/** The commits of one run. If git fails, no method throws: it stops the run, and returns undefined. */
export class Commits {
	readonly tree: WorkTree;
	/** What the model is told about commits when the run begins. */
	readonly rules: string;
	/** Where the run began. */
	readonly first: Position;
	/** What the model has yet to be told. */
	private readonly remarks: string[] = [];
	private readonly toldKeptOut = new Set<string>();
	hasClosingCommit = false;
	/** Set by `close`. */
	leftOver?: LeftOver;
	private runningGitCommands = 0;
	private linkedPath: string | undefined;
	readonly store: RunStore;
	readonly checks: Checks;
	readonly stopRun: (halt: Halt) => void;

	constructor(store: RunStore, checks: Checks, tree: WorkTree, rules: string, stopRun: (halt: Halt) => void) {
		this.store = store;
		this.checks = checks;
		this.tree = tree;
		this.rules = rules;
		this.stopRun = stopRun;
		this.first = tree.record.position;
		this.linkedPath = store.journal.list.link?.path;
	}

	/** For `catch`. Git may fail for reasons that no task can mend, such as a stale lock file. The run then ends. */
	readonly stopOnGitError = (error: unknown): undefined => {
		if (!(error instanceof GitError)) throw error;
		this.stopRun({ why: "gitFailed", cause: error.message });
	};

	/** The person may link another file during a run. */
	async followLink(): Promise<void> {
		const path = this.store.journal.list.link?.path;
		if (path !== this.linkedPath) this.tree.linkedFile = path && (await this.tree.pathOf(path));
		this.linkedPath = path;
	}

	readonly snapshot = async (): Promise<Snapshot | undefined> => {
		const { tree, first } = this;
		try {
			await this.followLink();
			const status = await safeStatus(tree);
			return { status, contentId: await contentId(tree, first.base, status.head.commit ?? first.base, status.changed) };
		} catch (error) {
			return this.stopOnGitError(error);
		}
	};

	/** The files that differ from the base, except the linked file. */
	async workFiles(): Promise<string[]> {
		try {
			await this.followLink();
			return withoutLinkedFile(this.tree, (await remainsOf(this.tree, await safeStatus(this.tree))).files);
		} catch (error) {
			return this.stopOnGitError(error) ?? [];
		}
	}

	/** Makes the commit of these tasks or, with none, the closing commit. `snapshot` is given if it is up to date. */
	async land(tasks: Task[], callContext: CallContext, snapshot?: Snapshot): Promise<Failure | undefined> {
		const result = await this.commit(tasks, callContext, snapshot).catch((error: Error): CommandResult => {
			this.stopOnGitError(error);
			return { status: "notRun", output: sanitizeTerminalText(error.message) };
		});
		return result.status === "passed" ? undefined : { ...result, command: "git commit", ids: idsOf(tasks) };
	}

	private async commit(
		tasks: Task[],
		callContext: CallContext,
		snapshot?: Snapshot,
	): Promise<CommandResult & { advice?: string }> {
		let result: CommandResult = { status: "passed", output: "" };
		const landing = await land(this.tree, {
			subjects: tasks.map(subjectLine),
			task: tasks[0] && namedTask(tasks[0]),
			message: tasks.length > 0 ? messageFor(tasks) : REMAINS_MESSAGE,
			status: snapshot?.status,
			async commit(message) {
				result = await runGitCommit(message, callContext);
				return { isRefused: result.status !== "notRun" && !isGitsOwnFailure(result) };
			},
		});
		if (landing && "kind" in landing) return { status: "failed", ...explainObstacle(landing) };
		if (landing) {
			await this.recordLanded(tasks, landing, callContext, snapshot);
			return { status: "passed", output: "" };
		}
		callContext.signal?.throwIfAborted();
		if (isGitsOwnFailure(result)) throw new GitError(causeIn(result.output));
		return result.status === "notRun" ? result : { status: "failed", output: result.output, advice: HOOK_ADVICE };
	}

	private async recordLanded(
		tasks: Task[],
		{ hash, staged, filesChanged }: Landed,
		{ ctx, sideEffects }: CallContext,
		before?: Snapshot,
	): Promise<void> {
		// Committing changes no content, unless a hook does. Then the files have another id than the one given here.
		if (before) this.checks.carryPasses(before.contentId, await contentId(this.tree, this.first.base, staged, []));
		if (tasks.length > 0) this.store.saveWork(ctx, { ids: idsOf(tasks), commit: { hash, filesChanged } });
		if (!hash) return;
		sideEffects.commits = [...(sideEffects.commits ?? []), hash];
		this.hasClosingCommit ||= tasks.length === 0;
		this.remarks.push(`${tasks.length > 0 ? idsAre(idsOf(tasks)) : "What remained is"} in commit ${shortHash(hash)}`);
	}

	/**
	 * For the start of one of the model's shell commands. Returns what to call at its end. That gives true, and takes
	 * nothing for the task's, if `mayBePersonsWish` and the command has moved HEAD or begun a merge.
	 */
	async onCommand(command: string, mayBePersonsWish: boolean): Promise<() => Promise<boolean>> {
		const { tree } = this;
		this.runningGitCommands++;
		const readRefsFirst = async (): Promise<Refs> => {
			const refs = await readRefs(tree);
			// While another of the model's commands runs, a new commit may be that one's.
			if (this.runningGitCommands === 1) followOthers(tree, refs);
			return refs;
		};
		const before = await readRefsFirst().catch(this.stopOnGitError);
		const follow = async (): Promise<boolean> => {
			if (!before || this.leftOver) return false;
			const after = await readRefs(tree);
			const hasMoved = !sameJson(before.head, after.head) || (!before.operation && !!after.operation);
			if (hasMoved && mayBePersonsWish) return true;
			if (mayMoveRefs(command)) await followModel(tree, command, before, after);
			return false;
		};
		return async () => {
			const hasMoved = await follow().catch(this.stopOnGitError);
			this.runningGitCommands--;
			return hasMoved === true;
		};
	}

	/** Returns what the model has yet to be told. */
	takeRemarks(): string[] {
		const keptOut = [...this.tree.keptOut.difference(this.toldKeptOut)];
		for (const path of keptOut) this.toldKeptOut.add(path);
		return [...this.remarks.splice(0), ...(keptOut.length > 0 ? [keptOutLine(keptOut)] : [])];
	}

	/** Unless `isTasksWork`, some of what is uncommitted may have been done for the person. */
	async close(isTasksWork: boolean): Promise<void> {
		this.leftOver = await endWork(this.tree, isTasksWork).catch(this.stopOnGitError);
	}
}
