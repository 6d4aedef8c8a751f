import type { ToolCall } from "@earendil-works/pi-ai";
import type { SessionEntry, SessionMessageEntry } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../json.ts";
import { findTasks, idsOf, isOpen } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { TOOL_NAME } from "../upstream/schema.ts";
import { type Change, startedBy } from "./changes.ts";
import { HIDDEN_MESSAGE_ENTRY, NOTE_ENTRY, REMINDER_START } from "./entries.ts";

type Message = SessionMessageEntry["message"];
export type Reply = Extract<Message, { role: "assistant" }>;
export type ToolResult = Extract<Message, { role: "toolResult" }>;

/** What the model knows of the list, derived from its conversation. */
export interface ModelKnowledge {
	/** The changes that it has not been told of, by a note or by a tool result. */
	unreportedChanges: Change[];
	/** Compaction has taken the open tasks out of its context. */
	hasLostListToCompaction: boolean;
	/** Its context shows a different list than the real one, as after `/tree` with a summary or after a damaged entry. */
	hasStaleList: boolean;
	/**
	 * How many other tools it has called since the list last changed. `isReminded` says whether it has had a reminder
	 * since.
	 */
	otherCalls: number;
	isReminded: boolean;
	/** Since the list last changed, a prompt has reminded it of a task that it left in progress. */
	isRemindedAtPrompt: boolean;
	/** The tasks whose description it has written or been sent since compaction. */
	describedIds: Set<number>;
	/** Its last message. `pendingCallIds` are the calls in that message which have no result yet. */
	reply?: Reply;
	pendingCallIds: string[];
}

export const emptyKnowledge = (): ModelKnowledge => ({
	unreportedChanges: [],
	hasLostListToCompaction: false,
	hasStaleList: false,
	otherCalls: 0,
	isReminded: false,
	isRemindedAtPrompt: false,
	describedIds: new Set(),
	pendingCallIds: [],
});

export function recordChange(model: ModelKnowledge, change: Change): void {
	model.otherCalls = 0;
	model.isReminded = false;
	model.isRemindedAtPrompt = false;
	if (change.restartsIds) model.describedIds.clear();
	// The reply to its own change shows the model where the list stands.
	if (change.by === "model") model.hasStaleList = false;
	if (!change.after.tasks.some(isOpen)) model.hasLostListToCompaction = false;
}

/** The tasks to which a change gave a new description. */
export function describedBy({ ids, before, after }: Change): number[] {
	const was = findTasks(before, ids);
	return idsOf(
		[...findTasks(after, ids).values()].filter(({ id, description }) => description !== was.get(id)?.description),
	);
}

/** What the model knows once it has this result. */
export function afterResult(
	model: ModelKnowledge,
	{ toolCallId, toolName, isError, content, details }: ToolResult,
): ModelKnowledge {
	// The reply to a call says what a run did during it, such as making a task wait.
	const isInReply = ({ by, callId }: Change): boolean => by === "run" && callId === toolCallId;
	// In sessions of format 4, a call whose commit was refused had been saved and was then reopened.
	const wasTakenBack = model.unreportedChanges.some((change) => isInReply(change) && change.op === "reopen");
	// A codemode script's calls have ids of the form `${toolCallId}/1`. If the script failed, its result does not show
	// what those calls had saved.
	const isShown = ({ by, callId = toolCallId }: Change): boolean =>
		by === "model" && (!isError || wasTakenBack) && `${callId}/`.startsWith(`${toolCallId}/`);
	const shownIds = model.unreportedChanges
		.filter(isShown)
		.flatMap((change) => [...describedBy(change), ...idsOf(startedBy(change))]);
	const gotId = isRecord(details) && details.action === "get" && isRecord(details.params) && details.params.id;
	for (const id of typeof gotId === "number" ? [gotId] : shownIds) model.describedIds.add(id);
	const last = Array.isArray(content) ? content.at(-1) : undefined;
	const holdsReminder = last?.type === "text" && last.text?.startsWith(REMINDER_START);
	return {
		...model,
		unreportedChanges: model.unreportedChanges.filter((change) => !isShown(change) && !isInReply(change)),
		pendingCallIds: model.pendingCallIds.filter((id) => id !== toolCallId),
		otherCalls: toolName === TOOL_NAME ? model.otherCalls : model.otherCalls + 1,
		isReminded: model.isReminded || holdsReminder,
	};
}

export function afterNote(model: ModelKnowledge, details: unknown): ModelKnowledge {
	const { reminder, upTo, remindsOf }: Record<string, unknown> = isRecord(details) ? details : {};
	// A note of format 1 has no `upTo`, and covers all changes. Only that format sent reminders as notes.
	const told = upTo === undefined ? Infinity : model.unreportedChanges.findIndex(({ entryId }) => entryId === upTo) + 1;
	const isReminded = model.isReminded || reminder === true;
	// A note gives an added task's description, but of a newly linked file only the plan.
	for (const { ids, before, after } of model.unreportedChanges.slice(0, told))
		for (const id of before.link?.path === after.link?.path ? ids : [])
			if (id >= before.nextId) model.describedIds.add(id);
	return {
		...model,
		unreportedChanges: model.unreportedChanges.slice(told),
		hasLostListToCompaction: false,
		hasStaleList: false,
		isReminded,
		isRemindedAtPrompt: model.isRemindedAtPrompt || remindsOf !== undefined,
	};
}

export const callsIn = (reply: Reply | undefined): ToolCall[] =>
	Array.isArray(reply?.content) ? reply.content.filter((part) => part.type === "toolCall") : [];

function afterReply(model: ModelKnowledge, reply: Reply): ModelKnowledge {
	return { ...model, reply, pendingCallIds: callsIn(reply).map(({ id }) => id) };
}

/** A run's hidden message may include the due note, and then has a note's `details`. */
const isNote = (type: string, details: unknown): boolean =>
	type === NOTE_ENTRY || (type === HIDDEN_MESSAGE_ENTRY && isRecord(details));

export function afterEntry(model: ModelKnowledge, entry: SessionEntry, list: List): ModelKnowledge {
	const message = entry.type === "message" ? entry.message : undefined;
	if (message?.role === "toolResult") return afterResult(model, message);
	if (message?.role === "assistant") return afterReply(model, message);
	if (entry.type === "custom_message" && isNote(entry.customType, entry.details))
		return afterNote(model, entry.details);
	if (entry.type === "compaction") model.describedIds.clear();
	// Tasks made after a compaction are in the model's context; only those open at the time are lost to it.
	if (entry.type === "compaction" && list.tasks.some(isOpen)) return { ...model, hasLostListToCompaction: true };
	return entry.type === "branch_summary" ? { ...model, hasStaleList: true } : model;
}
