// `model/repair/` turns whatever arguments the model sent into a valid call, or into a refusal that says what to send
// instead. Start at `repair` at the end of this file, which works without the list. `meaning.ts` then compares the
// result with the list, to refuse a call that could be misread.

import { isRecord, jsonBytes } from "../../json.ts";
import { batchOf, blockersIn, type Call, type TaskFields } from "../../list/call.ts";
import { refuseOverLimit } from "../../list/enforce-limits.ts";
import { takesReason } from "../../list/marks.ts";
import { refuseItem } from "../../list/refusal.ts";
import { TOOL_NAME } from "../../upstream/schema.ts";
import { resolveAction } from "./action.ts";
import {
	CHANGES,
	EDITS,
	hasAny,
	mayHoldRemark,
	type ParsedArguments,
	type RawArguments,
	readFields,
	sentAs,
	usesOwnNames,
} from "./fields.ts";
import { decode, isEmpty, quote, refuseCall, toId, withoutNullWords } from "./values.ts";
import { actionNamed, envelopeNamed, type FieldName, fieldNamed } from "./vocabulary.ts";

/** A call as far as it can be repaired without seeing the list. A blocker of -N stands for item N of the same batch. */
export interface RepairedCall {
	call: Call;
	/** The call named its action and used our field names, so little had to be guessed. */
	isPlain: boolean;
	saysUpdate: boolean;
	/** It asks in so many words to start one task. A batch or a `next` may only be out of date. */
	startsOneTask: boolean;
	/** The text that was read as its subject may really be a remark on the work. */
	mayBeRemark: boolean;
}

const CLEARED: TaskFields = { description: "", activeForm: "", owner: "", phase: "", blockedBy: [], metadata: {} };

function refuseOtherFields(parsed: ParsedArguments, fields: FieldName[], advice: string): void {
	const allowed: string[] = ["action", "includeDeleted", ...fields];
	const extra = Object.keys(parsed).find((field) => !allowed.includes(field));
	if (extra) refuseCall(`${extra} does not belong here; ${advice}`);
}

function taskFields(parsed: ParsedArguments, action: "create" | "update"): TaskFields {
	if (parsed.tasks || parsed.todos)
		refuseCall("an item cannot hold tasks; send one flat list, and group it with phase");
	refuseOtherFields(parsed, ["id", ...EDITS], "it goes beside tasks, not in an item");
	if (action === "create") refuseOtherFields(parsed, ["id", ...CHANGES, "addBlockedBy"], "it goes with update");
	const { action: _action, includeDeleted: _includeDeleted, ...fields } = parsed;
	return fields as TaskFields;
}

/**
 * Maps each text label in a batch, such as `"id": "tag"`, to -N for item N. A label that two items share is left out.
 */
function labelsOf(items: RawArguments[]): Map<unknown, number> {
	const places = Map.groupBy(items.keys(), (index) => sentAs(items[index], "id"));
	const labels = [...places].filter(
		([label, found]) => typeof label === "string" && !toId(label) && found.length === 1,
	);
	return new Map(labels.map(([label, [index]]) => [label, -(index + 1)]));
}

function readBatch(parsed: ParsedArguments, action: "create" | "update"): Call {
	const creates = action === "create";
	const batch = parsed.todos ? "todos" : "tasks";
	const { status, reason, phase, before, next } = parsed;
	const beside: FieldName[] = [batch, "reason", "phase", "before", "next", "status"];
	refuseOtherFields(parsed, creates ? [...beside, "id"] : beside, "with tasks, put fields in each item");
	const sent = parsed[batch] ?? [];
	const context = { creates, wholeList: batch === "todos", labels: creates ? labelsOf(sent) : undefined };
	let blockers = 0;
	const items = sent.map((item, index): TaskFields => {
		try {
			const fields = readFields(item, context);
			if (fields.action && actionNamed(fields.action) !== action) refuseCall("a batch has one action; make two calls");
			const { description, ...undescribed } = taskFields(fields, action);
			if (!description && isEmpty(undescribed)) refuseCall(creates ? "subject required" : "id and a field required");
			blockers += blockersIn(undescribed).length;
			refuseOverLimit("blockers", blockers);
			const isTitle = creates && context.wholeList && !undescribed.subject;
			return {
				...(phase && { phase }),
				...(before && { before }),
				...(reason && takesReason(undescribed.status) && { reason }),
				...undescribed,
				...(description && { [isTitle ? "subject" : "description"]: description }),
			};
		} catch (error) {
			return refuseItem(error, index);
		}
	});
	if (status && status !== "pending") {
		if (!creates) refuseCall("status does not belong here; with tasks, put fields in each item");
		const startsFirst = status === "in_progress" && [undefined, "pending", status].includes(items[0].status);
		if (!startsFirst) refuseCall("status beside tasks can only start the first item; put status in each item");
		items[0].status = "in_progress";
	}
	return { action, [creates ? batch : "tasks"]: items, ...(next && { next }) };
}

