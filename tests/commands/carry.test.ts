import assert from "node:assert/strict";
import { readFileSync, truncateSync, utimesSync } from "node:fs";
import { test } from "node:test";
import { notesIn, todo } from "../support/model.ts";
import { startRpc } from "../support/rpc.ts";
import { createSandbox } from "../support/sandbox.ts";
import { onDisk } from "../support/sdk.ts";
import { listOf } from "../support/tasks.ts";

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

test("[slow] after a fresh start nothing is offered, and carry reads this folder's newest session that had a list", async (t) => {
	const sandbox = await createSandbox(t);
	const earlier = await startRpc(sandbox);
	assert.equal((await earlier.type("/todos carry")).message, "No earlier session in this folder has open tasks.");
	for (const reply of [todo({ subject: "Oldest" }), todo({ subject: "Wanted" }), "No list"]) {
		await earlier.run(reply);
		await earlier.send("new_session");
	}
	assert.equal(earlier.notices().filter(({ message }) => message.includes("/todos carry")).length, 2);

	const pi = await startRpc(sandbox);
	assert.deepEqual([pi.notices(), pi.frames()], [[], []]);
	assert.match((await pi.type("/todos carry")).message, /^Added 1 from "go" \(.+\), skipped 0. #1 Wanted$/);
	await pi.todo({ id: 1, status: "done" });
	assert.match(
		(await earlier.type("/todos carry")).message,
		/^The last session with a list, "go" .* has no open tasks/,
	);
});

test("carry passes over another folder's session, names those that it cannot read, and dates one with no title", async (t) => {
	const sandbox = await createSandbox(t);
	let time = 0;
	function save(name, { cwd = sandbox.cwd, parentId = null, list = listOf([name]), lines = 2 }) {
		const header = { type: "session", version: 3, id: name, timestamp: "2026-03-04T12:00:00Z", cwd };
		const entry = { type: "custom", customType: "rpiv-todo-state", id: "a", parentId, data: list };
		const path = sandbox.write(
			`${name}.jsonl`,
			[header, entry]
				.slice(-lines)
				.map((line) => `${JSON.stringify(line)}\n`)
				.join(""),
		);
		if (name === "huge") truncateSync(path, 600_000_000);
		utimesSync(path, ++time, time);
	}
	// Another spelling of this folder.
	save("wanted", { cwd: `${sandbox.cwd}/` });
	save("elsewhere", { cwd: sandbox.agentDir });
	save("looped", { parentId: "a" });
	save("headless", { lines: 1 });
	save("garbled", { list: { tasks: 7 } });
	save("huge", {});
	const host = await onDisk(sandbox);
	assert.match((await host.type("/todos carry")).message, /^Added 1 from 2026-03-0\d \d\d:\d\d \(wanted\)/);
	assert.deepEqual(
		host.notices.slice(0, 4).map(({ message }) => message.replace("Skipped the session ", "")),
		["huge.jsonl: > 100 MB", ...["garbled", "headless", "looped"].map((name) => `${name}.jsonl: it is damaged`)],
	);
});
