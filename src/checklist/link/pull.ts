// `checklist/link/` keeps a list in sync with a linked checklist file. The link remembers what the file said of each
// task when it was last read. Comparing the file with that record shows what was edited. Start here: this file applies
// the file's edits to the list, using `match.ts` to tell which box is which task. `push.ts` applies the list's changes
// to the file.

import type { Task } from "../../host.ts";
import { sameFields, sameJson } from "../../json.ts";
import { applyCall } from "../../list/apply.ts";
import type { TaskFields } from "../../list/call.ts";
import { refuseOversizedFields } from "../../list/enforce-limits.ts";
import { checksOf, markChanges, stateOf } from "../../list/marks.ts";
import { childIds } from "../../list/nesting.ts";
import { pairWithTasks } from "../../list/pair-by-subject.ts";
import { allTasks, byId, contentOfTask, dropTasks, withBlockedBy } from "../../list/tasks.ts";
import type { Link, List, SyncedTask, TaskContent } from "../../list/types.ts";
import { detectCycle } from "../../upstream/intercept.ts";
import { type ChecklistItem, contentOf, refuseWithLine } from "../parse.ts";
import { sessionText, withDescription } from "./description.ts";
import { matchItems } from "./match.ts";
import { type GoneBox, pairReturning, restoreBlockers } from "./returning.ts";

/** The fields that have changed, except the description. Every other field keeps the value that the list has. */
export function differences(old: TaskContent, now: TaskContent): TaskFields {
	const fields: TaskFields = markChanges(old, now);
	if (old.subject !== now.subject) fields.subject = now.subject;
	if (old.status !== now.status || old.reason !== now.reason)
		Object.assign(fields, { status: now.status, reason: now.reason ?? "" });
	return fields;
}

/**
 * Updates one task through upstream. The status is reset first, because the file may reopen a finished task and
 * upstream would refuse that.
 */
export async function updated(task: Task, fields: TaskFields): Promise<Task> {
	if (Object.keys(fields).length === 0) return task;
	const alone = {
		tasks: [{ ...task, status: fields.status ? "pending" : task.status }],
		nextId: task.id + 1,
		unlisted: [],
	};
	const { list } = await applyCall(alone, {
		action: "update",
		id: task.id,
		status: stateOf(task),
		...fields,
	});
	return list.tasks[0];
}

async function created(id: number, content: TaskFields): Promise<Task> {
	const { list } = await applyCall({ tasks: [], nextId: id, unlisted: [] }, { action: "create", ...content });
	return list.tasks[0];
}

/**
 * What to compare the file with when an existing task turns out to have a box there. The file's status then wins. The
 * session's description and checks are kept.
 */
function asLastRead(task: Task): TaskContent {
	const { description: _description, checks: _checks, status, ...content } = contentOfTask(task);
	return { ...content, status: status === "in_progress" ? "pending" : status };
}

const headingsToSave = ({ place }: ChecklistItem): string[] | undefined =>
	place.headings.length > 1 ? place.headings : undefined;

function isAsLastRead(
	item: ChecklistItem,
	{ id: _id, formerBox: _box, hasIgnoredChecks: _due, ...old }: SyncedTask,
): boolean {
	return sameFields(old, { ...contentOf(item), headings: headingsToSave(item) });
}

/** For each box, the boxes directly under it that are not optional. */
function requiredChildIds(syncedTasks: SyncedTask[]): Map<number, number[]> {
	const optional = new Set(syncedTasks.filter((synced) => synced.optional).map(({ id }) => id));
	const children = childIds(syncedTasks);
	if (optional.size === 0) return children;
	return new Map([...children].map(([id, ids]) => [id, ids.filter((child) => !optional.has(child))]));
}

/** Makes each parent wait for the tasks that are now nested in it. */
function followNesting(tasks: Map<number, Task>, oldSynced: SyncedTask[], syncedTasks: SyncedTask[]): void {
	const [was, is] = [requiredChildIds(oldSynced), requiredChildIds(syncedTasks)];
	const parents = [...tasks.values()].filter(({ id }) => is.has(id) && !sameJson(was.get(id) ?? [], is.get(id)));
	for (const task of parents) {
		const others = task.blockedBy?.filter((id) => !was.get(task.id)?.includes(id)) ?? [];
		tasks.set(task.id, withBlockedBy(task, [...new Set([...others, ...(is.get(task.id) ?? [])])]));
	}
	if (parents.length === 0 || !detectCycle([...tasks.values()], 0, [])) return;
	// The new nesting contradicts blockers that the model gave, and the file wins.
	for (const task of tasks.values())
		if (is.has(task.id)) tasks.set(task.id, withBlockedBy(task, is.get(task.id) ?? []));
}

/**
 * Finds the tasks that were moved in the file: those that now have a different neighbour on both sides. Added and
 * removed tasks are ignored.
 */
export function movedIds(oldSynced: SyncedTask[], syncedTasks: SyncedTask[]): number[] {
	const [oldIds, ids] = [new Set(oldSynced.map(({ id }) => id)), new Set(syncedTasks.map(({ id }) => id))];
	const [was, is] = [[...oldIds].filter((id) => ids.has(id)), [...ids].filter((id) => oldIds.has(id))];
	const oldPlaces = new Map(was.map((id, index) => [id, index]));
	const hasNew = (side: -1 | 1, index: number): boolean =>
		is[index + side] !== was[(oldPlaces.get(is[index]) ?? 0) + side];
	const alone = is.filter((_id, index) => hasNew(-1, index) && hasNew(1, index));
	// Tasks that were moved as a group each keep one neighbour, so then a new neighbour above is enough.
	return alone.length > 0 ? alone : is.filter((_id, index) => hasNew(-1, index));
}

