// We commit, stash and reset only between `/todos run` and its report.
import assert from "node:assert/strict";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { bash, finish, textOf, todo, USAGE_LIMIT, write } from "../../support/model.ts";
import { inRepository } from "../../support/project.ts";

const PLAN = "- [ ] A\n- [ ] B\n- [ ] C\n";
const RUN = "/todos run tasks.md --check 'echo >> ../checks' --commit";
const commit = (name) => bash(`echo ${name} > ${name}; git add ${name}; git commit -qm ${name}`);
const wait = (id) => todo({ id, status: "waiting", reason: "why" });

/** A has landed, and B is cut short with `b` written. With `answer`, there is a UI whose questions get that option. */
async function interrupted(t, answer) {
	const questions = [];
	async function select(title, options, { timeout }) {
		questions.push({ title, options, timeout });
		return options[answer];
	}
	const project = await inRepository(t, PLAN, answer === undefined ? {} : { ui: { select } });
	await project.send(RUN, [write("a"), finish(1), write("b")], USAGE_LIMIT);
	return Object.assign(project, { questions });
}

test("Esc, a correction and /todos run still give one commit for each task", async (t) => {
	const project = await interrupted(t, 1);
	rmSync(project.file("../checks"));
	await project.send("no, like this", [write("b", "better"), finish(2), write("c")], finish(2), finish(2), finish(2));
	assert.match(project.host.texts().at(-1), /^Error: #2 is not completed: the work is uncommitted.* Stop here/);
	assert.deepEqual(
		project.host.notices.map(({ message }) => message),
		[
			"#2 stays open, since its work is uncommitted. To commit it and go on, type /todos run. To give up the run's checks and commits, type /todos run off.",
		],
	);
	const exists = ["c", "../checks"].map((name) => existsSync(project.file(name)));
	assert.deepEqual([project.log(), project.read(), exists], [["A"], PLAN.replace("[ ]", "[x]"), [false, false]]);

	await project.send("/todos run", [finish(2), write("c"), finish(3)]);
	const [{ title, options, timeout }] = project.questions;
	assert.deepEqual([/#2 B.*: b$/.test(title), options[0], timeout], [true, "No, do not run", 60_000]);
	assert.deepEqual(project.history(), ["A a tasks.md", "B b tasks.md", "C c tasks.md"]);
});

test("[slow] the task whose completion was refused is the one in hand, also in a new session", async (t) => {
	const project = await interrupted(t);
	assert.match((await project.send("that was for C", finish(3))).stderr, /^#3 stays open.* To commit it and go on/);
	project.host = undefined;
	await project.send(RUN, finish(3));
	assert.match(
		textOf(project.requests.at(-1).messages.find(({ role }) => role === "user")),
		/Work on #3 was cut short/,
	);
	assert.deepEqual([project.history()[1], project.git("stash", "list")], ["C b tasks.md", ""]);
});

test("[slow] without a UI a changed file refuses the run, in the same session too, and the person is told beforehand", async (t) => {
	const project = await interrupted(t);
	assert.match((await project.send("fix it", [write("b", "better"), finish(2)])).stderr, /commit it by hand and type/);
	const { code, stderr } = await project.send("/todos run");
	assert.deepEqual([code, stderr], [1, "--commit needs a clean tree. Commit, stash or ignore these files first: b\n"]);
	project.git("add", "b");
	project.git("commit", "-m", "Mine");
	await project.send("go on", finish(2));
	assert.deepEqual([project.log(), project.read().includes("[x] B")], [["A", "Mine"], true]);
});

for (const [name, answer] of Object.entries({ No: 0, "no answer": -1 })) {
	test(`[slow] ${name} refuses the run, and changes nothing`, async (t) => {
		const project = await interrupted(t, answer);
		writeFileSync(project.file("mine"), "");
		await project.send("/todos run");
		assert.match(project.host.notices.at(-1).message, /Commit, stash or ignore these files first: mine$/);
		assert.deepEqual([project.requests.length, project.git("status", "--short")], [2, "?? b\n?? mine"]);
	});
}

test("[slow] after a Yes, a cut-short task that cannot go on is set aside, and the person is told which files went", async (t) => {
	const project = await interrupted(t, 1);
	await project.send("an unrelated fix", write("fix"));
	await project.send("/todos wait 2");
	await project.send("any prompt");
	assert.equal(project.git("stash", "list"), "");
	await project.send("/todos run", [write("c"), finish(3)]);
	assert.match(project.host.notices[0].message, /^#2 B: these files were moved to git stash todo-2-g\w+: b, fix$/);
	assert.equal(project.history().at(-1), "C c tasks.md");
});

for (const [ending, last] of [
	[finish(1), "A a tasks.md"],
	[wait(1), "two two"],
]) {
	test(`[slow] commits made in chat stay as they are when the next run ends in ${last}`, async (t) => {
		const project = await inRepository(t, "- [ ] A\n");
		await project.send(RUN, wait(1));
		await project.send("two fixes", commit("one"), commit("two"));
		await project.send("/todos answer 1 yes");
		await project.send("/todos run", [write("a"), ending]);
		assert.deepEqual([project.history().slice(0, 2), project.history().at(-1)], [["one one", "two two"], last]);
	});
}

test("[slow] a cut-short commit that the model pushes in chat is no longer folded", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	project.git("init", "--bare", "../remote");
	await project.send(RUN, commit("a"), USAGE_LIMIT);
	await project.send("push that", bash("git push -q ../remote HEAD:b"));
	await project.send("/todos run", finish(1));
	assert.deepEqual(project.history(), ["a a", "A tasks.md"]);
});

test("a task that the run does not owe needs no commit, and nor does any after run off", async (t) => {
	const project = await interrupted(t);
	await project.send("something else", todo({ subject: "Other", status: "completed" }));
	assert.match(project.host.texts().at(-1), /^Created #4/);
	await project.send("/todos run off");
	await project.send("continue", finish(2));
	assert.deepEqual([project.log(), project.read().includes("[x] B")], [["A"], true]);
});

test("the person's done is refused for the task that has uncommitted work, and for no other", async (t) => {
	const project = await interrupted(t);
	assert.deepEqual(await project.send("/todos done 2"), {
		code: 1,
		stderr: "#2 has uncommitted work: b. Commit it first, or type /todos run to have it committed.\n",
	});
	assert.equal((await project.send("/todos done 3")).stderr, "Completed #3 C\n");
	project.git("add", "b");
	project.git("commit", "-m", "Mine");
	assert.equal((await project.send("/todos done 2")).stderr, "Completed #2 B\n");
});

test("[slow] in a run it is refused too, and once that work is committed the next task does not fold it", async (t) => {
	const project = await inRepository(t, "- [ ] A\n- [ ] B\n", { ui: {} });
	const said = [];
	const afterDone = (reply) => async () => {
		said.push((await project.host.type("/todos done 1")).message);
		return reply;
	};
	await project.send(RUN, write("a"), afterDone(commit("a")), afterDone([write("b"), finish(2)]));
	assert.deepEqual(said, [
		"#1 has uncommitted work: a. Commit it first, or type /todos run to have it committed.",
		"Completed #1 A",
	]);
	assert.deepEqual(project.history(), ["a a", "B b tasks.md"]);
});

test("a run is refused during the person's merge, though HEAD is where the last run left it", async (t) => {
	const project = await inRepository(t, PLAN);
	project.git("switch", "-c", "other");
	project.git("commit", "--allow-empty", "-m", "Other");
	project.git("switch", "main");
	await project.send(RUN, USAGE_LIMIT);
	project.git("merge", "--no-ff", "--no-commit", "other");
	assert.match((await project.send("/todos run")).stderr, /^--commit cannot begin during a git merge/);
});

test("[slow] work for the next task that was written too early is named, and is not lost in the other's stash", async (t) => {
	const project = await inRepository(t, "- [ ] A\n- [ ] B\n");
	const both = todo({
		tasks: [
			{ id: 1, status: "waiting" },
			{ id: 2, status: "completed" },
		],
	});
	const getBack = ({ messages }) => [
		bash(/git checkout \S+ -- FILE/.exec(textOf(messages.at(-1)))[0].replace("FILE", "readme")),
		finish(2),
	];
	await project.send(RUN, [write("readme"), both], [wait(1), finish(2)], getBack);
	const [mixed, , empty] = project.host.texts();
	assert.match(mixed, /work on #1: readme\n.*complete that first/);
	assert.match(empty, /^Error: #2 is not completed, since no file is changed.*: readme\n/);
	assert.deepEqual(project.history(), ["B readme tasks.md"]);
});

test("a task is untried if the one before it ended in the same message as its work", async (t) => {
	const project = await inRepository(t, PLAN);
	assert.match((await project.send(RUN, [write("a"), finish(1)], USAGE_LIMIT)).stderr, /\n#2-#3: untried\n/);
});

test("[slow] a command to paste keeps a check of two lines as two lines", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	await project.pi("/todos run tasks.md", USAGE_LIMIT);
	const { stderr } = await project.pi("/todos run --check 'echo one\ntouch two'");
	assert.equal((await project.paste(/pi --session .*/s.exec(stderr)[0], finish(1))).code, 0);
	assert.ok(existsSync(project.file("two")));
});
