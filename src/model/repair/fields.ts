import { isRecord } from "../../json.ts";
import type { Call } from "../../list/call.ts";
import { refuseOversizedFields } from "../../list/enforce-limits.ts";
import { readItems } from "./items.ts";
import {
	decode,
	isEmpty,
	quote,
	type Reader,
	readFlag,
	readId,
	readIds,
	readObject,
	readStatus,
	readText,
	refuseCall,
	toId,
} from "./values.ts";
import { type FieldName, fieldNamed, foreignFieldNamed } from "./vocabulary.ts";

export type RawArguments = Record<string, unknown>;

/**
 * The arguments with our field names and types, before the action is decided. Batch items are still as they were sent.
 */
export type ParsedArguments = Omit<Call, "action" | "tasks" | "todos"> & {
	action?: unknown;
	tasks?: RawArguments[];
	todos?: RawArguments[];
};

export const CHANGES: FieldName[] = [
	"subject",
	"description",
	"activeForm",
	"status",
	"reason",
	"owner",
	"metadata",
	"blockedBy",
	"phase",
	"before",
];
export const EDITS: FieldName[] = [...CHANGES, "addBlockedBy", "removeBlockedBy"];

/** The first non-empty value that was sent for a field, under any of its names. */
export const sentAs = (sent: RawArguments, field: FieldName): unknown =>
	Object.entries(sent).find(([key, value]) => fieldNamed(key) === field && !isEmpty(value))?.[1];

export const hasAny = (parsed: ParsedArguments, fields: FieldName[]): boolean =>
	fields.some((field) => field in parsed);

export const usesOwnNames = (sent: RawArguments): boolean =>
	Object.entries(sent).every(([key, value]) => isEmpty(value) || (fieldNamed(key) === key && key !== "todos"));

interface Context {
	/** On `create` we assign the ids, so an `id` that was sent may be any label. */
	creates: boolean;
	wholeList: boolean;
	labels?: Map<unknown, number>;
}

function readers({ creates, labels }: Context): Record<FieldName, Reader> {
	const readBlockers: Reader = (value, field) => readIds(value, field, labels);
	return {
		action: readText,
		id: creates ? toId : readId,
		subject: (value, field) => String(readText(value, field)).trim(),
		description: readText,
		activeForm: readText,
		status: readStatus,
		reason: readText,
		phase: readText,
		owner: readText,
		blockedBy: readBlockers,
		addBlockedBy: readBlockers,
		removeBlockedBy: readBlockers,
		metadata: readObject,
		includeDeleted: readFlag,
		before: readId,
		next: readId,
		end: readFlag,
		tasks: readItems,
		todos: readItems,
	};
}

function refuseUnknown(key: string, value: unknown): never {
	const decoded = decode(value);
	const isPatch = (item: unknown): boolean => isRecord(item) && !!(sentAs(item, "id") ?? sentAs(item, "status"));
	const isById = isRecord(decoded) && Object.keys(decoded).every(toId);
	const isIds = typeof decoded === "string" && /^#?\d+([\s,-]+#?\d+)+$/.test(decoded);
	const isItems = Array.isArray(decoded) && decoded.every((item) => toId(item) || isPatch(item));
	const advice =
		isById || isIds || isItems || isPatch(decoded)
			? 'to change several tasks send {"action":"update","tasks":[{"id":…,"status":…}]}'
			: "use subject, description, status, or metadata for extra data";
	return refuseCall(`unknown field ${quote(key)}; ${advice}`);
}

/** Whether the would-be subject could be a remark on the work. Next to a status, `text` or `content` may be either. */
export const mayHoldRemark = (sent: RawArguments): boolean =>
	sentAs(sent, "status") !== undefined &&
	Object.entries(sent).some(
		([key, value]) => fieldNamed(key) === "subject" && !/^(subject|title)$/i.test(key) && !isEmpty(value),
	);

/** Words such as `task` and `step` name a subject in some tools, and an id or a batch in others. */
function fieldFor(key: string, value: unknown): FieldName {
	const field = fieldNamed(key) ?? refuseUnknown(key, value);
	if (field !== "subject") return field;
	if (key === "subject") return Array.isArray(value) ? "tasks" : field;
	const id = toId(value);
	if (id) refuseCall(`${key} ${quote(value)} is a number, not a subject; send {"action":"update","id":${id},…}`);
	const decoded = decode(value);
	return Array.isArray(decoded) || isRecord(decoded) ? "tasks" : field;
}

export function readFields(sent: RawArguments, context: Context): ParsedArguments {
	const parsed: Record<string, unknown> = {};
	const read = readers(context);
	for (const [key, raw] of Object.entries(sent)) {
		if (isEmpty(raw) || (context.wholeList && foreignFieldNamed(key))) continue;
		const field = fieldFor(key, raw);
		const value = read[field](raw, field);
		if (value === undefined) continue;
		refuseOversizedFields({ [field]: value });
		if ((parsed[field] ?? value) !== value) refuseCall(`${field} was sent twice, also as ${quote(key)}; send it once`);
		parsed[field] = value;
	}
	return parsed;
}
