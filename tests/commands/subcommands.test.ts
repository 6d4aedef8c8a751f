import assert from "node:assert/strict";
import { test } from "node:test";
import { inProject } from "../support/project.ts";
import { startRpc } from "../support/rpc.ts";
import { createSandbox, UPSTREAM } from "../support/sandbox.ts";
import { onDisk, openSession, reopen } from "../support/sdk.ts";
import { stateOf, subjects } from "../support/tasks.ts";

test("every subcommand works over stock RPC, with no model turn and no dialog", async (t) => {
	const sandbox = await createSandbox(t);
	const pi = await startRpc(sandbox);
	const dialogue = [
		["toggle", "There is no overlay to collapse.", undefined],
		["add Ａ  $& {id}", "Added #1: Ａ  $& {id}", "○ Ａ  $& {id}"],
		["  EDIT  #1   A ", "Renamed #1: A", "○ A"],
		["Add\u3000B", "Added #2: B", "○ A|○ B"],
		["start 1", "Started #1 A", "◐ A|○ B"],
		["done 1-2", "Completed #1 A, #2 B", "✓ A|✓ B"],
		["done 1", "Nothing changed.", "✓ A|✓ B"],
		["reopen 2", "Reopened #2 B", "✓ A|○ B"],
		["toggle", undefined, "ctrl+shift+t to expand"],
		["toggle", undefined, "✓ A|○ B"],
		["clear Done", "Dropped the finished tasks. Removed: #1 A", "○ B"],
		["rm 2", "Deleted #2 B", undefined],
		["undo", "Took back your change (rm): #2 B", "○ B"],
		["clear", "Emptied the list. /todos undo brings it back. Removed: #2 B", undefined],
	];
	for (const [input, notice, rows] of dialogue) {
		assert.equal((await pi.type(`/todos ${input}`))?.message, notice);
		assert.equal(
			pi
				.frames()
				.at(-1)
				?.slice(1)
				.map((row) => row.slice(3))
				.join("|"),
			rows,
			input,
		);
	}
	const help = (await pi.type("/todos help")).message;
	assert.match(help, /^\/todos board .*\(alt\+l\)\n/);
	assert.match(help, /\nMore for tasks: start, .*\nUnattended work: check, run, report\n/s);
	assert.ok(help.split("\n").length <= 12);
	assert.equal((await pi.type("/todos help edit")).message, "/todos edit ID TEXT\nChange a task's subject");
	assert.match((await pi.type("/todos help run")).message, /\n--commit +Make one git commit for each task\n/);
	assert.deepEqual(sandbox.model.requests, []);
	assert.deepEqual(new Set(pi.events.flatMap((event) => event.method ?? [])), new Set(["notify", "setWidget"]));
	assert.deepEqual(pi.errors(), []);
});

test("a bare /todos prints what upstream prints", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await onDisk(sandbox);
	const empty = await host.type("/todos");
	await host.todo({
		tasks: [
			{ subject: "A", status: "done" },
			{ subject: "B", status: "active", activeForm: "doing" },
			{ subject: "C", blockedBy: [2] },
		],
	});
	const theirs = { extensions: [UPSTREAM] };
	assert.equal(empty.message, (await (await openSession(sandbox, theirs)).type("/todos")).message);
	const upstream = await reopen(sandbox, host, theirs);
	const { message } = await host.type("/todos  ");
	assert.match(message, /#3 C/);
	assert.equal(message, (await upstream.type("/todos")).message);
});

test("ids are read as people type them", async (t) => {
	const sandbox = await createSandbox(t);
	for (const ids of ["2 3 4", "2,3 ,  4,", "#2-#4", "2 - 4", "２，３、＃４", "２－４", "2–3 4 2"]) {
		const host = await openSession(sandbox, { list: subjects(5) });
		await host.type(`/todos done ${ids}`);
		assert.deepEqual(host.tasks().map(stateOf), ["pending", "completed", "completed", "completed", "pending"], ids);
		assert.equal(host.entries().length, 2);
	}
});

test("ids end where text begins, and a number that could be either is refused", async (t) => {
	const sandbox = await createSandbox(t);
	const answers = {
		"wait 2, 3 blocked": "Waiting: #2 Task 2, #3 Task 3 (blocked)",
		"wait ２，＃３ 等批准": "Waiting: #2 Task 2, #3 Task 3 (等批准)",
		"wait 2 - 3 blocked": "Waiting: #2 Task 2, #3 Task 3 (blocked)",
		"wait 2 3": "Waiting: #2 Task 2, #3 Task 3",
		"wait 2, blocked": "Waiting: #2 Task 2 (blocked)",
		"wait 2: 3 days": "Waiting: #2 Task 2 (3 days)",
		"wait 2 30 days": "Waiting: #2 Task 2 (30 days)",
		"wait 2 3 blocked": 'Is 3 a task or part of the reason? Write "2, 3 …" or "2: 3 …".',
		"note 2, 3 careful": "Usage: /todos note ID TEXT",
		"edit 2, 3 Same": "Usage: /todos edit ID TEXT",
		"edit 2 3 retries": "Renamed #2: 3 retries",
	};
	for (const [input, answer] of Object.entries(answers)) {
		const host = await openSession(sandbox, { list: subjects(3) });
		assert.equal((await host.type(`/todos ${input}`)).message, answer);
	}
});

