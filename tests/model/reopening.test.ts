import assert from "node:assert/strict";
import { test } from "node:test";
import { linked } from "../support/linked.ts";
import { openList } from "../support/list.ts";
import { bash, finish, todo, USAGE_LIMIT } from "../support/model.ts";
import { inProject, inRepository } from "../support/project.ts";

const start = (id) => todo({ action: "update", id, status: "in_progress" });

test("the model reopens a task that it ticked along with a command that failed, and its box is cleared", async (t) => {
	const { host, read } = await linked(t, "- [ ] A\n- [ ] B\n");
	await host.run([bash("false"), finish(1)], start(1));
	assert.deepEqual([host.texts()[1], read()], ["Updated #1 (completed → in_progress)", "- [ ] A\n- [ ] B\n"]);
});

test("a batch, next and pending reopen nothing, and are told what does", async () => {
	const { todo, tasks } = openList(["A", "B"]);
	await todo(finish(1).args);
	for (const args of [
		{ tasks: [start(1).args] },
		{ next: 1 },
		{ id: 2, status: "completed", next: 1 },
		{ id: 1, status: "pending" },
	])
		assert.match(
			(await todo(args)).text,
			/illegal transition.*\nCreate a new task instead, or if it is not done after all, send .*"id":1,"status":"in_progress"/,
		);
	assert.equal(tasks()[0].status, "completed");
});

const OTHERS = {
	"ticked by the person": ["- [ ] A\n", ({ host }) => host.type("/todos done 1")],
	"ticked in the file": ["- [ ] A\n", ({ edit }) => edit("[ ]", "[x]")],
	checked: ["- [ ] A\n  check: `true`\n", ({ send }) => send("go", finish(1))],
	committed: ["- [ ] A\n", ({ send }) => send("/todos run --commit", finish(1))],
};
for (const [name, [text, complete]] of Object.entries(OTHERS)) {
	test(`a task that was ${name} is the person's to reopen`, async (t) => {
		const project = await inRepository(t, text);
		for (const prompt of ["hello", "/todos sync tasks.md"]) await project.send(prompt);
		await complete(project);
		await project.send("go", start(1));
		assert.match(
			project.host.texts().at(-1),
			/illegal transition.*\nOnly the user can reopen it, with \/todos reopen 1$/s,
		);
		assert.match(project.read(), /^- \[x\] A/);
	});
}

test("under a run's terms the model reopens nothing", async (t) => {
	const project = await inProject(t);
	await project.send("/todos run tasks.md", finish(1), start(1), USAGE_LIMIT);
	await project.send("go", start(1));
	assert.deepEqual(
		project.host.results().map(({ isError }) => isError),
		[false, true, true],
	);
});
