import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { finish, textOf, todo, USAGE_LIMIT, write } from "../../support/model.ts";
import { inRepository } from "../../support/project.ts";

const RUN = "/todos run tasks.md --commit";

/** A waits, and B is cut short with `b` written. The next command comes from a new session. */
async function afterNight(t) {
	const project = await inRepository(t, "- [ ] A\n- [ ] B\n- [ ] C\n");
	const wait = todo({ id: 1, status: "waiting", reason: "why" });
	const { stderr } = await project.send(RUN, [wait, write("b")], USAGE_LIMIT);
	project.host = undefined;
	return { project, report: stderr };
}

test("the report names the files of a task that was cut short, and a new session goes on with that task first", async (t) => {
	const { project, report } = await afterNight(t);
	assert.match(report, /\n#2 B: cut short, with these files uncommitted: b\n/);
	project.edit(" *(waiting: why)*", "");
	const { code } = await project.send(RUN, finish(2), [write("a"), finish(1), write("c"), finish(3)]);
	assert.match(
		textOf(project.requests[2].messages.at(-1)),
		/Work on #2 was cut short. Go on from these files: b\n.*tasks:\n\[in_progress\] #2 B\n#1 A/s,
	);
	assert.deepEqual([code, project.history()], [0, ["B b tasks.md", "A a tasks.md", "C c tasks.md"]]);
});

const CANNOT_GO_ON = {
	"has been made to wait": [(project) => project.edit("] B", "] B *(waiting: later)*"), "", 3],
	"has been taken out of the file": [(project) => project.edit("- [ ] B\n", ""), "", 2],
	"is out of scope": [() => {}, " --only 3", 3],
};
for (const [name, [prepare, options, id]] of Object.entries(CANNOT_GO_ON)) {
	test(`[slow] the work is set aside if its task ${name}`, async (t) => {
		const { project } = await afterNight(t);
		prepare(project);
		const { stderr } = await project.send(RUN + options, [write("c"), finish(id)]);
		assert.deepEqual(project.history(), ["C c tasks.md"]);
		assert.equal(project.git("stash", "show", "--name-only"), "b");
		assert.match(stderr, /B.* git stash todo-/);
	});
}

const CHANGES = {
	"an edit of that work": (project) => writeFileSync(project.file("b"), "mine"),
	"a tick by hand": (project) => project.edit("[ ] B", "[x] B"),
	"another file": (project) => writeFileSync(project.file("mine"), ""),
};
for (const [name, change] of Object.entries(CHANGES)) {
	test(`[slow] a new session is refused after ${name}`, async (t) => {
		const { project } = await afterNight(t);
		change(project);
		const { code, stderr } = await project.send(RUN);
		assert.deepEqual([code, /needs a clean tree/.test(stderr)], [1, true]);
	});
}

test("[slow] another plan is refused, and the same one is accepted also once its labels are committed", async (t) => {
	const { project } = await afterNight(t);
	const other = project.sandbox.write("other.md", "- [ ] B\n");
	assert.match((await project.send(`/todos run ${other} --commit`)).stderr, /needs a clean tree/);
	project.git("commit", "-m", "Labels", "tasks.md");
	await project.send(RUN, finish(2));
	assert.deepEqual(project.history().slice(0, 2), ["Labels tasks.md", "B b tasks.md"]);
});

test("[slow] on another branch the run begins on HEAD as it finds it, and takes the files that are unchanged", async (t) => {
	const { project } = await afterNight(t);
	project.git("switch", "-c", "other");
	await project.send(RUN, finish(2));
	assert.deepEqual([project.git("branch", "--show-current"), project.history()[0]], ["other", "B b tasks.md"]);
});
