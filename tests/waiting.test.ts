import assert from "node:assert/strict";
import { test } from "node:test";
import { textOf, work } from "./support/model.ts";
import { createSandbox, subjects, UPSTREAM } from "./support/sandbox.ts";
import { onDisk, openSession, reopen } from "./support/sdk.ts";

const WAITING = { status: "waiting", reason: "owner must approve" };

async function assertDialogue(host, dialogue) {
	for (const [args, reply] of dialogue) assert.equal((await host.todo(args)).text, reply);
}

test("a waiting task says so everywhere, is never next, causes no reminder, and opens in upstream", async (t) => {
	const sandbox = await createSandbox(t, { config: { remindAfter: 1 } });
	const host = await onDisk(sandbox);
	await assertDialogue(host, [
		[{ tasks: ["Build", "Publish"], status: "active" }, "Created #1-#2\nStarted #1"],
		[{ id: 2, ...WAITING }, "Updated #2\nWaiting: #2 (owner must approve)\nIn progress: #1 Build"],
		[{ id: 1, status: "done" }, "Updated #1 (in_progress → completed)\nStill waiting: #2 Publish"],
		[{ id: 2, metadata: { a: 1 } }, "Updated #2"],
		[{ id: 2 }, '#2 [waiting] Publish\n  reason: owner must approve\n  metadata: {"a":1}'],
		[{ action: "update", id: 2, metadata: {} }, "Updated #2"],
		[{ action: "list", status: "waiting" }, "[waiting] #2 Publish (owner must approve)\n1 left out: 1 completed"],
	]);
	assert.equal(host.frames.at(-1)[2], "└─ ○ Publish (waiting: owner must approve)");
	assert.match((await host.type("/todos")).message, /○ #2 Publish \(waiting: owner must approve\)/);
	await host.run(work(3), "ok");
	assert.doesNotMatch(sandbox.model.requests.at(-1).messages.map(textOf).join(), /Todo reminder/);
	const theirs = await reopen(sandbox, host, { extensions: [UPSTREAM], ui: false });
	assert.equal((await theirs.todo({ action: "list" })).text, "[completed] #1 Build\n[pending] #2 Publish");
});

test("a wait ends when the status is set again, by any route", async (t) => {
	const host = await openSession(await createSandbox(t));
	await host.todo({ tasks: subjects(4).map((subject) => ({ subject, ...WAITING })) });
	await assertDialogue(host, [
		[{ id: 1, reason: "legal" }, "Updated #1"],
		[{ id: 1, status: "pending" }, "Updated #1\nNo longer waiting: #1"],
		[
			{ id: 2, status: "done", reason: "approved", next: 3 },
			"Completed #2\nreason is kept only with waiting or deleted\nStarted #3 Task 3",
		],
		[{ action: "delete", id: 4 }, "Deleted #4: Task 4"],
	]);
	assert.deepEqual(
		host.tasks().map(({ metadata }) => metadata),
		Array(4).fill(undefined),
	);
});

test("a reason beside a batch goes only to the items that wait or are dropped", async (t) => {
	const host = await openSession(await createSandbox(t), { list: subjects(3) });
	const tasks = ["done", "blocked", "cancelled"].map((status, index) => ({ id: index + 1, status }));
	await assertDialogue(host, [
		[{ action: "update", tasks, reason: "no key" }, "Updated #1-#3\nWaiting: #2 (no key)"],
		[
			{ action: "list", includeDeleted: true },
			"[completed] #1 Task 1\n[waiting] #2 Task 2 (no key)\n[deleted] #3 Task 3 (no key)",
		],
		[{ id: 3 }, "#3 [deleted] Task 3\n  reason: no key"],
		[
			{ action: "list", status: "deleted" },
			"No tasks\n3 left out: 1 completed, 1 waiting, 1 deleted; add includeDeleted",
		],
	]);
	assert.equal(host.tasks()[0].metadata, undefined);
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
