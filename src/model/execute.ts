import type { AgentToolResult, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Applied, applyCall } from "../list/apply.ts";
import { batchOf, type Call } from "../list/call.ts";
import { fileIds } from "../list/link/link.ts";
import { Refusal } from "../list/refusal.ts";
import { allTasks, byId, dropTasks, findTask, idsOf, type List } from "../list/tasks.ts";
import type { Change } from "../store/changes.ts";
import { commit, type Edit, type Saved } from "../store/commit.ts";
import type { Journal } from "../store/journal.ts";
import type { Store } from "../store/store.ts";
import { prepareAsUpstream } from "../upstream/intercept.ts";
import type { TaskDetails } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { agreesToEnd } from "./ending.ts";
import { sparingFileTasks } from "./file-tasks.ts";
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
	/** Where the call did less than it asked for. */
	remarks: string[];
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

/** A clear spares a linked file's tasks and, if it is the model's, what others have just written. */
function clear(journal: Journal, isModel: boolean): Pick<Done, "list" | "remarks"> | undefined {
	const { list } = journal;
	const spared = isModel ? sparedByClear(journal) : undefined;
	if (!spared && !list.link) return undefined;
	const kept = new Set([...fileIds(list), ...idsOf(spared?.list.tasks ?? [])]);
	const remarks = spared
		? [`Kept what ${spared.authors} just added or changed: ${nameTasks(spared.list.tasks, 8)}`]
		: [];
	if (list.link)
		remarks.push(`Kept the tasks of ${sanitizeTerminalText(list.link.path)}; new tasks start at #${list.nextId}`);
	return { list: dropTasks(list, ({ id }) => !kept.has(id)), remarks };
}

async function carryOut(asked: Call, { callId }: Request, journal: Journal): Promise<Done> {
	const before = journal.list;
	const isModel = callId !== undefined;
	const { next, ...withoutNext } = asked;
	const skippedNext = isModel && next ? explainClosed(journal, next) : undefined;
	const { call, remarks } = sparingFileTasks(skippedNext ? withoutNext : asked, before);
	const done = { op: call.action, call, callId, before, skippedNext, remarks };
	const partlyCleared = call.action === "clear" && clear(journal, isModel);
	return partlyCleared ? { ...done, ...partlyCleared, ids: [] } : { ...done, ...(await applyCall(before, call)) };
}

async function answer(done: Saved<Done>, journal: Journal): Promise<Answer> {
	const { call, before, list } = done;
	if (call.action === "list") return listReply(call, list);
	if (call.action === "clear") {
		const kept = byId(allTasks(list));
		const count = before.tasks.filter(({ id }) => !kept.has(id)).length;
		return { text: `Cleared ${count} tasks`, count };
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

	let done: Saved<Done>;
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
		content: [{ type: "text", text: cutReply([text, ...done.remarks].join("\n")) }],
		details: { action: done.call.action, params: { ...done.call }, tasks, nextId, ...counted, ...unchanged },
		structuredContent: { tasks: allTasks(done.list) } as unknown as Result["structuredContent"],
		...(terminate && { terminate }),
	};
}
