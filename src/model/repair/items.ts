import { looksLikeChecklist, looksLikePastedList, parseChecklist } from "../../checklist/parse.ts";
import { isRecord } from "../../json.ts";
import type { TaskFields } from "../../list/call.ts";
import { refuseOverLimit } from "../../list/enforce-limits.ts";
import { refuseItem } from "../../list/refusal.ts";
import { unfenced } from "./literal.ts";
import { decode, isEmpty, quote, type Reader, refuseCall, toArray, toId, withoutNullWords } from "./values.ts";
import { fieldNamed, statusNamed } from "./vocabulary.ts";

const EXAMPLE = 'tasks takes objects such as {"subject":"…"}';

// Whether an item has nothing but the values that some providers fill unused fields with. For `status` that is
// "pending", the enum's first value.
const isPadding = (item: unknown): boolean =>
	isRecord(item)
		? Object.values(withoutNullWords(item)).every((value) => isEmpty(value) || value === "pending")
		: isEmpty(item);

/**
 * Whether a text was meant as JSON or a Python literal, and failed to parse. A subject such as `["a"] crashes the
 * parser` only begins like one.
 */
function isBrokenLiteral(text: string, isWholeValue: boolean): boolean {
	if (text.trimStart().startsWith("```")) return true;
	if (!/^\s*(\[[\s[]*[{"']|\{\s*["'])/.test(text)) return false;
	const isClosed = text.split(/[[{]/).length === text.split(/[\]}]/).length;
	return isWholeValue || !isClosed || /[\]}]\s*$|["']subject["']\s*:/.test(text);
}

const ITEM_SEPARATORS = [
	/[;；|、•→{}]|->|\\n/,
	// A comma, unless the sentence evidently goes on.
	/[,，](?! (then|and|but|or|so|which|if|when) )(?!\d{3}\b)/,
	// A second bullet, number or box.
	/\S\s+([-*+]|\(?(\d+|[a-z])[.):]|\[.?\])\s+\S/i,
	/<\/\w+>/,
	/^[[(].*[\])]$/,
];

/** Whether one line seems to hold several tasks, in a notation that we do not parse. */
const seemsSeveral = (line: string): boolean =>
	ITEM_SEPARATORS.some((separator) => separator.test(line.trim().replace(/^([-*+]|\d+[.)])\s+/, "")));

/** Detects YAML such as `- subject: Ship`, which would otherwise be read as a checklist. */
const startsWithField = ({ subject = "" }: TaskFields): boolean =>
	subject.includes(":") && ["id", "subject", "status"].includes(fieldNamed(subject.split(":")[0]) ?? "");

function itemsIn(item: unknown, isWholeValue: boolean): object[] {
	const decoded = decode(item);
	if (isRecord(decoded)) return [withoutNullWords(decoded)];
	const id = Array.isArray(decoded) ? undefined : toId(item);
	if (id) refuseCall(`${quote(item)} is a number, not a subject; send {"action":"update","tasks":[{"id":${id},…}]}`);
	if (typeof item !== "string") return refuseCall(`${EXAMPLE}, not ${quote(item)}`);
	const refuseText = (): never => refuseCall(`${EXAMPLE}, not ${quote(item)}`);
	const text = unfenced(item);
	const isSeveralLines = text.trim().includes("\n");
	if (isWholeValue && !isSeveralLines && seemsSeveral(text)) refuseText();
	// One item of an array may well be a sentence with bullets under it.
	if ((isSeveralLines && !isWholeValue ? looksLikePastedList : looksLikeChecklist)(text)) {
		const { items, leftOut, hasPlainBullets } = parseChecklist(text);
		if (items.some(startsWithField)) refuseText();
		if (items.some(({ checks }) => checks)) refuseCall("only the user can give a task a check");
		if (hasPlainBullets || leftOut.length > 0) refuseCall(`some lines of the checklist lack a box; ${EXAMPLE}`);
		return items.map(({ subject, status, reason, description, phase }) => ({
			subject,
			status,
			reason,
			description,
			phase,
		}));
	}
	return (isSeveralLines && isWholeValue) || isBrokenLiteral(item, isWholeValue) ? refuseText() : [{ subject: item }];
}

/** Takes off extra brackets, unless they hold a row such as `["Ship", "done"]`. */
function unnested(items: unknown[]): unknown[] {
	const isRow = (item: unknown[]): boolean =>
		items.length > 1 ? !item.every(isRecord) : item.some((cell) => statusNamed(cell));
	return items.flatMap((item) => (Array.isArray(item) && !isRow(item) ? item : [item]));
}

/** Reads a batch as an array of objects, whatever form it was sent in. */
export const readItems: Reader = (value) => {
	const sent = unnested(toArray(value));
	if (sent.every(isPadding)) return undefined;
	refuseOverLimit("tasks", sent.length);
	const isWholeValue = sent.length === 1 && !Array.isArray(decode(value));
	const items = sent.flatMap((item, index) => {
		try {
			return itemsIn(item, isWholeValue);
		} catch (error) {
			return refuseItem(error, index);
		}
	});
	refuseOverLimit("tasks", items.length);
	return items.length > 0 ? items : refuseCall(EXAMPLE);
};
