import type { CustomMessageEntry, SessionEntry, SessionMessageEntry } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../json.ts";
import { type Plan, planAfterPrompt, planFrom } from "../list/plans.ts";
import { emptyList, isOpen, isSameList, type List } from "../list/tasks.ts";
import { type Task, type TaskState, TOOL_NAME } from "../upstream/schema.ts";
import { archivedIn, type Change, planAfter, readChange } from "./changes.ts";
import { isStateEntry, NOTE_ENTRY, REMINDER_START } from "./entries.ts";
import { readSnapshot } from "./snapshot.ts";

type Message = SessionMessageEntry["message"];
export type Reply = Extract<Message, { role: "assistant" }>;
export type ToolResult = Extract<Message, { role: "toolResult" }>;

/** All that follows from a branch. Each entry is read once, so a turn costs the same however long the session is. */
export interface Journal {
	list: List;
	plan: Plan;
	/** Oldest first. */
	changes: Change[];
	/** What an undo would take back. */
	undoable?: Change;
	/** The changes that neither a note nor a tool result has brought to the model. */
	untold: Change[];
	/** The model's context no longer shows the open tasks. */
	isForgotten: boolean;
	/** The model's context shows a later list than this one: after /tree with a summary, or a damaged entry. */
	isRewound: boolean;
	/** Calls of other tools since the last change. */
	otherCalls: number;
	isReminded: boolean;
	/** The model's last message, and those of its calls that have no result yet. */
	reply?: Reply;
	unanswered: string[];
	/** An entry was saved since that message. Results are stored later, so theirs are the older lists. */
	isOvertaken: boolean;
	/** Set while the newest saved list is unreadable. */
	damage?: { entryId: string; path: string };
	/** The tasks that damaged entries archived. */
	strays: Task[];
	/** The list of the last commit, which needs no checking when its entry is read back. */
	saving?: TaskState;
	lastEntryId?: string;
}

export const emptyJournal = (): Journal => ({
	list: emptyList(),
	plan: planFrom(1),
	changes: [],
	untold: [],
	isForgotten: false,
	isRewound: false,
	otherCalls: 0,
	isReminded: false,
	unanswered: [],
	isOvertaken: false,
	strays: [],
});

/** Enough to compare it with a list that is whole. */
const holdsList = (data: unknown): data is TaskState & { by?: unknown } => isRecord(data) && Array.isArray(data.tasks);

/** Returns the change that a saved list made, if it is whole and made one. */
function recordList(journal: Journal, entry: SessionEntry, data: unknown): Change | undefined {
	const { saving, list } = journal;
	const isRepeat = holdsList(data) && !data.by && isSameList(list, data);
	const isOwn = holdsList(data) && saving && data.tasks === saving.tasks;
	const snapshot = isRepeat ? list : isOwn ? saving : readSnapshot(data);
	if ("damage" in snapshot) {
		journal.damage = { entryId: entry.id, path: snapshot.damage };
		journal.isRewound = true;
		return undefined;
	}
	journal.damage = undefined;
	if (!isRecord(data) || isRepeat || (!data.by && isSameList(list, snapshot))) return undefined;
	const archived = [...journal.strays.splice(0), ...archivedIn(data)];
	const change = readChange(entry, archived.length > 0 ? { ...data, archived } : data, snapshot, journal);
	journal.changes.push(change);
	journal.list = change.after;
	journal.plan = planAfter(change);
	journal.undoable = change.undid ? change.undid.previous : change;
	journal.otherCalls = 0;
	journal.isReminded = false;
	// The reply to its own change shows the model where the list stands.
	journal.isRewound &&= change.by !== "model";
	journal.isForgotten &&= change.after.tasks.some(isOpen);
	return change;
}

function recordState(journal: Journal, entry: SessionEntry, data: unknown): void {
	const change = recordList(journal, entry, data);
	// No later entry repeats the archived tasks, so they wait for the next whole list.
	if (journal.damage) journal.strays.push(...archivedIn(data));
	journal.isOvertaken ||= !journal.damage;
	if (change && (change.by !== "model" || journal.unanswered.length > 0)) journal.untold.push(change);
}

/** What a call's result changes in the journal, the list in that aside. */
export function afterAnswer(
	journal: Journal,
	{ toolCallId, toolName, isError }: ToolResult,
): Pick<Journal, "untold" | "unanswered" | "otherCalls"> {
	// A script's calls have ids of the form `${toolCallId}/1`. One that failed does not show what it had saved.
	const isAnswered = ({ by, callId = toolCallId }: Change): boolean =>
		by === "model" && !isError && `${callId}/`.startsWith(`${toolCallId}/`);
	return {
		untold: journal.untold.filter((change) => !isAnswered(change)),
		unanswered: journal.unanswered.filter((id) => id !== toolCallId),
		otherCalls: journal.otherCalls + Number(toolName !== TOOL_NAME),
	};
}

function recordResult(journal: Journal, entry: SessionEntry, result: ToolResult): void {
	const { toolCallId, toolName, details, content } = result;
	const isOvertaken = journal.isOvertaken && journal.unanswered.includes(toolCallId);
	Object.assign(journal, afterAnswer(journal, result));
	if (toolName === TOOL_NAME && !isOvertaken && isRecord(details) && "tasks" in details) {
		recordList(journal, entry, details);
	}
	const last = Array.isArray(content) ? content.at(-1) : undefined;
	if (last?.type === "text" && last.text?.startsWith(REMINDER_START)) journal.isReminded = true;
}

function recordNote(journal: Journal, { details }: CustomMessageEntry): void {
	const { reminder, upTo } = isRecord(details) ? details : { reminder: false, upTo: undefined };
	const told = upTo === undefined ? Infinity : journal.untold.findIndex(({ entryId }) => entryId === upTo) + 1;
	journal.untold = journal.untold.slice(told);
	journal.isForgotten = false;
	journal.isRewound = false;
	journal.isReminded ||= reminder === true;
}

function recordReply(journal: Journal, reply: Reply): void {
	const content = Array.isArray(reply.content) ? reply.content : [];
	journal.reply = reply;
	journal.unanswered = content.filter((part) => part.type === "toolCall").map(({ id }) => id);
	journal.isOvertaken = false;
}

export function recordPrompt(journal: Journal): void {
	journal.plan = planAfterPrompt(journal.plan, journal.list);
}

export function record(journal: Journal, entry: SessionEntry): void {
	const message = entry.type === "message" ? entry.message : undefined;
	if (message?.role === "toolResult") recordResult(journal, entry, message);
	else if (message?.role === "assistant") recordReply(journal, message);
	else if (message?.role === "user") recordPrompt(journal);
	else if (isStateEntry(entry)) recordState(journal, entry, entry.data);
	else if (entry.type === "custom_message" && entry.customType === NOTE_ENTRY) recordNote(journal, entry);
	// Tasks made after a compaction are in the model's context; only those open at the time are lost to it.
	else if (entry.type === "compaction") journal.isForgotten ||= journal.list.tasks.some(isOpen);
	else if (entry.type === "branch_summary") journal.isRewound = true;
	journal.lastEntryId = entry.id;
}

export function replay(branch: SessionEntry[]): Journal {
	const journal = emptyJournal();
	for (const entry of branch) record(journal, entry);
	return journal;
}
