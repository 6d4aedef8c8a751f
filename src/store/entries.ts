import type { SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Author, Operation, Reversal, Task } from "../host.ts";
import type { Call } from "../list/call.ts";
import type { List } from "../list/types.ts";
import { ACTIONS, TOOL_NAME } from "../upstream/schema.ts";

export const STATE_ENTRY = "rpiv-todo-state";
export const VIEW_ENTRY = "rpiv-todo-view";
export const NOTE_ENTRY = "rpiv-todo-note";
/** A hidden message that is no note, such as a run's request to go on. */
export const HIDDEN_MESSAGE_ENTRY = "rpiv-todo-run";
export const REMINDER_START = "Todo reminder: ";

/** A message that the model sees and the person does not. */
export const hiddenMessage = (content: string) => ({ customType: HIDDEN_MESSAGE_ENTRY, display: false, content });
export type HiddenMessage = ReturnType<typeof hiddenMessage>;

export const AUTHORS: Author[] = ["user", "file", "extension", "run", "model"];

export const OPERATIONS: Operation[] = [
	...ACTIONS,
	...(["add", "edit", "note", "describe", "answer", "check", "start", "done", "rm", "wait", "reopen", "move"] as const),
	...(["clear done", "undo", "import", "carry", "sync", "sync off", "park"] as const),
];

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
	/** What a person's note or answer adds to a task's description. */
	note?: { id: number; text: string };
	/** For an undo: the change that it takes back. */
	undid?: { entryId: string; reversal?: Reversal };
	/** Set once the edit has been written to the linked file. */
	reversal?: Reversal;
}
