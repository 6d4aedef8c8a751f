import type { CustomEntry, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Task } from "../host.ts";
import { isRecord } from "../json.ts";
import { type Plan, planAfterPrompt, planFrom } from "../list/plans.ts";
import { emptyList, isSameList } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { type TaskState, TOOL_NAME } from "../upstream/schema.ts";
import { archivedIn, type Change, isAutomaticLink, isFileDormantAfter, readChange } from "./changes.ts";
import { STATE_ENTRY } from "./entries.ts";
import { afterEntry, emptyKnowledge, type ModelKnowledge, recordChange, type ToolResult } from "./knowledge.ts";
import { readSnapshot } from "./snapshot.ts";

/**
 * Everything that is derived from the entries of the session's current branch. Each entry is read only once, so a turn
 * costs the same however long the session is.
 */
export interface Journal {
	list: List;
	plan: Plan;
	/** Oldest first. */
	changes: Change[];
	/** The changes, and among them the custom entries that the list does not read. */
	history: (Change | CustomEntry)[];
	/** The newest change that has not been undone. Its `previous` leads to the older ones. */
	newestInEffect?: Change;
	/**
	 * Set while the newest saved list is unreadable. The tasks that the damaged entry archived are kept, because no later
	 * entry repeats them.
	 */
	damage?: { entryId: string; path: string; archived: Task[] };
	/** The file was linked by `/todos sync --always`, and nobody has asked for any of its tasks. The model is offered none. */
	isFileDormant: boolean;
	model: ModelKnowledge;
	/**
	 * The model's calls whose results Pi stores after a newer state entry. The lists in those results are out of date,
	 * and are ignored.
	 */
	outdatedCalls: string[];
}

export const emptyJournal = (): Journal => ({
	list: emptyList(),
	plan: planFrom(1),
	changes: [],
	history: [],
	isFileDormant: false,
	model: emptyKnowledge(),
	outdatedCalls: [],
});

/** False for a session that has had no list, or only the file that `/todos sync --always` linked. */
export const hasOwnList = ({ changes }: Journal): boolean => changes.some(({ by }) => by !== "file");

/** Records a saved list. Returns the change that it made, if the model has to know of it. */
function recordList(journal: Journal, entry: SessionEntry, data: unknown, known?: TaskState): Change | undefined {
	const snapshot = known ?? readSnapshot(data);
	const archived = [...(journal.damage?.archived ?? []), ...archivedIn(data)];
	if ("damage" in snapshot) {
		journal.damage = { entryId: entry.id, path: snapshot.damage, archived };
		journal.model.hasStaleList = true;
		return undefined;
	}
	journal.damage = undefined;
	// An entry without an author is from upstream or format 1. Those also saved lists that had not changed.
	if (!isRecord(data) || (!data.by && isSameList(journal.list, snapshot))) return undefined;
	const change = readChange(entry, archived.length > 0 ? { ...data, archived } : data, snapshot, journal);
	journal.changes.push(change);
	journal.list = change.after;
	journal.plan = change.planAfter;
	journal.history.push(change);
	journal.isFileDormant = isFileDormantAfter(change);
	// Such an entry only records what the file says, and changes no task.
	if (change.by === "file" && change.ids.length === 0 && !isAutomaticLink(change)) return undefined;
	journal.newestInEffect = change.undid ? change.undid.previous : change;
	// The model has not been sent a dormant file's tasks, so it need not hear of edits to them.
	if (change.by === "file" && change.wasFileDormant) return undefined;
	recordChange(journal.model, change);
	return change;
}

function recordState(journal: Journal, entry: SessionEntry, data: unknown, known?: TaskState): void {
	const change = recordList(journal, entry, data, known);
	const { pendingCallIds, unreportedChanges } = journal.model;
	if (!journal.damage) journal.outdatedCalls = pendingCallIds;
	if (change && (change.by !== "model" || pendingCallIds.length > 0)) unreportedChanges.push(change);
}

/** Upstream 2.11.0 saves its list only in tool results, so those are read too. */
function recordResult(journal: Journal, entry: SessionEntry, { toolCallId, toolName, details }: ToolResult): void {
	const holdsList = toolName === TOOL_NAME && isRecord(details) && "tasks" in details;
	if (holdsList && !journal.outdatedCalls.includes(toolCallId)) recordList(journal, entry, details);
}

export function recordPrompt(journal: Journal): void {
	journal.plan = planAfterPrompt(journal.plan, journal.list);
}

/**
 * Updates the journal with one entry. `known` is given for a state entry that we have just saved, whose list needs no
 * validating.
 */
export function record(journal: Journal, entry: SessionEntry, known?: TaskState): void {
	journal.model = afterEntry(journal.model, entry, journal.list);
	const message = entry.type === "message" ? entry.message : undefined;
	const custom = entry.type === "custom" ? entry : undefined;
	if (custom?.customType === STATE_ENTRY) recordState(journal, entry, custom.data, known);
	else if (custom) journal.history.push(custom);
	else if (message?.role === "toolResult") recordResult(journal, entry, message);
	else if (message?.role === "assistant") journal.outdatedCalls = [];
	else if (message?.role === "user") recordPrompt(journal);
}

export function replay(branch: SessionEntry[]): Journal {
	const journal = emptyJournal();
	for (const entry of branch) record(journal, entry);
	return journal;
}
