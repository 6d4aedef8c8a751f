// The types of all that a host can read: `import type { Answer } from "rpiv-todo-lean/host"`. The source uses them too.
// This file imports nothing, so that it compiles under a host's own settings. `docs/hosts.md` is its guide.

export type TaskStatus = "pending" | "in_progress" | "completed" | "deleted";
/** A waiting task's `status` is `pending`. */
export type State = TaskStatus | "waiting";
export type TaskAction = "create" | "update" | "list" | "get" | "delete" | "clear";

/** Its text is as it was sent, so escape it. No field is null. */
export interface Task {
	id: number;
	/** Never blank. */
	subject: string;
	status: TaskStatus;
	description?: string;
	activeForm?: string;
	/** It may name an archived task. */
	blockedBy?: number[];
	owner?: string;
	/** Under the key `rpiv-todo-lean` it may hold `SavedMarks`. */
	metadata?: Record<string, unknown>;
}

/** The fields that we add to upstream's tasks. Calls, checklists and the linked file all carry them under these names. */
export interface Marks {
	phase?: string;
	/** How many tasks of its checklist it is nested in. */
	depth?: number;
	/** Commands that must succeed before the model may complete it. */
	checks?: string[];
	/** Left undone, it neither holds up its parent nor fails a run. */
	optional?: boolean;
}

export interface SavedMarks extends Marks {
	/** On a `pending` task: it waits, for this reason, which may be "". */
	waiting?: string;
	/** On a `deleted` task: the reason. */
	dropped?: string;
}

/** What is known of the work on a task. */
export interface TaskWork {
	/** It was completed by passing its checks. */
	checked?: true;
	commit?: string;
	/** The newest, by a name that `git stash apply` takes. */
	stash?: string;
}

export interface AnswerTask extends Task, TaskWork {
	state: State;
}

/** The one notice with which `/todos --json` answers. */
export interface Answer {
	/** Only after `--json=ID`. */
	id?: string;
	ok: boolean;
	/** What the person would have been told, in their language. */
	message: string;
	changed: number[];
	/** On a read, every task in the order shown. After a subcommand, those that it changed and that still exist. */
	tasks: AnswerTask[];
	/** The ids that the overlay counts. */
	plan: number[];
	/** The linked file's path, relative to the session's folder if it lies in it. */
	link?: string;
	/** There is no `outcome` while a run is on, or after it was killed. */
	run?: { running: boolean; outcome?: RunOutcome };
}

/** What results and state entries share with upstream's. */
export interface TaskDetails {
	/** `list` if a failed call had no usable action. */
	action: TaskAction;
	/** The repaired arguments. Empty for a failed call. */
	params: Record<string, unknown>;
	/** The list in its order, with its deleted tasks. The archive and a long file's backlog are left out. */
	tasks: Task[];
	nextId: number;
	error?: string;
}

/** What a call did beside changing the list. */
export interface SideEffects {
	checks?: { command: string; passed: boolean }[];
	commits?: string[];
	/** `files` are the first 20 of `count`. */
	setAside?: { stash: string; files: string[]; count: number };
}

/** The `details` of a result of the tool `todo`. */
export interface ResultDetails extends TaskDetails, SideEffects {
	/** On `list` and `clear`: how many tasks were shown or removed. */
	count?: number;
	/** On an `update` that changed nothing. */
	unchanged?: boolean;
	/** On a failed call about one task. */
	taskId?: number;
}

/** `run` stands for what a run or a failed check did. */
export type Author = "user" | "file" | "extension" | "run" | "model";

/** The tool's action or the person's subcommand. `describe` is the board's `E`, and `park` a wait that a run imposed. */
export type Operation =
	| TaskAction
	| ("add" | "edit" | "note" | "describe" | "answer" | "check" | "start" | "done" | "rm" | "wait" | "reopen" | "move")
	| ("clear done" | "undo" | "import" | "carry" | "sync" | "sync off" | "park");

/** What the linked file last said of a task. Its other fields are the package's own business. */
export interface LinkedBox extends Marks {
	id: number;
	subject: string;
	status: State;
}

export interface LinkChange {
	path: string;
	/** Those that are new or changed. */
	boxes: LinkedBox[];
	/** All the ids, if they or their order changed. */
	order?: number[];
}

/** What takes a write of the linked file back. */
export interface Reversal {
	/** The SHA-256 of the text that was written. */
	hash: string;
	/** In that text, `count` lines from the index `line` on stand in place of `oldText`. */
	ranges: { line: number; count: number; oldText: string }[];
}

/** The data of a `rpiv-todo-state` entry, of which there is one for each change. */
export interface StateEntry extends TaskDetails {
	by: Author;
	op: Operation;
	/** The tasks that were added, changed, moved or removed. */
	changed: number[];
	/** The model's tool call. */
	callId?: string;
	/** What the person was told. */
	said?: string;
	/** The ids that leave the archive, and then the tasks that join it. A long file's backlog is kept there too. */
	unarchived?: number[];
	archived?: Task[];
	/** The tasks that it completed after their checks had passed. */
	checked?: number[];
	/** Only if the link changed. `null` ends it. */
	link?: LinkChange | null;
	/** Only if the change wrote the linked file. */
	reversal?: Reversal;
	/** On an undo: the id of the entry that it takes back. */
	undid?: string;
}

