// `model/` is everything that the model sees: the tool's declaration, its replies, and notes about others' edits. Start
// at `executeCall` at the end of this file, which takes one call from its arguments (`repair/`), through its checks
// (`checks.ts`), to its reply (`replies.ts`).

import type { AgentToolResult, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { batchOf, type Call } from "../list/call.ts";
import { revertTasks } from "../list/operations.ts";
import { Refusal } from "../list/refusal.ts";
import { allTasks, formatIds } from "../list/tasks.ts";
import type { CallContext, RunRemarks } from "../store/active-run.ts";
import type { Journal } from "../store/journal.ts";
import { type Saved, saveChange } from "../store/save-change.ts";
import type { Store } from "../store/store.ts";
import { prepareAsUpstream } from "../upstream/intercept.ts";
import type { TaskAction, TaskDetails } from "../upstream/schema.ts";
import { type AppliedToolCall, applyToolCall, interpretCall, replyTo, taskToDescribe } from "./apply-call.ts";
import { checksFor, recordFailure, runCheck } from "./checks.ts";
import { agreesToEnd } from "./ending.ts";
import { isDirect } from "./other-writers.ts";
import { truncateReply } from "./reads.ts";
import { explainRefusal, taskAtFault } from "./refusals.ts";
import { actionSent, argumentsSent, holdsBatch, prepare } from "./repair/prepare.ts";
import { refuseCall } from "./repair/values.ts";

type Result = AgentToolResult<TaskDetails>;

export interface ToolRequest {
	args: unknown;
	/** Identifies the model's tool call. It is undefined for another extension's request. */
	callId?: string;
	signal?: AbortSignal;
	mayEnd?: boolean;
	callContext?: CallContext;
}

export const prepareArguments = (args: unknown): object => prepare(prepareAsUpstream(args));

/** A call that was turned down, and the task that this is about. */
interface Rejection {
	action: TaskAction;
	error: string;
	taskId?: number;
}

function errorResult(store: Store, { action, taskId, error: cause }: Rejection, { lines }: RunRemarks): Result {
	const { tasks, nextId } = store.journal.list;
	const error = [cause, ...lines].join("\n");
	// `params` is left empty, since their size may be the very problem. `structuredContent` is left out, so that a
	// codemode script's call rejects.
	const details = { action, params: {}, tasks, nextId, error, ...(taskId && { taskId }) };
	return { content: [{ type: "text", text: `Error: ${error}` }], details, isError: true };
}

function rejectionFor(store: Store, refusal: Refusal, call: Call | undefined, args: unknown): Rejection {
	const sent = argumentsSent(args);
	const error = explainRefusal(refusal, store.journal, call ? batchOf(call) !== undefined : holdsBatch(sent));
	return { action: call?.action ?? actionSent(args), error, taskId: taskAtFault(refusal, call, sent) };
}

async function successResult(
	store: Store,
	done: Saved<AppliedToolCall>,
	{ lines, hasClosingCheckFailed }: RunRemarks,
	{ callId, mayEnd }: ToolRequest,
	ctx: ExtensionContext,
): Promise<Result> {
	const { journal, run } = store;
	// A failed closing check may have reopened tasks since the call was saved.
	const list = hasClosingCheckFailed ? journal.list : done.list;
	const { tasks, nextId } = list;
	const terminate = mayEnd && !hasClosingCheckFailed && agreesToEnd(journal, callId, ctx);
	const { text, ...counted } = await replyTo({ ...done, hasClosingCheckFailed }, journal, run);
	// The model does not see the reply to a call that a codemode script made.
	const taskDetailLines = run && isDirect(journal, callId) ? run.takeTaskDetails(taskToDescribe(done, run)) : [];
	const unchanged = done.call.action === "update" && !done.isSaved && { unchanged: true };
	return {
		content: [{ type: "text", text: truncateReply([text, ...lines, ...taskDetailLines, ...done.remarks].join("\n")) }],
		details: { action: done.call.action, params: { ...done.call }, tasks, nextId, ...counted, ...unchanged },
		structuredContent: { tasks: allTasks(list) } as unknown as Result["structuredContent"],
		...(terminate && { terminate }),
	};
}

/**
 * Applies the call, after running the checks of any tasks that it completes. A check can be slow, so it runs outside
 * the store's queue, where it does not block the person's edits. The call is tried again after each check, since the
 * list may have changed.
 */
async function applyWithChecks(
	store: Store,
	request: ToolRequest,
	ctx: ExtensionContext,
): Promise<Saved<AppliedToolCall> | Rejection> {
	const { args, callId, signal, callContext } = request;
	const passed = new Set<string>();
	let call: Call | undefined;

	async function attempt(journal: Journal): Promise<AppliedToolCall & { due?: [command: string, ids: number[]] }> {
		signal?.throwIfAborted();
		call = interpretCall(args, callId, journal);
		const done = await applyToolCall(call, callId, journal, store.run);
		const checks = checksFor(done.completed, journal.terms);
		const due = [...checks].find(([command]) => !passed.has(command));
		if (due) return { ...done, list: journal.list, due };
		return { ...done, passedChecks: checks, checked: [...new Set([...checks.values()].flat())] };
	}

	try {
		for (;;) {
			const done = await saveChange(store, ctx, callId === undefined ? "extension" : "model", attempt);
			if (!done.due) return done;
			const [command, ids] = done.due;
			if (!callContext) refuseCall(`${formatIds(ids)} has a check, so only the model or the user can complete it`);
			await callContext.otherToolsEnded();
			const result = await (store.run?.runCheck(command, ids, callContext) ?? runCheck(store, command, callContext));
			if (result.status !== "passed") {
				const error = await recordFailure(store, callContext, { ...result, command, ids });
				return { action: done.call.action, error, taskId: ids[0] };
			}
			passed.add(command);
		}
	} catch (error) {
		if (!(error instanceof Refusal)) throw error;
		return rejectionFor(store, error, call, args);
	}
}

/**
 * Under `--commit`, the tick is saved first, so that it is in the git commit. If a hook refuses that commit, the call
 * is taken back and counts as a failed check.
 */
async function applyAndCommit(
	store: Store,
	request: ToolRequest,
	ctx: ExtensionContext,
): Promise<Saved<AppliedToolCall> | Rejection> {
	// Saving a task as completed resets its count of failures, so the counts are copied first.
	const failedChecks = new Map(store.failedChecks);
	const done = await applyWithChecks(store, request, ctx);
	const [run, callContext] = [store.run, request.callContext];
	if ("error" in done || !callContext || done.completed.length === 0) return done;
	const failure = await run?.commitTasks?.(done.completed, callContext);
	if (!failure) return done;
	await saveChange(store, ctx, "run", ({ list }) => ({
		op: "reopen",
		call: { action: "update" },
		callId: callContext.callId,
		list: revertTasks(list, done.before, done.list),
	}));
	for (const id of failure.ids) store.failedChecks.set(id, failedChecks.get(id) ?? 0);
	return { action: done.call.action, error: await recordFailure(store, callContext, failure), taskId: failure.ids[0] };
}

async function execute(store: Store, request: ToolRequest, ctx: ExtensionContext): Promise<Result> {
	const applied = await applyAndCommit(store, request, ctx);
	const hasCompletedTasks = "completed" in applied && applied.completed.length > 0;
	const remarks =
		store.run && request.callContext
			? await store.run.afterCall(request.callContext, hasCompletedTasks)
			: { lines: [] };
	return "error" in applied
		? errorResult(store, applied, remarks)
		: successResult(store, applied, remarks, request, ctx);
}

const lastDirectCall = new WeakMap<Store, Promise<unknown>>();

/**
 * Carries out one call of the tool. The calls of one message are applied in order, even while one of them waits for a
 * check.
 */
export async function executeCall(store: Store, request: ToolRequest, ctx: ExtensionContext): Promise<Result> {
	if (!isDirect(store.read(ctx), request.callId)) return execute(store, request, ctx);
	const result = Promise.resolve(lastDirectCall.get(store)).then(() => execute(store, request, ctx));
	lastDirectCall.set(
		store,
		result.then(
			() => {},
			() => {},
		),
	);
	return result;
}
