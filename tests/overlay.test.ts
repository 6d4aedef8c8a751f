import assert from "node:assert/strict";
import { test } from "node:test";
import { startRpc } from "./support/rpc.ts";
import { createSandbox, subjects } from "./support/sandbox.ts";
import { openSession } from "./support/sdk.ts";

test("a stock RPC client gets plain lines, only when they change, and no clear before the first", async (t) => {
	const pi = await startRpc(await createSandbox(t));
	await pi.todo({ action: "list" });
	await pi.type("/todos");
	await pi.send("new_session");
	assert.deepEqual(pi.frames(), []);

	const subject = "\u001b[31mred\u001b]0;title\u0007\nline\u202e $& {id}";
	await pi.todo({ subject, status: "in_progress", activeForm: "work\u001b[2Jing" });
	await pi.todo({ id: 1, description: "not drawn" });
	await pi.todo({ id: 1, status: "completed" });
	await pi.run("a new run hides the completed row");
	await pi.run("and the next has nothing to clear");
	assert.deepEqual(pi.frames(), [
		["● Todos (0/1)", "└─ ◐ red line $& {id} (working)"],
		["○ Todos (1/1)", "└─ ✓ red line $& {id}"],
		undefined,
	]);
	assert.equal(pi.events.find((event) => event.widgetLines).widgetPlacement, "aboveEditor");
	assert.equal(pi.results().at(-1).details.tasks[0].subject, subject);
});

test("tasks in progress stay in view when the list overflows", async (t) => {
	const sandbox = await createSandbox(t, { config: { maxWidgetLines: 5 } });
	const host = await openSession(sandbox, { list: subjects(20) });
	await host.type("/todos done 1");
	await host.type("/todos start 15 20");
	assert.deepEqual(host.frames.at(-1), [
		"● Todos (1/20)",
		"├─ ○ Task 2",
		"├─ ◐ Task 15",
		"├─ ◐ Task 20",
		"└─ +17 more (1 completed, 16 pending)",
	]);
});

test("a reopened task comes back from hiding", async (t) => {
	const host = await openSession(await createSandbox(t), { list: [{ subject: "A", status: "completed" }] });
	await host.run("ok");
	await host.type("/todos reopen 1");
	assert.deepEqual(host.frames, [["○ Todos (1/1)", "└─ ✓ A"], undefined, ["● Todos (0/1)", "└─ ○ A"]]);
});

test("a host that binds a new UI gets the frame again", async (t) => {
	const host = await openSession(await createSandbox(t), { list: ["A"] });
	const frames = [];
	await host.session.bindExtensions({ uiContext: { setWidget: (_key, lines) => frames.push(lines) } });
	assert.deepEqual(frames, host.frames);
});