/** The `details` of a hidden message of the type `rpiv-todo-note`. */
export interface NoteDetails {
	/** The newest state entry that it tells the model of. Another may be saved between composing it and saving it. */
	upTo?: string;
	/** The tasks that it reminds of, which the model had left in progress. */
	remindsOf?: number[];
}

/** The data of a `rpiv-todo-view` entry. The newest of the whole session counts. */
export interface ViewEntry {
	collapsed: boolean;
}

/** The part of a list that `--only` chose. With neither field it is the whole list. */
export interface Scope {
	only?: number[];
	/** The heading that it named, preceded by those above it. A box that is added there later is in scope too. */
	heading?: string[];
}

export interface RunOptions extends Scope {
	checks: string[];
	minutes?: number;
	cost?: number;
	/** For how many minutes a failing request is tried again. */
	wait?: number;
	commit?: boolean;
}

/** An owed task that has left the list, as it was last seen. */
export interface LostTask extends Task {
	hadBox?: true;
}

/** An edit of the linked file that may have made an owed task easier. The model may have been its author. */
export interface FileEdit {
	id: number;
	formerSubject?: string;
	endedWait?: true;
	/** The task is still required, since a star would be the easiest way out of a run. */
	madeOptional?: true;
	/** Its check lines were changed or removed, and put back. These are the commands that stood there instead. */
	replacedChecks?: string[];
}

/** The data of a `rpiv-todo-run-state` entry. With no `owed`, and `open` and `lost` empty, the terms have ended. */
export interface TermsEntry {
	options: RunOptions;
	/** The owed tasks that are open. */
	open: number[];
	/** The owed tasks that were dropped or removed. */
	lost: LostTask[];
	/** All the owed tasks that are still in the list. */
	owed?: number[];
	fileEdits?: FileEdit[];
	/** True when a run begins. */
	running?: boolean;
	/** When a run ends: its report, in the person's language, and what that was worded from. */
	report?: string;
	outcome?: RunOutcome;
	/** After a success: the options that the next run keeps. */
	kept?: RunOptions;
}

/** Why a run has to stop although work is left. */
export type StopReason =
	| ("parked" | "limit" | "looping" | "minutes" | "cost" | "jobSilent")
	| ("unchecked" | "uncommitted" | "looseEnds")
	| ("notRun" | "gitFailed" | "checkFailsAnyway" | "fault");

/** Why a run ended. Later versions may add to these. */
export type RunEnd =
	("done" | "incomplete" | "stuck" | "unreadable") | StopReason | ("aborted" | "error" | "prompt" | "off");

/**
 * `gone` was removed from the list or its file. `unticked` is finished in the list, but its box in the file is open.
 * `leftOut` is optional and not done.
 */
export type TaskResult = "done" | "open" | "waiting" | "dropped" | "gone" | "unticked" | "leftOut";

export interface TaskOutcome extends TaskWork {
	id: number;
	subject: string;
	state: TaskResult;
	/** Why it waits, or was dropped. */
	reason?: string;
	/** It is open, and this run never worked on it. */
	untried?: true;
	/** How many files its commit changes, beside the linked one. */
	filesChanged?: number;
}

export interface RunOutcome {
	/** What `pi -p` exits with, unless a signal ended it. */
	exitCode: number;
	reason: RunEnd;
	/** The owed tasks, and any other that is open and in scope. Those with a commit come first, in that order. */
	tasks: TaskOutcome[];
}

export interface TaskCommit {
	/** Undefined if the task changed nothing, so that there was nothing to commit. */
	hash?: string;
	/** Not counting the linked file. Unknown if Pi was killed during the commit. */
	filesChanged?: number;
}

export interface TaskFailure {
	command: string;
	output: string;
}

/** The data of a `rpiv-todo-work` entry. Each field replaces what was known of those tasks. */
export interface WorkEntry {
	ids: number[];
	commit?: TaskCommit;
	/** Oldest first. */
	stashes?: string[];
	failure?: TaskFailure;
}

/** The data of a `rpiv-todo-reverted-file` entry. One with no fields says that the file has its text back. */
export interface Revert {
	path: string;
	/** What the linked file said before the model's git command. */
	text: string;
	/** What it said afterwards. Undefined if the command deleted it. */
	revertedTo?: string;
}

/** The data of a `rpiv-todo-report` entry: a report that was shown again in the terminal. */
export interface ReportEntry {
	text: string;
}

/** Sent on the channel `rpiv-todo:changed` of `pi.events`, after each change. */
export interface ChangedEvent {
	sessionId: string;
	/** A copy of a result's. */
	tasks: Task[];
}

/** To be sent on the channel `rpiv-todo:call`. */
export interface CallEvent {
	sessionId: string;
	/** The arguments of a call of the tool. */
	args: object;
	reply?(details: ResultDetails): void;
}
