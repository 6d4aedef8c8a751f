import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import type { List } from "../list/types.ts";
import type { Task } from "../upstream/schema.ts";

/** What one call of the tool lends for as long as it lasts. Only then can a command be run through Pi's `bash`. */
export interface CallContext {
	ctx: ExtensionToolContext;
	callId: string;
	timeoutSeconds: number;
	/**
	 * Resolves when the other tool calls of the model's message have ended. They may be doing the very work that is to be
	 * checked.
	 */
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

/**
 * The part of a run that the tool needs to know about. It is declared here because `model/` may not import from `run/`.
 */
export interface ActiveRun {
	/** Returns a function that tells whether the model should work on a task of this list. */
	offeredIn(list: List): (id: number) => boolean;
	/** The tasks whose wait only the person may end, and those nested in them. */
	heldIn(list: List): ReadonlySet<number>;
	/** Runs the check of these tasks as `runCheck` does, and takes note of the result. */
	runCheck(command: string, ids: number[], callContext: CallContext): Promise<CommandResult>;
	/**
	 * Set under `--commit`. Commits the work of tasks that a call has completed, and gives the failure if that is
	 * refused.
	 */
	commitTasks?(tasks: Task[], callContext: CallContext): Promise<Failure | undefined>;
	/** Follows every call of the model, also one that was refused. It runs the closing check if that is due. */
	afterCall(callContext: CallContext, hasCompletedTasks: boolean): Promise<RunRemarks>;
	/** `--minutes` has passed, which cuts any command short. */
	isOutOfTime(): boolean;
	/**
	 * A task's description, checks and headings, unless the model has been sent them already. Calling this marks them as
	 * sent.
	 */
	takeTaskDetails(task: Task | undefined): string[];
	/** The whole plan is being sent again, so only the current task's details still count as sent. */
	onPlanRestated(): void;
	/** True while the run's first message is on its way. It includes any due note, so no other should be sent. */
	isStarting: boolean;
}
