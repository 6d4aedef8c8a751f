// How a run ended, as data. It is saved in the run's last entry, and a report says nothing that is not in it.

import type { RunOutcome } from "../../host.ts";
import { isRecord } from "../../json.ts";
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
