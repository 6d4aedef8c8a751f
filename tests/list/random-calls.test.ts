import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { plain, sloppy, wellFormed } from "../support/arbitraries.ts";
import { todo } from "../support/model.ts";
import { runs } from "../support/random.ts";
import { createSandbox, UPSTREAM } from "../support/sandbox.ts";
import { onDisk, openSession, reopen } from "../support/sdk.ts";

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
	await fc.assert(property, runs(15));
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
	await fc.assert(property, runs(15));
});
