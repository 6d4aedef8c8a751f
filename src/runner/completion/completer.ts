import type { Task } from "../../host.ts";
import type { List } from "../../list/types.ts";
import type { Offer } from "../../store/hooks.ts";
import type { CallContext, Remarks } from "../checks/bash.ts";
import type { Commits } from "../commits/commits.ts";
import type { Completion, RunControl } from "./state.ts";

/** What completing a task has to ask of the run that is on. */
export interface RunInHand extends RunControl {
	offer(list: List): Offer;
	/** A task's description, checks and headings, unless the model has been sent them. This marks them as sent. */
	takeTaskDetails(task: Task | undefined): string[];
	/** Set under `--commit`. */
	commits?: Commits;
	/** Runs the closing check, if only that stands in the way of success. */
	closeIfDue(callContext: CallContext, hasCompletedTasks: boolean): Promise<Remarks>;
	/** For the start of one of the model's shell commands. Returns what to call at its end. */
	followCommand(command: string): Promise<(() => Promise<void>) | undefined>;
}

export interface Completer extends Completion {
	/** `life/life.ts` provides it. */
	currentRun(): RunInHand | undefined;
}
