// `list/` holds the task list and its rules, as functions from one list to the next. It never touches a Pi session, the
// disk or the screen. Read `types.ts` and `call.ts` for the data, and then this file, which applies a call to a list.

import type { State, TaskAction, TaskStatus } from "../host.ts";
import { jsonBytes, sameJson } from "../json.ts";
import { isTransitionValid, runUpstream } from "../upstream/intercept.ts";
import { bringIntoList, returnUnchanged, withBlockers } from "./archive.ts";
import { batchOf, blockersIn, type Call, itemsOf, namedIds, type TaskFields } from "./call.ts";
import { refuseOverLimit, refuseOversizedFields } from "./enforce-limits.ts";
import { MARKS_KEY, marksOf, marksToSave, ownMetadata, pickMarks, reasonOf, stateOf, takesReason } from "./marks.ts";
import { moveTasks } from "./order.ts";
import { type RefusalReason, refuse, refuseItem } from "./refusal.ts";
import { allTasks, findTask, isVisibleText } from "./tasks.ts";
import type { List } from "./types.ts";

export interface Applied {
	list: List;
	/** The tasks that the call created or changed, not counting the one that `next` started. */
	ids: number[];
}

const storedStatus = (state: State): TaskStatus => (state === "waiting" ? "pending" : state);

/** Upstream reports an error only as English text, so we look at the list to work out which rule the call broke. */
function reasonFor(message: string, list: List, action: TaskAction, fields: TaskFields): RefusalReason {
	const id = action === "create" ? undefined : fields.id;
	if (action === "create" && !fields.subject) return { code: "noSubject", message };
	const task = findTask(list, id);
	if (action !== "create" && !task) return { code: "noTask", message, id };
	const to = action === "delete" ? "deleted" : fields.status;
	if (task && to && (action === "delete" || !isTransitionValid(task.status, storedStatus(to)))) {
		return { code: "closed", id: task.id, from: task.status, to };
	}
	const lacksBlocker = blockersIn(fields).some((blocker) => !findTask(list, blocker));
	return { code: lacksBlocker ? "noTask" : "rule", message, id };
}

async function callUpstream(list: List, action: TaskAction, fields: TaskFields): Promise<Applied> {
	const status = fields.status && storedStatus(fields.status);
	const { details } = await runUpstream(list, { ...fields, status, action });
	if (details.error) refuse(reasonFor(details.error, list, action, fields));
	return { list: { ...list, tasks: details.tasks, nextId: details.nextId }, ids: fields.id ? [fields.id] : [] };
}

function refuseBadText(fields: TaskFields): void {
	refuseOversizedFields(fields);
	if (fields.subject !== undefined && !isVisibleText(fields.subject)) refuse({ code: "blankSubject" });
}

async function create(list: List, fields: TaskFields): Promise<Applied> {
	refuseBadText(fields);
	const id = list.nextId;
	const { status = "pending" } = fields;
	const marks = marksToSave(status, fields.reason, pickMarks(fields));
	const metadata = marks ? { ...fields.metadata, [MARKS_KEY]: marks } : fields.metadata;
	const created = await callUpstream(list, "create", {
		...fields,
		id,
		metadata,
		blockedBy: [...new Set(blockersIn(fields))],
	});
	return storedStatus(status) === "pending" ? created : callUpstream(created.list, "update", { id, status });
}

