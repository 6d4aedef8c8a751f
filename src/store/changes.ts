import type { Author, Operation, Reversal, Task } from "../host.ts";
import { isRecord, sameJson } from "../json.ts";
import { type Plan, planAfterChange, planFrom, planTasks, withLead, withOpenTasks } from "../list/plans.ts";
import { changedIds, findTasks, idsOf, isActive, isOpen } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { fileIds } from "../list/views.ts";
import type { TaskState } from "../upstream/schema.ts";
import { AUTHORS, OPERATIONS } from "./entries.ts";
import { linkAfter } from "./link-entries.ts";
import { isTask } from "./snapshot.ts";

/** One saved change, read from an entry of any format or from one of upstream's results. */
export interface Change {
	entryId: string;
	time: string;
	by: Author;
	op: Operation;
	/** The tasks that it touched. Older formats name them only for a person's change. */
	ids: number[];
	/** The tasks that its call put in another place. */
	movedIds: number[];
	callId?: string;
	checked: number[];
	before: List;
	after: List;
	planBefore: Plan;
	planAfter: Plan;
	/** One of the model's tool calls was under way. */
	isDuringCall: boolean;
	/** The change that this one took back. */
	undid?: Change;
	/** The newest change that was in effect before this one. */
	previous?: Change;
	reversal?: Reversal;
	/**
	 * The list was emptied and its ids start again at 1, or that was undone. Either way an id may now mean another task.
	 */
	restartsIds: boolean;
	isPersonsBatch: boolean;
	/** The journal's `isFileDormant` before this change. */
	wasFileDormant: boolean;
}

/** The tasks that a change touched, also where its format did not record them. */
export const touchedIds = ({ ids, before, after }: Change): number[] =>
	ids.length > 0 ? ids : changedIds(before, after);

interface Present {
	list: List;
	plan: Plan;
	model: { pendingCallIds: string[] };
	newestInEffect?: Change;
	isFileDormant: boolean;
}

const numbersIn = (value: unknown): number[] => (Array.isArray(value) ? value.filter(Number.isInteger) : []);
const textIn = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);

function idsPlacedBy(call: unknown): number[] {
	if (!isRecord(call) || call.action !== "update") return [];
	const items = Array.isArray(call.tasks) ? call.tasks : [call];
	return numbersIn(items.map((item) => isRecord(item) && item.before && item.id));
}

export const archivedIn = (data: unknown): Task[] =>
	isRecord(data) && Array.isArray(data.archived) ? data.archived.filter(isTask) : [];

/** Whether a change is a person's import, carry or pasted list. */
export const isPersonsBatch = (by: unknown, call: unknown): boolean =>
	by === "user" && isRecord(call) && call.action === "create" && "tasks" in call;

function unlistedAfter(unlisted: Task[], data: Record<string, unknown>, { tasks, nextId }: TaskState): Task[] {
	if (data.by && !data.archived && !data.unarchived) return unlisted;
	// Upstream and format 1 do not know the archive. So a task also leaves it if their list has that task, or has been
	// cleared below its id.
	const [leaving, listed] = [new Set(numbersIn(data.unarchived)), new Set(idsOf(tasks))];
	const kept = unlisted.filter(({ id }) => !leaving.has(id)).concat(archivedIn(data));
	return kept.filter(({ id }) => id < nextId && !listed.has(id));
}

const isReversal = (data: unknown): data is Reversal =>
	isRecord(data) && typeof data.hash === "string" && Array.isArray(data.ranges);

type UndoableChange = Change & { by: Exclude<Author, "file"> };
const isUndoable = (change: Change): change is UndoableChange => change.by !== "file";

/** What an undo would take back. It passes over the linked file's edits, which are the editor's to take back. */
export function undoableAt(newestInEffect: Change | undefined): UndoableChange | undefined {
	let change = newestInEffect;
	while (change && !isUndoable(change)) change = change.previous;
	return change;
}

function undoneBy(data: Record<string, unknown>, newestInEffect: Change | undefined): Change | undefined {
	if (data.undid) return undoableAt(newestInEffect);
	// Before format 7, an undo took back the file's edits too. Format 1 has `undo` in place of `op`.
	return data.op === "undo" || data.undo === true ? newestInEffect : undefined;
}

