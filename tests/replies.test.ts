import assert from "node:assert/strict";
import { test } from "node:test";
import { planCost } from "../bench/tokens.ts";
import { call } from "./support/model.ts";
import { createSandbox, subjects } from "./support/sandbox.ts";
import { openSession } from "./support/sdk.ts";

test("replies say what happened and lead on", async (t) => {
	const host = await openSession(await createSandbox(t));
	const plan = ["A", { subject: "B", blockedBy: [1] }, { subject: "C", blockedBy: [2] }, "D", "E", "F", "G"];
	const dialogue = [
		[{ tasks: plan, status: "in_progress" }, "Created #1-#7\nStarted #1"],
		[{ id: 1, status: "completed" }, "Updated #1 (in_progress → completed)\nNext: #2 B; #4 D; #5 E; +2 more"],
		[{ id: 3, status: "in_progress" }, "Updated #3 (pending → in_progress)\n#3 is still blocked by #2"],
		[{ id: 3, status: "pending", next: 2 }, "Updated #3\nStarted #2 B"],
		[{ id: 2, status: "completed", next: 3 }, "Completed #2\nStarted #3 C"],
		[
			{ tasks: [4, 5, 7].map((id) => ({ id, status: "completed" })) },
			"Updated #4-#5, #7\nIn progress: #3 C\nNext: #6 F",
		],
		[{ tasks: [{ id: 4, status: "completed" }] }, "No change: #4 already as requested"],
		[{ id: 6, metadata: { area: "core" } }, "Updated #6"],
		[{ id: 6 }, '#6 [pending] F\n  metadata: {"area":"core"}'],
		[{ action: "delete", id: 6 }, "Deleted #6: F"],
		[{ id: 3, status: "completed" }, "Updated #3 (in_progress → completed)\nAll done"],
		[{ id: 9 }, "Error: #9 not found\nNo open tasks; use create"],
		[{ subject: "H (pending)", status: "in_progress" }, "Created #8: H (pending) (in_progress)"],
		[{ action: "clear" }, "Cleared 8 tasks"],
	];
	for (const [args, reply] of dialogue) assert.equal((await host.todo(args)).text, reply);
});

test("a batch gives one result, one entry and one frame; reads, errors and no-ops give no entry or frame", async (t) => {
	const host = await openSession(await createSandbox(t));
	const counts = () => [host.results().length, host.entries().length, host.frames.length];
	const { details } = await host.todo({ tasks: subjects(5), status: "in_progress" });
	assert.deepEqual(counts(), [1, 1, 1]);
	const record = { by: "model", op: "create", changed: [1, 2, 3, 4, 5], callId: "call_1" };
	assert.deepEqual(host.entries(), [{ ...details, ...record }]);
	for (const args of [{ action: "list" }, { id: 1 }, { id: 9 }, { id: 1, status: "in_progress" }])
		await host.todo(args);
	assert.deepEqual(counts(), [5, 1, 1]);
});

test("blockedBy on update adds, and an empty value alone clears blockers or metadata", async (t) => {
	const list = ["A", "B", { subject: "C", blockedBy: [1], metadata: { a: 1 } }];
	const host = await openSession(await createSandbox(t), { list });
	await host.todo({ id: 3, blockedBy: [2] });
	assert.deepEqual(host.tasks()[2].blockedBy, [1, 2]);
	await host.todo({ action: "update", id: 3, blockedBy: [] });
	await host.todo({ action: "update", id: 3, metadata: {} });
	assert.deepEqual(host.tasks()[2], { id: 3, subject: "C", status: "pending" });
	assert.match((await host.todo({ action: "update", id: 3, blockedBy: [] })).text, /^No change/);
});

test("a codemode script gets data, and a refused call rejects", async (t) => {
	const host = await openSession(await createSandbox(t), { codemode: true });
	const code = `
		const { tasks } = await tools.todo({ tasks: ["A", "B"] });
		const failure = await tools.todo({ id: 9 }).catch((error) => error.message);
		return tasks.map((task) => task.id + task.subject).join() + " " + failure;`;
	await host.run(call("codemode", { code }));
	assert.match(JSON.stringify(host.results("codemode")[0].content), /1A,2B Error: #9 not found/);
	assert.deepEqual(host.frames, [["● Todos (0/2)", "├─ ○ A", "└─ ○ B"]]);
});

test("a 20-step plan takes 21 calls, at most 0.7 of upstream's tokens and no larger a file", async () => {
	const [lean, upstream] = [await planCost("lean", 20), await planCost("upstream", 20)];
	assert.deepEqual([lean.calls, upstream.calls], [21, 60]);
	assert.ok(lean.tokens <= 0.7 * upstream.tokens, `${lean.tokens} against ${upstream.tokens}`);
	assert.ok(lean.bytes <= upstream.bytes, `${lean.bytes} against ${upstream.bytes}`);
});
