import type { Task } from "../host.ts";
import { type Applied, applyCall } from "../list/apply.ts";
import { itemsOf } from "../list/call.ts";
import { isOptional, reasonOf, stateOf } from "../list/marks.ts";
import { withNested } from "../list/nesting.ts";
import { reopenTasks } from "../list/operations.ts";
import {
	allTasks,
	byId,
	completedBy,
	dropTasks,
	findTask,
	findTasks,
	formatIds,
	idsOf,
	isOpen,
} from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { fileIds } from "../list/views.ts";
import { type Change, startedBy } from "../store/changes.ts";
import type { StoreHooks } from "../store/hooks.ts";
import type { Journal } from "../store/journal.ts";
import { describedBy } from "../store/knowledge.ts";
import { focusOf } from "../store/offered.ts";
import type { Saved } from "../store/save-change.ts";
import { sanitizeLines, sanitizeTerminalText } from "../upstream/text.ts";
import { protectFileTasks, sessionOnlyAdvice } from "./file-tasks.ts";
import type { AppliedToolCall, CallEnd, ModelHooks } from "./hooks.ts";
import { modelsOwn, olderTasksAdvice } from "./older-tasks.ts";
import {
	explainClosed,
	keptByClear,
	lastEditByOthers,
	refuseOverwrites,
	remapPredictedIds,
	skippedTasks,
	whoMayReopen,
} from "./other-writers.ts";
import { getReply, listReply } from "./reads.ts";
import { resolveMeaning } from "./repair/meaning.ts";
import { readPrepared } from "./repair/prepare.ts";
import type { RepairedCall } from "./repair/repair.ts";
import { repair } from "./repair/repair.ts";
import { refuseCall } from "./repair/values.ts";
import { changeReply, nameTasks } from "./replies.ts";
import { secondTaskAdvice } from "./second-task.ts";

/** `count` is how many tasks were listed or cleared, which the call's card shows. */
interface ReplyText {
	text: string;
	count?: number;
}

/**
 * Turns the arguments that were sent into a call, or throws a Refusal. `callId` identifies the model's tool call, and
 * is undefined for another extension's request.
 */
export function interpretCall(args: unknown, callId: string | undefined, journal: Journal): RepairedCall {
	const repaired = callId === undefined ? repair(args) : readPrepared(args);
	const call = callId === undefined ? repaired.call : remapPredictedIds(repaired.call, journal, callId);
	if (callId !== undefined) refuseOverwrites(call, journal);
	return { ...repaired, call: resolveMeaning({ ...repaired, call }, journal.list) };
}

/**
 * A `clear` keeps a linked file's tasks. The model's `clear` also keeps what others have just written, and the tasks
 * that are `held` for the person. Returns undefined if there is nothing to keep.
 */
function clearWithExceptions(
	journal: Journal,
	isModel: boolean,
	held: ReadonlySet<number>,
): Pick<AppliedToolCall, "list" | "remarks"> | undefined {
	const { list } = journal;
	const spared = isModel ? keptByClear(journal) : undefined;
	if (!spared && !list.link && held.size === 0) return undefined;
	const kept = new Set([...fileIds(list), ...held, ...idsOf(spared?.tasks ?? [])]);
	const remarks = spared ? [`Kept what ${spared.authors} just added or changed: ${nameTasks(spared.tasks, 8)}`] : [];
	const heldOutsideFile = [...held.difference(fileIds(list))].sort((left, right) => left - right);
	if (heldOutsideFile.length > 0) remarks.push(`Kept what waits for the user: ${formatIds(heldOutsideFile)}`);
	if (list.link)
		remarks.push(`Kept the tasks of ${sanitizeTerminalText(list.link.path)}; new tasks start at #${list.nextId}`);
	return { list: dropTasks(list, ({ id }) => !kept.has(id)), remarks };
}

const heldMessage = (id: number): string =>
	`#${id} waits for the user, and only their answer ends that; go on with other tasks`;

function refuseEndingWaits({ ids, list }: Applied, before: List, held: ReadonlySet<number>): void {
	for (const [id, old] of findTasks(
		before,
		ids.filter((each) => held.has(each)),
	)) {
		const task = findTask(list, id);
		if (!task || stateOf(task) !== stateOf(old) || reasonOf(task) !== reasonOf(old)) refuseCall(heldMessage(id));
	}
}