async function update(list: List, fields: TaskFields): Promise<Applied> {
	refuseBadText(fields);
	const task = findTask(list, fields.id);
	if (!task) return callUpstream(list, "update", fields);
	const params = { ...fields, addBlockedBy: blockersIn(fields) };
	// An empty value clears its field. Upstream cannot clear blockers or metadata as a whole, so each entry is removed by
	// name.
	const emptyText = (["description", "activeForm", "owner"] as const).find((field) => fields[field] === "");
	if (emptyText && !task[emptyText]) return callUpstream(list, "update", { id: task.id, status: task.status });
	if (fields.blockedBy?.length === 0) params.removeBlockedBy = task.blockedBy;
	if (fields.metadata && Object.keys(fields.metadata).length === 0) {
		params.metadata = Object.fromEntries(Object.keys(ownMetadata(task) ?? {}).map((key) => [key, null]));
	}

	const state = fields.status ?? stateOf(task);
	if (fields.reason && !fields.status && !takesReason(state)) refuse({ code: "needlessReason", id: task.id });
	const reason = fields.reason ?? (state === stateOf(task) ? reasonOf(task) : undefined);
	const marks = marksToSave(state, reason, pickMarks(marksOf(task), fields));
	if (!sameJson(marks, task.metadata?.[MARKS_KEY]))
		params.metadata = { ...params.metadata, [MARKS_KEY]: marks ?? null };
	// Upstream refuses an update that has none of its own fields, so these calls restate the status.
	if (
		[fields.blockedBy, fields.reason, fields.phase, fields.before, fields.checks].some((value) => value !== undefined)
	) {
		params.status = state;
	}

	const updated = await callUpstream(list, "update", params);
	const changed = findTask(updated.list, task.id);
	// Changing it in place is safe: upstream has just created this object, so no saved list shares it.
	if (emptyText) delete changed?.[emptyText];
	if (fields.metadata) refuseOverLimit("metadata", jsonBytes(ownMetadata(changed)), () => jsonBytes(ownMetadata(task)));
	return updated;
}

async function applyBatch(list: List, action: TaskAction, items: TaskFields[]): Promise<Applied> {
	const batch: Applied = { list, ids: [] };
	async function applyItem(apply: typeof create, fields: TaskFields, index: number): Promise<number[]> {
		const applied = await apply(batch.list, fields).catch((error: unknown) => refuseItem(error, index));
		batch.list = applied.list;
		return applied.ids;
	}

	// Upstream requires a blocker to exist already, so an item that names a later item gets its blockers after all have
	// been created.
	const waitsForLater: number[] = [];
	const isLater = (id: number): boolean => id > batch.list.nextId && id < list.nextId + items.length;
	for (const [index, item] of items.entries()) {
		const isDeferred = action === "create" && blockersIn(item).some(isLater);
		if (isDeferred) waitsForLater.push(index);
		const fields = isDeferred ? { ...item, blockedBy: [], addBlockedBy: [] } : item;
		batch.ids.push(...(await applyItem(action === "create" ? create : update, fields, index)));
	}
	for (const index of waitsForLater) {
		await applyItem(update, { id: batch.ids[index], addBlockedBy: blockersIn(items[index]) }, index);
	}
	return batch;
}

function place(list: List, ids: number[], items: TaskFields[]): List {
	let placed = list;
	for (const [before, moving] of Map.groupBy(ids, (_id, index) => items[index].before)) {
		if (before) placed = moveTasks(placed, moving, "before", before);
	}
	return placed;
}

async function applyChange(list: List, call: Call): Promise<Applied> {
	const items = itemsOf(call);
	// Upstream searches the list for each blocker, so an oversized call is refused before any of that work.
	refuseOverLimit("blockers", items.flatMap(blockersIn).length);
	refuseOverLimit("tasks", items.length);
	let applied: Applied;
	if (batchOf(call)) applied = await applyBatch(list, call.action, items);
	else if (call.action === "create") applied = await create(list, call);
	else if (call.action === "update") applied = await update(list, call);
	else {
		applied = await callUpstream(list, "delete", call);
		applied.list = (await update(applied.list, { id: call.id, status: "deleted", reason: call.reason })).list;
		return applied;
	}

	applied.list = place(applied.list, applied.ids, items);
	if (!call.next) return applied;
	if (items.some(({ status }, index) => applied.ids[index] === call.next && status && status !== "in_progress")) {
		refuse({ code: "nextIsChanged" });
	}
	return { ...applied, list: (await update(applied.list, { id: call.next, status: "in_progress" })).list };
}

/**
 * Applies a call as a series of upstream calls, and returns the new list. If any step fails it throws a Refusal. `list`
 * itself is never modified.
 */
export async function applyCall(list: List, call: Call): Promise<Applied> {
	if (call.action === "list") return { list, ids: [] };
	if (call.action === "get") return { ...(await callUpstream({ ...list, tasks: allTasks(list) }, "get", call)), list };
	if (call.action === "clear") return callUpstream({ ...list, unlisted: [], link: undefined }, "clear", call);
	const blockers = withBlockers(list, itemsOf(call).flatMap(blockersIn));
	const applied = await applyChange(bringIntoList(list, [...namedIds(call), ...blockers]), call);
	return { ...applied, list: returnUnchanged(list, applied.list) };
}
