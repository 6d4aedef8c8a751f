import assert from "node:assert/strict";
import { linkSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createEventBus } from "@earendil-works/pi-coding-agent";
import { linked } from "../support/linked.ts";
import { call, finish, notesIn, todo } from "../support/model.ts";
import { createSandbox } from "../support/sandbox.ts";
import { openSession, reopen } from "../support/sdk.ts";
import { subjects } from "../support/tasks.ts";

const PLAN =
	"\ufeff# Plan\r\n\r\n* [X] Old\r\n* [~] **A** <!-- id:7 -->\r\n\t* [ ] B\r\n\t  why\r\n* [ ]* C\r\n\r\nFooter";

test("each change alters only its own line, and undo restores every byte", async (t) => {
	const { host, said, read, confirmation } = await linked(t, PLAN);
	assert.deepEqual([confirmation, read()], ["Linked to TODO.md. Tasks: 4 (1 completed, 3 pending)", PLAN]);
	const edits = {
		"done 2": ["[~]", "[X]"],
		"reopen 1": ["[X]", "[ ]"],
		"start 3": ["", ""],
		"note 3 mine": ["why\r\n", "why\r\n\t  mine\r\n"],
		"wait 2 ask `me`": ["**A**", "**A** *(waiting: ask `me`)*"],
		"rm 4": ["[ ]* C", "[X]* ~~C~~ *(dropped)*"],
		"edit 3 Lint app/**/*.ts": ["] B", "] Lint app/**/*.ts"],
		"add D": ["C\r\n", "C\r\n* [ ] D\r\n"],
		"add - [ ] D\n  - [x] E\n    more": ["C\r\n", "C\r\n* [ ] D\r\n  * [X] E\r\n    more\r\n"],
		clear: ["", ""],
	};
	for (const [input, [from, to]] of Object.entries(edits)) {
		await said(input);
		assert.equal(read(), PLAN.replace(from, to), input);
		await said("undo");
		assert.equal(read(), PLAN, `undo ${input}`);
	}
	await said("undo");
	assert.deepEqual([read(), host.tasks(), await said("sync off")], [PLAN, [], "No file is linked."]);
});

test("the model's ticks are written, its own tasks are not, and it can neither drop, reword nor clear the file's", async (t) => {
	const { sandbox, host, read, states } = await linked(t, "- [ ] A\n- [ ] B\n- [ ] C\n");
	await host.run(
		todo({ subject: "Mine" }),
		todo({ action: "update", id: 1, subject: "Easier", status: "completed" }),
		todo({ action: "delete", id: 2, reason: "too hard" }),
		todo({ tasks: [{ id: 3, status: "skipped" }] }),
		todo({ action: "clear" }),
	);
	assert.equal(read(), "- [x] A\n- [ ] B *(waiting: too hard)*\n- [ ] C *(waiting: the model would drop it)*\n");
	assert.deepEqual(states(), ["#1 A: completed", "#2 B: waiting", "#3 C: waiting"]);
	const [, reworded, dropped, , cleared] = host.texts();
	assert.match(
		reworded,
		/Only the user can reword a task of TODO.md; the subject stays. If the user asked for that, edit the file$/,
	);
	assert.match(
		dropped,
		/^Updated #2 \(pending → waiting\).*Only the user can drop a task of TODO.md, so it waits for them. If the user asked for that, edit the file$/s,
	);
	assert.equal(cleared, "Cleared 1 tasks\nKept the tasks of TODO.md; new tasks start at #5");
	assert.match(
		notesIn(sandbox.model.requests[0])[0],
		/^The todo list follows TODO.md;.*\nOpen todo tasks:\n#1 A\n#2 B\n#3 C$/,
	);
});

