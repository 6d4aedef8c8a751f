import assert from "node:assert/strict";
import { test } from "node:test";
import { finish, textOf, todo } from "../../support/model.ts";
import { inProject } from "../../support/project.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { openSession } from "../../support/sdk.ts";

const PLAN = "- [ ] Build\n- [ ] Deploy *(waiting: my approval)*\n  - [ ] Push to production\n";
const REFUSED = /^Error: #\d waits for the user, and only their answer ends that/;

test("in a run the model can end no wait that was there at the start, and is not offered that work", async (t) => {
	const project = await inProject(t, PLAN);
	const attempts = [
		finish(2),
		todo({ id: 2, status: "active" }),
		todo({ id: 2, status: "pending" }),
		todo({ action: "delete", id: 2 }),
		finish(3),
	];
	const { code } = await project.send("/todos run tasks.md", ...attempts, finish(1, { next: 2 }));
	assert.match(textOf(project.requests[0].messages.at(-1)), /do not work on: #2-#3\nOpen todo tasks:\n#1 Build$/);
	const replies = project.host.texts();
	assert.deepEqual(
		replies.map((reply) => REFUSED.test(reply)),
		[true, true, true, true, true, false],
	);
	assert.match(replies.at(-1), /^Completed #1\n#2 waits for the user.*\nStill waiting: #2 Deploy$/);
	assert.deepEqual([code, project.read()], [2, PLAN.replace("[ ] Build", "[x] Build")]);

	await project.send("/todos answer 2 go ahead");
	assert.equal((await project.send("/todos run", finish(3), finish(2))).code, 0);
});

test("a wait that the person sets in mid-run holds until they answer, and the model may end its own", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, { list: ["A", "B"] });
	sandbox.model.script(
		host.during("wait 2 ask me", todo({ id: 1, status: "waiting" })),
		finish(1),
		finish(2),
		host.during("answer 2 yes", todo({ action: "list" })),
		finish(2),
	);
	await host.type("/todos run");
	await host.session.waitForIdle();
	assert.deepEqual(
		host.texts().map((reply) => REFUSED.test(reply)),
		[false, false, true, false, false],
	);
	assert.match(host.notices.at(-1).message, /all tasks are done/);
});

test("in a run the model can neither clear nor drop a checkpoint, or a task nested in one", async (t) => {
	const { sandbox, path } = await inProject(t, PLAN);
	const host = await openSession(sandbox);
	await host.type(`/todos import ${path}`);
	const drops = [todo({ action: "delete", id: 3 }), todo({ tasks: [{ id: 2, status: "deleted" }] })];
	sandbox.model.script([...drops, finish(1)], todo({ action: "clear" }));
	await host.type("/todos run");
	await host.session.waitForIdle();
	const [nested, checkpoint, , cleared] = host.texts();
	assert.deepEqual([REFUSED.test(nested), /#2 waits for the user/.test(checkpoint)], [true, true]);
	assert.equal(cleared, "Cleared 1 tasks\nKept what waits for the user: #2-#3");
	assert.deepEqual(
		host.tasks().map(({ subject, status }) => `${subject} ${status}`),
		["Deploy pending", "Push to production pending"],
	);
});

test("a run's count of tasks to do leaves out those that wait, and those nested in them", async (t) => {
	const { send } = await inProject(t, "- [ ] A\n- [ ] Deploy *(waiting: my approval)*\n  - [ ] Upload\n");
	assert.match((await send("/todos run tasks.md", finish(1))).stderr, /Tasks to do: 1\./);
});
