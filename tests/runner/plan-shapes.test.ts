import assert from "node:assert/strict";
import { test } from "node:test";
import { finish, todo, USAGE_LIMIT } from "../support/model.ts";
import { inProject } from "../support/project.ts";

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
	assert.match((await send(/\/todos import .*/.exec(stderr)[0])).stderr, /^Added 2 /);
});

test("a heading that every task has is left out of their details", async (t) => {
	const { send, requests } = await inProject(t, "## Plan\n- [ ] A\n- [ ] B\n");
	await send("/todos run tasks.md", [todo({ subject: "A step of the model's own" }), finish(1)], USAGE_LIMIT);
	assert.equal(requests.length, 2);
	assert.doesNotMatch(JSON.stringify(requests.at(-1).messages), /Details of|heading:/);
});
