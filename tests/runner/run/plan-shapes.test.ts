import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { finish, todo, USAGE_LIMIT } from "../../support/model.ts";
import { inProject } from "../../support/project.ts";

const finishAll = (count) => Array.from({ length: count }, (_, index) => finish(index + 1));

test("a box that is a task of the linked file stays one, though ticks and marks make it look like a legend", async (t) => {
	const project = await inProject(t, "## Statuses\n- [ ] Done\n- [ ] Blocked\n\n## Afterwards\n- [ ] Release\n");
	await project.send("/todos run tasks.md --only 1", finish(1));
	project.edit("[ ] Blocked", "[/] Blocked");
	const { code, stderr } = await project.send("/todos run", finishAll(3).slice(1));
	assert.deepEqual([code, project.read().match(/\[x\]/g).length], [0, 3], stderr);
});

test("a legend stays one beside a task that has one of its names", async (t) => {
	const legend = "## Legend\n- [ ] Open\n- [x] Done\n\n## Work\n";
	const project = await inProject(t, `${legend}- [ ] Open\n`);
	const { code } = await project.send("/todos run tasks.md", finish(1));
	assert.deepEqual([code, project.read()], [0, `${legend}- [x] Open\n`]);
});

test("a note that begins with the tasks' tag is no task, and a letter that is no tag is a mark", async (t) => {
	const notes = "\n## Notes\n- [P] marks work that can run side by side\n- [Room] says where it is done\n";
	const project = await inProject(t, `- [ ] T001 [P] Lay the floor\n- [R] T002 Paint\n${notes}`);
	const { code } = await project.send("/todos run tasks.md", finishAll(2));
	assert.deepEqual([code, project.read()], [0, `- [x] T001 [P] Lay the floor\n- [x] T002 Paint\n${notes}`]);
});

