import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import calls from "./fixtures/calls.json" with { type: "json" };
import { createSandbox } from "./support/sandbox.ts";
import { openSession } from "./support/sdk.ts";

const theme = { fg: (_color, text) => text, bold: (text) => text };

/** Calls the renderers as Pi's terminal does, but without its catch, which would hide a throw. */
function card(host, args, result) {
	const { renderCall, renderResult } = host.session.getToolDefinition("todo");
	const context = { state: {}, isError: result?.isError ?? false, invalidate() {} };
	const parts = [renderCall(args, theme, context), ...(result ? [renderResult(result, {}, theme, context)] : [])];
	return parts.flatMap((part) => part.render(200)).map((line) => line.trimEnd());
}

test("a card shows the subject from its own session, and from its own time", async (t) => {
	const sandbox = await createSandbox(t);
	const [left, right] = [
		await openSession(sandbox, { list: ["Left"] }),
		await openSession(sandbox, { list: ["Right"] }),
	];
	const args = { taskId: "#1", status: "done" };
	assert.deepEqual([card(left, args), card(right, args)], [["todo → Left"], ["todo → Right"]]);
	const result = await left.todo(args);
	await left.type("/todos clear");
	await left.type("/todos add Same id");
	assert.deepEqual(card(left, args, result), ["todo → Left", "● completed"]);
});

test("a batch's card names its first tasks", async (t) => {
	const host = await openSession(await createSandbox(t), { list: ["A", "B"] });
	assert.deepEqual(card(host, { tasks: ["V", "W", "X", "Y", "Z"] }), ["todo + V, W, X, +2"]);
	assert.deepEqual(card(host, { tasks: [1, 2].map((id) => ({ id, status: "done" })) }), ["todo → A, B"]);
});

test("an error shows as an error, also one that upstream saved as a success", async (t) => {
	const host = await openSession(await createSandbox(t));
	const result = await host.todo({ id: 9 });
	for (const isError of [true, false]) {
		assert.deepEqual(card(host, { id: 9 }, { ...result, isError }).slice(1), [
			"✗ Error: #9 not found",
			"No open tasks; use create",
		]);
	}
});

test("a card survives any arguments and details, and prints no control character", async (t) => {
	const host = await openSession(await createSandbox(t), { list: ["A\u001b[2J"] });
	const value = fc.oneof(fc.jsonValue({ stringUnit: "binary-ascii" }), fc.constantFrom(1, "create", "update", "list"));
	const keys = fc.constantFrom("action", "id", "subject", "status", "tasks", "params", "error");
	const raw = fc.oneof(
		fc.dictionary(keys, value),
		value,
		fc.constantFrom(undefined, ...calls.cases.map(({ call }) => call)),
	);
	const property = fc.property(raw, raw, (args, details) => {
		const lines = card(host, args, { content: [], details });
		assert.match(lines[0], /^todo/);
		assert.doesNotMatch(lines.join(""), /\p{Cc}/u);
	});
	await fc.assert(property, { seed: 11, numRuns: 3000 });
});
