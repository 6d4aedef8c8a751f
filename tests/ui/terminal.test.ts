import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { todo } from "../support/model.ts";
import { createSandbox, ROOT } from "../support/sandbox.ts";
import { subjects } from "../support/tasks.ts";
import { needsTmux, startTerminal } from "../support/terminal.ts";

// ctrl+shift+t, as terminals with extended keys send it.
const SHORTCUT = "\u001b[116;6u";

test(
	"[slow] the overlay is live: it overflows, expands, collapses, and follows /reload and /new",
	needsTmux,
	async (t) => {
		const sandbox = await createSandbox(t);
		const terminal = await startTerminal(sandbox);
		sandbox.model.script(
			todo({ tasks: subjects(15) }),
			todo({ id: 14, status: "in_progress" }),
			todo({ id: 99 }),
			"Finished",
		);
		terminal.enter("go");
		await terminal.sees(/todo \+ 15 tasks\n\n todo ◐ #14 Task 14\n\n todo ✗ #99 not found\n.*Finished/s);
		await terminal.sees(/├─ ○ #9 Task 9\n├─ ◐ #14 Task 14 \(paused\)\n└─ \+5 more \(5 pending\)/);
		terminal.press("C-o");
		await terminal.sees(/└─ ○ #15 Task 15/);
		terminal.press("C-o");
		terminal.type(SHORTCUT);
		await terminal.sees(/● Todos \(0\/15\) ◐ #14 Task 14 \(paused\) {2}ctrl\+shift\+t to expand\n─/);
		terminal.type(SHORTCUT);
		await terminal.sees(/├─ ◐ #14 Task 14/);

		terminal.enter("/reload");
		await terminal.sees(/todo ◐ #14 Task 14.*Reloaded.*├─ ◐ #14 Task 14/s);
		terminal.enter("/new");
		await terminal.loses(/Todos \(/);
	},
);

test("[slow] every subcommand works in the terminal", needsTmux, async (t) => {
	const terminal = await startTerminal(await createSandbox(t, { config: '\ufeff{"collapseKey": "Alt+O"}' }));
	const dialogue = [
		["add One", /└─ ○ #1 One/],
		["add Two", /└─ ○ #2 Two/],
		["start 1", /├─ ◐ #1 One/],
		["done 1, 2", /○ Todos \(2\/2\)/],
		["reopen #2", /└─ ○ #2 Two/],
		["edit 2 Deux", /└─ ○ #2 Deux/],
		["", /── Pending ──\n +○ #2 Deux/],
		["toggle", /\(1\/2\) {2}alt\+o to expand/],
		["toggle", /└─ ○ #2 Deux/],
		["rm 2", /└─ ✓ #1 One/],
		["undo", /└─ ○ #2 Deux/],
		["clear done", /● Todos \(0\/1\)/],
		["done 7", /There is no task #7/],
		["help", /\/todos undo +Take back/],
	];
	for (const [input, expected] of dialogue) {
		terminal.enter(`/todos ${input}`);
		await terminal.sees(expected);
	}
	terminal.press("M-o");
	await terminal.sees(/to expand/);
	terminal.enter("/todos clear");
	await terminal.loses(/Todos \(/);
	assert.doesNotMatch(terminal.screen(), /rpiv-config/);
});

test("[slow] a broken config file is named once, however often the overlay is painted", needsTmux, async (t) => {
	const terminal = await startTerminal(await createSandbox(t, { config: "{" }));
	terminal.enter("/todos add One");
	await terminal.sees(/└─ ○ #1 One/);
	terminal.enter("/todos toggle");
	await terminal.sees(/to expand/);
	assert.deepEqual(terminal.screen().match(/Cannot read|rpiv-config/g), ["Cannot read"]);
});

test("[slow] Tab completes a subcommand, then an id, then the subject to edit", needsTmux, async (t) => {
	const terminal = await startTerminal(await createSandbox(t));
	for (const subject of ["One", "Two"]) {
		terminal.enter(`/todos add ${subject}`);
		await terminal.sees(new RegExp(`└─ ○ #\\d ${subject}`));
	}
	terminal.type("/todos do");
	await terminal.sees(/→ done +Complete tasks/);
	terminal.press("Tab");
	await terminal.loses(/Complete tasks/);
	terminal.press("Tab");
	await terminal.sees(/#1 +One\n +#2 +Two/);
	terminal.press("Down", "Tab", "Enter");
	await terminal.sees(/└─ ✓ #2 Two/);
	terminal.enter("/todos");
	terminal.type("/todos edit 1 ");
	await terminal.sees(/→ One/);
	terminal.press("Tab");
	await terminal.sees(/^\/todos edit 1 One$/m);
});

test("[slow] CJK text fits 24 columns", needsTmux, async (t) => {
	const sandbox = await createSandbox(t, { config: { maxWidgetLines: 4 } });
	const terminal = await startTerminal(sandbox, { columns: 24, ready: /─{24}.*0\.0%/s });
	sandbox.model.script(
		todo({ tasks: subjects(12, "编写解析器并且补充全部的单元测试"), status: "in_progress" }),
		"Finished",
	);
	terminal.enter("go");
	await terminal.sees(
		/Finished.*● Todos \(0\/12\)\n├─ ◐ #1 编写解析器并且…\n├─ ○ #2 编写解析器并且…\n└─ \+10 more \(10 pending\)\n/s,
	);
	terminal.enter("/todos toggle");
	await terminal.sees(/● 0\/12 ◐ #1 … {2}ctrl\+shi…\n/);
});

test("[slow] in a terminal the demo works through its job and leaves the user at the prompt", needsTmux, async (t) => {
	const terminal = await startTerminal(await createSandbox(t), {
		command: ["sh", "-c", '"$@"; echo "exit $?"; cat', "sh", process.execPath, join(ROOT, "scripts/demo.ts")],
	});
	await terminal.sees(
		/\/todos\s+board.*todo ✓ #4 Run the test\s+● Todos \(4\/5\).*Publish \(waiting: owner must approve\)\n\n─{99}/s,
	);
	assert.doesNotMatch(terminal.screen(), /script has ended/);
	terminal.enter("/todos add Mine");
	await terminal.sees(/└─ ○ #6 Mine/);
	terminal.press("C-d");
	await terminal.sees(/^exit 0$/m);
});
