import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { notesIn } from "./support/model.ts";
import { startRpc } from "./support/rpc.ts";
import { createSandbox } from "./support/sandbox.ts";

const DETAIL = { description: "Why", owner: "me", activeForm: "testing", metadata: { a: 1 } };
const PLAN = [
	{ subject: "Done", status: "done" },
	{ subject: "Ship", status: "waiting", reason: "owner", phase: "Last", blockedBy: [1, 3] },
	{ subject: "Test", status: "active", ...DETAIL },
];

test("after /new one notice offers the open tasks, and carry copies them once", async (t) => {
	const sandbox = await createSandbox(t);
	const pi = await startRpc(sandbox);
	await pi.todo({ tasks: PLAN });
	await pi.send("set_session_name", { name: "Parser work" });
	const { sessionFile, sessionId } = await pi.send("get_state");
	const saved = readFileSync(sessionFile);
	await pi.send("new_session");
	assert.deepEqual(
		pi.notices().map(({ message }) => message),
		["Open tasks in the last session: 2. /todos carry brings them here."],
	);
	assert.deepEqual((await pi.todo({ action: "list" })).details.tasks, []);

	assert.equal(
		(await pi.type("/todos carry")).message,
		`Added 2 from "Parser work" (${sessionId}), skipped 0. #1 Ship, #2 Test`,
	);
	assert.match((await pi.type("/todos carry")).message, /^Added 0 .*skipped 2/);
	assert.deepEqual((await pi.todo({ action: "list" })).details.tasks, [
		{
			id: 1,
			subject: "Ship",
			status: "pending",
			blockedBy: [2],
			metadata: { "rpiv-todo-lean": { waiting: "owner", phase: "Last" } },
		},
		{ id: 2, subject: "Test", status: "in_progress", ...DETAIL },
	]);
	assert.match(
		notesIn(sandbox.model.requests.at(-1))[0],
		/added #1 Ship \(now waiting: owner\).*\nadded #2 Test \(now in_progress\) \| description: Why/,
	);
	assert.deepEqual(readFileSync(sessionFile), saved);
});

test("after a fresh start nothing is offered, and carry finds this folder's latest session with open tasks", async (t) => {
	const sandbox = await createSandbox(t);
	const earlier = await startRpc(sandbox);
	assert.equal((await earlier.type("/todos carry")).message, "No earlier session in this folder has open tasks.");
	for (const task of [{ subject: "Oldest" }, { subject: "Wanted" }, { subject: "Finished", status: "done" }]) {
		await earlier.todo(task);
		await earlier.send("new_session");
	}
	assert.equal(earlier.notices().filter(({ message }) => message.includes("/todos carry")).length, 2);
	await (await startRpc({ ...sandbox, cwd: sandbox.agentDir })).todo({ subject: "Another folder's" });

	const pi = await startRpc(sandbox);
	assert.deepEqual([pi.notices(), pi.frames()], [[], []]);
	assert.match((await pi.type("/todos carry")).message, /^Added 1 from "go" \(.+\), skipped 0. #1 Wanted$/);
});
