import assert from "node:assert/strict";
import { test } from "node:test";
import { startRpc } from "../support/rpc.ts";
import { createSandbox } from "../support/sandbox.ts";
import { openSession } from "../support/sdk.ts";
import { subjects } from "../support/tasks.ts";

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
	await pi.run("a prompt ends the finished plan");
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

test("a paint of the terminal's overlay reads no file, open or collapsed, and styles only the rows that it shows", async (t) => {
	const styled = new Set();
	const theme = { fg: (_color, text) => styled.add(text) && text, strikethrough: (text) => text };
	const sandbox = await createSandbox(t, { config: { maxWidgetLines: 4 } });
	const host = await openSession(sandbox, { mode: "tui", ui: { theme }, list: subjects(1000) });
	const warn = t.mock.method(console, "warn");
	const component = host.frames[0]({ requestRender() {}, terminal: { rows: 6 } }, theme);
	for (const lines of [
		["● Todos (0/1000)", "├─ ○ #1 Task 1", "├─ ○ #2 Task 2", "└─ +998 more (998 pending)", ""],
		["● Todos (0/1000)  ctrl+shift+t to expand"],
	]) {
		// We would draw other lines from this file, and upstream would warn of its comment.
		sandbox.writeConfig('// changed\n{ "maxWidgetLines": 9, "collapseKey": "alt+o" }');
		assert.deepEqual([component.render(80), warn.mock.callCount()], [lines, 0]);
		await host.type("/todos toggle");
	}
	assert.deepEqual(
		[...styled].filter((text) => text.startsWith("Task")),
		["Task 1", "Task 2"],
	);
});

test("a bare /todos sends a host the lines again if there are any, and no other command does", async (t) => {
	const pi = await startRpc(await createSandbox(t));
	for (const command of ["", " add A", " show 1", "", " clear", ""]) await pi.type(`/todos${command}`);
	const lines = ["● Todos (0/1)", "└─ ○ A"];
	assert.deepEqual(pi.frames(), [lines, lines, undefined]);
});
