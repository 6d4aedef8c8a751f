import type { AgentToolResult, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Applied, applyCall } from "../list/apply.ts";
import { batchOf, type Call } from "../list/call.ts";
import { Refusal } from "../list/refusal.ts";
import { allTasks, findTask, type List } from "../list/tasks.ts";
import type { Change } from "../store/changes.ts";
import { commit, type Edit } from "../store/commit.ts";
import type { Journal } from "../store/journal.ts";
import type { Store } from "../store/store.ts";
import { prepareAsUpstream } from "../upstream/intercept.ts";
import type { TaskDetails } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { agreesToEnd } from "./ending.ts";
import {
	asTheModelMeant,
	checkOverwrites,
	explainClosed,
	lastEditByOthers,
	passedOver,
	sparedByClear,
} from "./other-writers.ts";
import { cutReply, getReply, listReply } from "./reads.ts";
import { explainRefusal, taskAtFault } from "./refusals.ts";
import { settleMeaning } from "./repair/meaning.ts";
import { actionSent, argumentsSent, holdsBatch, prepare, readPrepared } from "./repair/prepare.ts";
import { repair } from "./repair/repair.ts";
import { nameTasks, reply } from "./replies.ts";

type Result = AgentToolResult<TaskDetails>;

export interface Request {
	args: unknown;
	/** The model's tool call. Another extension's request has none. */
	callId?: string;
	signal?: AbortSignal;
	mayEnd?: boolean;
}

interface Done extends Edit, Applied {
	before: List;
	/** Why `next` was not started. */
	skippedNext?: string;
	/** Whose tasks a clear has spared. */
	sparedFor?: string;
}

/** `count` is for the card: the tasks that were listed or cleared. */
interface Answer {
	text: string;
	count?: number;
}

export const prepareArguments = (args: unknown): object => prepare(prepareAsUpstream(args));

function readRequest({ args, callId }: Request, journal: Journal): Call {
	if (callId === undefined) return settleMeaning(repair(args), journal.list);
	const reading = readPrepared(args);
	const call = asTheModelMeant(reading.call, journal, callId);
	checkOverwrites(call, journal);
	return settleMeaning({ ...reading, call }, journal.list);
}

async function carryOut(asked: Call, { callId }: Request, journal: Journal): Promise<Done> {
	const before = journal.list;
	const isModel = callId !== undefined;
	const { next, ...withoutNext } = asked;
	const skippedNext = isModel && next ? explainClosed(journal, next) : undefined;
	const call = skippedNext ? withoutNext : asked;
	const done = { op: call.action, call, callId, before, skippedNext };
	const spared = isModel && call.action === "clear" && sparedByClear(journal);
	if (spared) return { ...done, list: spared.list, ids: [], sparedFor: spared.authors };
	return { ...done, ...(await applyCall(before, call)) };
}

async function answer(done: Done & { isSaved: boolean }, journal: Journal): Promise<Answer> {
	const { call, before, list, sparedFor } = done;
	if (call.action === "list") return listReply(call, list);
	if (call.action === "clear") {
		const count = before.tasks.length - list.tasks.length;
		const kept = sparedFor ? `\nKept what ${sparedFor} just added or changed: ${nameTasks(list.tasks, 8)}` : "";
		return { text: `Cleared ${count} tasks${kept}`, count };
	}
	const task = findTask(before, call.id);
	if (task && call.action === "get") return { text: await getReply(task, list) };
	if (task && call.action === "delete") return { text: `Deleted #${task.id}: ${sanitizeTerminalText(task.subject)}` };
	// This call's own change says nothing of who wrote a task.
	const isEarlier = ({ callId }: Change): boolean => !callId || callId !== done.callId;
	const text = reply({
		...done,
		passedOver: call.next ? passedOver(journal, call.next) : [],
		isByOthers: ({ id }) => lastEditByOthers(journal, id, isEarlier) !== undefined,
	});
	return { text };
}

export async function executeCall(store: Store, request: Request, ctx: ExtensionContext): Promise<Result> {
	let call: Call | undefined;
	function refusal(error: unknown): Result {
		if (!(error instanceof Refusal)) throw error;
		const { tasks, nextId } = store.journal.list;
		const sent = argumentsSent(request.args);
		const message = explainRefusal(error, store.journal, call ? batchOf(call) !== undefined : holdsBatch(sent));
		const action = call?.action ?? actionSent(request.args);
		const taskId = taskAtFault(error, call, sent);
		// No params, since they may be what was too large. No structuredContent, so that a script's call rejects.
		const details = { action, params: {}, tasks, nextId, error: message, ...(taskId && { taskId }) };
		return { content: [{ type: "text", text: `Error: ${message}` }], details, isError: true };
	}

	let done: Done & { isSaved: boolean };
	try {
		done = await commit(store, ctx, request.callId === undefined ? "extension" : "model", (journal) => {
			request.signal?.throwIfAborted();
			call = readRequest(request, journal);
			return carryOut(call, request, journal);
		});
	} catch (error) {
		return refusal(error);
	}
	const { journal } = store;
	const { tasks, nextId } = done.list;
	const terminate = request.mayEnd && agreesToEnd(journal, request.callId, ctx);
	const { text, ...counted } = await answer(done, journal);
	const unchanged = done.call.action === "update" && !done.isSaved && { unchanged: true };
	return {
		content: [{ type: "text", text: cutReply(text) }],
		details: { action: done.call.action, params: { ...done.call }, tasks, nextId, ...counted, ...unchanged },
		structuredContent: { tasks: allTasks(done.list) } as unknown as Result["structuredContent"],
		...(terminate && { terminate }),
	};
}