export function readChange(
	entry: { id: string; timestamp: string },
	data: Record<string, unknown>,
	snapshot: TaskState,
	{ list, plan, model, newestInEffect, isFileDormant }: Present,
): Change {
	const undid = undoneBy(data, newestInEffect);
	const restartsIds = undid ? undid.restartsIds : snapshot.nextId < list.nextId;
	// A release from before linked files may have cleared the list without ending the link. The link's ids then mean
	// nothing, so it is dropped.
	const link = linkAfter(restartsIds && !undid ? undefined : list.link, data.link);
	const change: Change = {
		entryId: entry.id,
		time: entry.timestamp,
		// Format 1 has `edited` in place of `by` and `changed`.
		by: AUTHORS.find((author) => author === data.by) ?? (data.edited ? "user" : "model"),
		op: OPERATIONS.find((op) => op === (data.op ?? data.action)) ?? "update",
		ids: numbersIn(data.changed ?? data.edited),
		movedIds: data.op === "move" ? numbersIn(data.changed) : idsPlacedBy(data.params),
		checked: numbersIn(data.checked),
		callId: textIn(data.callId),
		before: list,
		after: { ...snapshot, unlisted: unlistedAfter(list.unlisted, data, snapshot), link },
		planBefore: plan,
		planAfter: plan,
		isDuringCall: model.pendingCallIds.length > 0,
		undid,
		previous: newestInEffect,
		reversal: isReversal(data.reversal) ? data.reversal : undefined,
		restartsIds,
		isPersonsBatch: isPersonsBatch(data.by, data.params),
		wasFileDormant: isFileDormant,
	};
	change.planAfter = planAfter(change);
	return change;
}

/** The tasks that a change started, completed or moved. */
function touchedTasks(change: Change): Task[] {
	const ids = touchedIds(change);
	const [was, is] = [findTasks(change.before, ids), findTasks(change.after, ids)];
	const moved = new Set(change.movedIds);
	return [...is.values()].filter((task) => {
		const old = was.get(task.id);
		// A task that arrives finished, as from a file, is no sign of where the work is.
		const isWorkedOn = isActive(task) || (task.status === "completed" && old !== undefined);
		return (
			moved.has(task.id) || (isWorkedOn && task.status !== old?.status) || (change.by === "file" && sameJson(old, task))
		);
	});
}

/** Whether a change is the linking of `/todos sync --always`. Any other link is the person's change. */
export const isAutomaticLink = ({ by, before, after }: Change): boolean =>
	by === "file" && !before.link && !!after.link;

/** A file that was linked automatically stays dormant until someone starts, completes or moves one of its tasks. */
export function isFileDormantAfter(change: Change): boolean {
	const { undid, wasFileDormant, by, before, after } = change;
	if (undid) return undid.wasFileDormant;
	if (!wasFileDormant || before.link?.path !== after.link?.path) return isAutomaticLink(change);
	const ofFile = fileIds(after);
	return by === "file" || !touchedTasks(change).some(({ id }) => ofFile.has(id));
}

function planAfter(change: Change): Plan {
	const plan = membershipAfter(change);
	return change.undid ? plan : withLead(plan, touchedTasks(change));
}

function membershipAfter({ planBefore: plan, before, after, by, isPersonsBatch, undid, restartsIds }: Change): Plan {
	if (restartsIds && !undid) return planFrom(1);
	if (!undid) return planAfterChange(plan, before, after, { isByModel: by === "model", isPersonsBatch });
	// If a finished plan has already left the overlay, an undo brings it back only if that reopens a task.
	const hasLeft = before.tasks.length > 0 && planTasks(plan, before).length === 0;
	if (hasLeft && !after.tasks.some(isOpen)) return { ...plan, firstId: after.nextId };
	return withOpenTasks({ ...undid.planBefore, isPrompted: plan.isPrompted || undid.planBefore.isPrompted }, after);
}

/** Who created the task that now has this id. */
export const creatorOf = (id: number, changes: Change[]): Author | undefined =>
	changes.findLast(({ before, after, undid }) => !undid && before.nextId <= id && id < after.nextId)?.by;

export function startedBy({ ids, before, after }: Change): Task[] {
	const was = findTasks(before, ids);
	return [...findTasks(after, ids).values()].filter(
		(task) => isActive(task) && was.get(task.id)?.status !== task.status,
	);
}
