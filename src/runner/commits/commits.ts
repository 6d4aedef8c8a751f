// `--commit` for one stretch of the model's work: it ties the work tree (`git/`) to the session's tasks.

import type { Task } from "../../host.ts";
import { sameJson } from "../../json.ts";
import { idsOf } from "../../list/tasks.ts";
import { sanitizeTerminalText } from "../../upstream/text.ts";
import type { CallContext } from "../checks/bash.ts";
import { type CommandResult, runInBash } from "../checks/bash.ts";
import type { Completion, Failure, RunControl } from "../completion/state.ts";
import { followModel, followOthers, type Refs, readRefs } from "../git/base.ts";
import { contentId, type Look } from "../git/content.ts";
import { causeIn, GitError, waitForIndex } from "../git/git.ts";
import { safeStatus } from "../git/ignored.ts";
import { type Landed, land, remainsOf } from "../git/land.ts";
import { endWork, type LeftOver } from "../git/open.ts";
import { mayMoveRefs } from "../git/verbs.ts";
import { type WorkTree, withoutLinkedFile } from "../git/work-tree.ts";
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
import { createSetAsides, type SetAsides } from "./set-aside.ts";

/** If git fails, none of these throws: it stops the run. */
export interface Commits {
	tree: WorkTree;
	setAsides: SetAsides;
	/** What the model is told about commits when the run begins. */
	rules: string;
	/** The branch that the run began on. */
	firstBranch?: string;
	look(): Promise<Look | undefined>;
	remains(look: Look): Promise<{ files: string[]; hasLooseEnds: boolean } | undefined>;
	/** Makes the commit of these tasks or, with none, the closing commit. `look` is given if it has only just been taken. */
	land(tasks: Task[], callContext: CallContext, look?: Look): Promise<Failure | undefined>;
	/** The files that differ from the base, the linked file aside. */
	workFiles(): Promise<string[] | undefined>;
	hasClosingCommit(): boolean;
	/**
	 * For the start of one of the model's shell commands. Returns what to call at its end. If `mayBePersonsWish` and the
	 * command has moved HEAD or begun a merge, that gives true and takes nothing for the task's.
	 */
	onCommand(command: string, mayBePersonsWish: boolean): Promise<() => Promise<boolean>>;
	/** What the model has yet to be told. */
	takeRemarks(): string[];
	/** Unless `isTasksWork`, some of what is uncommitted may have been done for the person. */
	close(isTasksWork: boolean): Promise<void>;
	/** Set by `close`. */
	leftOver?: LeftOver;
}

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

