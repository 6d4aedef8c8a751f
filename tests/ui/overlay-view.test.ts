import assert from "node:assert/strict";
import { test } from "node:test";
import { bash, finish, todo } from "../support/model.ts";
import { createSandbox } from "../support/sandbox.ts";
import { onDisk, openSession, reopen } from "../support/sdk.ts";
import { subjects } from "../support/tasks.ts";
import { needsTmux, startTerminal } from "../support/terminal.ts";

const SMALL = { columns: 80, rows: 24 };

test("the collapsed state outlasts a reload, a resume and a move in the tree", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await onDisk(sandbox);
	await host.todo({ tasks: ["A", "B"] });
	const [leaf, expanded] = [host.sessionManager.getLeafId(), host.frames.at(-1)];
	await host.type("/todos toggle");
	const collapsed = ["● Todos (0/2)", "└─ ctrl+shift+t to expand"];
	await host.session.reload();
	assert.deepEqual(host.frames.at(-1), collapsed);
	await host.session.navigateTree(leaf);
	const resumed = await reopen(sandbox, host);
	assert.deepEqual([host.frames.at(-1), resumed.frames], [collapsed, [collapsed]]);
	await resumed.type("/todos toggle");
	assert.deepEqual((await reopen(sandbox, resumed)).frames, [expanded]);
});

test("maxWidgetLines 0 turns the overlay off, and the list works on", async (t) => {
	const host = await openSession(await createSandbox(t, { config: { maxWidgetLines: 0 } }));
	await host.todo({ tasks: ["A"] });
	assert.deepEqual([host.frames, host.notices], [[], []]);
	assert.match((await host.type("/todos")).message, /○ #1 A/);
});

test(
	"[slow] a task looks paused while the model is not at work, and the other group is set off",
	needsTmux,
	async (t) => {
		const sandbox = await createSandbox(t);
		const terminal = await startTerminal(sandbox, SMALL);
		const sanding = { subject: "Sand", activeForm: "sanding the door", status: "in_progress" };
		sandbox.model.script(todo({ tasks: [sanding, "Paint"] }), bash("sleep 600"));
		terminal.enter("door");
		await terminal.sees(/├─ ◐ #1 Sand \(sanding the door\)/);
		terminal.press("Escape");
		await terminal.sees(/├─ ◐ #1 Sand \(paused\)/);
		sandbox.model.script(todo({ tasks: ["Close", "Mend", "Open"] }), "Planned", finish(3), "Closed");
		terminal.enter("tap");
		await terminal.sees(/#2 Paint\n│ {2}Added since:\n├─ ○ #3 Close/);
		await terminal.sees(/Planned/);
		terminal.enter("begin");
		await terminal.sees(/#5 Open\n│ {2}From before:\n├─ ◐ #1 Sand \(paused\)/);
	},
);

test(
	"[slow] expanded, the overlay takes half the screen at most, and a click on its heading toggles it",
	needsTmux,
	async (t) => {
		const sandbox = await createSandbox(t, { settings: { tuiMode: "fullscreen" } });
		const terminal = await startTerminal(sandbox, SMALL);
		sandbox.model.script(todo({ tasks: subjects(50) }), todo({ id: 40, status: "in_progress" }), "Begun");
		terminal.enter("go");
		await terminal.sees(/Begun/);
		terminal.press("C-o");
		await terminal.sees(/● Todos \(0\/50\)\n(├─ ○ .*\n){8}├─ ◐ #40 Task 40.*\n└─ \+41 more/);
		for (const next of [/to expand/, /\+41 more/]) {
			const row =
				terminal
					.screen()
					.split("\n")
					.findIndex((line) => line.startsWith("● Todos")) + 1;
			terminal.type(`\u001b[<0;4;${row}M\u001b[<0;4;${row}m`);
			await terminal.sees(next);
		}
	},
);