test("a bad command names its cause and changes nothing", async (t) => {
	const list = ["A", { subject: "B", status: "completed" }, { subject: "C", status: "deleted" }];
	const host = await openSession(await createSandbox(t), { list });
	const causes = {
		"done 1 9": "no task #9",
		"rm 1-999999999999": "no task #3",
		"done 1 two": '"two"',
		"done 2-1": '"2-1"',
		"done 1.5": '"1.5"',
		"done -1": '"-1"',
		"start 1 2": "/todos reopen 2",
		"wait 2": "/todos reopen 2",
		constructor: '/todos has no "constructor". /todos help lists',
		"dne 1": '/todos has no "dne". Did you mean /todos done?',
		rnu: '/todos has no "rnu". Did you mean /todos run?',
		"help snyc": '/todos has no "snyc". Did you mean /todos sync?',
		...Object.fromEntries(["drop", "delete", "Remove"].map((alias) => [alias, "Usage: /todos rm IDS"])),
		"move 1": "Usage: /todos move IDS top|bottom",
		"move 1 before 1": "#1 cannot move next to itself",
		"move 1 after 9": "no task #9",
		"note 1": "Usage: /todos note ID TEXT",
		[`note 1 ${"x".repeat(16_385)}`]: "16 KB",
		[`wait 1 ${"x".repeat(2001)}`]: "A reason, a check or a phase can have at most 2,000",
		"add \u200b": "Usage: /todos add TEXT",
		"9": "no task #9",
		"run --fast": "Usage: /todos run [FILE|off]",
		done: "Usage: /todos done IDS",
		add: "Usage: /todos add TEXT",
		"add \u001b[0m": "Usage: /todos add TEXT",
		"edit 1": "Usage: /todos edit ID TEXT",
		"edit 1-2 X": "Usage: /todos edit ID TEXT",
		"clear 1": "Usage: /todos clear [done]",
		"undo 2": "Usage: /todos undo",
		[`add ${"x".repeat(2001)}`]: "2,000 characters",
		[`edit 1 ${"x".repeat(2001)}`]: "2,000 characters",
	};
	for (const [input, cause] of Object.entries(causes)) {
		const { message, level } = await host.type(`/todos ${input}`);
		assert.ok(level === "error" && message.includes(cause), `${input}: ${message}`);
	}
	assert.equal(host.entries().length, 1);
});

test("a full list refuses /todos add", async (t) => {
	const host = await openSession(await createSandbox(t), { list: subjects(1000) });
	assert.match((await host.type("/todos add X")).message, /1,000 tasks/);
});

test("clear done leaves no dangling blocker and reuses no id", async (t) => {
	const list = ["A", "B", { subject: "C", blockedBy: [1, 2] }, { subject: "D", blockedBy: [1, 5] }, "E"];
	const host = await openSession(await createSandbox(t), { list });
	for (const input of ["done 1", "rm 5", "clear done", "add F"]) await host.type(`/todos ${input}`);
	assert.deepEqual(
		host.tasks().map(({ id, blockedBy }) => [id, blockedBy]),
		[
			[2, undefined],
			[3, [2]],
			[4, undefined],
			[6, undefined],
		],
	);
});

test("undo goes back through the model's and the person's changes, across a restart", async (t) => {
	const sandbox = await createSandbox(t);
	let host = await onDisk(sandbox);
	await host.todo({ tasks: ["A", "B"] });
	await host.type("/todos add C");
	await host.todo({ action: "list" });
	await host.todo({ action: "clear" });
	await host.type("/todos undo");
	await host.type("/todos rm 1");
	host = await reopen(sandbox, host);
	for (let count = 0; count < 3; count++) await host.type("/todos undo");
	assert.deepEqual(
		host.frames.map((frame) =>
			frame
				?.slice(1)
				.map((row) => row.at(-1))
				.join(""),
		),
		["BC", "ABC", "AB", undefined],
	);
	assert.equal((await host.type("/todos undo")).message, "There is nothing to undo.");
});

