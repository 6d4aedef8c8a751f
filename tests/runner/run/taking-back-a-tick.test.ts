import assert from "node:assert/strict";
import { test } from "node:test";
import { finish, todo, USAGE_LIMIT, write } from "../../support/model.ts";
import { inProject, inRepository } from "../../support/project.ts";

const wait = (id) => todo({ id, status: "waiting", reason: "not really done" });

test("in a run the model may make wait a task that it completed there, and the commit and the work in hand stay", async (t) => {
	const project = await inRepository(t);
	const { code, stderr } = await project.send(
		"/todos run tasks.md --commit",
		[write("a"), finish(1), write("b"), todo({ id: 1, status: "pending" })],
		[wait(1), finish(2)],
	);
	assert.match(project.host.texts()[1], /\nCreate a new task instead, or make it wait with a reason to take back/);
	assert.deepEqual([code, project.read()], [2, "- [ ] A *(waiting: not really done)*\n- [x] B\n"]);
	assert.deepEqual([project.history(), project.git("stash", "list")], [["A a tasks.md", "B b tasks.md"], ""]);
	assert.ok(stderr.includes(`\n#1 A: waiting (not really done) · ${project.git("rev-parse", "--short=7", "HEAD~")}`));
});

test("it may not take back the person's tick, one from an earlier run, or any outside a run", async (t) => {
	const project = await inProject(t, "- [x] A\n- [ ] B\n- [ ] C\n");
	await project.send("/todos run tasks.md", [wait(1), finish(2)], USAGE_LIMIT);
	await project.send("/todos run", wait(2), USAGE_LIMIT);
	await project.send("continue", [finish(3), wait(3)]);
	const refusals = project.host.texts().filter((text) => text.includes("illegal transition"));
	assert.equal(refusals.length, 3);
	assert.equal(refusals.filter((text) => /^Error: The user finished #\d\nillegal/i.test(text)).length, 1);
	assert.equal(project.read(), "- [x] A\n- [x] B\n- [x] C\n");
});
