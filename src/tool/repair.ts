import { isRecord, jsonBytes } from "../json.ts";
import { settleAction } from "./action.ts";
import { ACTIONS, type Call, clip, type Fields, Refusal, refuse } from "./call.ts";
import { blameItem, CHANGES, type Draft, EDITS, hasAny, itemObject, readFields, type Sent, sentAs } from "./fields.ts";
import { checkLimit } from "./limits.ts";
import { decode, isEmpty } from "./values.ts";
import { actionNamed, type FieldName, fieldNamed } from "./vocabulary.ts";

const CLEARED: Fields = { subject: "", description: "", activeForm: "", owner: "", blockedBy: [], metadata: {} };

function allowOnly(draft: Draft, fields: FieldName[], advice: string): void {
	const allowed: string[] = ["action", "includeDeleted", ...fields];
	const extra = Object.keys(draft).find((field) => !allowed.includes(field));
	if (extra) refuse(`${extra} does not belong here; ${advice}`);
}

function taskFields(draft: Draft, action: "create" | "update"): Fields {
	if (action === "create") allowOnly(draft, ["id", ...CHANGES, "addBlockedBy"], "it goes with update");
	else allowOnly(draft, ["id", ...EDITS], "it goes beside tasks, not in an item");
	const { action: _action, includeDeleted: _includeDeleted, ...fields } = draft;
	return fields as Fields;
}

function readBatch(draft: Draft, action: "create" | "update"): Call {
	const creates = action === "create";
	const batch = draft.todos ? "todos" : "tasks";
	allowOnly(draft, creates ? [batch, "status", "id"] : [batch, "next"], "with tasks, put fields in each item");
	const items = (draft[batch] ?? []).map((item, index) => {
		try {
			const fields = readFields(itemObject(item), { creates, wholeList: batch === "todos" });
			if (fields.action && actionNamed(fields.action) !== action) refuse("a batch has one action; make two calls");
			const task = taskFields(fields, action);
			return isEmpty(task) ? refuse(creates ? "subject required" : "id and a field required") : task;
		} catch (error) {
			return blameItem(error, index);
		}
	});
	if (!creates) return { action, tasks: items, ...(draft.next && { next: draft.next }) };
	if (draft.status && draft.status !== "pending") {
		const startsFirst = draft.status === "in_progress" && !["completed", "deleted"].includes(items[0].status ?? "");
		if (!startsFirst) refuse("status beside tasks can only start the first item; put status in each item");
		items[0].status = "in_progress";
	}
	return { action, [batch]: items };
}

/** An explicit update with an id, one empty field and nothing else. */
function readClearing(sent: Sent, id: number): Call | undefined {
	const others = Object.keys(sent)
		.map(fieldNamed)
		.filter((field) => field !== "action" && field !== "id");
	const field = others[0] as keyof Fields;
	if (others.length !== 1 || !(field in CLEARED)) return undefined;
	if (field === "subject") refuse("subject cannot be blank; send the new subject, or use delete");
	return { action: "update", id, [field]: structuredClone(CLEARED[field]) };
}

function readUpdate(sent: Sent, { next, ...draft }: Draft): Call {
	const clearing = draft.id && !next && !hasAny(draft, EDITS) && readClearing(sent, draft.id);
	if (clearing) return clearing;
	if (next && !draft.id && !hasAny(draft, EDITS)) return { action: "update", id: next, status: "in_progress" };
	return { action: "update", ...taskFields(draft, "update"), ...(next && { next }) };
}

function readCall(sent: Sent): Call {
	const creates = actionNamed(sentAs(sent, "action")) === "create";
	const draft = readFields(sent, { creates, wholeList: sentAs(sent, "todos") !== undefined });
	const action = settleAction(draft);
	const { id, status, includeDeleted } = draft;
	if ((draft.tasks || draft.todos) && (action === "create" || action === "update")) return readBatch(draft, action);
	switch (action) {
		case "create":
			return { action, ...taskFields(draft, action) };
		case "update":
			return readUpdate(sent, draft);
		case "list":
			return { action, ...(status && { status }), ...(includeDeleted && { includeDeleted }) };
		case "get":
			return { action, ...(id && { id }) };
		case "delete":
			allowOnly(draft, ["id", "subject", "status"], 'delete takes one id; for several, update each to "deleted"');
			return { action, ...(id && { id }) };
		case "clear":
			allowOnly(draft, [], "clear empties the whole list; to drop one task use delete with its id");
			return { action };
	}
}

/** Turns any arguments into a call that fits the schema: the one that was meant, or one that carries its refusal. */
export function repair(args: unknown): Call {
	const decoded = decode(args);
	const sent = isRecord(decoded) ? decoded : Array.isArray(decoded) ? { tasks: decoded } : {};
	const refused = (reason: string): Call => ({
		action: ACTIONS.find((action) => action === actionNamed(sentAs(sent, "action"))) ?? "list",
		refused: reason,
	});
	if (typeof sent.refused === "string" && sent.refused) return refused(clip(sent.refused, 300));
	try {
		const call = readCall(sent);
		checkLimit("list", jsonBytes(call));
		return call;
	} catch (error) {
		if (error instanceof Refusal) return refused(error.message);
		throw error;
	}
}
