import assert from "node:assert/strict";
import { test } from "node:test";
import { planCost } from "../../bench/tokens.ts";
import { call, promptReminder, textOf, todo, work } from "../support/model.ts";
import { createSandbox, UPSTREAM } from "../support/sandbox.ts";
import { onDisk, openSession, reopen } from "../support/sdk.ts";
import { subjects } from "../support/tasks.ts";

const WAITING = { status: "waiting", reason: "owner must approve" };

async function assertDialogue(host, dialogue) {
	for (const [args, reply] of dialogue) assert.equal((await host.todo(args)).text, reply);
}

test("a waiting task says so everywhere, is never next, causes no reminder, and opens in upstream", async (t) => {
	const sandbox = await createSandbox(t, { config: { remindAfter: 1 } });
	const host = await onDisk(sandbox);
	await assertDialogue(host, [
		[{ tasks: ["Build", "Publish"], status: "active" }, "Created #1-#2\nStarted #1"],
		[{ id: 2, ...WAITING }, "Updated #2 (pending → waiting)\nWaiting: #2 (owner must approve)\nIn progress: #1 Build"],
		[{ id: 1, status: "done" }, "Updated #1 (in_progress → completed)\nStill waiting: #2 Publish"],
		[{ id: 2, metadata: { a: 1 } }, "Updated #2"],
		[{ id: 2 }, '#2 [waiting] Publish\n  reason: owner must approve\n  metadata: {"a":1}'],
		[{ action: "update", id: 2, metadata: {} }, "Updated #2"],
		[{ action: "list", status: "waiting" }, "[waiting] #2 Publish (owner must approve)\n1 left out: 1 completed"],
	]);
	assert.equal(host.frames.at(-1)[2], "└─ ○ Publish (waiting: owner must approve)");
	assert.match((await host.type("/todos")).message, /○ #2 Publish \(waiting: owner must approve\)/);
	await host.run(work(3), "ok");
	const reminders = sandbox.model.requests
		.at(-1)
		.messages.map(textOf)
		.join("\n")
		.match(/Todo reminder.*/g);
	assert.deepEqual([...new Set(reminders)], [promptReminder("#1 Build")]);
	const theirs = await reopen(sandbox, host, { extensions: [UPSTREAM], ui: false });
	assert.equal((await theirs.todo({ action: "list" })).text, "[completed] #1 Build\n[pending] #2 Publish");
});

test("before inserts and moves, phases group the list, and the order holds everywhere", async (t) => {
	const host = await openSession(await createSandbox(t));
	await assertDialogue(host, [
		[{ tasks: ["A", "B", { subject: "C", phase: "Ship" }], phase: "Build" }, "Created #1-#3"],
		[{ tasks: ["D", "E"], phase: "Build", before: 2 }, "Created #4-#5\nPlaced #4-#5 before #2"],
		[{ subject: "F" }, "Created #6: F (pending)"],
		[{ id: 5, before: 1 }, "Updated #5\nMoved #5 before #1"],
		[{ id: 5, before: 1 }, "No change: #5 already matches the requested values (status: pending)"],
		[{ id: 5, before: 5 }, "Error: #5 cannot go before itself; before takes another task's id"],
		[
			{ id: 1, subject: "A1", status: "done" },
			"Updated #1 (pending → completed)\nRenamed #1 A1\nNext: #5 E; #4 D; #2 B; +2 more",
		],
		[
			{ action: "list" },
			"Build:\n[pending] #5 E\n[completed] #1 A1\n[pending] #4 D\n[pending] #2 B\nShip:\n[pending] #3 C\nNo phase:\n[pending] #6 F",
		],
		[{ action: "update", id: 3, phase: "" }, "Updated #3"],
		[{ id: 3 }, "#3 [pending] C"],
	]);
	assert.match((await host.todo({ subject: "G", before: 9 })).text, /^Error: before: #9 not found/);
	assert.equal(
		host.frames
			.at(-1)
			.slice(1)
			.map((row) => row[5])
			.join(""),
		"EADBCF",
	);
});

test("next says when it passes over a task that the person put ahead of it, and no other", async (t) => {
	const host = await openSession(await createSandbox(t), { list: subjects(5) });
	await host.type("/todos move 5 before 3");
	await assertDialogue(host, [
		[{ id: 1, status: "done", next: 3 }, "Completed #1\nStarted #3 Task 3\nThe user put ahead of it: #5 Task 5"],
		[{ id: 3, status: "done", next: 5 }, "Completed #3\nStarted #5 Task 5"],
	]);
});

test("the overlay shows a blocker only while it blocks", async (t) => {
	const host = await openSession(await createSandbox(t), { list: ["A", "B", { subject: "C", blockedBy: [1, 2] }] });
	for (const input of ["done 1", "rm 2"]) await host.type(`/todos ${input}`);
	assert.deepEqual(
		host.frames.map((frame) => frame.at(-1)),
		["└─ ○ #3 C ⛓ #1,#2", "└─ ○ #3 C ⛓ #2", "└─ ○ #3 C"],
	);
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

test("[slow] a 20-step plan takes 21 calls, at most 0.7 of upstream's tokens and no larger a file", async () => {
	const [lean, upstream] = [await planCost("lean", 20), await planCost("upstream", 20)];
	assert.deepEqual([lean.calls, upstream.calls], [21, 60]);
	assert.ok(lean.tokens <= 0.7 * upstream.tokens, `${lean.tokens} against ${upstream.tokens}`);
	assert.ok(lean.bytes <= upstream.bytes, `${lean.bytes} against ${upstream.bytes}`);
});

test("the reply that leaves a second task in progress says to keep one, once for each plan", async (t) => {
	const sandbox = await createSandbox(t);
	let host = await onDisk(sandbox);
	const start = (id) => todo({ id, status: "in_progress" });
	await host.run(todo({ tasks: ["A", "B", "C", "D"] }), [start(1), start(2), start(3)]);
	host = await reopen(sandbox, host);
	await host.run(start(4), todo({ tasks: [1, 2, 3, 4].map((id) => ({ id, status: "completed" })) }));
	await host.run(todo({ tasks: ["E", "F"] }), [start(5), start(6)], todo({ action: "clear" }));
	await host.run(todo({ tasks: ["G", "H"].map((subject) => ({ subject, status: "in_progress" })) }));
	const advised = host.texts().filter((text) => text.endsWith("\nKeep one task in progress at a time"));
	assert.deepEqual(
		advised.map((text) => text.split(" (")[0].split("\n")[0]),
		["Updated #2", "Updated #6", "Created #1-#2"],
	);
});
