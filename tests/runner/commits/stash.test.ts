// Under --commit, the edits of a task that has to wait.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { bash, call, finish, textOf, todo, work } from "../../support/model.ts";
import { inRepository } from "../../support/project.ts";

const RUN = "/todos run tasks.md --commit --check 'test ! -f broken'";
const BREAK = "touch broken; echo more >> note.txt; git add note.txt";
const wait = (id) => todo({ action: "update", id, status: "waiting", reason: "which?" });
const stashedFiles = ({ git }) => git("stash", "show", "--name-only").split("\n");

const WAYS_TO_WAIT = {
	"fails its check three times": () => [bash(BREAK), finish(1), finish(1), finish(1)],
	"is made to wait in the message that edits it": ({ aheadOfTodo }) => [[bash(aheadOfTodo(BREAK)), wait(1)]],
	"is made to wait by a script": () => [
		bash(BREAK),
		call("codemode", { code: `await tools.todo(${JSON.stringify(wait(1).args)})` }),
	],
	"is stopped on": () => [bash(BREAK), "Stuck", "Stuck", "Stuck"],
	"is looped on": () => [bash(BREAK), ...work(11)],
	"is made to wait by the person": (project) => [
		() => project.host.type("/todos wait 1 later").then(() => bash(BREAK)),
	],
	"gets a label in the file": () => [bash(`${BREAK}; sed -i 's/] A/] A *(waiting)*/' tasks.md`)],
};

for (const [how, repliesOf] of Object.entries(WAYS_TO_WAIT)) {
	test(`[slow] the edits of a task that ${how} go into a stash that its label names`, async (t) => {
		const project = await inRepository(t, undefined, { codemode: true });
		const { code } = await project.send(RUN, ...repliesOf(project), [bash("touch b"), finish(2)]);
		const [, name] = /^- \[ \] A \*\(waiting: .*edits are in git stash (todo-1-\w+)\)\*\n- \[x\] B\n$/.exec(
			project.read(),
		);
		assert.equal(project.git("stash", "list"), `stash@{0}: On main: ${name}: A`);
		assert.deepEqual([code, stashedFiles(project), project.log()], [2, ["broken", "note.txt"], ["B"]]);
		assert.equal(project.git("show", "--name-only", "--format="), "b\ntasks.md");
		assert.ok(
			project.requests.at(-1).messages.some((message) => textOf(message).includes(`went into git stash ${name}`)),
		);
	});
}

test("[slow] the edits stay if the task that waits is not the one in hand, and no edits make no stash", async (t) => {
	const project = await inRepository(t, "- [ ] A\n- [ ] B\n- [ ] C\n");
	await project.send(RUN, bash("touch a"), wait(3), finish(1), wait(2));
	assert.deepEqual([project.git("stash", "list"), project.git("ls-files", "a")], ["", "a"]);
	assert.match(project.read(), /B \*\(waiting: which\?\)\*\n/);
});

test("after an answer, the model in a new session learns of the stash", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	await project.send(RUN, bash("touch a"), wait(1));
	await project.send("/todos answer 1 the first");
	const { code } = await project.print(RUN, bash("git stash pop"), finish(1));
	assert.match(
		textOf(project.requests.at(-3).messages.at(-1)),
		/Question: which\?\nAnswer: the first\nearlier work on it: git stash apply /,
	);
	assert.doesNotMatch(project.read(), /stash/);
	assert.deepEqual([code, project.git("ls-files", "a")], [0, "a"]);
});

test("a check that fails without the edits too ends the run, and they are put back", async (t) => {
	const project = await inRepository(t);
	const replies = [bash("touch a; echo more >> note.txt"), finish(1), finish(1), finish(1), finish(2)];
	const { code, stderr } = await project.print(
		"/todos run tasks.md --commit --check 'date > log; npm-tset'",
		...replies,
	);
	assert.match(stderr, /Run ended: `date > log; npm-tset` fails on the last commit too, so the task is not to blame/);
	assert.deepEqual([code, project.read(), project.requests.length], [1, "- [ ] A\n- [ ] B\n", 4]);
	assert.deepEqual(
		[existsSync(project.file("a")), readFileSync(project.file("note.txt"), "utf8")],
		[true, "notemore\n"],
	);
	assert.deepEqual(stashedFiles(project), ["log"]);
});

test("[slow] a task's own check is expected to fail without its edits, so the run goes on", async (t) => {
	const project = await inRepository(t, "- [ ] A\n  check: `test -f never`\n- [ ] B\n");
	await project.send(RUN, bash("touch a"), finish(1), finish(1), finish(1), finish(2));
	assert.deepEqual([stashedFiles(project), project.log()], [["a"], ["B"]]);
});

