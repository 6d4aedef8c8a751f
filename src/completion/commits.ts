// Under `--commit`, makes one git commit for each call that completes tasks. `set-aside.ts` puts away the edits of a
// task that has to wait.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { GitError, type Repository } from "../git/repository.ts";
import { idsOf } from "../list/tasks.ts";
import type { CallContext } from "../store/active-run.ts";
import { truncate } from "../text.ts";
import type { Task } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { runInBash } from "./bash.ts";
import type { Failure } from "./failures.ts";
import { abandonedBy, stashAbandonedWork } from "./set-aside.ts";
import type { Completion } from "./state.ts";

const TITLE_LENGTH = 200;
const REMAINS_MESSAGE = "Commit what remained after the last task";
const ADVICE = "You may also commit by yourself, for example with a message that the hook accepts";

/** What became of a finished task's work. */
export interface CommittedWork {
	/** Undefined if there was nothing to commit. */
	hash?: string;
	/** Since the task began, in the model's own commits too, and not counting the linked file. */
	filesChanged: number;
}

export interface Commits {
	repository: Repository;
	byTask: ReadonlyMap<number, CommittedWork>;
	/** These two commit all changed files. They return a failure if a hook refused the commit. */
	commitTasks(tasks: Task[], callContext: CallContext): Promise<Failure | undefined>;
	commitRemains(callContext: CallContext): Promise<Failure | undefined>;
	/** What is committed so far is no work of the task that comes next. */
	beginTask(): Promise<void>;
	/** Deals with the edits of the tasks that were abandoned since it was last called. Returns what to tell the model. */
	setAsideIfDue(ctx: ExtensionContext, callContext?: CallContext): Promise<string[]>;
	uncommittedFiles(): Promise<string[] | undefined>;
	close(): void;
}

const shellQuote = (text: string): string => `'${text.replaceAll("'", String.raw`'\''`)}'`;

function messageFor(tasks: Task[]): string {
	const subjects = tasks.map(({ subject }) => sanitizeTerminalText(subject).trim());
	const title = truncate(subjects.join("; "), TITLE_LENGTH);
	return title === subjects[0] ? title : `${title}\n\n${subjects.map((subject) => `- ${subject}`).join("\n")}`;
}

export function createCommits(completion: Completion, repository: Repository, firstHead: string): Commits {
	const { store, checks } = completion;
	const abandoned: number[] = [];
	const byTask = new Map<number, CommittedWork>();
	/** The commit that the current task began on. */
	let taskStart = firstHead;

	/** Goes through Pi's `bash`, since hooks run the repository's code. */
	async function commitAll(message: string, ids: number[], callContext: CallContext): Promise<Failure | undefined> {
		const [head, staged] = [await repository.hashOf("HEAD"), await repository.stageAll()];
		if (staged === (await repository.hashOf("HEAD^{tree}"))) return undefined;
		let command = `git commit --quiet --message ${shellQuote(message)}`;
		// A hook may have refused our message before, and the model has then made a commit with one that it accepts.
		if (head !== taskStart) command += " || git commit --quiet --reuse-message HEAD --reset-author";
		const { status, output } = await runInBash(command, callContext);
		// Not judged by the exit code, which some replacements of `bash` do not give.
		const isCommitted = (await repository.hashOf("HEAD")) !== head;
		const isAsStaged = staged === (await repository.hashOf("HEAD^{tree}"));
		if (!isAsStaged || (await repository.uncommittedFiles()).length > 0) checks.forgetPasses();
		if (isCommitted) return undefined;
		await repository.unstageAll();
		const failure = { command: "git commit", output, ids };
		return status === "notRun" ? { ...failure, status } : { ...failure, status: "failed", advice: ADVICE };
	}

	async function commitTasks(tasks: Task[], callContext: CallContext): Promise<Failure | undefined> {
		const failure = await commitAll(messageFor(tasks), idsOf(tasks), callContext);
		if (failure) return failure;
		const head = await repository.hashOf("HEAD");
		const linkedFile = repository.pathOf(store.journal.list.link);
		const files = (await repository.filesCommittedSince(taskStart)).filter((file) => file !== linkedFile);
		const work = { hash: head === taskStart ? undefined : head.slice(0, 7), filesChanged: files.length };
		for (const { id } of tasks) byTask.set(id, work);
		taskStart = head;
		return undefined;
	}

	/** Git may fail for reasons that no task can mend, such as a stale lock file. The run then ends, and says why. */
	function haltOnGitError(error: unknown): undefined {
		if (!(error instanceof GitError)) throw error;
		completion.halt = { why: "gitFailed", cause: error.message };
	}

	const commits: Commits = {
		repository,
		byTask,
		async commitTasks(tasks, callContext) {
			const failure = await commitTasks(tasks, callContext).catch(haltOnGitError);
			if (completion.halt?.why !== "gitFailed") return failure;
			return {
				status: "notRun",
				command: "git commit",
				output: sanitizeTerminalText(completion.halt.cause),
				ids: idsOf(tasks),
			};
		},
		commitRemains: (callContext) => commitAll(REMAINS_MESSAGE, [], callContext).catch(haltOnGitError),
		async beginTask() {
			taskStart = await repository.hashOf("HEAD");
		},
		async setAsideIfDue(ctx, callContext) {
			if (abandoned.length === 0) return [];
			await callContext?.otherToolsEnded();
			// If a script has left another tool running, this waits for the end of the turn.
			if (callContext && completion.writingCallIds.size > 0) return [];
			return (
				(await stashAbandonedWork(completion, commits, abandoned.splice(0), ctx, callContext).catch(haltOnGitError)) ??
				[]
			);
		},
		uncommittedFiles: () => repository.uncommittedFiles().catch(haltOnGitError),
		close: store.subscribe((change) => abandoned.push(...abandonedBy(change, completion))),
	};
	return commits;
}