/** Sorts the file's tasks into the file's order. Tasks that are not in the file keep their positions. */
export function inOrderOf(syncedTasks: SyncedTask[], tasks: Task[]): Task[] {
	const listed = byId(tasks);
	const sorted = syncedTasks.flatMap(({ id }) => listed.get(id) ?? []);
	const ofFile = new Set(sorted);
	let next = 0;
	return tasks.map((task) => (ofFile.has(task) ? sorted[next++] : task));
}

/** Given when the model may have made the file's edits, to keep those edits from bypassing a check. */
export interface CheckProtection {
	/** False for a task that only its check may complete. */
	mayTick(task: Task): boolean;
	/** Called once the edits of these tasks have been passed over. */
	onIgnored(ids: number[]): void;
}

/**
 * Removes the changes that would bypass a check. The file may add a check, but it may not change or remove one, or tick
 * past one.
 */
function withoutEvasions(changes: TaskFields, old: TaskContent, task: Task, { mayTick }: CheckProtection): TaskFields {
	const { status, reason, checks, ...allowed } = changes;
	const isTickRefused = status === "completed" && task.status !== "completed" && !mayTick(task);
	const onlyAddsChecks = checks && (old.checks ?? []).every((command) => checks.includes(command));
	return {
		...allowed,
		...(status && !isTickRefused && { status, reason }),
		...(onlyAddsChecks && { checks: [...new Set([...checksOf(task), ...checks])] }),
	};
}

export interface PullOptions {
	/** A box that comes back, as after a cut and paste or a switch of branch, gets its task back. */
	goneBoxes?(): GoneBox[];
	protection?: CheckProtection;
}

export interface Pulled {
	list: List;
	moved: number[];
	/** The tasks whose edit was not taken over in full. */
	ignored: number[];
}

/**
 * Applies the file's edits to the list, by comparing the file's `items` with what `link` remembers of them. New tasks
 * start out in `unlisted`, and `unlistSurplus` later decides which of them are listed.
 */
export async function pull(
	list: List,
	link: Link,
	items: ChecklistItem[],
	{ goneBoxes, protection }: PullOptions = {},
): Promise<Pulled> {
	const tasks = byId(allTasks(list));
	const oldSynced = link.syncedTasks.filter(({ id }) => tasks.has(id));
	const known = matchItems(items, oldSynced);
	const oldIds = new Set(oldSynced.map(({ id }) => id));
	const unknown = items.filter((item) => !known.has(item));
	const returnable = unknown.length > 0 ? goneBoxes?.().filter(({ task }) => !tasks.has(task.id)) : undefined;
	const returned = pairReturning(unknown, returnable ?? []);
	for (const [item, { task, synced }] of returned) {
		tasks.set(task.id, withBlockedBy(task, []));
		known.set(item, synced);
	}
	const adopted = pairWithTasks(
		unknown.filter((item) => !returned.has(item)),
		[...list.tasks, ...list.unlisted].filter(({ id }) => !oldIds.has(id)),
	);

	let { nextId } = list;
	const syncedTasks: SyncedTask[] = [];
	const ignored: number[] = [];
	const ignoredChecks = new Set<number>();

	async function followBox(task: Task, old: SyncedTask | undefined, now: TaskContent): Promise<Task> {
		const lastRead = old ?? asLastRead(task);
		const wanted = differences(lastRead, now);
		const fields = protection ? withoutEvasions(wanted, lastRead, task, protection) : wanted;
		if (Object.keys(fields).length < Object.keys(wanted).length) ignored.push(task.id);
		if (wanted.checks && !fields.checks) ignoredChecks.add(task.id);
		if (old && old.description === now.description) return updated(task, fields);
		refuseOversizedFields(now);
		// A task that only now turns out to have a box may have been imported from it.
		const isImported = !old && now.description?.includes(task.description ?? "");
		return withDescription(await updated(task, fields), now, isImported ? "" : sessionText(task, old ?? now));
	}

	for (const item of items) {
		const [old, content] = [known.get(item), contentOf(item)];
		const task = old ? tasks.get(old.id) : adopted.get(item);
		const id = task?.id ?? nextId++;
		// Most boxes of a long file are as they were.
		if (task && old && isAsLastRead(item, old)) {
			syncedTasks.push(old);
			continue;
		}
		const following = task ? followBox(task, old, content) : created(id, content);
		const followed = await following.catch((error) => refuseWithLine(error, [item]));
		tasks.set(id, followed);
		const synced: SyncedTask = { id, ...content, formerBox: old?.formerBox, headings: headingsToSave(item) };
		const isStillDue = old?.hasIgnoredChecks && !sameJson(checksOf(followed), content.checks ?? []);
		if (isStillDue || ignoredChecks.has(id)) synced.hasIgnoredChecks = true;
		syncedTasks.push(synced);
	}
	restoreBlockers(tasks, [...returned.values()]);
	// Most readings find every box as it was, and a long file makes the comparisons below costly.
	const isEdited =
		syncedTasks.length !== oldSynced.length || syncedTasks.some((now, index) => now !== oldSynced[index]);
	if (isEdited) followNesting(tasks, oldSynced, syncedTasks);

	const moved = isEdited ? movedIds(oldSynced, syncedTasks) : [];
	const listed = list.tasks.map((task) => tasks.get(task.id) ?? task);
	for (const { id } of listed) tasks.delete(id);
	const merged: List = {
		tasks: moved.length > 0 || oldSynced.length === 0 ? inOrderOf(syncedTasks, listed) : listed,
		nextId,
		unlisted: [...tasks.values()],
		link: { path: link.path, syncedTasks },
	};
	const gone = oldIds.difference(new Set(syncedTasks.map(({ id }) => id)));
	return { list: dropTasks(merged, ({ id }) => gone.has(id)), moved, ignored };
}
