import { jsonBytes } from "../json.ts";
import { runUpstream } from "../upstream/intercept.ts";
import type { TaskAction, TaskState } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { batchOf, type Call, type Fields, refuse } from "./call.ts";
import { blameItem } from "./fields.ts";
import { checkFieldLimits, checkLimit, checkListLimits } from "./limits.ts";
import { explainError, nameTasks } from "./replies.ts";
import { dropTasks, findTask } from "./tasks.ts";

export interface Applied {
	list: TaskState;
	/** What upstream answered to the call. Empty for a batch. */
	text: string;
	/** The tasks that the call created or named, `next` aside. */
	ids: number[];
}

async function step(list: TaskState, action: TaskAction, fields: Fields): Promise<Applied> {
	const { text, details } = await runUpstream(list, { ...fields, action });
	if (details.error) refuse(explainError(details.error, list));
	return { list: { tasks: details.tasks, nextId: details.nextId }, text, ids: fields.id ? [fields.id] : [] };
}

function checkText(fields: Fields): void {
	checkFieldLimits(fields);
	if (fields.subject !== undefined && !sanitizeTerminalText(fields.subject).trim()) {
		refuse("subject cannot be blank; send visible text");
	}
}

async function create(list: TaskState, { addBlockedBy = [], ...fields }: Fields): Promise<Applied> {
	checkText(fields);
	const id = list.nextId;
	const blockedBy = [...(fields.blockedBy ?? []), ...addBlockedBy];
	const created = await step(list, "create", { ...fields, id, blockedBy });
	const { status = "pending" } = fields;
	if (status === "pending") return created;
	const moved = await step(created.list, "update", { id, status });
	return { ...moved, text: created.text.replace(/\(pending\)$/, `(${status})`) };
}

async function update(list: TaskState, fields: Fields): Promise<Applied> {
	checkText(fields);
	const task = findTask(list, fields.id);
	const params = { ...fields, addBlockedBy: [...(fields.blockedBy ?? []), ...(fields.addBlockedBy ?? [])] };
	// An empty value clears its field. Upstream can only remove by name.
	if (fields.blockedBy?.length === 0) {
		Object.assign(params, { removeBlockedBy: task?.blockedBy, status: task?.status });
	}
	if (fields.metadata && Object.keys(fields.metadata).length === 0) {
		params.metadata = Object.fromEntries(Object.keys(task?.metadata ?? {}).map((key) => [key, null]));
	}
	const emptyText = (["description", "activeForm", "owner"] as const).find((field) => fields[field] === "");
	if (emptyText && task && !task[emptyText]) return step(list, "update", { id: task.id, status: task.status });

	const updated = await step(list, "update", params);
	const changed = findTask(updated.list, fields.id);
	// Upstream has just made this object, so no saved list shares it.
	if (emptyText) delete changed?.[emptyText];
	if (fields.metadata) checkLimit("metadata", jsonBytes(changed?.metadata), () => jsonBytes(task?.metadata));
	return updated;
}

function checkNewItems(list: TaskState, call: Call, items: Fields[]): void {
	const fold = (subject = ""): string => subject.trim().toLowerCase();
	const resent = new Set(call.todos?.map((item) => fold(item.subject)));
	const repeated = list.tasks.filter((task) => task.status !== "deleted" && resent.has(fold(task.subject)));
	if (repeated.length > 0) {
		refuse(`already listed: ${nameTasks(repeated, 20)}. Change them with update and id; create only new tasks`);
	}
	const renumbered = new Set(items.flatMap(({ id }, index) => (id && id !== list.nextId + index ? id : [])));
	const unclear = items.flatMap((item) => [item.blockedBy ?? [], item.addBlockedBy ?? []].flat());
	if (unclear.some((id) => renumbered.has(id))) {
		refuse(`new tasks are numbered from #${list.nextId}; leave id out and use those numbers in blockedBy`);
	}
}

async function applyBatch(list: TaskState, call: Call, items: Fields[]): Promise<Applied> {
	if (call.action === "create") checkNewItems(list, call, items);
	const apply = call.action === "create" ? create : update;
	const batch: Applied = { list, text: "", ids: [] };
	for (const [index, item] of items.entries()) {
		const applied = await apply(batch.list, item).catch((error: unknown) => blameItem(error, index));
		batch.list = applied.list;
		batch.ids.push(...applied.ids);
	}
	return batch;
}

/** Deleted tasks count towards the limits, so they make way before a change is refused. */
function withinLimits(before: TaskState, after: TaskState): TaskState {
	try {
		checkListLimits(before.tasks, after.tasks);
		return after;
	} catch {
		const compacted = dropTasks(after, (task) => task.status === "deleted");
		checkListLimits(before.tasks, compacted.tasks);
		return compacted;
	}
}

/** Applies a repaired call as a series of upstream calls. All or nothing: it throws a Refusal and `list` stands. */
export async function applyCall(list: TaskState, call: Call): Promise<Applied> {
	if (call.refused) refuse(call.refused);
	const items = batchOf(call);
	let applied: Applied;
	if (items) applied = await applyBatch(list, call, items);
	else if (call.action === "create") applied = await create(list, call);
	else if (call.action === "update") applied = await update(list, call);
	else return step(list, call.action, call);

	if (call.next) {
		if ((items ?? [call]).some(({ id, status }) => id === call.next && status && status !== "in_progress")) {
			refuse("next must name another task, the one to start");
		}
		applied.list = (await step(applied.list, "update", { id: call.next, status: "in_progress" })).list;
	}
	return { ...applied, list: withinLimits(list, applied.list) };
}
