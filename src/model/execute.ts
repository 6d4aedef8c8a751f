import type { AgentToolResult, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { batchOf, type Call } from "../list/call.ts";
import { Refusal } from "../list/refusal.ts";
import { allTasks, formatIds } from "../list/tasks.ts";
import type { Shell } from "../store/active-run.ts";
import { commit, type Saved } from "../store/commit.ts";
import type { Journal } from "../store/journal.ts";
import type { Store } from "../store/store.ts";
import { prepareAsUpstream } from "../upstream/intercept.ts";
import type { TaskAction, TaskDetails } from "../upstream/schema.ts";
import { answer, carryOut, type Done, readCall, taskToBrief } from "./carry-out.ts";
import { checksFor, recordFailure, runCheck } from "./checks.ts";
import { agreesToEnd } from "./ending.ts";
import { isDirect } from "./other-writers.ts";
import { cutReply } from "./reads.ts";
import { explainRefusal, taskAtFault } from "./refusals.ts";
import { actionSent, argumentsSent, holdsBatch, prepare } from "./repair/prepare.ts";
import { refuseCall } from "./repair/values.ts";

type Result = AgentToolResult<TaskDetails>;

export interface Request {
	args: unknown;
	/** The model's tool call. Another extension's request has none. */
	callId?: string;
	signal?: AbortSignal;
	mayEnd?: boolean;
	shell?: Shell;
}

export const prepareArguments = (args: unknown): object => prepare(prepareAsUpstream(args));

function failure(store: Store, action: TaskAction, error: string, taskId: number | undefined): Result {
	const { tasks, nextId } = store.journal.list;
	// No params, since they may be what was too large. No structuredContent, so that a script's call rejects.
	const details = { action, params: {}, tasks, nextId, error, ...(taskId && { taskId }) };
	return { content: [{ type: "text", text: `Error: ${error}` }], details, isError: true };
}

function refusal(store: Store, error: Refusal, call: Call | undefined, args: unknown): Result {
	const sent = argumentsSent(args);
	const message = explainRefusal(error, store.journal, call ? batchOf(call) !== undefined : holdsBatch(sent));
	return failure(store, call?.action ?? actionSent(args), message, taskAtFault(error, call, sent));
}

async function success(
	store: Store,
	done: Saved<Done>,
	{ callId, mayEnd }: Request,
	ctx: ExtensionContext,
): Promise<Result> {
	const { tasks, nextId } = done.list;
	const terminate = mayEnd && agreesToEnd(store.journal, callId, ctx);
	const { text, ...counted } = await answer(done, store.journal, store.run);
	// A script shows the model no reply.
	const briefing =
		store.run && isDirect(store.journal, callId) ? store.run.takeBriefing(taskToBrief(done, store.run)) : [];
	const unchanged = done.call.action === "update" && !done.isSaved && { unchanged: true };
	return {
		content: [{ type: "text", text: cutReply([text, ...briefing, ...done.remarks].join("\n")) }],
		details: { action: done.call.action, params: { ...done.call }, tasks, nextId, ...counted, ...unchanged },
		structuredContent: { tasks: allTasks(done.list) } as unknown as Result["structuredContent"],
		...(terminate && { terminate }),
	};
}

/** A check runs outside the commit, so that the person can go on editing. The call is then tried afresh. */
async function execute(store: Store, request: Request, ctx: ExtensionContext): Promise<Result> {
	const { args, callId, signal, shell } = request;
	const passed = new Set<string>();
	let call: Call | undefined;

	async function attempt(journal: Journal): Promise<Done & { due?: [command: string, ids: number[]] }> {
		signal?.throwIfAborted();
		call = readCall(args, callId, journal);
		const done = await carryOut(call, callId, journal);
		const checks = checksFor(done.ids, journal, done.list);
		const due = [...checks].find(([command]) => !passed.has(command));
		return due
			? { ...done, list: journal.list, due }
			: { ...done, passedChecks: checks, checked: [...new Set([...checks.values()].flat())] };
	}

	try {
		for (;;) {
			const done = await commit(store, ctx, callId === undefined ? "extension" : "model", attempt);
			if (!done.due) return await success(store, done, request, ctx);
			const [command, ids] = done.due;
			if (!shell) refuseCall(`${formatIds(ids)} has a check, so only the model or the user can complete it`);
			await shell.otherToolsEnded();
			const result = await (store.run?.runCheck(command, shell) ?? runCheck(store, command, shell));
			if (result.status !== "passed") {
				return failure(store, done.call.action, await recordFailure(store, shell, { ...result, command, ids }), ids[0]);
			}
			passed.add(command);
		}
	} catch (error) {
		if (!(error instanceof Refusal)) throw error;
		return refusal(store, error, call, args);
	}
}

const lastDirectCall = new WeakMap<Store, Promise<unknown>>();

/** The calls of one message apply in order, also while one of them waits for its check. */
export async function executeCall(store: Store, request: Request, ctx: ExtensionContext): Promise<Result> {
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
