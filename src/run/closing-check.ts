import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Call } from "../list/call.ts";
import { reopenTasks } from "../list/operations.ts";
import { findTasks } from "../list/tasks.ts";
import { runCheck } from "../model/checks.ts";
import type { CallContext, CommandResult, Failure } from "../store/active-run.ts";
import { saveChange } from "../store/save-change.ts";
import type { Store } from "../store/store.ts";
import { TOOL_NAME } from "../upstream/schema.ts";

const MAX_ATTEMPTS = 3;
/** A codemode script can change files only through other tools, whose calls have events of their own. */
const READ_ONLY_TOOLS = ["read", "grep", "find", "ls", "codemode", TOOL_NAME];

export interface ToolEvent {
	type: "tool_execution_start" | "tool_execution_end";
	toolName: string;
	toolCallId: string;
	parentToolCallId?: string;
}

/**
 * The closing check runs all of a run's checks on the final files. Pi lets us run a command only during a tool call, so
 * it normally happens in the call that completes the last task. Otherwise the model is asked for one more call.
 */
export interface ClosingCheck {
	/** The checks that have passed since a tool that can write last ran. */
	passed(): ReadonlySet<string>;
	forgetPasses(): void;
	/** For the start and the end of every tool call. */
	onToolEvent(event: ToolEvent): void;
	/** Whether a tool that can write is running now. */
	isToolRunning(): boolean;
	runCheck(command: string, callContext: CallContext): Promise<CommandResult>;
	/** Runs these checks, and reopens each task whose own check fails. Returns the failures. */
	runAll(checks: Map<string, number[]>, callContext: CallContext): Promise<Failure[]>;
	onFailure(): void;
	hasFailedTooOften(): boolean;
	/**
	 * Whether to ask the model for one more `todo` call. False once it has ignored such a request, or has been asked too
	 * often.
	 */
	mayRequestCall(): boolean;
	onCallRequested(): void;
}

export function createClosingCheck(pi: ExtensionAPI, store: Store): ClosingCheck {
	let passed = new Set<string>();
	let failures = 0;
	let requests = 0;
	let isAwaitingCall = false;
	const runningCallIds = new Set<string>();
	const todoCallIds = new Set<string | undefined>();

	const canWrite = (name: string): boolean =>
		!READ_ONLY_TOOLS.includes(name) &&
		!pi.getAllTools().some((tool) => tool.name === name && tool.annotations?.readOnlyHint);

	function reopen(ids: number[], { ctx, callId }: CallContext): Promise<unknown> {
		return saveChange(store, ctx, "run", async ({ list }) => {
			const listed = [...findTasks(list, ids).keys()];
			const call: Call = { action: "update", tasks: listed.map((id) => ({ id, status: "pending" })) };
			return { op: "reopen", call, callId, list: await reopenTasks(list, listed) };
		});
	}

	const closingCheck: ClosingCheck = {
		passed: () => passed,
		forgetPasses() {
			passed = new Set();
		},
		onToolEvent({ type, toolName, toolCallId, parentToolCallId }) {
			if (toolName === TOOL_NAME) {
				todoCallIds.add(toolCallId);
				isAwaitingCall = false;
			}
			// A call that `todo` makes is one of our checks.
			if (todoCallIds.has(parentToolCallId) || !canWrite(toolName)) return;
			closingCheck.forgetPasses();
			if (type === "tool_execution_start") runningCallIds.add(toolCallId);
			else runningCallIds.delete(toolCallId);
		},
		isToolRunning: () => runningCallIds.size > 0,
		async runCheck(command, callContext) {
			// If another tool runs meanwhile, `forgetPasses` replaces the set. This pass then goes into the old set, and
			// rightly does not count.
			const passedAtStart = passed;
			passedAtStart.delete(command);
			const result = await runCheck(store, command, callContext);
			if (result.status === "passed") passedAtStart.add(command);
			return result;
		},
		async runAll(checks, callContext) {
			const failed: Failure[] = [];
			for (const [command, ids] of checks) {
				const result = await closingCheck.runCheck(command, callContext);
				if (result.status === "notRun") return [{ ...result, command, ids: [] }];
				if (result.status === "failed") failed.push({ ...result, command, ids });
			}
			if (failed.length === 0) return failed;
			await reopen(
				failed.flatMap(({ ids }) => ids),
				callContext,
			);
			return failed;
		},
		onFailure() {
			failures++;
		},
		hasFailedTooOften: () => failures >= MAX_ATTEMPTS,
		mayRequestCall: () => !isAwaitingCall && requests < MAX_ATTEMPTS,
		onCallRequested() {
			requests++;
			isAwaitingCall = true;
		},
	};
	return closingCheck;
}
