import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Call } from "../list/call.ts";
import type { List } from "../list/types.ts";
import { ACTIONS, type Task, type TaskDetails, TOOL_NAME } from "../upstream/schema.ts";
import type { LinkDifference } from "./link-entries.ts";

export const STATE_ENTRY = "rpiv-todo-state";
export const VIEW_ENTRY = "rpiv-todo-view";
export const NOTE_ENTRY = "rpiv-todo-note";
/** A hidden message that is no note. Runs were the first to send one. */
export const ASIDE_ENTRY = "rpiv-todo-run";
export const REMINDER_START = "Todo reminder: ";

/** A message that the model sees and the person does not. */
export const aside = (content: string) => ({ customType: ASIDE_ENTRY, display: false, content });
export type Aside = ReturnType<typeof aside>;

export const AUTHORS = ["user", "file", "extension", "run", "model"] as const;
export type Author = (typeof AUTHORS)[number];

/** What a change was: one of the tool's actions, a person's edit, or something that a run did. */
export const OPERATIONS = [
	...ACTIONS,
	...(["add", "edit", "note", "describe", "answer", "check", "start", "done", "rm", "wait", "reopen", "move"] as const),
	...(["clear done", "undo", "import", "carry", "sync", "sync off", "park"] as const),
];
export type Operation = (typeof OPERATIONS)[number];

/**
 * The data of a `rpiv-todo-state` entry, as it is written now. `changes.ts` also reads older formats.
 */
export interface StateEntry extends TaskDetails {
	by: Author;
	op: Operation;
	/** The tasks that were added, changed, moved or removed. */
	changed: number[];
	/** The model's tool call. */
	callId?: string;
	/** What the person was told. */
	said?: string;
	archived?: Task[];
	unarchived?: number[];
	/** The tasks that it completed after their checks had passed. */
	checked?: number[];
	link?: LinkDifference;
}

export interface NoteDetails {
	/**
	 * The newest state entry that the note covers, if any. Another edit may be saved between composing a note and saving
	 * it.
	 */
	upTo?: string;
	/** The tasks that it reminds of, which the model had left in progress. */
	remindsOf?: number[];
}

export const mayHoldList = (entry: SessionEntry): boolean =>
	(entry.type === "custom" && entry.customType === STATE_ENTRY) ||
	(entry.type === "message" && entry.message?.role === "toolResult" && entry.message.toolName === TOOL_NAME);

/** A change that is yet to be saved. */
export interface Edit {
	list: List;
	op: Operation;
	/** The call that made it, or the closest equivalent. Hosts read it from the entry. */
	call: Call;
	/** The tasks that it moved. Comparing the lists cannot tell a moved task from those that it passed. */
	moved?: number[];
	callId?: string;
	said?: string;
	/** For a call: the tasks that it completes, and those among them whose checks have passed. */
	completed?: Task[];
	checked?: number[];
}
