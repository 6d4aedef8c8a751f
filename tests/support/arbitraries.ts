import * as fc from "fast-check";
import { source } from "./source.ts";

const { ACTIONS, STATUSES } = await source("upstream/schema.ts");

export const plain = (value) => JSON.parse(JSON.stringify(value));
const some = (fields, requiredKeys = []) => fc.record(fields, { requiredKeys });

const id = fc.integer({ min: 1, max: 5 });
const ids = fc.uniqueArray(id, { minLength: 1, maxLength: 2 });
const text = fc.constantFrom("Ship", "Tag it", "写文档", "[1]", "Pad it");
const status = fc.constantFrom(...STATUSES);
const metadata = fc.dictionary(fc.constantFrom("a", "b"), fc.constantFrom(1, "x", null, { c: [] }), { minKeys: 1 });
const detail = { description: text, activeForm: text, owner: text, metadata };

export const wellFormed = fc.oneof(
	{ weight: 6, arbitrary: some({ action: fc.constant("create"), subject: text, ...detail }, ["action", "subject"]) },
	{ weight: 2, arbitrary: fc.record({ action: fc.constant("create"), subject: text, blockedBy: ids }) },
	{
		weight: 4,
		arbitrary: some({ action: fc.constant("update"), id, subject: text, status, ...detail }, ["action", "id"]),
	},
	{
		weight: 4,
		arbitrary: some({ action: fc.constant("update"), id, addBlockedBy: ids, removeBlockedBy: ids }, ["action", "id"]),
	},
	{ weight: 3, arbitrary: fc.record({ action: fc.constantFrom("get", "delete"), id }) },
	some({ action: fc.constant("list"), status, includeDeleted: fc.boolean() }, ["action"]),
	fc.constant({ action: "clear" }),
);

const blank = fc.constantFrom("", " ", [], {}, 0, false, null, "[]", "0");
const slip = (good) =>
	fc.oneof(
		{ weight: 8, arbitrary: good },
		good.map((value) => JSON.stringify(value)),
		good.map((item) => ({ item })),
		blank,
		fc.jsonValue({ maxDepth: 2 }),
	);
const fieldsFrom = (choices, maxLength) =>
	fc
		.array(fc.oneof(...Object.entries(choices).map(([key, value]) => fc.tuple(fc.constant(key), slip(value)))), {
			maxLength,
		})
		.map(Object.fromEntries);
const taskFields = {
	id,
	taskId: id,
	subject: text,
	content: text,
	status: fc.oneof(status, fc.constantFrom("skipped", "Cancelled", "wont_do", "done", "blocked", "failed", "removed")),
	blockedBy: ids,
	addBlockedBy: ids,
	...detail,
};
const items = fc.array(fc.oneof(text, fc.record({ id, status }), fieldsFrom(taskFields, 3)), { maxLength: 3 });
const action = fc.constantFrom(...ACTIONS, "Add", "remove", "reset", "complete", "write", "show");
export const sloppy = fc
	.tuple(
		some({ action }),
		fieldsFrom({ ...taskFields, op: action, tasks: items, todos: items, next: id, refused: text }, 3),
	)
	.map((parts) => Object.assign({}, ...parts));
export const anything = fc.oneof({ weight: 9, arbitrary: sloppy }, wellFormed, fc.jsonValue()).map(plain);
