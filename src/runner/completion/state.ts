import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { findTask, isWorkable } from "../../list/tasks.ts";
import type { Task } from "../../upstream/schema.ts";
import type { SetAside } from "../git/set-aside.ts";
import type { NamedTask } from "../git/work-tree.ts";
import type { RunStore } from "../state/store.ts";
import type { CommandResult } from "./bash.ts";
import type { CallContext } from "./call-context.ts";
import { type Checks, createChecks } from "./checks.ts";
import { createFailureLog, type Failure, type FailureLog } from "./failures.ts";

/** A problem for which no task is to blame. A run ends with the turn that finds one. */
export type Halt =
	| { why: "notRun"; command: string; cause: string }
	| { why: "gitFailed" | "fault"; cause: string }
	| { why: "checkFailsAnyway"; command: string; tasks: Task[] };

/** What the parts of a run may ask of its life. */
export interface RunControl {
	/** The run ends once the model has stopped, which is at the end of this turn at the latest. */
	stop(halt: Halt): void;
	isStopping(): boolean;
	/** `--minutes` has passed, which cuts any command short. */
	isOutOfTime(): boolean;
	/** Tells the person. */
	onSetAside(task: NamedTask, setAside: SetAside, ctx: ExtensionContext): void;
}

export const faultOf = (error: unknown): Halt => ({
	why: "fault",
	cause: error instanceof Error ? error.message : String(error),
});

/** What one session needs to complete tasks. It outlasts a run, as the run's terms do. */
export interface Completion {
	store: RunStore;
	checks: Checks;
	failures: FailureLog;
	/** How often each open task has been refused, and which checks it had then. */
	failureCounts: Map<number, { count: number; checks: string[] }>;
	/** The calls of tools that can write, and are running now. It is kept only while the model works under terms. */
	writingCallIds: Set<string>;
	/** Since the last prompt, a completion has been refused because only a run may commit its work. */
	hasDeferredToRun: boolean;
}

export function createCompletion(store: RunStore): Completion {
	const failureCounts: Completion["failureCounts"] = new Map();
	store.subscribe(({ after }) => {
		for (const id of failureCounts.keys()) {
			const task = findTask(after, id);
			if (!task || !isWorkable(task)) failureCounts.delete(id);
		}
	});
	return {
		store,
		checks: createChecks(),
		failures: createFailureLog(store),
		failureCounts,
		writingCallIds: new Set(),
		hasDeferredToRun: false,
	};
}

/** If a command runs twice in one call, its last result counts. */
export function showCheckOnCard({ sideEffects }: CallContext, command: string, { status }: CommandResult): void {
	const others = sideEffects.checks?.filter((check) => check.command !== command) ?? [];
	sideEffects.checks = [...others, { command, passed: status === "passed" }];
}

/** Takes note of how a check or a commit went. */
export function recordResult(completion: Completion, result: Failure, { ctx }: CallContext, run?: RunControl): void {
	const { status, command, output, ids } = result;
	if (status === "failed" && ids.length > 0) completion.store.saveWork(ctx, { ids, failure: { command, output } });
	completion.failures.onResult(result);
	if (status === "notRun") run?.stop({ why: "notRun", command, cause: output });
}