test("completion offers subcommands, then the ids that fit", async (t) => {
	const list = [
		{ subject: "Old", status: "completed" },
		{ subject: "Now", status: "in_progress" },
		{ id: 12, subject: "Next\n" },
	];
	const { session } = await openSession(await createSandbox(t), { list });
	const complete = session.extensionRunner.getCommand("todos").getArgumentCompletions;
	const offers = {
		"": "board,list,show ,add ,start ,done ,rm ,reopen ,edit ,note ,wait ,answer ,check ,move ,clear,undo,sync,import,export,copy,carry,run,report,toggle,help".split(
			",",
		),
		R: ["rm ", "reopen ", "run", "report"],
		"start ": ["start 12"],
		"DONE ": ["DONE 2", "DONE 12"],
		"done #2, ": ["done #2, 12"],
		"reopen #": ["reopen 1", "reopen 2"],
		"edit ": ["edit 1 ", "edit 2 ", "edit 12 "],
		"edit #12 ": ["edit #12 Next "],
		"move 2 b": ["move 2 bottom", "move 2 before"],
		"move 2 after ": ["move 2 after 1", "move 2 after 12"],
		"run o": ["run off"],
		"clear d": ["clear done"],
	};
	for (const [input, values] of Object.entries(offers)) {
		assert.deepEqual(
			(await complete(input)).map((item) => item.value),
			values,
		);
	}
	for (const input of [
		"undo",
		"done 1",
		"edit 2 N",
		"move 2 top ",
		"move 2 after 1 ",
		"wait 2 ",
		"run ",
		"add ",
		"clear done",
		"what ",
	])
		assert.equal(await complete(input), null);
	assert.deepEqual(await complete("start "), [{ value: "start 12", label: "#12", description: "Next " }]);
});

test("[slow] a person reads, annotates, parks, moves and reopens tasks over RPC", async (t) => {
	const pi = await startRpc(await createSandbox(t));
	const detail = {
		description: "Two\nlines\u001b[2J",
		owner: "me",
		blockedBy: [1],
		phase: "Build",
		metadata: { a: 1 },
	};
	await pi.todo({
		tasks: ["A", { subject: "B", ...detail }, "C", { subject: "D", status: "skipped", reason: "not needed" }],
		status: "active",
	});
	const dialogue = [
		[
			"2",
			'#2 B (pending)\n  Two\n  lines\n  Owner: me\n  Blocked by: #1 A\n  Phase: Build\n  Metadata: {"a":1}',
			"◐1 ○2 ○3",
		],
		["show #4", "#4 D (deleted: not needed)", "◐1 ○2 ○3"],
		["note 3 First", "Added a note to #3 C", "◐1 ○2 ○3"],
		["note 3 Second", "Added a note to #3 C", "◐1 ○2 ○3"],
		["wait 3 the owner", "Waiting: #3 C (the owner)", "◐1 ○2 ○3"],
		["＃３", "#3 C (waiting: the owner)\n  First\n  Second", "◐1 ○2 ○3"],
		["move 3 TOP", "Moved #3 C", "○3 ◐1 ○2"],
		["move 3 top", "Nothing changed.", "○3 ◐1 ○2"],
		["move 2, 3 after 1", "Moved #2 B, #3 C", "◐1 ○2 ○3"],
		["move 1 bottom", "Moved #1 A", "○2 ○3 ◐1"],
		["move 1 before #3", "Moved #1 A", "○2 ◐1 ○3"],
		["undo", "Took back your change (move): #1 A", "○2 ○3 ◐1"],
		["done", "Completed #1 A", "○2 ○3 ✓1"],
		["start 2-3", "Started #2 B, #3 C", "◐2 ◐3 ✓1"],
		["done", "Usage: /todos done IDS", "◐2 ◐3 ✓1"],
		["wait 3", "Waiting: #3 C", "◐2 ○3 ✓1"],
		["reopen 1-4", "Reopened #1 A, #2 B, #3 C, #4 D", "○2 ○3 ○4 ○1"],
		["3 4", "#3 C (pending)\n  First\n  Second\n#4 D (pending)", "○2 ○3 ○4 ○1"],
	];
	for (const [input, notice, rows] of dialogue) {
		assert.equal((await pi.type(`/todos ${input}`)).message, notice);
		assert.equal(
			pi
				.frames()
				.at(-1)
				.slice(1)
				.map((row) => row[3] + row[6])
				.join(" "),
			rows,
			input,
		);
	}
	assert.equal((await pi.type("/todos list")).message, (await pi.type("/todos")).message);
	await pi.todo({ id: 1, status: "done" });
	assert.equal((await pi.type("/todos undo")).message, "Took back the model's change: #1 A (completed → pending)");
});

test("a moved task joins the phase in which it lands, unless a neighbour shares its own", async (t) => {
	const host = await openSession(await createSandbox(t));
	await host.todo({ tasks: [..."AABBC"].map((phase, index) => ({ subject: `T${index}`, phase })) });
	const order = () =>
		host
			.tasks()
			.map(({ id, metadata }) => id + metadata["rpiv-todo-lean"].phase)
			.join(" ");
	for (const [input, expected] of [
		["4 after 2", "1A 2A 4B 3B 5C"],
		["4 before 2", "1A 4A 2A 3B 5C"],
		["5 top", "5A 1A 4A 2A 3B"],
		["1 bottom", "5A 4A 2A 3B 1B"],
	]) {
		await host.type(`/todos move ${input}`);
		assert.equal(order(), expected);
	}
});

test("rm all is refused, and the refusal names the command that does it", async (t) => {
	const { send } = await inProject(t);
	await send("/todos add A");
	for (const words of ["rm all", "drop ALL", "rm *", "rm done"]) {
		const { code, stderr } = await send(`/todos ${words}`);
		assert.deepEqual([code, stderr.includes("type /todos clear.")], [1, true], words);
	}
	assert.match((await send("/todos")).stderr, /#1 A/);
});
