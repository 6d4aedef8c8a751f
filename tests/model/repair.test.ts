import assert from "node:assert/strict";
import { test } from "node:test";
import { validateToolArguments } from "@earendil-works/pi-ai";
import * as fc from "fast-check";
import declaration from "../fixtures/declaration.json" with { type: "json" };
import { anything, plain } from "../support/arbitraries.ts";
import { runs } from "../support/random.ts";
import { source } from "../support/source.ts";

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
	await fc.assert(property, runs(4000));
	assert.ok(accepted > 400, `only ${accepted} calls were accepted`);
});

test("repair yields a delete or a clear only by name, and a deleted status only by a word for it", async () => {
	let bySynonym = 0;
	const property = fc.property(anything, (args) => {
		const { call = {} } = outcomeOf(repair, args);
		if (call.action === "delete" || call.action === "clear") assert.ok([args.action, args.op].includes(call.action));
		if (![call, ...(call.tasks ?? call.todos ?? [])].some(({ status }) => status === "deleted")) return;
		assert.match(JSON.stringify(args), /deleted|skipped|Cancelled|wont_do/);
		if (!JSON.stringify(args).includes("deleted")) bySynonym++;
	});
	await fc.assert(property, runs(4000));
	assert.ok(bySynonym > 4, `${bySynonym} calls used a synonym`);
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
