import { isRecord } from "../../json.ts";
import { refuseOverLimit } from "../../list/enforce-limits.ts";
import { MARKS_KEY } from "../../list/marks.ts";
import { refuse } from "../../list/refusal.ts";
import { truncate } from "../../text.ts";
import { parseLiteral } from "./literal.ts";
import { fieldNamed, statusNamed } from "./vocabulary.ts";

export function refuseCall(advice: string): never {
	return refuse({ code: "unreadable", advice });
}

/**
 * Converts one field's value to our type. It returns undefined for an empty value, and throws a Refusal for one that it
 * cannot read.
 */
export type Reader = (value: unknown, field: string) => unknown;

/** Whether a value is one that providers put in an optional field which the model did not mean to send. */
export function isEmpty(value: unknown): boolean {
	if (typeof value === "string") return value.trim() === "";
	return !value || (typeof value === "object" && Object.keys(value).length === 0);
}

/**
 * Parses a value that was sent as a string of JSON, even if it was encoded twice. Any other value is returned as it is.
 */
export function decode(value: unknown): unknown {
	const parsed = typeof value === "string" ? parseLiteral(value) : undefined;
	return parsed === undefined ? value : decode(parsed);
}

/** A bad value, short and safe enough to repeat in a message. */
export function quote(value: unknown): string {
	if (typeof value === "object") return Array.isArray(value) ? "an array" : value ? "an object" : "null";
	return JSON.stringify(truncate(String(value), 40));
}

/** An array, a lone value or `{item: …}`, as an array. */
export function toArray(value: unknown): unknown[] {
	const decoded = decode(value);
	const isWrapped = isRecord(decoded) && /^items?$/i.test(Object.keys(decoded).join());
	const sent = isWrapped ? Object.values(decoded)[0] : value;
	const content = isWrapped ? decode(sent) : decoded;
	if (isEmpty(content)) return [];
	// A lone string stays as it was sent, since it may be free text.
	const items = Array.isArray(content) ? content : [sent];
	refuseOverLimit("tasks", items.length);
	return items;
}

export function toId(value: unknown): number | undefined {
	const decoded = decode(value);
	const id = typeof decoded === "string" ? Number(/^\s*#?(\d+)\s*$/.exec(decoded)?.[1]) : decoded;
	return typeof id === "number" && Number.isSafeInteger(id) && id > 0 ? id : undefined;
}

const requireId = (value: unknown, field: string): number =>
	toId(value) ?? refuseCall(`${field} takes task numbers such as 3, not ${quote(value)}`);

export const readId: Reader = (value, field) => {
	const ids = toArray(value);
	if (ids.length > 1) refuseCall(`${field} takes one task number; to change several, update with tasks: [{id, …}]`);
	return ids.length > 0 ? requireId(ids[0], field) : undefined;
};

/** `labels` gives the number that stands for each of a batch's own labels. */
export function readIds(value: unknown, field: string, labels?: Map<unknown, number>): number[] | undefined {
	const ids = toArray(value).flatMap((item) => {
		if (typeof item !== "string" || labels?.has(item)) return [item];
		if (/^[#\d\s,[\]]+$/.test(item)) return item.match(/#?\d+/g) ?? item;
		return labels ? item.split(",").map((label) => label.trim()) : item;
	});
	refuseOverLimit("tasks", ids.length);
	return ids.length > 0 ? ids.map((id) => labels?.get(id) ?? requireId(id, field)) : undefined;
}

export const readText: Reader = (value, field) =>
	typeof value === "string" || typeof value === "number"
		? String(value)
		: refuseCall(`${field} takes text, not ${quote(value)}`);

export const readStatus: Reader = (value) =>
	statusNamed(value) ??
	refuseCall(`status takes pending, in_progress, waiting, completed, deleted; not ${quote(value)}`);

export const readFlag: Reader = (value, field) => {
	const flag = decode(typeof value === "string" ? value.toLowerCase() : value);
	if (isEmpty(flag)) return undefined;
	return flag === true || flag === 1 || refuseCall(`${field} takes true or false, not ${quote(value)}`);
};

export const readObject: Reader = (value, field) => {
	const object = decode(value);
	if (isEmpty(object)) return undefined;
	if (!isRecord(object)) refuseCall(`${field} takes an object, not ${quote(value)}`);
	// Upstream merges by assignment, which would lose this key.
	if (Object.hasOwn(object, "__proto__")) refuseCall(`${field} cannot hold the key __proto__; rename it`);
	if (Object.hasOwn(object, MARKS_KEY))
		refuseCall(`${field} key ${MARKS_KEY} is reserved; use status, reason and phase`);
	return object;
};

/**
 * Some models write "null" in a field that they do not mean, which is then read as a blank. A subject that comes with no
 * other field can only be meant.
 */
export function withoutNullWords(sent: Record<string, unknown>): Record<string, unknown> {
	const fields = Object.keys(sent)
		.map(fieldNamed)
		.filter((field) => field !== "action");
	if (fields.length === 1 && fields[0] === "subject") return sent;
	const isNullWord = (value: unknown): boolean =>
		typeof value === "string" && /^(null|None|undefined)$/.test(value.trim());
	return Object.fromEntries(Object.entries(sent).map(([key, value]) => [key, isNullWord(value) ? "" : value]));
}