test("[slow] a check that has passed in this run is not tried on the base, so a flaky one does not end the night", async (t) => {
	const project = await inRepository(t, "- [ ] A\n- [ ] B\n- [ ] C\n");
	const run = "/todos run tasks.md --commit --check 'test ! -f ../stale'";
	const { code } = await project.send(run, [finish(1), bash("touch b ../stale"), finish(2)], finish(2), finish(2), [
		bash("rm ../stale"),
		finish(3),
	]);
	assert.deepEqual([code, project.log(), stashedFiles(project)], [2, ["A", "C"], ["b"]]);
});

const WAYS_WITHOUT_A_LABEL = {
	"is skipped as optional": ["- [ ]* A\n- [ ] B\n", [bash(BREAK), "No", "No"], 0],
	"loses its box": ["- [ ] A\n- [ ] B\n", [bash(`${BREAK}; sed -i 1d tasks.md`)], 2],
};
for (const [how, [plan, replies, exitCode]] of Object.entries(WAYS_WITHOUT_A_LABEL)) {
	test(`[slow] the work of a task that ${how} goes into a stash that the report names`, async (t) => {
		const project = await inRepository(t, plan);
		const { code, stderr } = await project.send(RUN, ...replies, [bash("touch b"), finish(2)]);
		const [, name] = /\n#1 A: its work is in git stash (\S+)\n/.exec(stderr);
		assert.deepEqual([code, project.history()], [exitCode, ["B b tasks.md"]]);
		assert.equal(project.git("stash", "show", "--name-only", name), "broken\nnote.txt");
	});
}

test("a dropped task's work is set aside if the run owes it, and stays if the model made the task up", async (t) => {
	const project = await inRepository(t);
	const drop = (id) => todo({ action: "delete", id });
	const ownStep = [todo({ subject: "Step", status: "in_progress" }), bash("touch b"), drop(3)];
	await project.print(
		["/todos import tasks.md", "/todos run --commit"],
		[bash("touch a"), drop(1), ...ownStep, finish(2)],
	);
	assert.deepEqual([stashedFiles(project), project.history()], [["a"], ["B b"]]);
});

test("[slow] the model's stash and pop cannot bring a waiting task's work into the next", async (t) => {
	const project = await inRepository(t);
	const stashAndPop = bash("git stash -- note.txt; git stash pop; touch b");
	const { stderr } = await project.send(RUN, [
		bash("touch a; git add a; git commit -m Mine"),
		wait(1),
		stashAndPop,
		finish(2),
	]);
	assert.deepEqual([project.history(), stashedFiles(project)], [["B b tasks.md"], ["a"]], stderr);
});

test("[slow] a task is not completed on work that may be that of a task which was given up", async (t) => {
	const project = await inRepository(t, "- [ ] A\n- [ ] B\n- [ ] C\n");
	const both = todo({ action: "update", tasks: [wait(1).args, finish(2).args].map(({ action, ...item }) => item) });
	const afterPersonsWait = () => project.host.type("/todos wait 1 later").then(() => finish(2));
	await project.send(RUN, [bash("touch a"), both], afterPersonsWait, [bash("touch b"), finish(2), finish(3)]);
	const [first, second] = project.host.texts();
	assert.match(first, /^Error: #2 would be committed with the work on #1/);
	assert.match(second, /^Error: #2 is not completed.*\nThe work went into git stash todo-1-/);
	assert.deepEqual([stashedFiles(project), project.history()], [["a"], ["B b tasks.md", "C tasks.md"]]);
});

test("[slow] the report names the commits of a waiting task that stay on the branch", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	const { stderr } = await project.send(RUN, [bash("touch a; git add a; git commit -m Mine; git tag v1"), wait(1)]);
	assert.match(
		stderr,
		new RegExp(`\n#1 A: these commits were made meanwhile.*: ${project.git("rev-parse", "--short=7", "v1")}\n`),
	);
});

test("[slow] outside a run, a task that the model starts comes with its stash, also in a new session", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	await project.send(RUN, bash("touch a"), wait(1));
	await project.send("/todos answer 1 the first");
	await project.print(["/todos sync tasks.md", "do A"], todo({ id: 1, status: "in_progress" }));
	assert.match(textOf(project.requests.at(-1).messages.at(-1)), /\nEarlier work on #1: git stash apply \S+$/);
});
