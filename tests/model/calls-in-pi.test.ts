import assert from "node:assert/strict";
import { test } from "node:test";
import { assertOutcome, FIXTURE_CASES, LIST } from "../support/calls.ts";
import { todo } from "../support/model.ts";
import { createSandbox } from "../support/sandbox.ts";
import { openSession } from "../support/sdk.ts";
import { listOf } from "../support/tasks.ts";

// What the schema could change is whether Pi lets a call through. The quick layer has these cases and their kin.
for (const schema of ["full", "minimal"]) {
	test(`Pi passes every call on as models send it, ${schema} schema`, async (t) => {
		const reset = (pi) =>
			pi.on("tool_execution_start", () => pi.appendEntry("rpiv-todo-state", { action: "create", ...listOf(LIST) }));
		const host = await openSession(await createSandbox(t, { config: { schema, remindAfter: 0 } }), {
			factories: [reset],
		});
		await host.run(...FIXTURE_CASES.map(({ call }) => todo(call)));
		assert.equal(host.results().length, FIXTURE_CASES.length);
		assert.equal(host.results().length, FIXTURE_CASES.length);
		for (const [index, result] of host.results().entries()) {
			assertOutcome(FIXTURE_CASES[index], { ...result, text: result.content[0].text });
		}
		assert.deepEqual(host.errors, []);
	});
}

test("another extension sees the repaired call, and its change to it stands", async (t) => {
	const seen = [];
	const rewrite = (pi) =>
		pi.on("tool_call", ({ input }) => {
			seen.push([input.action, input.subject]);
			input.subject = "Checked";
		});
	const host = await openSession(await createSandbox(t), { factories: [rewrite], list: ["A"] });
	assert.equal((await host.todo({ title: "Ship" })).text, "Created #2: Checked (pending)");
	assert.match((await host.todo({ action: "clear", what: "done" })).text, /unknown field "what"/);
	assert.deepEqual(seen[0], ["create", "Ship"]);
});

test("metadata that is thousands of levels deep is refused by name", async (t) => {
	const host = await openSession(await createSandbox(t));
	const metadata = Array.from({ length: 2000 }).reduce((inner) => ({ inner }), {});
	assert.equal(
		(await host.todo({ subject: "A", metadata })).text,
		"Error: metadata is limited to 16 levels deep; flatten it",
	);
});
