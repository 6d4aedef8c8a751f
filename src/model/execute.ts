// `model/` is everything that the model sees: the tool's declaration, its replies, and notes about others' edits. Start
// at `executeCall` at the end of this file, which takes one call from its arguments (`repair/`), to its reply (`replies.ts`).

import type { AgentToolResult, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { ResultDetails, TaskAction } from "../host.ts";
import { batchOf, type Call } from "../list/call.ts";
import { keepRefusal, Refusal } from "../list/refusal.ts";
import { allTasks } from "../list/tasks.ts";
import type { Journal } from "../store/journal.ts";
import { type Saved, saveChange } from "../store/save-change.ts";
import type { Store } from "../store/store.ts";
import { prepareAsUpstream } from "../upstream/intercept.ts";
import { applyToolCall, interpretCall, replyTo } from "./apply-call.ts";
import { agreesToEnd } from "./ending.ts";
import type { AppliedToolCall, CallEnd, ModelHooks, PendingCall } from "./hooks.ts";
import { truncateReply } from "./reads.ts";
import { explainRefusal, taskAtFault } from "./refusals.ts";
import { actionSent, argumentsSent, holdsBatch, prepare } from "./repair/prepare.ts";

type Result = AgentToolResult<ResultDetails>;

export interface ToolRequest {
	args: unknown;
	byModel?: PendingCall["byModel"];
	mayEnd?: boolean;
}

export const prepareArguments = (args: unknown): object => prepare(prepareAsUpstream(args));

/** A call that was turned down, and the task that this is about. */
interface Rejection {
	action: TaskAction;
	error: string;
	taskId?: number;
}

function errorResult(store: Store, { action, taskId, error: cause }: Rejection, remarks: string[]): Result {
	const { tasks, nextId } = store.journal.list;
	const error = [cause, ...remarks].join("\n");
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
		store.extension,
	);
	return { action: call?.action ?? actionSent(args), error, taskId: taskAtFault(refusal, call, sent) };
}

async function successResult(
	store: Store,
	done: Saved<AppliedToolCall>,
	{ confirmations, remarks = [], isOvertaken }: CallEnd,
	{ byModel, mayEnd }: ToolRequest,
	ctx: ExtensionContext,
): Promise<Result> {
	const { journal, extension } = store;
	const list = isOvertaken ? journal.list : done.list;
	const { tasks, nextId } = list;
	const terminate = mayEnd && !isOvertaken && agreesToEnd(journal, byModel?.callId, extension, ctx);
	const { text, ...counted } = await replyTo({ ...done, confirmations, isOvertaken }, journal, extension);
	const unchanged = done.call.action === "update" && !done.isSaved && { unchanged: true };
	return {
		content: [{ type: "text", text: truncateReply([text, ...remarks, ...done.remarks].join("\n")) }],
		details: { action: done.call.action, params: { ...done.call }, tasks, nextId, ...counted, ...unchanged },
		structuredContent: { tasks: allTasks(list) } as unknown as Result["structuredContent"],
		...(terminate && { terminate }),
	};
}

/** Carries out one call of the tool. */
export async function executeCall(
	store: Store<ModelHooks>,
	request: ToolRequest,
	ctx: ExtensionContext,
): Promise<Result> {
	const { args, byModel } = request;
	let call: Call | undefined;
	function makeEdit(journal: Journal): Promise<AppliedToolCall> {
		const repaired = interpretCall(args, byModel?.callId, journal);
		call = repaired.call;
		return applyToolCall(repaired, byModel?.callId, journal, store.extension);
	}
	const save = async (): Promise<CallEnd> => ({
		result: await saveChange(store, ctx, byModel ? "model" : "extension", (journal) => {
			byModel?.signal?.throwIfAborted();
			return makeEdit(journal);
		}).catch(keepRefusal),
	});
	const end = await (store.extension.aroundCall?.({ ctx, byModel, makeEdit, save }) ?? save());
	const { result, remarks = [] } = end;
	let answer: Result;
	if (result instanceof Refusal) answer = errorResult(store, rejectionFor(store, result, call, args), remarks);
	else if ("error" in result) answer = errorResult(store, { ...result, action: call?.action ?? "update" }, remarks);
	else answer = await successResult(store, result, end, request, ctx);
	return { ...answer, details: { ...answer.details, ...end.details } };
}
