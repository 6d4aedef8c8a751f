import assert from "node:assert/strict";
import { test } from "node:test";
import { linked } from "../support/linked.ts";
import { todo } from "../support/model.ts";

const PLAN = "- [ ] A\n  Why\n  - **Check:** `one`.\n  check: `two`\n  - [ ] B\n\n### Step 3: C\n";

test("a note and a check are written under the box, and each undo gives the file back", async (t) => {
	const { said, read } = await linked(t, PLAN);
	const steps = [
		["note 2 - [ ] no box", PLAN.replace("B\n", "B\n    \\- \\[ \\] no box\n")],
		["note 3 check: `no check`", `${PLAN}check: \\\`no check\\\`\n`],
		["check 2 echo `date`", PLAN.replace("B\n", "B\n    check: `` echo `date` ``\n")],
		["check 3 true", `${PLAN}check: \`true\`\n`],
		["check 1 new", PLAN.replace("`one`.\n  check: `two`", "`new`.")],
	];
	for (const [input, text] of steps) {
		assert.match(await said(input), / · Written to TODO.md$/);
		assert.equal(read(), text);
		await said("undo");
		assert.equal(read(), PLAN);
	}
});

test("a bare check removes hand-written check lines, and undo brings them back", async (t) => {
	const { said, read } = await linked(t, PLAN);
	assert.equal(await said("check 1"), "Removed the check of #1 A · Written to TODO.md");
	assert.match(read(), /^- \[ \] A\n {2}Why\n {2}- \[ \] B/);
	await said("undo");
	assert.equal(read(), PLAN);
});

test("a change that stays in the session says so, and the model's description stays out of the file", async (t) => {
	const { host, said, read } = await linked(t, "- [ ] A\n- [ ] B\n");
	await host.run([todo({ subject: "Own" }), todo({ id: 1, description: "The model's" })]);
	for (const input of ["move 2 top", "start 1", "note 3 Mine", "check 3 true"])
		assert.match(await said(input), / · In this session only, not in TODO.md$/);
	await said("note 1 Mine");
	assert.equal(read(), "- [ ] A\n  Mine\n- [ ] B\n");
	assert.deepEqual(host.tasks()[1].description.split("\n").sort(), ["Mine", "The model's"]);
});

test("the file's text and the session's are kept apart, and both are shown", async (t) => {
	const { host, said, edit } = await linked(t, "- [ ] A\n  ```\n  old\n  ```\n");
	const own = "```\nmine\n```";
	await host.todo({ id: 1, description: own });
	await said("note 1 Typed");
	assert.equal(host.tasks()[0].description, `\`\`\`\nold\n\`\`\`\nTyped\n${own}`);
	// As it does after a `get`, the model sends the file's text back with its own.
	await host.todo({ id: 1, description: `${host.tasks()[0].description}\nMore` });
	edit(/\n.*/s, "\n  New\n");
	await said("list");
	assert.equal(host.tasks()[0].description, `New\n${own}\nMore`);
});
