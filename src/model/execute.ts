// `model/` is everything that the model sees: the tool's declaration, its replies, and notes about others' edits. Start
// at `executeCall` at the end of this file, which takes one call from its arguments (`repair/`), through its checks
// (`completion/`), to its reply (`replies.ts`).

import type { AgentToolResult, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { batchOf, type Call } from "../list/call.ts";
import { Refusal } from "../list/refusal.ts";
import { allTasks } from "../list/tasks.ts";
import { afterCall, saveCompleting } from "../runner/completion/complete.ts";
import type { Completer } from "../runner/completion/completer.ts";
import { faultOf } from "../runner/completion/state.ts";
import type { CallContext, Remarks } from "../store/active-run.ts";
import type { Journal } from "../store/journal.ts";
import type { Saved } from "../store/save-change.ts";
import type { Store } from "../store/store.ts";
import { prepareAsUpstream } from "../upstream/intercept.ts";
import type { TaskAction, TaskDetails } from "../upstream/schema.ts";
import { type AppliedToolCall, applyToolCall, interpretCall, replyTo, taskToDescribe } from "./apply-call.ts";
import { agreesToEnd } from "./ending.ts";
import { isDirect } from "./other-writers.ts";
import { truncateReply } from "./reads.ts";
import { explainFailure, explainRefusal, taskAtFault } from "./refusals.ts";
import { actionSent, argumentsSent, holdsBatch, prepare } from "./repair/prepare.ts";

type Result = AgentToolResult<TaskDetails>;

export interface ToolRequest {
	args: unknown;
	/** Identifies the model's tool call. It is undefined for another extension's request. */
	callId?: string;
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

function errorResult(store: Store, { action, taskId, error: cause }: Rejection, { lines }: Remarks): Result {
	const { tasks, nextId } = store.journal.list;
	const error = [cause, ...lines].join("\n");
	// `params` is left empty, since their size may be the very problem. `structuredContent` is left out, so that a
	// codemode script's call rejects.
	const details = { action, params: {}, tasks, nextId, error, ...(taskId && { taskId }) };
	return { content: [{ type: "text", text: `Error: ${error}` }], details, isError: true };
}

function rejectionFor(store: Store, refusal: Refusal, call: Call | undefined, args: unknown): Rejection {
	const sent = argumentsSent(args);
	const error = explainRefusal(
		refusal,
		store.journal,
		call ? batchOf(call) !== undefined : holdsBatch(sent),
		store.currentRun(),
	);
	return { action: call?.action ?? actionSent(args), error, taskId: taskAtFault(refusal, call, sent) };
}

async function successResult(
	store: Store,
	done: Saved<AppliedToolCall>,
	{ lines, hasClosingCheckFailed }: Remarks,
	{ callId, mayEnd }: ToolRequest,
	ctx: ExtensionContext,
): Promise<Result> {
	const [journal, run] = [store.journal, store.currentRun()];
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

async function applyAndSave(
	completion: Completer,
	{ args, callId, callContext }: ToolRequest,
	ctx: ExtensionContext,
): Promise<Saved<AppliedToolCall> | Rejection> {
	const { store } = completion;
	let call: Call | undefined;

	function makeEdit(journal: Journal): Promise<AppliedToolCall> {
		call = interpretCall(args, callId, journal);
		return applyToolCall(call, callId, journal, store.currentRun());
	}

	try {
		const outcome = await saveCompleting(
			completion,
			ctx,
			callId === undefined ? "extension" : "model",
			makeEdit,
			callContext,
		);
		if (!("failure" in outcome)) return outcome;
		const error = explainFailure(outcome, store.journal.list, store.currentRun());
		return { action: call?.action ?? "update", error, taskId: outcome.failure.ids[0] };
	} catch (error) {
		if (!(error instanceof Refusal)) throw error;
		return rejectionFor(store, error, call, args);
	}
}

async function applyAndReply(completion: Completer, request: ToolRequest, ctx: ExtensionContext): Promise<Result> {
	const applied = await applyAndSave(completion, request, ctx);
	const hasCompletedTasks = "completed" in applied && applied.completed.length > 0;
	const remarks = request.callContext
		? await afterCall(completion, request.callContext, hasCompletedTasks)
		: { lines: [] };
	const result =
		"error" in applied
			? errorResult(completion.store, applied, remarks)
			: await successResult(completion.store, applied, remarks, request, ctx);
	return { ...result, details: { ...result.details, ...request.callContext?.sideEffects } };
}

/** An error that is no refusal and no abort stops a run, which would otherwise go on as if all were well. */
function execute(completion: Completer, request: ToolRequest, ctx: ExtensionContext): Promise<Result> {
	return applyAndReply(completion, request, ctx).catch((error: unknown) => {
		if (!request.callContext?.signal?.aborted) completion.currentRun()?.stop(faultOf(error));
		throw error;
	});
}

const lastDirectCall = new WeakMap<Store, Promise<unknown>>();

/**
 * Carries out one call of the tool. The calls of one message are applied in order, even while one of them waits for a
 * check.
 */
export async function executeCall(completion: Completer, request: ToolRequest, ctx: ExtensionContext): Promise<Result> {
	const { store } = completion;
	if (!isDirect(store.read(ctx), request.callId)) return execute(completion, request, ctx);
	const result = Promise.resolve(lastDirectCall.get(store)).then(() => execute(completion, request, ctx));
	lastDirectCall.set(
		store,
		result.then(
			() => {},
			() => {},
		),
	);
	return result;
}
