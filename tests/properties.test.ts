import assert from "node:assert/strict";
import { test } from "node:test";
import { validateToolArguments } from "@earendil-works/pi-ai";
import * as fc from "fast-check";
import declaration from "./fixtures/declaration.json" with { type: "json" };
import { todo } from "./support/model.ts";
import { createSandbox, UPSTREAM } from "./support/sandbox.ts";
import { onDisk, openSession, reopen } from "./support/sdk.ts";
import { source } from "./support/source.ts";

const { ACTIONS, STATUSES } = await source("upstream/schema.ts");
const { parseLiteral } = await source("model/repair/literal.ts");
const { prepare, readPrepared } = await source("model/repair/prepare.ts");
const { repair } = await source("model/repair/repair.ts");

/** The reading of a call, or the reason for its refusal. Any other error fails the test. */
function outcomeOf(read, args) {
	try {
		return read(args);
	} catch (error) {
		if (!error.reason) throw error;
		return error.reason;
	}
}

const runs = (numRuns) => ({ seed: 20_261, numRuns });
const plain = (value) => JSON.parse(JSON.stringify(value));
const some = (fields, requiredKeys = []) => fc.record(fields, { requiredKeys });

const id = fc.integer({ min: 1, max: 5 });
const ids = fc.uniqueArray(id, { minLength: 1, maxLength: 2 });
const text = fc.constantFrom("Ship", "Tag it", "写文档", "[1]", " padded ");
const status = fc.constantFrom(...STATUSES);
const metadata = fc.dictionary(fc.constantFrom("a", "b"), fc.constantFrom(1, "x", null, { c: [] }), { minKeys: 1 });
const detail = { description: text, activeForm: text, owner: text, metadata };

const wellFormed = fc.oneof(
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
	status,
	blockedBy: ids,
	addBlockedBy: ids,
	...detail,
};
const items = fc.array(fc.oneof(text, fc.record({ id, status }), fieldsFrom(taskFields, 3)), { maxLength: 3 });
const action = fc.constantFrom(...ACTIONS, "Add", "remove", "reset", "complete", "write", "show");
const sloppy = fc
	.tuple(
		some({ action }),
		fieldsFrom({ ...taskFields, op: action, tasks: items, todos: items, next: id, refused: text }, 3),
	)
	.map((parts) => Object.assign({}, ...parts));
const anything = fc.oneof({ weight: 9, arbitrary: sloppy }, wellFormed, fc.jsonValue()).map(plain);

test("any arguments are left alone, pass Pi's validation unchanged once prepared, and keep their meaning", async () => {
	let accepted = 0;
	const property = fc.property(anything, (args) => {
		const sent = structuredClone(args);
		const call = prepare(args);
		assert.deepEqual(args, sent);
		const outcome = outcomeOf(repair, args);
		assert.deepEqual(outcomeOf(readPrepared, call), outcome);
		assert.deepEqual(validateToolArguments(declaration.function, { name: "todo", arguments: call }), call);
		if (outcome.call) accepted++;
	});
	await fc.assert(property, runs(20_000));
	assert.ok(accepted > 2000, `only ${accepted} calls were accepted`);
});

test("repair never yields a delete, a clear or a deleted status that was not asked for by name", async () => {
	const property = fc.property(anything, (args) => {
		const { call = {} } = outcomeOf(repair, args);
		if (call.action === "delete" || call.action === "clear") assert.ok([args.action, args.op].includes(call.action));
		if (JSON.stringify(call).includes("deleted")) assert.match(JSON.stringify(args), /deleted/);
	});
	await fc.assert(property, runs(20_000));
});

test("any value comes back from its Python spelling", async () => {
	const python = (value) => {
		if (typeof value === "string") return `'${value.replace(/[\\']/g, "\\$&").replace(/\n/g, "\\n")}'`;
		if (Array.isArray(value)) return `[${value.map(python).join(", ")}]`;
		if (value === null || typeof value !== "object")
			return { null: "None", true: "True", false: "False" }[value] ?? value;
		return `{${Object.entries(value).map(([key, item]) => `${python(key)}: ${python(item)}`)}}`;
	};
	const values = fc.array(fc.jsonValue({ stringUnit: "binary-ascii" })).map(plain);
	await fc.assert(
		fc.property(values, (value) => assert.deepEqual(parseLiteral(python(value)), value)),
		runs(2000),
	);
});

test("a failed call changes nothing, and after any calls a reopened session has the live list", async (t) => {
	const sandbox = await createSandbox(t);
	const messages = fc.array(fc.array(fc.oneof(wellFormed, sloppy), { minLength: 1, maxLength: 8 }), {
		minLength: 1,
		maxLength: 3,
	});
	const property = fc.asyncProperty(messages, async (replies) => {
		const host = await onDisk(sandbox);
		await host.run(...replies.map((calls) => calls.map(todo)));
		let live = { tasks: [], nextId: 1 };
		let changes = 0;
		for (const { details, isError } of host.results()) {
			const list = plain({ tasks: details.tasks, nextId: details.nextId });
			if (isError) assert.deepEqual(list, live);
			if (JSON.stringify(list) !== JSON.stringify(live)) changes++;
			live = list;
		}
		assert.equal(host.entries().length, changes);
		const reopened = await reopen(sandbox, host);
		const { tasks, nextId } = (await reopened.todo({ action: "list" })).details;
		assert.deepEqual({ tasks, nextId }, live);
		assert.deepEqual([...host.errors, ...reopened.errors], []);
	});
	await fc.assert(property, runs(50));
});

test("well-formed single calls give bare upstream's list and first line", async (t) => {
	const sandbox = await createSandbox(t);
	const property = fc.asyncProperty(fc.array(wellFormed, { minLength: 15, maxLength: 30 }), async (calls) => {
		const outcomes = [];
		for (const options of [{}, { extensions: [UPSTREAM] }]) {
			const host = await openSession(sandbox, { ...options, ui: false });
			await host.run(calls.map(todo));
			outcomes.push(
				host.results().map(({ content, details: { tasks, nextId } }) => {
					return { tasks, nextId, firstLine: content[0].text.split("\n")[0] };
				}),
			);
		}
		assert.deepEqual(outcomes[0], outcomes[1]);
	});
	await fc.assert(property, runs(50));
});
