import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { call, finish, promptReminder, textOf, todo } from "../support/model.ts";
import { inProject, inRepository } from "../support/project.ts";
import { createSandbox, UPSTREAM } from "../support/sandbox.ts";
import { onDisk, openSession, reopen } from "../support/sdk.ts";
import { listOf } from "../support/tasks.ts";

const listed = async (host) => (await host.todo({ action: "list" })).text;

test("a session passes to upstream and back with its list, and undo reaches upstream's changes", async (t) => {
	const sandbox = await createSandbox(t);
	const ours = await onDisk(sandbox);
	await ours.todo({ tasks: ["A", "B"], status: "in_progress" });
	await ours.todo({ action: "nonsense" });
	const theirs = await reopen(sandbox, ours, { extensions: [UPSTREAM], ui: false });
	assert.equal(await listed(theirs), "[in_progress] #1 A\n[pending] #2 B");
	await theirs.run(todo({ action: "create", subject: "C" }), todo({ action: "update", id: 2, subject: "" }));
	const back = await reopen(sandbox, theirs);
	assert.equal(await listed(back), "[in_progress] #1 A\n[pending] #2 #2\n[pending] #3 C");
	await back.type("/todos undo");
	assert.equal(await listed(back), "[in_progress] #1 A\n[pending] #2 B\n[pending] #3 C");
});

test("codemode changes survive a restart, whichever side of a direct call they are on", async (t) => {
	const sandbox = await createSandbox(t);
	const calls = [todo({ subject: "Direct" }), call("codemode", { code: 'await tools.todo({ subject: "Scripted" })' })];
	for (const reply of [calls, calls.toReversed()]) {
		const host = await onDisk(sandbox, { codemode: true });
		await host.run(reply);
		const reopened = await reopen(sandbox, host);
		assert.deepEqual(reopened.frames, [host.frames.at(-1)]);
		assert.deepEqual((await listed(reopened)).match(/Direct|Scripted/g).sort(), ["Direct", "Scripted"]);
	}
});

const sampleOfFormat = (format) =>
	readFileSync(join(import.meta.dirname, `../fixtures/session-format-${format}.jsonl`), "utf8");

test("a session in format 1 opens whole, with its undo history and the edits that the model has yet to hear of", async (t) => {
	const sandbox = await createSandbox(t);
	const file = sandbox.write("saved.jsonl", sampleOfFormat(1));
	const host = await openSession(sandbox, { sessionManager: SessionManager.open(file) });
	const detail = { description: "Edge cases", activeForm: "adding tests", owner: "main", metadata: { area: "core" } };
	const { tasks } = listOf([
		{ subject: "Write parser", status: "completed" },
		{ subject: "Add tests", status: "in_progress", blockedBy: [1], ...detail },
		"Ship",
	]);
	assert.deepEqual((await host.todo({ action: "list" })).details.tasks, tasks);
	assert.equal(
		textOf(sandbox.model.requests[0].messages.at(-1)),
		`The user edited the todo list:\nleft unchanged #3 Ship\n${promptReminder("#2 Add tests")}`,
	);
	await host.type("/todos undo");
	assert.deepEqual(host.tasks(), tasks.slice(0, 2));
});

test("a session in format 2 opens whole, with its archive, plan, undo history and unheard edits", async (t) => {
	const sandbox = await createSandbox(t);
	const file = sandbox.write("saved.jsonl", sampleOfFormat(2));
	const host = await openSession(sandbox, { sessionManager: SessionManager.open(file) });
	assert.deepEqual(host.frames, [
		["● Todos (0/3)", "├─ ○ Mine", "├─ ◐ Add tests", "└─ ○ Publish (waiting: owner must approve)"],
	]);
	const lines = [
		"[completed] #1 Write parser",
		"[deleted] #2 Try Rust (too slow)",
		"[pending] #5 Mine",
		"Release:",
		"[in_progress] #3 Add tests",
		"[waiting] #4 Publish (owner must approve)",
	];
	assert.equal((await host.todo({ action: "list", includeDeleted: true })).text, lines.join("\n"));
	assert.match(
		textOf(sandbox.model.requests[0].messages.at(-1)),
		/^The user edited.*\nmoved #5 Mine\n.*order: #5, #3-#4\nTodo reminder/,
	);
	assert.equal((await host.type("/todos undo")).message, "Took back your change (move): #5 Mine");
	assert.equal((await host.type("/todos add Next")).message, "Added #7: Next");
});