/** A tick on a parent claims that everything under it is done, so the model may not give one earlier. */
function refuseEarlyParents(completed: Task[], list: List): void {
	// Outside a linked file, a parent is known by its blockers. Most tasks have none, and need no search.
	if (!list.link && !completed.some(({ blockedBy }) => blockedBy)) return;
	const openUnder = (parents: Task[]): Task[] =>
		[...findTasks(list, withNested(list, idsOf(parents))).values()].filter((task) => isOpen(task) && !isOptional(task));
	const open = completed.length > 0 ? openUnder(completed) : [];
	if (open.length === 0) return;
	const parent = completed.find((task) => openUnder([task]).length > 0);
	refuseCall(
		`#${parent?.id} cannot be completed while nested tasks are open: ${nameTasks(open, 8)}\nComplete those first, or in the same call`,
	);
}

/**
 * Upstream lets nobody change a completed task. The model may start one again that it ticked too early, and may make one
 * wait that an extension's offer calls `reopenable`.
 */
async function withTicksTakenBack(
	{ call, startsOneTask }: RepairedCall,
	journal: Journal,
	extension: ModelHooks,
): Promise<List> {
	const { list } = journal;
	if (startsOneTask && call.id && whoMayReopen(journal, call.id, extension) === "model")
		return reopenTasks(list, [call.id]);
	const waits = call.action === "update" ? itemsOf(call).filter(({ status }) => status === "waiting") : [];
	const ids = waits.flatMap(({ id }) => (id && extension.offer?.(list)?.reopenable.has(id) ? id : []));
	return ids.length > 0 ? reopenTasks(list, ids) : list;
}

export async function applyToolCall(
	repaired: RepairedCall,
	callId: string | undefined,
	journal: Journal,
	extension: ModelHooks,
): Promise<AppliedToolCall> {
	const [asked, before] = [repaired.call, journal.list];
	const isModel = callId !== undefined;
	const { next, ...withoutNext } = asked;
	const offer = isModel ? extension.offer?.(before) : undefined;
	const held = offer?.held ?? new Set<number>();
	let skippedNext = isModel && next ? explainClosed(journal, next) : undefined;
	if (next && held.has(next)) skippedNext ??= heldMessage(next);
	const { call, remarks } = protectFileTasks(skippedNext ? withoutNext : asked, before);
	const done = { op: call.action, call, callId, before, skippedNext, remarks };
	const partlyCleared = call.action === "clear" && clearWithExceptions(journal, isModel, held);
	if (partlyCleared) return { ...done, ...partlyCleared, ids: [], completed: [] };
	const applied = await applyCall(
		isModel ? await withTicksTakenBack({ ...repaired, call }, journal, extension) : before,
		call,
	);
	refuseEndingWaits(applied, before, held);
	const completed = completedBy(applied.ids, before, applied.list);
	if (isModel && call.action === "update") refuseEarlyParents(completed, applied.list);
	return { ...done, ...applied, completed };
}

/** The descriptions of the tasks that this call has started, unless the model has them. */
function unseenDescriptions(journal: Journal, callId: string | undefined): string[] {
	const { describedIds, unreportedChanges } = journal.model;
	const own = unreportedChanges.filter(({ by }) => by === "model");
	const started = own.filter((change) => change.callId === callId).flatMap(startedBy);
	const unseen = started.filter(({ id, description }) => description && !describedIds.has(id));
	const written = unseen.length > 0 ? own.flatMap(describedBy) : [];
	return unseen.flatMap(({ id, description = "" }) =>
		written.includes(id) ? [] : [`Details of #${id}:`, sanitizeLines(description)],
	);
}

export async function replyTo(
	done: Saved<AppliedToolCall> & Pick<CallEnd, "confirmations" | "isOvertaken">,
	journal: Journal,
	extension: StoreHooks,
): Promise<ReplyText> {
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
	// When asking who last edited a task, this call's own change must not count.
	const isEarlier = ({ callId }: Change): boolean => !callId || callId !== done.callId;
	const { list: offered, leftBehind } = focusOf({ ...journal, list }, extension);
	const text = changeReply({
		...done,
		offered,
		leftBehind: leftBehind.length > 0 || journal.isFileDormant ? () => modelsOwn(leftBehind, journal) : undefined,
		skippedTasks: call.next ? skippedTasks(journal, call.next) : [],
		isByOthers: ({ id }) => lastEditByOthers(journal, id, isEarlier) !== undefined,
	});
	// An extension that makes an offer keeps the model to it, and gives each task's details itself.
	const more = extension.offer?.(list)
		? []
		: [
				...olderTasksAdvice(journal, done.callId),
				...sessionOnlyAdvice(journal, done.callId),
				...unseenDescriptions(journal, done.callId),
			];
	return { text: [text, ...secondTaskAdvice(journal, done.callId), ...more].join("\n") };
}