test("headings that are numbered with a hyphen are tasks", async (t) => {
	const project = await inProject(t, "### Task-001: Hang the door\nUse three hinges.\n\n### Task-002: Fit the lock\n");
	const { code } = await project.send("/todos run tasks.md", finishAll(2));
	assert.equal(code, 0);
	assert.equal(
		project.read(),
		"### [x] Task-001: Hang the door\nUse three hinges.\n\n### [x] Task-002: Fit the lock\n",
	);
	assert.match((await project.send("/todos show Task-001")).stderr, /^#1 .*Use three hinges/s);
});

const PARAGRAPH = "Sand the boards, and then oil them twice. ".repeat(60).trim();

test("an item over the subject's limit is named by its beginning, is described in full, and its line stays", async (t) => {
	const text = `- [ ] Sweep up\n- [ ] ${PARAGRAPH}\n`;
	const project = await inProject(t, text);
	const { code } = await project.send("/todos run tasks.md", finishAll(2));
	const { subject, description } = project.host.tasks()[1];
	assert.deepEqual([code, subject, description], [0, `${PARAGRAPH.slice(0, 199)}…`, PARAGRAPH]);
	assert.equal(project.read(), text.replaceAll("[ ]", "[x]"));

	await project.send("/todos edit 2 Oil the floor");
	assert.equal(project.read(), `- [x] Sweep up\n- [x] Oil the floor\n  ${PARAGRAPH}\n`);
});

test("a heading over that limit does not refuse the file either", async (t) => {
	const project = await inProject(t, `## ${PARAGRAPH}\n- [ ] Sweep up\n`);
	assert.equal((await project.send("/todos run tasks.md", finish(1))).code, 0);
});

test("plain bullets cannot be linked, and the refusal gives the command that takes them", async (t) => {
	const { send } = await inProject(t, "- Buy nails\n- Borrow a ladder\n");
	const { code, stderr } = await send("/todos run tasks.md");
	assert.deepEqual([code, stderr.startsWith("tasks.md has no boxes to tick")], [1, true]);
	assert.match(stderr, /bullets: 2, beginning with "Buy nails"/);
	assert.match((await send(/\/todos import .*/.exec(stderr)[0])).stderr, /^Added 2 /);
});

test("a heading that every task has is left out of their details", async (t) => {
	const { send, requests } = await inProject(t, "## Plan\n- [ ] A\n- [ ] B\n");
	await send("/todos run tasks.md", [todo({ subject: "A step of the model's own" }), finish(1)], USAGE_LIMIT);
	assert.equal(requests.length, 2);
	assert.doesNotMatch(JSON.stringify(requests.at(-1).messages), /Details of|heading:/);
});

test("[-] is in progress under .spec-workflow, and elsewhere a run names the boxes that it passes over", async (t) => {
	const text = "- [x] 1. Sand the door\n- [-] 2. Paint it\n- [x] 3. Gild it *(dropped)*\n";
	const project = await inProject(t, `${text}- [ ] 4. Hang it\n`);
	const passedOver = /^Passed over, since \[-\] is read as dropped: #2 2\. Paint it$/gm;
	assert.equal((await project.send("/todos run tasks.md --only 1", finish(4))).stderr.match(passedOver), null);
	project.edit("[x] 4", "[ ] 4");
	assert.equal((await project.send("/todos run tasks.md")).stderr.match(passedOver).length, 2);

	const other = await inProject(t);
	const path = other.sandbox.write("project/.spec-workflow/specs/door/tasks.md", text);
	const { code, stderr } = await other.send(`/todos run ${path}`, finish(2));
	assert.deepEqual([code, readFileSync(path, "utf8")], [0, text.replace("[-]", "[x]")], stderr);
});

test("a step that ends in ✅ is done, keeps its line, is named by a run, and gets a box if it is reopened", async (t) => {
	const text = "### Step 1: Sand the door ✅\nDone on Monday.\n\n### ✅ Step 2: Verify\n\n### Step 3: Paint it\n";
	const project = await inProject(t, text);
	const { code, stderr } = await project.send("/todos run tasks.md", finish(2), finish(3));
	assert.equal(stderr.match(/is struck through is read as done: #1 Step 1: Sand the door$/gm).length, 2);
	assert.deepEqual([code, project.read()], [0, text.replace(/✅ Step 2|Step 3/g, "[x] $&")]);
	for (const [command, line] of [
		["reopen 1", "### [ ] Step 1: Sand the door ✅"],
		["undo", "### Step 1: Sand the door ✅"],
		["edit 1 Step 1: Sand it", "### Step 1: Sand it ✅"],
		["edit 1 Sand it", "### [x] Sand it ✅"],
	]) {
		await project.send(`/todos ${command}`);
		assert.equal(project.read().split("\n")[0], line, command);
	}
});

test("a step that is only a bullet is named, and a run with nothing else to do is refused", async (t) => {
	const text =
		"- ✅ Step 1: Sand the door\n- ❌ Step 2: Paint it\n\n### Step 1: Sand the door ✅\n- Step 7: only an instruction\n";
	const project = await inProject(t, text);
	const refused = await project.send("/todos run tasks.md");
	assert.match(refused.stderr, /^The file has no open task, but these lines look like tasks: 2\. /);
	assert.deepEqual([refused.code, project.requests.length], [1, 0]);
	project.edit("door ✅", "door");
	const { stderr } = await project.send("/todos run tasks.md", finish(1));
	assert.match(stderr, /Lines not read as tasks: 2\n.*Run ended.*have no box and were not read: 2\n/s);
});

test("a heading is done by ✅ with a word or a date, or by a strike, and a leading ✅ completes nothing", async (t) => {
	const headings = [
		...[
			"Task 1: Oil the hinge ✅ DONE",
			"Task 2: 上漆 ✅ 已完成",
			"Task 3: 研磨 ✅ 完了",
			"Task 4: Wax it ✅ (2026-01-18)",
		],
		...["~~Task 5: Gild it~~", "✅ Task 6: Verify", "Task 7: Show a ✅ after each payment", "Task 8: 광택 ✅ 완료"],
	];
	const text = headings.map((heading) => `### ${heading}\n`).join("");
	const project = await inProject(t, text);
	const { code, stderr } = await project.send("/todos run tasks.md", finish(6), finish(7));
	assert.match(
		stderr,
		/Tasks to do: 2\.\n.*read as done: #1 Task 1: Oil the hinge, #2 Task 2: 上漆, .*#5 Task 5: Gild it, \+1\n/,
	);
	const ticked = text.replace("✅ Task 6", "[x] $&").replace("Task 7", "[x] $&");
	assert.deepEqual([code, project.read()], [0, ticked]);
	for (const input of ["reopen 1", "edit 5 Task 5: Gild"]) await project.send(`/todos ${input}`);
	assert.equal(project.read(), ticked.replace("Task 1", "[ ] $&").replace("~~Task 5: Gild it~~", "[x] Task 5: Gild"));
});