/** Reads an explicit update that has an id, one empty field and nothing else. Such a call clears that field. */
function readClearing(sent: RawArguments, id: number): Call | undefined {
	const others = Object.keys(sent)
		.map(fieldNamed)
		.filter((field) => field !== "action" && field !== "id");
	const field = others[0] as keyof TaskFields;
	if (others.length !== 1) return undefined;
	if (field === "subject") refuseCall("subject cannot be blank; send the new subject, or use delete");
	return field in CLEARED ? { action: "update", id, [field]: structuredClone(CLEARED[field]) } : undefined;
}

function readUpdate(sent: RawArguments, { next, ...parsed }: ParsedArguments): Call {
	const clearing = parsed.id && !next && !hasAny(parsed, EDITS) && readClearing(sent, parsed.id);
	if (clearing) return clearing;
	if (next && !parsed.id && !hasAny(unpadded(parsed), EDITS))
		return { action: "update", id: next, status: "in_progress" };
	return { action: "update", ...taskFields(parsed, "update"), ...(next && { next }) };
}

/**
 * Removes `status: "pending"`. Some providers fill in every optional field, and an unused status then arrives as the
 * enum's first value.
 */
const unpadded = ({ status, ...parsed }: ParsedArguments): ParsedArguments =>
	status && status !== "pending" ? { ...parsed, status } : parsed;

function buildCall(sent: RawArguments, parsed: ParsedArguments, action: Call["action"]): Call {
	const { id, subject, status, reason, includeDeleted } = parsed;
	if ((parsed.tasks || parsed.todos) && (action === "create" || action === "update")) return readBatch(parsed, action);
	switch (action) {
		case "create": {
			const { next, ...fields } = parsed;
			return { action, ...taskFields(fields, action), ...(next && { next }) };
		}
		case "update":
			return readUpdate(sent, parsed);
		case "list":
			return { action, ...(id && { id }), ...(status && { status }), ...(includeDeleted && { includeDeleted }) };
		case "get":
			return { action, ...(id && { id }) };
		case "delete":
			refuseOtherFields(
				parsed,
				["id", "subject", "status", "reason"],
				'delete takes one id; for several, update each to "deleted"',
			);
			return { action, ...(id && { id }), ...(subject && { subject }), ...(reason && { reason }) };
		case "clear":
			refuseOtherFields(unpadded(parsed), [], "clear empties the whole list; to drop one task use delete with its id");
			return { action };
	}
}

/** The arguments as an object, out of any envelope such as `{ name: "todo", arguments: … }`. */
function unwrap(args: unknown): RawArguments {
	const decoded = decode(args);
	if (!isRecord(decoded)) return Array.isArray(decoded) ? { tasks: decoded } : {};
	const envelope = Object.keys(decoded).find((key) => envelopeNamed(key) && isRecord(decode(decoded[key])));
	if (!envelope) return decoded;
	const { [envelope]: content, ...outer } = decoded;
	const inner = decode(content) as RawArguments;
	if (outer.name === TOOL_NAME) delete outer.name;
	const clash = Object.keys(outer).find((key) => key in inner && !isEmpty(outer[key]) && outer[key] !== inner[key]);
	return clash
		? refuseCall(`${quote(clash)} was sent twice, also in ${envelope}; send it once`)
		: { ...outer, ...inner };
}

/** Turns any arguments into a call that fits the schema, or throws a Refusal. */
export function repair(args: unknown): RepairedCall {
	const sent = withoutNullWords(unwrap(args));
	const said = actionNamed(sentAs(sent, "action"));
	const wholeList = sentAs(sent, "todos") !== undefined;
	const { end, ...parsed } = readFields(sent, { creates: said === "create", wholeList });
	const saysUpdate = said === "update" || (wholeList && decode(sent.merge) === true);
	const action = resolveAction(parsed, saysUpdate);
	const call = { ...buildCall(sent, parsed, action), ...(end && { end }) };
	refuseOverLimit("list", jsonBytes(call));
	const objects = [{ ...sent, status: parsed.status }, ...(parsed.tasks ?? [])];
	const isPlain = sent.action === action && [sent, ...(parsed.tasks ?? [])].every(usesOwnNames);
	const startsOneTask = action === "update" && !batchOf(call) && parsed.status === "in_progress";
	return { call, saysUpdate, startsOneTask, isPlain, mayBeRemark: objects.some(mayHoldRemark) };
}
