import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Task } from "../../host.ts";
import { explain } from "../../list/explain.ts";
import { Refusal } from "../../list/refusal.ts";
import type { CallOrder } from "../../pi/call-order.ts";
import { messageOf } from "../../pi/stale.ts";
import type { Config } from "../../settings/config.ts";
import type { CallContext, CommandResult } from "../checks/bash.ts";
import type { Checks } from "../checks/checks.ts";
import type { RunningCommand } from "../report/cards.ts";
import type { RunStore } from "../state/store.ts";

export interface Failure extends CommandResult {
	command: string;
	/** The tasks that needed it to pass. */
	ids: number[];
	/** What else the model can do about it. */
	advice?: string;
}

/** A problem for which no task is to blame. A run ends with the turn that finds one. */
export type Halt =
	| { why: "notRun"; command: string; cause: string }
	| { why: "gitFailed" | "fault"; cause: string }
	| { why: "checkFailsAnyway"; command: string; tasks: Task[] }
	/** The linked file refused a change that the run cannot do without. `unwritten` are its tasks, as they were to be. */
	| { why: "unwritable"; cause: string; unwritten: Task[] };

/** What the parts of a run may ask of its life. */
export interface RunControl {
	/** The run ends once the model has stopped, which is at the end of this turn at the latest. */
	stop(halt: Halt): void;
	/** Undefined until the run has a reason to end. */
	ending(): object | undefined;
	/** `--minutes` has passed, which cuts any command short. */
	isOutOfTime(): boolean;
}

export function faultOf(error: unknown): Halt {
	const reason = error instanceof Refusal ? error.reason : undefined;
	if (reason?.code !== "file") return { why: "fault", cause: messageOf(error) };
	return { why: "unwritable", cause: explain(reason.cause), unwritten: reason.tasks };
}

/** What one session needs to complete tasks. It outlasts a run, as the run's terms do. */
export interface Completion {
	pi: ExtensionAPI;
	config: Config;
	store: RunStore;
	callOrder: CallOrder;
	checks: Checks;
	/** The check or commit that each call is running. */
	runningCommands: Map<string, RunningCommand>;
	/** The calls of tools that can write, and are running now. It is kept only while the model works under terms. */
	writingCallIds: Set<string>;
	/** Since the last prompt, a completion has been refused because only a run may commit its work. */
	hasDeferredToRun: boolean;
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
	if (status === "notRun") run?.stop({ why: "notRun", command, cause: output });
}
