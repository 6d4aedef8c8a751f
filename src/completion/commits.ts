// `--commit` for one stretch of the model's work: it ties the work tree (`git/`) to the session's tasks.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { followModel, followOthers, type Refs, readRefs } from "../git/base.ts";
import { contentId } from "../git/content.ts";
import { causeIn, GitError, waitForIndex } from "../git/git.ts";
import { safeStatus } from "../git/ignored.ts";
import { type Landed, land, remainsOf } from "../git/land.ts";
import { endWork } from "../git/open.ts";
import type { Status } from "../git/status.ts";
import { type WorkTree, withoutPlan } from "../git/work-tree.ts";
import { formatIds, idsOf } from "../list/tasks.ts";
import type { CallContext } from "../store/active-run.ts";
import { shellQuote, shortHash } from "../text.ts";
import type { Task } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { type CommandResult, runInBash } from "./bash.ts";
import { explainObstacle, HOOK_ADVICE, keptOutLine, messageFor, REMAINS_MESSAGE, subjectLine } from "./commit-text.ts";
import type { Failure } from "./failures.ts";
import { createSetAsides, type SetAsides } from "./set-aside.ts";
import type { Completion } from "./state.ts";

/** The files at one moment. */
export interface Look {
	status: Status;
	/** Equal for equal content, the linked file aside. */
	contentId: string;
}

/** If git fails, none of these throws: it sets the completion's `halt`. */
export interface Commits {
	tree: WorkTree;
	setAsides: SetAsides;
	/** The run's first message says this of them. */
	rules: string;
	/** The branch that the run began on. */
	firstBranch?: string;
	/** For each task that has landed, its commits that could not be folded. */
	keptCommits: ReadonlyMap<number, string[]>;
	look(): Promise<Look | undefined>;
	remains(look: Look): Promise<{ files: string[]; hasLooseEnds: boolean } | undefined>;
	/** Makes the commit of these tasks or, with none, the closing commit. `look` is given if it has only just been taken. */
	land(tasks: Task[], callContext: CallContext, look?: Look): Promise<Failure | undefined>;
	/** Whether anything but the linked file differs from the base. */
	hasWork(): Promise<boolean | undefined>;
	hasClosingCommit(): boolean;
	/** For the start of one of the model's git commands. Returns what to call at its end. */
	onGitCommand(): Promise<() => Promise<void>>;
	/** What the model has yet to be told. */
	takeRemarks(): string[];
	close(ctx: ExtensionContext): Promise<void>;
	/** Set by `close`, if it leaves a task's work uncommitted. */
	cutShort?: { task: Task; files: string[] };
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

export function createCommits(completion: Completion, tree: WorkTree, rules: string, unlock: () => void): Commits {
	const { base: firstBase, branch: firstBranch } = tree.record.position;
	const keptCommits = new Map<number, string[]>();
	const remarks: string[] = [];
	const toldKeptOut = new Set<string>();
	let runningGitCommands = 0;
	let hasClosingCommit = false;

	/** Git may fail for reasons that no task can mend, such as a stale lock file. The run then ends, and says why. */
	function haltOnGitError(error: unknown): undefined {
		if (!(error instanceof GitError)) throw error;
		completion.halt = { why: "gitFailed", cause: error.message };
	}

	let linkedPath = completion.store.journal.list.link?.path;
	/** The person may link another file during a run. */
	async function followLink(): Promise<void> {
		const path = completion.store.journal.list.link?.path;
		if (path !== linkedPath) tree.plan = path && (await tree.pathOf(path));
		linkedPath = path;
	}

	async function look(): Promise<Look> {
		await followLink();
		const status = await safeStatus(tree);
		return { status, contentId: await contentId(tree, firstBase, status.head.commit ?? firstBase, status.changed) };
	}

	async function hasWork(): Promise<boolean> {
		await followLink();
		return withoutPlan(tree, (await remainsOf(tree, await safeStatus(tree))).files).length > 0;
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
		for (const { id } of tasks) keptCommits.set(id, landed.keptCommits);
		if (tasks.length > 0) completion.store.saveWork(ctx, { ids: idsOf(tasks), commit: { hash, filesChanged } });
		if (!hash) return;
		sideEffects.commits = [...(sideEffects.commits ?? []), hash];
		hasClosingCommit ||= tasks.length === 0;
		remarks.push(`${formatIds(idsOf(tasks)) || "What remained"} is in commit ${shortHash(hash)}`);
	}

	async function landOrFail(
		tasks: Task[],
		callContext: CallContext,
		before?: Look,
	): Promise<CommandResult & { advice?: string }> {
		let result: CommandResult = { status: "passed", output: "" };
		const outcome = await land(tree, {
			subjects: tasks.map(subjectLine),
			message: tasks.length > 0 ? messageFor(tasks) : REMAINS_MESSAGE,
			status: before?.status,
			async commit(message) {
				result = await runGitCommit(message, callContext);
				return { isRefused: result.status !== "notRun" && !isGitsOwnFailure(result) };
			},
		});
		if (outcome && "kind" in outcome) return { status: "failed", ...explainObstacle(outcome) };
		if (outcome) {
			await recordLanded(tasks, outcome, callContext, before);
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

	const setAsides = createSetAsides(completion, tree, haltOnGitError, followLink);
	const commits: Commits = {
		tree,
		setAsides,
		rules,
		firstBranch,
		keptCommits,
		look: () => look().catch(haltOnGitError),
		remains: ({ status }) => remainsOf(tree, status).catch(haltOnGitError),
		async land(tasks, callContext, before) {
			const result = await landOrFail(tasks, callContext, before).catch((error: Error): CommandResult => {
				haltOnGitError(error);
				return { status: "notRun", output: sanitizeTerminalText(error.message) };
			});
			return result.status === "passed" ? undefined : { ...result, command: "git commit", ids: idsOf(tasks) };
		},
		hasWork: () => hasWork().catch(haltOnGitError),
		hasClosingCommit: () => hasClosingCommit,
		async onGitCommand() {
			runningGitCommands++;
			const before = await readRefsFirst().catch(haltOnGitError);
			return async () => {
				if (before) await followModel(tree, before).catch(haltOnGitError);
				runningGitCommands--;
			};
		},
		takeRemarks() {
			const keptOut = [...tree.keptOut.difference(toldKeptOut)];
			for (const path of keptOut) toldKeptOut.add(path);
			return [...remarks.splice(0), ...(keptOut.length > 0 ? [keptOutLine(keptOut)] : [])];
		},
		async close(ctx) {
			try {
				await setAsides.ifDue(ctx);
				const task = setAsides.taskInHand();
				const files = await endWork(tree, task && { id: task.id, subject: subjectLine(task) }).catch(haltOnGitError);
				if (task && files?.length) commits.cutShort = { task, files };
			} finally {
				setAsides.stop();
				unlock();
			}
		},
	};
	return commits;
}
