// `run/git/` is the `--commit` option. Start here: this file makes one git commit for each call that completes tasks.
// `stashes.ts` puts away the edits of a task that has to wait, and `repository.ts` wraps the git commands.

import { idsOf } from "../../list/tasks.ts";
import { runInBash } from "../../model/checks.ts";
import type { CallContext, Failure } from "../../store/active-run.ts";
import type { Store } from "../../store/store.ts";
import { truncate } from "../../text.ts";
import type { Task } from "../../upstream/schema.ts";
import { sanitizeTerminalText } from "../../upstream/text.ts";
import type { Repository } from "./repository.ts";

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
}

const shellQuote = (text: string): string => `'${text.replaceAll("'", String.raw`'\''`)}'`;

function messageFor(tasks: Task[]): string {
	const subjects = tasks.map(({ subject }) => sanitizeTerminalText(subject).trim());
	const title = truncate(subjects.join("; "), TITLE_LENGTH);
	return title === subjects[0] ? title : `${title}\n\n${subjects.map((subject) => `- ${subject}`).join("\n")}`;
}

/** `onFilesChanged` is called when a hook has changed files, so that earlier checks say nothing of them. */
export function createCommits(
	repository: Repository,
	firstHead: string,
	store: Store,
	onFilesChanged: () => void,
): Commits {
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
		if (!isAsStaged || (await repository.uncommittedFiles()).length > 0) onFilesChanged();
		if (isCommitted) return undefined;
		await repository.unstageAll();
		const failure = { command: "git commit", output, ids };
		return status === "notRun" ? { ...failure, status } : { ...failure, status: "failed", advice: ADVICE };
	}

	return {
		repository,
		byTask,
		async commitTasks(tasks, callContext) {
			const failure = await commitAll(messageFor(tasks), idsOf(tasks), callContext);
			if (failure) return failure;
			const head = await repository.hashOf("HEAD");
			const linkedFile = repository.pathOf(store.journal.list.link);
			const files = (await repository.filesCommittedSince(taskStart)).filter((file) => file !== linkedFile);
			const work = { hash: head === taskStart ? undefined : head.slice(0, 7), filesChanged: files.length };
			for (const { id } of tasks) byTask.set(id, work);
			taskStart = head;
			return undefined;
		},
		commitRemains: (callContext) => commitAll(REMAINS_MESSAGE, [], callContext),
		async beginTask() {
			taskStart = await repository.hashOf("HEAD");
		},
	};
}
