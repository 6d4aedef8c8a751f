import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { bash, finish, textOf, todo, USAGE_LIMIT, write } from "./support/model.ts";
import { inRepository } from "./support/project.ts";

const PLAN = "- [ ] A\n- [ ] B\n- [ ] C\n";
const RUN = "/todos run tasks.md --check true --commit";
const OFF = /^Commits are off until the next \/todos run\. The branch or the files may have changed/;
const wait = (id) => todo({ id, status: "waiting", reason: "why" });

/** A has landed, and B is cut short with `b` written. */
async function interrupted(t) {
	const project = await inRepository(t, PLAN);
	await project.send(RUN, [write("a"), finish(1), write("b")], USAGE_LIMIT);
	return project;
}

test("after a hint in mid-run the commits go on with all their rules, and the notice says so", async (t) => {
	const project = await inRepository(t, PLAN, { ui: {} });
	const hint = () => project.host.session.prompt("be brief", { streamingBehavior: "steer" });
	await project.send(RUN, () => hint().then(() => [write("a"), finish(1), write("b")]), [
		wait(2),
		bash("git stash pop"),
		write("c"),
		bash("git add c; git commit -qm 'feat: c'"),
		finish(3),
	]);
	assert.deepEqual(project.history(), ["A a tasks.md", "feat: c c tasks.md"]);
	assert.equal(project.git("stash", "show", "--name-only"), "b");
	const [warning, _started, report, ...others] = project.host.notices.slice(1).map(({ message }) => message);
	assert.equal(warning, "Edits that you make in this tree meanwhile will be committed too.");
	assert.match(report, /sent a prompt\.\nChecks and commits go on\. \/todos note ID TEXT gives a hint without ending/);
	assert.deepEqual(others, []);
});

test("a prompt in the reopened session commits each task, and so does the next", async (t) => {
	const project = await interrupted(t);
	assert.equal((await project.send("continue", [finish(2), write("c")])).stderr, "");
	await project.send("go on", finish(3));
	assert.deepEqual(project.history(), ["A a tasks.md", "B b tasks.md", "C c tasks.md"]);
	assert.equal((await project.send("/todos run", todo({ action: "list" }))).code, 0);
});

const AT_WORK = {
	"an edit": (project) => writeFileSync(project.file("mine"), ""),
	"a commit": (project) => project.git("commit", "--allow-empty", "-m", "Mine"),
	"another branch": (project) => project.git("switch", "-c", "mine"),
};
for (const [name, work] of Object.entries(AT_WORK)) {
	test(`after ${name} of the person's, a prompt commits nothing and says so once, until the next run`, async (t) => {
		const project = await interrupted(t);
		work(project);
		const before = project.log();
		assert.match((await project.send("continue", finish(2))).stderr, OFF);
		assert.equal((await project.send("go on", write("c"))).stderr, "");
		assert.deepEqual([project.log(), project.read().includes("[x] B")], [before, true]);
		await project.send("/todos run", finish(3));
		assert.deepEqual(project.log(), [...before, "C"]);
	});
}

test("an edit of the linked file alone leaves the commits on, and a task that now waits is set aside first", async (t) => {
	const project = await interrupted(t);
	project.edit("] B", "] B *(waiting: later)*");
	await project.send("continue", [write("c"), finish(3)]);
	assert.match(project.requests[2].messages.map(textOf).join("\n"), /The work went into git stash todo-2-/);
	assert.deepEqual([project.history().at(-1), project.git("stash", "show", "--name-only")], ["C c tasks.md", "b"]);
});

test("a task that the run does not owe is not committed, and nothing is after run off", async (t) => {
	const project = await interrupted(t);
	await project.send("something else", todo({ subject: "Other", status: "completed" }));
	await project.send("/todos run off");
	await project.send("continue", finish(2));
	assert.deepEqual([project.log(), project.read().includes("[x] B")], [["A"], true]);
});

test("a run that is started while the model commits under a prompt takes over", async (t) => {
	const project = await inRepository(t, PLAN, { ui: {} });
	await project.send(RUN, USAGE_LIMIT);
	const restart = () => project.host.type("/todos run").then(() => [finish(1), write("b"), finish(2), finish(3)]);
	await project.send("continue", write("a"), restart);
	assert.deepEqual(project.history(), ["A a tasks.md", "B b tasks.md", "C tasks.md"]);
	assert.match(project.host.notices.at(-1).message, /^Run ended: all tasks are done/);
});

test("a dropped task's stash is named in a notice, as no report follows", async (t) => {
	const project = await interrupted(t);
	await project.send("/todos rm 2");
	const { stderr } = await project.send("continue");
	assert.match(stderr, /^#2 B: its work is in git stash todo-2-g/);
	assert.equal(project.git("stash", "show", "--name-only"), "b");
});
