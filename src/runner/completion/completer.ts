import type { CallContext, Remarks } from "../../store/active-run.ts";
import type { Store } from "../../store/store.ts";
import type { Commits } from "./commits.ts";
import { type Completion, createCompletion, type RunControl } from "./state.ts";

/** What completing a task has to ask of the run that is on. */
export interface RunInHand extends RunControl {
	/** Set under `--commit`. */
	commits?: Commits;
	/** Runs the closing check, if only that stands in the way of success. */
	closeIfDue(callContext: CallContext, hasCompletedTasks: boolean): Promise<Remarks>;
	/** For the start of one of the model's shell commands. Returns what to call at its end. */
	followCommand(command: string): Promise<(() => Promise<void>) | undefined>;
}

export interface Completer extends Completion {
	/** `pi/run-life.ts` provides it. */
	currentRun(): RunInHand | undefined;
}

export const createCompleter = (store: Store): Completer => ({
	...createCompletion(store),
	currentRun: () => undefined,
});