test("a session in format 3 opens whole, with its link, its checks, its trim and its interrupted run", async (t) => {
	const sandbox = await createSandbox(t);
	const file = sandbox.write("saved.jsonl", sampleOfFormat(3));
	const text =
		"- [x] Build\n  - [x] Parse\n    check: `true`\n- [ ] Deploy *(waiting: Which region?)*\n- [ ] Announce it\n";
	const path = sandbox.write("project/TODO.md", text);
	const host = await openSession(sandbox, { sessionManager: SessionManager.open(file) });
	assert.deepEqual(host.frames, [
		[
			"● Todos (2/4)",
			"├─ ✓ #1 Build",
			"├─ ✓ #2 Parse",
			"├─ ○ #3 Deploy (waiting: Which region?)",
			"└─ ○ #4 Announce it",
		],
	]);
	assert.match((await host.type("/todos 2")).message, /Check: true/);
	sandbox.model.script(todo({ id: 4, status: "done" }));
	assert.match((await host.type("/todos run")).message, /`test -f TODO.md`/);
	await host.session.waitForIdle();
	const context = sandbox.model.requests[0].messages.map(textOf).join("\n");
	assert.match(context, /trimmed.*The linked file changed.*\nrenamed #4 Announce it/s);
	await host.type("/todos reopen 2");
	assert.equal(
		readFileSync(path, "utf8"),
		text.replace("[ ] Announce", "[x] Announce").replace("[x] Parse", "[~] Parse"),
	);
});

test("a session in format 4 opens whole, with its optional task, its report and its run's terms", async (t) => {
	const text =
		"## Phase 1\n### Core\n- [x] Parse\n- [ ] Deploy\n- [ ] Print tables\n  - [ ]* Fuzz\n## Later\n- [ ] Announce\n";
	const { sandbox, log } = await inRepository(t, text);
	const file = sandbox.write("saved.jsonl", sampleOfFormat(4));
	const host = await openSession(sandbox, { sessionManager: SessionManager.open(file) });
	assert.match(
		host.frames[0].join("\n"),
		/Deploy \(waiting: Which region\?; edits are in git stash .*Fuzz \(optional\)/s,
	);
	assert.match(
		(await host.type("/todos report")).message,
		/^Run ended: .*\n#1 Parse: done, checked · \w{7}, files changed: 1\n/s,
	);
	sandbox.model.script(finish(2), finish(3));
	assert.match(
		(await host.type("/todos run")).message,
		/Kept from the last run: --check `true` --commit --only #1-#4 --wait/,
	);
	await host.session.waitForIdle();
	assert.match(
		host.notices.at(-1).message,
		/^Run ended: all required tasks are done.\n3 of 3 done.*reworded in the file/s,
	);
	assert.deepEqual(log(), ["Deploy", "Print tables"]);
});

test("a session in format 5 opens whole, with its commit, its failure, its report and its commits turned off", async (t) => {
	const label = "*(waiting: `test ! -e bad` failed 3 times; edits are in git stash todo-2-ga35474e7)*";
	const text = `## Phase 1\n- [x] Parse\n## Phase 2\n- [ ] Serve ${label}\n- [ ] Print\n- [ ] Announce\n`;
	const { sandbox, log } = await inRepository(t, text);
	const file = sandbox.write("saved.jsonl", sampleOfFormat(5));
	const host = await openSession(sandbox, { sessionManager: SessionManager.open(file) });
	assert.match((await host.type("/todos show 1")).message, /\n {2}Commit: 43a27db\n/);
	assert.match((await host.type("/todos show 2")).message, /Last failure: `test ! -e bad`\n.*exited with code 1$/s);
	assert.match(
		(await host.type("/todos report")).message,
		/\n#3 Print: cut short, with these files uncommitted: print\n/,
	);
	await host.run(finish(3));
	assert.deepEqual([host.notices.length, log()], [3, []]);
	sandbox.model.script(finish(4));
	assert.match((await host.type("/todos run")).message, /Kept from the last run: --check `test ! -e bad` --commit/);
	await host.session.waitForIdle();
	assert.deepEqual(log(), ["Announce"]);
});

test("a session in format 6 opens whole, with its outcome, its lead, its collapsed overlay and its unwritten note", async (t) => {
	const saved = sampleOfFormat(6);
	const serve = `- [ ] Serve *(waiting: ${/`test ! -e bad` failed 3 times; edits are in git stash [\w-]+/.exec(saved)})*`;
	const text = `- [x] Parse\n${serve}\n- [ ] Print *(waiting: Which paper?)*\n`;
	const { sandbox, read } = await inRepository(t, text);
	const host = await openSession(sandbox, { sessionManager: SessionManager.open(sandbox.write("saved.jsonl", saved)) });
	assert.deepEqual(host.frames, [["● Todos (1/6)", "└─ ctrl+shift+t to expand"]]);
	assert.match(
		(await host.type("/todos report")).message,
		/^Run ended: only waiting.*\n#1 Parse: done, checked · \w{7}.*\n {2}│ Command exited with code 1\n.*logged out once\.$/s,
	);
	assert.equal(read(), `${text}  check: \`true\`\n`);
	assert.match((await host.type("/todos show 3")).message, /\n {2}Both sides\n/);
	assert.match((await host.todo({ id: 4, status: "done" })).text, /\nNext: #5 Change the washer; #6 Open the valve$/);
	assert.match(textOf(sandbox.model.requests[0].messages.at(-1)), /^The user edited.*\nnoted #3 Print \| check: true/);
});

test("a session in format 7 opens whole, and undo takes its writes of the linked file back one by one", async (t) => {
	const saved = sampleOfFormat(7);
	const parse = "Parse\n  Empty lines too.\n- [ ] Serve\n";
	const { sandbox, read } = await inProject(t, `- [x] ${parse}  Port 80\n- [ ] Print\n`);
	const host = await openSession(sandbox, { sessionManager: SessionManager.open(sandbox.write("saved.jsonl", saved)) });
	assert.match((await host.type("/todos show 1")).message, /Empty lines too\.\s+See the lexer/);
	const texts = [];
	for (const _change of ["note", "tick", "description", "add"]) {
		await host.type("/todos undo");
		texts.push(read());
	}
	const unticked = `- [ ] ${parse}- [ ] Print\n`;
	assert.deepEqual(texts, [`- [x] ${parse}- [ ] Print\n`, unticked, unticked, `- [ ] ${parse}`]);
});
