import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { createEventBus } from "@earendil-works/pi-coding-agent";
import { notesIn, todo } from "../support/model.ts";
import { startRpc } from "../support/rpc.ts";
import { createSandbox, ROOT } from "../support/sandbox.ts";
import { openSession } from "../support/sdk.ts";

test("on a shared bus only the session named answers, and each commit is announced once", async (t) => {
	const sandbox = await createSandbox(t);
	const eventBus = createEventBus();
	const [named, other] = [await openSession(sandbox, { eventBus }), await openSession(sandbox, { eventBus })];
	const { sessionId } = named.session;
	const changes = [];
	eventBus.on("rpiv-todo:changed", (event) => {
		changes.push(structuredClone(event));
		event.tasks[0].subject = "Spoilt";
	});
	const replies = [];
	const ask = (args) =>
		new Promise((resolve) =>
			eventBus.emit("rpiv-todo:call", { sessionId, args, reply: (details) => resolve(replies.push(details)) }),
		);

	await ask({ subject: "A" });
	await ask({ id: 9 });
	await ask({ subject: 1n });
	for (const junk of [null, { sessionId: "nobody", args: { subject: "B" } }]) eventBus.emit("rpiv-todo:call", junk);
	const tasks = [{ id: 1, subject: "A", status: "pending" }];
	assert.deepEqual(replies[0], { action: "create", params: { action: "create", subject: "A" }, tasks, nextId: 2 });
	assert.deepEqual(
		replies.map(({ error }) => error?.match(/not found|BigInt/)[0]),
		[undefined, "not found", "BigInt"],
	);
	assert.deepEqual(
		[changes, other.entries(), named.frames],
		[[{ sessionId, tasks }], [], [["● Todos (0/1)", "└─ ○ A"]]],
	);

	await named.todo({ id: 1, status: "active" });
	assert.deepEqual(notesIn(sandbox.model.requests[0]), [
		"Another extension edited the todo list:\nadded #1 A (now pending)",
	]);
	await named.type("/todos undo");
	assert.deepEqual(
		changes.map((change) => change.tasks[0].status),
		["pending", "in_progress", "pending"],
	);
	assert.equal((await named.type("/todos undo")).message, "Took back an extension's change: #1 A (removed)");
});

test("the example extension adds its task when the plan is finished, and the model hears of it", async (t) => {
	const sandbox = await createSandbox(t);
	const pi = await startRpc(sandbox, { extensions: [ROOT, join(ROOT, "examples/review-gate.ts")] });
	await pi.run(todo({ subject: "A" }), todo({ id: 1, status: "done" }), todo({ id: 2, status: "done" }));
	assert.deepEqual(pi.frames().at(-1), ["○ Todos (2/2)", "├─ ✓ A", "└─ ✓ Review the diff"]);
	assert.deepEqual(notesIn(sandbox.model.requests[2]), [
		"Another extension edited the todo list:\nadded #2 Review the diff (now pending)",
	]);
	assert.deepEqual([pi.errors(), pi.stderr()], [[], ""]);
});

test("announce sends the checklist when a task starts or ends, and nothing to the model", async (t) => {
	const replies = () => [
		todo({ tasks: ["A", "*B*"] }),
		todo({ id: 1, status: "active" }),
		todo({ id: 1, owner: "me" }),
		todo({ id: 1, status: "done" }),
	];
	const seen = [];
	for (const announce of [true, false]) {
		const sandbox = await createSandbox(t, { config: { announce } });
		const host = await openSession(sandbox);
		await host.run(...replies());
		seen.push({
			notices: host.notices.map(({ message }) => message.trim()),
			messages: sandbox.model.requests.at(-1).messages.slice(1),
		});
	}
	assert.deepEqual(
		seen.map(({ notices }) => notices),
		[["● Todos (0/2)\n\n- [ ] A *(in progress)*\n- [ ] \\*B\\*", "● Todos (1/2)\n\n- [x] A\n- [ ] \\*B\\*"], []],
	);
	assert.deepEqual(seen[0].messages, seen[1].messages);
});