test("hand edits are one change, keep ids, and reach the model as the file's", async (t) => {
	const { host, path, states, note } = await linked(
		t,
		"- [x] Alpha\n- [ ] Beta\n- [ ] Gamma\n- [ ] Delta\n- [ ] Last\n",
	);
	await host.run("ok");
	const edited = "- [ ] Last\n- [ ] Alpha\n- [x] Beta\n- [ ] Gamma rays\n";
	writeFileSync(path, `${edited}`.replace("- [x] Beta", "- [ ] New\n- [x] Beta"));
	await host.run("ok");
	assert.deepEqual(states(), [
		"#5 Last: pending",
		"#1 Alpha: pending",
		"#6 New: pending",
		"#2 Beta: completed",
		"#3 Gamma rays: pending",
	]);
	assert.deepEqual(note().split("\n").slice(0, 6), [
		"The linked file changed, and the todo list with it:",
		"reopened #1 Alpha (now pending)",
		"completed #2 Beta (now completed)",
		"renamed #3 Gamma rays",
		"moved #5 Last",
		"added #6 New (now pending)",
	]);
	assert.match(note(), /\nremoved #4 \(now gone\)\n/);
});

test("an edit made while the model writes is kept, as are its edit tool's and another session's", async (t) => {
	const { sandbox, host, read, edit, states } = await linked(t, "- [ ] A\n- [ ] B\n- [ ] C\n- [ ] D\n");
	const other = await openSession(sandbox);
	await other.type("/todos sync");
	await host.run(async () => {
		await other.type("/todos done 4");
		edit("[ ] C", "[x] C");
		return [
			call("edit", { path: "TODO.md", edits: [{ oldText: "] B", newText: "] Bee" }] }),
			todo({ id: 1, status: "done" }),
		];
	});
	assert.equal(read(), "- [x] A\n- [ ] Bee\n- [x] C\n- [x] D\n");
	assert.deepEqual(states(), ["#1 A: completed", "#2 Bee: pending", "#3 C: completed", "#4 D: completed"]);
});

test("the link outlasts a restart, /tree writes nothing, and sync off ends it", async (t) => {
	const { sandbox, host, read, edit } = await linked(t, "- [ ] A\n- [ ] B\n- [ ] C\n");
	await host.run("ok");
	const start = host.sessionManager.getLeafId();
	edit("[ ] B", "[x] B");
	const later = await reopen(sandbox, host);
	await later.type("/todos done 1");
	await later.session.navigateTree(start);
	await later.run("ok");
	assert.deepEqual([read(), later.frames.at(-1)[0]], ["- [x] A\n- [x] B\n- [ ] C\n", "● Todos (2/3)"]);
	for (const input of ["sync off", "done 3"]) await later.type(`/todos ${input}`);
	assert.match(read(), /\[ \] C/);
});

test("symbolic and hard links stay links", async (t) => {
	const { sandbox, path, said, read } = await linked(t, "- [ ] A\n- [ ] B\n");
	symlinkSync("TODO.md", join(sandbox.cwd, "soft.md"));
	for (const input of ["sync soft.md", "done 1"]) await said(input);
	linkSync(path, join(sandbox.cwd, "hard.md"));
	for (const input of ["sync hard.md", "done 2"]) await said(input);
	assert.deepEqual([read(), readlinkSync(join(sandbox.cwd, "soft.md"))], ["- [x] A\n- [x] B\n", "TODO.md"]);
});

test("a task that is a heading gets a box when it is ticked, and loses it when it is reopened", async (t) => {
	const text = "### Task 1: Parser\n- Create: parse.js\n\n### Task 2: Printer\n- Create: print.js\n";
	const { said, read } = await linked(t, text);
	await said("done 1");
	assert.equal(read(), text.replace("### ", "### [x] "));
	for (const input of ["reopen 1", "add Docs"]) await said(input);
	assert.equal(read(), `${text}\n### [ ] Docs\n`);
});

test("linking takes over the list's namesakes, on the file's word", async (t) => {
	const list = [
		{ subject: "A", status: "completed" },
		"Own",
		{ subject: "B", status: "in_progress", description: "mine" },
	];
	const { host, read, said, states } = await linked(t, "- [ ] A\n- [ ] B\n  theirs\n", { list });
	assert.deepEqual(
		[states(), host.tasks()[2].description],
		[["#1 A: pending", "#2 Own: pending", "#3 B: in_progress"], "theirs\nmine"],
	);
	await said("export");
	await said("done 2");
	assert.match(read(), /^- \[ \] A\n- \[ \] B\n {2}theirs\n\n<!--.*- \[x\] Own\n/s);
	assert.equal(host.tasks().length, 3);
});

test("[slow] a long file is its own backlog, and the person sees all of it", async (t) => {
	const { sandbox, host, said, read, edit } = await linked(t, `${subjects(1500, "- [ ] Step").join("\n")}\n`);
	const ids = () => host.tasks().map(({ id }) => id);
	assert.deepEqual(
		[ids().length, host.frames.at(-1)[0], host.frames.at(-1).at(-1)],
		[50, "● Todos (0/1500)", "└─ +1490 more (1490 pending)"],
	);
	await host.run(...subjects(60).map((_, index) => todo({ id: index + 1, status: "done", next: index + 2 })));
	assert.deepEqual([ids()[0], ids().at(-1), host.frames.at(-1)[0]], [41, 110, "● Todos (60/1500)"]);
	assert.match((await host.todo({ action: "list" })).text, /\n\+1390 more open in the file.*\n\+40 archived/);
	edit("[x] Step 5\n", "[ ] Step 5\n");
	for (const input of ["done 1400", "move 900 top", "add Last"]) await said(input);
	assert.deepEqual([ids().slice(0, 2).sort(), ids().includes(1501)], [[5, 900], false]);
	assert.match(read(), /\[x\] Step 1400\n.*Step 1500\n- \[ \] Last\n$/s);
	const later = await reopen(sandbox, host);
	assert.deepEqual(later.frames, [host.frames.at(-1)]);
	assert.equal((await later.type("/todos 1200")).message, "#1200 Step 1200 (pending)");
});

test("an empty /todos mentions sync in the terminal alone, and only beside a TODO.md", async (t) => {
	const sandbox = await createSandbox(t);
	const mentions = async (mode) =>
		/\/todos sync/.test((await (await openSession(sandbox, { mode })).type("/todos")).message);
	assert.equal(await mentions("tui"), false);
	sandbox.write("project/TODO.md", "- [ ] A");
	assert.deepEqual([await mentions("tui"), await mentions("rpc")], [true, false]);
});

test("an answer keeps its question, in the list and in the file, and undo takes both out", async (t) => {
	const text = "- [ ] A *(waiting: which port?)*\n  Why\n- [ ] B\n";
	const { sandbox, host, said, read } = await linked(t, text);
	assert.deepEqual(
		[await said("answer 2 yes"), await said("answer 1 8080")],
		[
			"#2 is not waiting. /todos note adds to its description.",
			"Answered #1 A · Nothing has been started. Ask the model to go on, or type /todos run.",
		],
	);
	assert.equal(read(), "- [ ] A\n  Why\n  Question: which port?\n  Answer: 8080\n- [ ] B\n");
	const next = await openSession(sandbox);
	await next.type("/todos sync");
	const description = "Why\nQuestion: which port?\nAnswer: 8080";
	for (const each of [host, next])
		assert.deepEqual(each.tasks()[0], { id: 1, subject: "A", status: "pending", description });
	await said("undo");
	assert.deepEqual([read(), host.tasks()[0].description], [text, "Why"]);
});

test("a clear that leaves the file's tasks leaves their ids valid", async (t) => {
	const eventBus = createEventBus();
	const { host, read } = await linked(t, "- [ ] A\n- [ ] B\n", { eventBus });
	const request = { sessionId: host.session.sessionId, args: { action: "clear" } };
	const clearFromOutside = () => new Promise((reply) => eventBus.emit("rpiv-todo:call", { ...request, reply }));
	await host.run(
		todo({ subject: "Mine" }),
		() => clearFromOutside().then(() => todo({ id: 1, status: "done" })),
		todo({ subject: "Mine too" }),
		[todo({ action: "clear" }), todo({ id: 2, status: "done" })],
	);
	assert.equal(read(), "- [x] A\n- [x] B\n");
});

test("a leading @ is part of the name if that file or folder exists", async (t) => {
	const { sandbox, said } = await linked(t, "- [ ] A\n");
	for (const name of ["@team/plan.md", "team/plan.md", "@own.md", "plain.md"])
		sandbox.write(`project/${name}`, "- [ ] A\n");
	assert.match(await said("sync @team/plan.md"), /^Linked to @team\/plan.md/);
	assert.match(await said("sync @own.md"), /^Linked to @own.md/);
	assert.match(await said("sync @plain.md"), /^Linked to plain.md/);
	assert.match(await said("export @team/new.md"), /^Wrote the list to @team\/new.md/);
});

test("a box that is cut, and later pasted under another heading, gets its task back whole", async (t) => {
	const { sandbox, host, path, said } = await linked(t, "## Now\n- [ ] A\n- [ ] B\n- [ ] C\n## Later\n- [ ] D\n");
	await host.run([
		todo({ id: 2, status: "in_progress", description: "Found the cause", owner: "me", addBlockedBy: [1] }),
		todo({ id: 3, addBlockedBy: [2] }),
	]);
	const [, cut, blocked] = host.tasks();
	writeFileSync(path, "## Now\n- [ ] A\n- [ ] C\n## Later\n- [ ] D\n");
	await said("list");
	assert.equal(host.tasks().length, 3);
	writeFileSync(path, "## Now\n- [ ] A\n- [ ] C\n## Later\n- [ ] D\n- [ ] B\n");
	const resumed = await reopen(sandbox, host);
	await resumed.type("/todos");
	const metadata = { "rpiv-todo-lean": { phase: "Later" } };
	assert.deepEqual([resumed.tasks()[3], resumed.tasks()[1]], [{ ...cut, metadata }, blocked]);
});

test("after a switch to another branch's plan and back, every task is itself again", async (t) => {
	const text = "- [ ] Parent\n  - [x] Child\n- [ ] Other\n";
	const { host, path, said } = await linked(t, text);
	await said("start 3");
	const before = host.tasks();
	for (const each of ["- [ ] Unrelated work\n", text]) {
		writeFileSync(path, each);
		await said("list");
	}
	assert.deepEqual(host.tasks(), before);
});

for (const command of ["sync PLAN.md", "run PLAN.md"]) {
	test(`${command} names a tick that the file takes back`, async (t) => {
		const host = await openSession(await createSandbox(t), { list: ["A", "B"] });
		assert.match((await host.type("/todos sync PLAN.md")).message, /no file .*\/todos export PLAN.md$/);
		for (const input of ["export PLAN.md", "done 1", command]) await host.type(`/todos ${input}`);
		await host.session.waitForIdle();
		assert.match(
			host.entries().find(({ op }) => op === "sync").said,
			/ · Changed to match the file: #1 A \(pending\)$/,
		);
	});
}

test("linking in mid-plan keeps the finished tasks in the count", async (t) => {
	const list = [{ subject: "Done", status: "completed" }, "Open"];
	const { host } = await linked(t, "- [ ] A\n- [ ] B\n- [ ] C\n", { list });
	assert.equal(host.frames.at(-1)[0], "● Todos (1/5)");
});

test("add names the heading under which the file gets the task", async (t) => {
	const { said } = await linked(t, "# Plan\n## Now\n- [ ] A\n## Someday\n- [ ] B\n");
	assert.equal(await said("add Urgent"), 'Added #3: Urgent · Written to TODO.md, under "Someday"');
});

test("a file that is past a limit is refused in words, with the line at fault", async (t) => {
	const long = `- [ ] A\n- [ ] B\n  ${"word ".repeat(4000)}\n`;
	const { sandbox, said, confirmation } = await linked(t, long);
	const refusal = "The task on line 2 is too large. A description can have at most 16 KB.";
	assert.deepEqual([confirmation, await said("import")], [refusal, refusal]);
	sandbox.write("project/TODO.md", "- [ ] A\n".repeat(5001));
	assert.match(await said("sync"), /^A checklist can have at most 5,000 tasks/);
});

test("the model is told once in a plan that its tasks are not the file's, and that a rewording did not happen", async (t) => {
	const { host } = await linked(t, "- [ ] A\n");
	await host.run(
		todo({ subject: "Own" }),
		todo({ subject: "Own too" }),
		todo({ action: "update", id: 1, subject: "Z" }),
	);
	assert.deepEqual(host.texts(), [
		"Created #2: Own (pending)\nTasks that you create are for this session only. To keep one, edit TODO.md instead",
		"Created #3: Own too (pending)",
		"No change: #1\nOnly the user can reword a task of TODO.md; the subject stays. If the user asked for that, edit the file",
	]);
});

test("a check that the file brings is named once, before it runs", async (t) => {
	const { host, edit } = await linked(t, "- [ ] A\n  check: `true`\n- [ ] B\n");
	edit("`true`", "`echo new`");
	await host.run(() => (host.notices.at(-1).level === "warning" ? finish(1) : "Not named"));
	const warnings = host.notices.filter(({ level }) => level === "warning").map(({ message }) => message);
	assert.deepEqual(warnings, ["TODO.md brings checks, which run when the model completes their task: #1 `echo new`"]);
	assert.match(host.texts()[0], /passed the check `echo new`/);
});
