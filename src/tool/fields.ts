import { isRecord } from "../json.ts";
import { type Call, Refusal, refuse } from "./call.ts";
import { checkFieldLimits } from "./limits.ts";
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
	toArray,
	toId,
} from "./values.ts";
import { type FieldName, fieldNamed, foreignFieldNamed } from "./vocabulary.ts";

export type Sent = Record<string, unknown>;

/** Fields under our names and of our types, before the action is settled. Batch items are still raw. */
export type Draft = Omit<Call, "action" | "tasks" | "todos"> & {
	action?: unknown;
	tasks?: unknown[];
	todos?: unknown[];
};

export const CHANGES: FieldName[] = [
	"subject",
	"description",
	"activeForm",
	"status",
	"owner",
	"metadata",
	"blockedBy",
];
export const EDITS: FieldName[] = [...CHANGES, "addBlockedBy", "removeBlockedBy"];

/** The first non-empty value that was sent for a field, under any of its names. */
export const sentAs = (sent: Sent, field: FieldName): unknown =>
	Object.entries(sent).find(([key, value]) => fieldNamed(key) === field && !isEmpty(value))?.[1];

export const hasAny = (draft: Draft, fields: FieldName[]): boolean => fields.some((field) => field in draft);

const isPadding = (item: unknown): boolean => (isRecord(item) ? Object.values(item).every(isEmpty) : isEmpty(item));

const readItems: Reader = (value) => {
	const items = toArray(value);
	return items.every(isPadding) ? undefined : items;
};

const READERS: Record<FieldName, Reader> = {
	action: readText,
	id: readId,
	subject: readText,
	description: readText,
	activeForm: readText,
	status: readStatus,
	owner: readText,
	blockedBy: readIds,
	addBlockedBy: readIds,
	removeBlockedBy: readIds,
	metadata: readObject,
	includeDeleted: readFlag,
	next: readId,
	tasks: readItems,
	todos: readItems,
};

interface Context {
	/** Ids are ours to give, so one that is sent may be any label. */
	creates: boolean;
	wholeList: boolean;
}

export function readFields(sent: Sent, { creates, wholeList }: Context): Draft {
	const draft: Record<string, unknown> = {};
	for (const [key, raw] of Object.entries(sent)) {
		if (isEmpty(raw) || (wholeList && foreignFieldNamed(key))) continue;
		const field =
			fieldNamed(key) ??
			refuse(`unknown field ${quote(key)}; use subject, description, status, or metadata for extra data`);
		const value = creates && field === "id" ? toId(raw) : READERS[field](raw, field);
		if (value === undefined) continue;
		checkFieldLimits({ [field]: value });
		if ((draft[field] ?? value) !== value) refuse(`${field} was sent twice, also as ${quote(key)}; send it once`);
		draft[field] = value;
	}
	return draft;
}

/** A batch item as an object. A string is a subject, unless it sets out to be an object or a list of them. */
export function itemObject(item: unknown): Sent {
	const decoded = decode(item);
	if (isRecord(decoded)) return decoded;
	if (typeof item === "string" && !/^\s*(\[\s*(\{|["'])|\{\s*["'])/.test(item)) return { subject: item };
	return refuse(`tasks takes objects such as {"subject":"…"}, not ${quote(item)}`);
}

/** Says which item of a batch was refused. */
export function blameItem(error: unknown, index: number): never {
	if (error instanceof Refusal) error.message = `item ${index + 1}: ${error.message}`;
	throw error;
}
