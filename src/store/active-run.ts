import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import type { List } from "../list/types.ts";
import type { Task } from "../upstream/schema.ts";

/** What it takes to run a command through Pi's `bash`, which is possible only during a call of the tool. */
export interface Shell {
	ctx: ExtensionToolContext;
	callId: string;
	timeoutSeconds: number;
	/** Resolves when the other tools that the model's message called have ended, since they may be the work to check. */
	otherToolsEnded(): Promise<void>;
}

export interface CommandResult {
	/** `notRun` is a command that was blocked, or that this Pi has no way to run. */
	status: "passed" | "failed" | "notRun";
	/** The end of its output, or why it was not run. */
	output: string;
}

export interface Failure extends CommandResult {
	command: string;
	/** The tasks that needed it to pass. */
	ids: number[];
	/** What else the model can do about it. */
	advice?: string;
}

/** What a run adds to the reply to a call. */
export interface RunRemarks {
	lines: string[];
	hasClosingCheckFailed?: boolean;
}

/** What a run of the list asks of the tool and the linked file. */
export interface ActiveRun {
	/** Gives a test of whether the model should work on a task of this list. */
	offeredIn(list: List): (id: number) => boolean;
	/** The tasks whose wait only the person may end, and those nested in them. */
	heldIn(list: List): ReadonlySet<number>;
	/** Runs the check of these tasks as `runCheck` does, and takes note of the result. */
	runCheck(command: string, ids: number[], shell: Shell): Promise<CommandResult>;
	/** Set under `--commit`. Commits the work of tasks that a call has completed, and gives the failure if that is refused. */
	commitTasks?(tasks: Task[], shell: Shell): Promise<Failure | undefined>;
	/** Follows every call of the model, also one that was refused. It runs the closing check if that is due. */
	afterCall(shell: Shell, hasCompletedTasks: boolean): Promise<RunRemarks>;
	/** `--minutes` has passed, which cuts any command short. */
	isOutOfTime(): boolean;
	/** The details of a task, unless the model has had them. They then count as told. */
	takeTaskDetails(task: Task | undefined): string[];
	/** The model is being given the whole plan, with the current task's details and no other's. */
	onPlanRestated(): void;
	/** Its first message is on the way, and holds all that a note would. */
	isStarting: boolean;
}
