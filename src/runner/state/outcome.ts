// How a run ended, as data. It is saved in the run's last entry, and a report says nothing that is not in it.

import type { RunEnd, RunOutcome, Task } from "../../host.ts";
import { isRecord } from "../../json.ts";
import { explain } from "../../list/explain.ts";
import { Refusal } from "../../list/refusal.ts";
import { messageOf } from "../../pi/stale.ts";
import type { NamedTask } from "../git/work-tree.ts";

export const MAX_STOPS_WITHOUT_PROGRESS = 50;

export interface Spent {
	ms: number;
	cost: number;
}

export interface DetailedOutcome extends RunOutcome {
	/** Since session format 6. */
	details: RunDetails;
}

/** A fact beside the tasks' states. Its `code` has a message in `locales/`, under `report.`. */
export interface Remark {
	code:
		| "reworded"
		| "madeOptional"
		| "released"
		| "checkPutBack"
		| "checkReplaced"
		| "couldNotWait"
		| "stillTicked"
		| "unfolded"
		| "stash"
		| "left"
		| "keptOut"
		| "newBranch"
		| "spentStashes"
		| "ownDropped"
		| "markedDropped"
		| "markedDone"
		| "unreadSteps"
		| "cutShort"
		| "uncommitted"
		| "firstFailure";
	task?: NamedTask;
	files?: string[];
	commits?: string[];
	command?: string;
	/** A stash, a branch, a reason, a former subject, or several tasks or line numbers. */
	name?: string;
}

export interface RunDetails {
	/** Set if it says more than the `reason` does. */
	why?: "handedOver" | "overflow" | "unwritable";
	/** The command that ended the run, its error, and the tasks that were not to blame for that. */
	command?: string;
	cause?: string;
	blameless?: NamedTask[];
	/** What the closing check has yet to pass or to commit, and its last output. */
	dueChecks: string[];
	uncommitted: string[];
	closingOutput?: string;
	spent: Spent;
	tokensTrimmed: number;
	/** By task: the end of its last failure's output, and its open blockers. */
	outputs: Record<number, string>;
	blockers: Record<number, number[]>;
	remarks: Remark[];
	/** What the person can do next. Undefined if nothing is left to run. */
	next?: { failedId?: number; waitingId?: number; source?: string; checks: string[] };
}

/** What a `rpiv-todo-run-state` entry says of a run's end: its outcome or, before format 6, its report. */
export function endingIn(data: unknown): DetailedOutcome | string | undefined {
	if (!isRecord(data) || typeof data.report !== "string") return undefined;
	return isRecord(data.outcome) && isRecord(data.outcome.details)
		? (data.outcome as unknown as DetailedOutcome)
		: data.report;
}

/** A problem for which no task is to blame. A run ends with the turn that finds one. */
export type Halt =
	| { why: "notRun"; command: string; cause: string }
	| { why: "gitFailed" | "fault"; cause: string }
	| { why: "checkFailsAnyway"; command: string; tasks: Task[] }
	/** The linked file refused a change that the run cannot do without. `unwritten` are its tasks, as they were to be. */
	| { why: "unwritable"; cause: string; unwritten: Task[] };

export function faultOf(error: unknown): Halt {
	const reason = error instanceof Refusal ? error.reason : undefined;
	if (reason?.code !== "file") return { why: "fault", cause: messageOf(error) };
	return { why: "unwritable", cause: explain(reason.cause), unwritten: reason.tasks };
}

/** Why a run ends, with what its report says of that. After `handedOver` the model goes on, with the person's request. */
export type Ending =
	Halt | { why: RunEnd | "handedOver" } | { why: "overflow"; cause: string } | { why: "aborted"; isShutdown: true };

/** The endings for which no task is to blame. */
export const ERRORS: Ending["why"][] = ["error", "overflow", "notRun", "gitFailed", "checkFailsAnyway", "fault"];
