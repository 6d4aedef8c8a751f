import assert from "node:assert/strict";
import { test } from "node:test";
import { notesIn, todo, work } from "../support/model.ts";
import { createSandbox, PI_CLI, ROOT, until } from "../support/sandbox.ts";
import { subjects } from "../support/tasks.ts";
import { needsTmux, startTerminal } from "../support/terminal.ts";

const SIZES = [
	{ columns: 80, rows: 24 },
	{ columns: 40, rows: 12 },
];
const ready = /0\.0%/;

/** A reply that the model holds back until `release` is called. */
function held(reply) {
	const { promise, resolve } = Promise.withResolvers();
	return Object.assign(() => promise.then(() => reply), { release: resolve });
}

/** The board on 999 tasks, with #500 selected. The model is at work, and has just moved #501 above it. */
async function boardWhileModelWorks(t, size) {
	const sandbox = await createSandbox(t);
	const terminal = await startTerminal(sandbox, { ...size, ready });
	const tasks = subjects(999, "任务").map((subject, index) => ({ subject, phase: index < 499 ? "构建" : "发布" }));
	Object.assign(tasks[499], { status: "active", description: "细节\u001b[2J", owner: "小王", blockedBy: [1] });
	const reorder = held(todo({ id: 501, before: 500 }));
	const carryOn = held(work());
	sandbox.model.script(todo({ tasks }), reorder, carryOn, "Finished");
	terminal.enter("go");
	await terminal.sees(/◐ #500/);
	terminal.press("M-l");
	await terminal.sees(/Todos \(0\/999\) · 发布.*\n› ◐ #500 任务 500 ⛓ #1\n.* {2}细节.*space tick/s);
	reorder.release();
	await terminal.sees(/↕ 501\/999.*#501 任务 501\n› ◐ #500/s);
	return {
		/** Presses these keys, and waits until the screen shows what is expected. */
		press(keys, expected) {
			terminal.press(...keys);
			return terminal.sees(expected);
		},
		/** Closes the board and lets the model go on. Returns what the model is then told of the person's edits. */
		async closeAndGetNote() {
			terminal.press("Escape");
			await terminal.sees(/└─ \+\d+ more/);
			carryOn.release();
			await until(() => sandbox.model.requests.length === 4);
			return notesIn(sandbox.model.requests[3])[0];
		},
	};
}

for (const size of SIZES) {
	const at = `at ${size.columns}×${size.rows}`;

	test(`[slow] ${at} the board shows details, pages, filters and lists its keys`, needsTmux, async (t) => {
		const { press } = await boardWhileModelWorks(t, size);
		await press(["Enter"], /─\n› ◐ #500.*\n {2}细节\n {2}Owner: 小王\n/);
		await press(["Escape"], /#501 任务 501\n› ◐ #500/);
		await press(["Home", "PageDown", "Home"], /构建\n› ○ #1 /);
		await press(["/", "小王", "Enter"], /↕ 1\/1 \/小王.*› ◐ #500/s);
		await press(["Escape"], /↕ 501\/999.*› ◐ #500/s);
		await press(["?", "?", "?"], /u undo/);
	});

	test(`[slow] ${at} the board ticks, starts, drops and answers tasks, and undoes each`, needsTmux, async (t) => {
		const { press, closeAndGetNote } = await boardWhileModelWorks(t, size);
		await press(["Space"], /› ✓ #500/);
		await press(["Space"], /› ○ #500/);
		await press(["Down", "s"], /› ◐ #502/);
		await press(["w", "等批准", "Enter"], /› ◷ #502 任务 502 \(waiting: 等批准\)/);
		await press(["d"], /› ✗ #502/);
		await press(["s"], /#502 is deleted/);
		await press(["u"], /› ◷ #502.*waiting/);
		await press(["A", "好", "Enter"], /› ○ #502 任务 502\n/);
		await press(["u"], /› ◷ #502/);
		assert.match(await closeAndGetNote(), /#500 任务 500 .*\nparked #502 任务 502 \(now waiting: 等批准\)/);
	});

	test(`[slow] ${at} the board rewords, annotates and moves a task`, needsTmux, async (t) => {
		const { press, closeAndGetNote } = await boardWhileModelWorks(t, size);
		await press(["Down", "e"], /edit #502: 任务 502/);
		await press(["改", "Enter"], /› ○ #502 任务 502改/);
		await press(["n", "小心", "Enter"], /\n {2}小心/);
		await press(["K"], /↕ 501\/999.*› ○ #502/s);
		await press(["S-Down"], /↕ 502\/999.*› ○ #502/s);
		assert.match(await closeAndGetNote(), /\nrenamed, noted, moved #502 任务 502改 \| note: 小心/);
	});

	test(
		`[slow] ${at} the board adds and describes a task, and keeps what was typed if it is refused`,
		needsTmux,
		async (t) => {
			const { press, closeAndGetNote } = await boardWhileModelWorks(t, size);
			await press(["a", "新任务", "Enter"], /↕ 502\/1000.*› ○ #1000 新任务/s);
			await press(["E", "甲", "C-j", "乙", "Enter"], /\n {2}甲/);
			await press(["E"], /description #1000:\n─+\n甲\n乙/);
			await press(["BSpace", "丙", "Enter"], /space tick/);
			await press(["a", "太多", "Enter"], /at most 1,000 tasks.*add: 太多/s);
			await press(["Escape"], /space tick/);
			assert.match(await closeAndGetNote(), /\nadded #1000 新任务.*description: 甲 丙/);
		},
	);

	test(
		`[slow] ${at} the overlay keeps to a third, cuts active and waiting tasks last, and collapses to a line`,
		needsTmux,
		async (t) => {
			const sandbox = await createSandbox(t);
			const terminal = await startTerminal(sandbox, { ...size, ready });
			sandbox.model.script(todo({ tasks: subjects(1000, "编写解析器并且补充全部的单元测试和文档") }), "Finished");
			terminal.enter("go");
			await terminal.sees(/todo \+ 1000 tasks|Finished/);
			const overlay = () => /^● Todos.*?\n\n/ms.exec(terminal.screen())[0].split("\n").slice(0, -1);
			terminal.enter("/todos wait 900");
			await terminal.sees(/─ ◷ #900 /);
			terminal.enter("/todos start 990");
			await terminal.sees(/─ ◐ #990 /);
			assert.equal(overlay().length, size.rows / 3);
			terminal.enter("/todos start 991-999");
			await terminal.sees(
				size.rows > 12
					? /\+995 more \(5 in progress, 1 waiting, 989 pending\)/
					: /\+999 more \(9 in progress, 1 waiting/,
			);
			terminal.enter("/todos toggle");
			await terminal.sees(/^● .*0\/1000\)? ◐ #990.*… {2}ctrl\+shift\+t to expand\n─/m);
			terminal.enter("/todos move 5 top");
			await terminal.sees(/\/todos Moved #5/);
			terminal.enter("/todos 5");
			await terminal.sees(/5\s+\(pending\)/);
		},
	);
}

test("[slow] the board follows Pi's keybindings", needsTmux, async (t) => {
	const sandbox = await createSandbox(t);
	sandbox.write("agent/keybindings.json", { "tui.select.down": "ctrl+n", "tui.select.cancel": "ctrl+g" });
	const terminal = await startTerminal(sandbox, SIZES[0]);
	sandbox.model.script(todo({ tasks: ["A", "B"] }), "Finished");
	terminal.enter("go");
	await terminal.sees(/Finished/);
	terminal.press("M-l");
	await terminal.sees(/› ○ #1 A.*↑ ctrl\+n select.*ctrl\+g close/s);
	terminal.press("C-n");
	await terminal.sees(/› ○ #2 B/);
	terminal.press("C-g");
	await terminal.loses(/space tick/);
});

test("[slow] the board closes when its session is replaced, and opens again in the next", needsTmux, async (t) => {
	const sandbox = await createSandbox(t, { config: { boardKey: "alt+j" } });
	const replacer = sandbox.write(
		"replacer.ts",
		`export default (pi) => pi.registerCommand("arm", { handler: async (_, ctx) => {
			ctx.ui.notify("Armed");
			pi.events.on("rpiv-todo:changed", () => setTimeout(() => ctx.newSession()));
		} });`,
	);
	const terminal = await startTerminal(sandbox, {
		...SIZES[0],
		command: [process.execPath, PI_CLI, "-e", ROOT, "-e", replacer],
	});
	terminal.enter("/todos add A");
	await terminal.sees(/○ #1 A/);
	terminal.enter("/arm");
	await terminal.sees(/Armed/);
	terminal.enter("/todos board");
	await terminal.sees(/› ○ #1 A/);
	terminal.press("s");
	await terminal.loses(/space tick/);
	await terminal.sees(/\/todos carry/);
	terminal.press("M-j");
	await terminal.sees(/No tasks yet/);
	terminal.press("Escape");
	await terminal.loses(/No tasks yet/);
	terminal.enter("/todos carry");
	await terminal.sees(/└─ ◐ #1 A/);
	assert.doesNotMatch(terminal.screen(), /error|stale/i);
});

test(
	"[slow] cards expand, a person's edits stay in the transcript after a reload, and copy reaches the clipboard",
	needsTmux,
	async (t) => {
		const sandbox = await createSandbox(t);
		Object.assign(sandbox.env, { DISPLAY: "", WAYLAND_DISPLAY: "" });
		const terminal = await startTerminal(sandbox, SIZES[0]);
		terminal.tmux("set", "-g", "set-clipboard", "on");
		sandbox.model.script(todo({ subject: "解析", description: "细节" }), "Finished");
		terminal.enter("go");
		await terminal.sees(/todo \+ ○ #1 解析\n\n.*Finished/s);
		terminal.press("C-o");
		await terminal.sees(/todo \+ ○ #1 解析\n +○ #1 解析\n +细节/);
		terminal.press("C-o");
		terminal.enter("/todos done 1");
		await terminal.sees(/\/todos Completed #1 解析/);
		terminal.enter("/reload");
		await terminal.sees(/\/todos Completed #1 解析.*Reloaded/s);
		terminal.enter("/todos copy");
		await terminal.sees(/Asked the terminal to copy this:\n - \[x\] 解析/);
		assert.equal(terminal.tmux("show-buffer"), "- [x] 解析  \n  细节");
	},
);

test("[slow] the board starts and stops a run, and the overlay shows that one is on", needsTmux, async (t) => {
	const sandbox = await createSandbox(t);
	const terminal = await startTerminal(sandbox, SIZES[0]);
	sandbox.write("project/TODO.md", "- [ ] A\n  - [ ] B\n");
	const reply = held("stop");
	sandbox.model.script(reply);
	terminal.enter("/todos sync");
	await terminal.sees(/Linked to TODO.md/);
	terminal.press("M-l");
	await terminal.sees(/ {2}○ #1 A ⛓ #2\n› {3}○ #2 B/);
	terminal.press("R");
	await terminal.sees(/▶ running.*space tick/s);
	terminal.press("q");
	await terminal.sees(/● Todos \(0\/2\) ▶ running\n├─/);
	terminal.press("M-l");
	await terminal.sees(/space tick/);
	terminal.press("R");
	await terminal.sees(/you turned it off/);
	await terminal.loses(/▶ running/);
	reply.release();
});

test("[slow] at 80×24 the board keeps the question in view while it asks for the answer", needsTmux, async (t) => {
	const sandbox = await createSandbox(t);
	const question = `Should we ${"keep the old tables, and ".repeat(12)}use eu-west-1?`;
	const description = subjects(9, "  Detail").join("\n");
	sandbox.write(
		"project/TODO.md",
		`- [ ] Deploy *(waiting: ${question})*\n${description}\n${subjects(40, "- [x] Old").join("\n")}\n`,
	);
	const terminal = await startTerminal(sandbox, { ...SIZES[0], ready });
	terminal.enter("/todos sync");
	await terminal.sees(/Linked to/);
	terminal.press("M-l");
	await terminal.sees(/› ◷ #1 Deploy/);
	terminal.press("A");
	await terminal.sees(/\nShould we keep.*use\seu-west-1\?\nanswer #1:/s);
});

test(
	"[slow] the first u names a change that is not the person's, and the second takes it back",
	needsTmux,
	async (t) => {
		const sandbox = await createSandbox(t);
		const terminal = await startTerminal(sandbox, { ...SIZES[0], ready });
		const completion = held(todo({ id: 1, status: "completed" }));
		sandbox.model.script(todo({ tasks: ["A", "B"] }), completion, "Finished");
		terminal.enter("go");
		await terminal.sees(/#2 B/);
		terminal.enter("/todos board");
		await terminal.sees(/› ○ #1/);
		terminal.press("Down", "d");
		await terminal.sees(/› ✗ #2/);
		completion.release();
		await terminal.sees(/ {2}✓ #1 A/);
		for (const [key, screen] of [
			["u", /✓ #1 A.*not yours\. Press u again to take it back: #1 A \(completed →\s+pending\)/s],
			["Up", /› ✓ #1 A/],
			["u", /› ✓ #1 A.*not yours/s],
			["u", /› ○ #1 A.*Took back the model's change/s],
			["u", /○ #2 B.*Took back your change \(rm\)/s],
		]) {
			terminal.press(key);
			await terminal.sees(screen);
		}
	},
);