export function createCommits(completion: Completion, tree: WorkTree, rules: string, run: RunControl): Commits {
	const { base: firstBase, branch: firstBranch } = tree.record.position;
	const remarks: string[] = [];
	const toldKeptOut = new Set<string>();
	let runningGitCommands = 0;
	let hasClosingCommit = false;

	/** Git may fail for reasons that no task can mend, such as a stale lock file. The run then ends, and says why. */
	function haltOnGitError(error: unknown): undefined {
		if (!(error instanceof GitError)) throw error;
		run.stop({ why: "gitFailed", cause: error.message });
	}

	let linkedPath = completion.store.journal.list.link?.path;
	/** The person may link another file during a run. */
	async function followLink(): Promise<void> {
		const path = completion.store.journal.list.link?.path;
		if (path !== linkedPath) tree.linkedFile = path && (await tree.pathOf(path));
		linkedPath = path;
	}

	async function look(): Promise<Look> {
		await followLink();
		const status = await safeStatus(tree);
		return { status, contentId: await contentId(tree, firstBase, status.head.commit ?? firstBase, status.changed) };
	}

	async function workFiles(): Promise<string[]> {
		await followLink();
		return withoutLinkedFile(tree, (await remainsOf(tree, await safeStatus(tree))).files);
	}

	async function recordLanded(
		tasks: Task[],
		landed: Landed,
		{ ctx, sideEffects }: CallContext,
		before?: Look,
	): Promise<void> {
		// Committing changes no content, unless a hook does. Then the files have another id than the one given here.
		if (before) completion.checks.carryPasses(before.contentId, await contentId(tree, firstBase, landed.staged, []));
		const { hash, filesChanged } = landed;
		if (tasks.length > 0) completion.store.saveWork(ctx, { ids: idsOf(tasks), commit: { hash, filesChanged } });
		if (!hash) return;
		sideEffects.commits = [...(sideEffects.commits ?? []), hash];
		hasClosingCommit ||= tasks.length === 0;
		remarks.push(`${tasks.length > 0 ? idsAre(idsOf(tasks)) : "What remained is"} in commit ${shortHash(hash)}`);
	}

	async function landOrFail(
		tasks: Task[],
		callContext: CallContext,
		before?: Look,
	): Promise<CommandResult & { advice?: string }> {
		let result: CommandResult = { status: "passed", output: "" };
		const landing = await land(tree, {
			subjects: tasks.map(subjectLine),
			task: tasks[0] && namedTask(tasks[0]),
			message: tasks.length > 0 ? messageFor(tasks) : REMAINS_MESSAGE,
			status: before?.status,
			async commit(message) {
				result = await runGitCommit(message, callContext);
				return { isRefused: result.status !== "notRun" && !isGitsOwnFailure(result) };
			},
		});
		if (landing && "kind" in landing) return { status: "failed", ...explainObstacle(landing) };
		if (landing) {
			await recordLanded(tasks, landing, callContext, before);
			return { status: "passed", output: "" };
		}
		callContext.signal?.throwIfAborted();
		if (isGitsOwnFailure(result)) throw new GitError(causeIn(result.output));
		return result.status === "notRun" ? result : { status: "failed", output: result.output, advice: HOOK_ADVICE };
	}

	async function readRefsFirst(): Promise<Refs> {
		const refs = await readRefs(tree);
		// While another of the model's commands runs, a new commit may be that one's.
		if (runningGitCommands === 1) followOthers(tree, refs);
		return refs;
	}

	const setAsides = createSetAsides(completion, tree, run, { haltOnGitError, followLink });
	const commits: Commits = {
		tree,
		setAsides,
		rules,
		firstBranch,
		look: () => look().catch(haltOnGitError),
		remains: ({ status }) => remainsOf(tree, status).catch(haltOnGitError),
		async land(tasks, callContext, before) {
			const result = await landOrFail(tasks, callContext, before).catch((error: Error): CommandResult => {
				haltOnGitError(error);
				return { status: "notRun", output: sanitizeTerminalText(error.message) };
			});
			return result.status === "passed" ? undefined : { ...result, command: "git commit", ids: idsOf(tasks) };
		},
		workFiles: () => workFiles().catch(haltOnGitError),
		hasClosingCommit: () => hasClosingCommit,
		async onCommand(command, mayBePersonsWish) {
			runningGitCommands++;
			const before = await readRefsFirst().catch(haltOnGitError);
			async function follow(): Promise<boolean> {
				if (!before || commits.leftOver) return false;
				const after = await readRefs(tree);
				const hasMoved = !sameJson(before.head, after.head) || (!before.operation && !!after.operation);
				if (hasMoved && mayBePersonsWish) return true;
				if (mayMoveRefs(command)) await followModel(tree, command, before, after);
				return false;
			}
			return async () => {
				const hasMoved = await follow().catch(haltOnGitError);
				runningGitCommands--;
				return hasMoved === true;
			};
		},
		takeRemarks() {
			const keptOut = [...tree.keptOut.difference(toldKeptOut)];
			for (const path of keptOut) toldKeptOut.add(path);
			return [...remarks.splice(0), ...(keptOut.length > 0 ? [keptOutLine(keptOut)] : [])];
		},
		async close(isTasksWork) {
			commits.leftOver = await endWork(tree, isTasksWork).catch(haltOnGitError);
		},
	};
	return commits;
}
