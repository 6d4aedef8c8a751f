import assert from "node:assert/strict";
import { existsSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { bash, finish, notesIn, textOf, todo, USAGE_LIMIT } from "./support/model.ts";
import { inProject, inRepository } from "./support/project.ts";

const RUN = "/todos run tasks.md --commit";
const filesIn = ({ git }, commit) => git("show", "--name-only", "--format=", commit).split("\n");

test("each call that completes tasks makes one commit of the work and its tick", async (t) => {
	const project = await inRepository(t, "- [ ] A\n- [ ] B\n- [ ] C\n");
	const both = todo({ action: "update", tasks: [2, 3].map((id) => ({ id, status: "completed" })) });
	const { code } = await project.pi(RUN, [bash("sleep 0.2; touch a"), finish(1)], [bash("touch b c"), both]);
	assert.deepEqual([code, project.log(), project.git("status", "--porcelain")], [0, ["A", "B; C"], ""]);
	assert.deepEqual(
		[filesIn(project, "HEAD~"), filesIn(project, "HEAD")],
		[
			["a", "tasks.md"],
			["b", "c", "tasks.md"],
		],
	);
	assert.equal(project.git("show", "HEAD~:tasks.md"), "- [x] A\n- [ ] B\n- [ ] C");
	assert.match(textOf(project.requests[0].messages.at(-1)), /complete it before you edit for the next one/);
	assert.equal(project.requests.length, 3);
});

test("task text stays text in a commit", async (t) => {
	const subject = '--amend it\'s "$(touch x)" `touch y`; touch z';
	const project = await inRepository(t, `- [ ] ${subject}\n`);
	await project.send(RUN, finish(1));
	assert.deepEqual([project.log(), filesIn(project, "HEAD")], [[subject], ["tasks.md"]]);
});

for (const [where, path] of Object.entries({ ignored: "project/plan.md", "outside the repository": "plan.md" })) {
	test(`a plan that is ${where} is left out, and the model's own commits are fine`, async (t) => {
		const project = await inProject(t);
		project.sandbox.write("project/.gitignore", "plan.md\n");
		const plan = project.sandbox.write(path, "- [ ] A\n- [ ] B\n");
		project.initGit();
		const ownCommit = bash("touch a; git add a; git commit -m Mine");
		const { code } = await project.send(
			`/todos run ${plan} --commit`,
			ownCommit,
			finish(1),
			bash("touch b"),
			finish(2),
		);
		assert.deepEqual([code, project.log(), filesIn(project, "HEAD")], [0, ["Mine", "B"], ["b"]]);
	});
}

test("a hook that refuses is a failed check, and the model may then commit by itself", async (t) => {
	const project = await inRepository(t);
	project.hook("commit-msg", 'grep -q "^feat:" "$1" || { echo "Begin with feat:"; exit 1; }');
	let seen;
	const commitByItself = () => {
		seen = [project.read(), project.host.tasks().map(({ status }) => status), project.git("diff", "--cached")];
		return bash("git add a; git commit -m 'feat: a'");
	};
	const { code } = await project.send(
		`${RUN} --only 1`,
		[bash("touch a"), finish(1, { next: 2 })],
		commitByItself,
		finish(1),
	);
	assert.match(
		project.host.texts()[0],
		/^Error: the check `git commit` did not pass.*\nBegin with feat:.*commit by yourself/s,
	);
	assert.deepEqual(seen, ["- [ ] A\n- [ ] B\n", ["pending", "pending"], ""]);
	assert.deepEqual([code, project.log(), notesIn(project.requests.at(-1))], [0, ["feat: a", "feat: a"], []]);
});

test("after three refusals by a hook the task waits", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	project.hook("pre-commit", "exit 1");
	const { code } = await project.send(RUN, finish(1), finish(1), finish(1));
	assert.deepEqual(
		[code, project.read(), project.log()],
		[2, "- [ ] A *(waiting: `git commit` failed 3 times)*\n", []],
	);
});

for (const [what, script] of Object.entries({ commits: "touch broken; git add broken", leaves: "touch broken" })) {
	test(`the closing check comes after a hook that ${what} a change`, async (t) => {
		const project = await inRepository(t, "- [ ] A\n");
		project.hook("pre-commit", script);
		const { code } = await project.send(`${RUN} --check 'test ! -f broken'`, finish(1));
		assert.equal(code, 2);
		assert.match(project.host.texts()[0], /The closing check `test ! -f broken` did not pass/);
	});
}

test("the closing call commits what remains, also what a check has written", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	const replies = [finish(1), bash("touch tidy"), "Done", todo({ action: "list" })];
	const { code } = await project.send(`${RUN} --check 'date +%N > stamp'`, ...replies);
	assert.deepEqual([code, project.git("status", "--porcelain")], [0, ""]);
	assert.deepEqual(project.log(), ["A", "Commit what remained after the last task"]);
});

test("a tree that is left unclean is no success", async (t) => {
	const { send } = await inRepository(t, "- [ ] A\n");
	const { code, stderr } = await send(RUN, finish(1), bash("touch tidy"), "Done", "No call");
	assert.deepEqual([code, /Run ended: these files could not be committed: tidy\n/.test(stderr)], [2, true]);
});

test("it refuses without a repository, a first commit or a clean tree, and links nothing", async (t) => {
	const project = await inProject(t);
	const refusal = async () => Object.values(await project.send(RUN)).join(" ");
	assert.match(await refusal(), /^1 --commit needs a git repository.*not a git repository/);
	project.git("init");
	assert.match(await refusal(), /^1 --commit needs a git repository.*does not have any commits/);
	project.initGit();
	for (const name of ["note.txt", "new file"]) writeFileSync(project.file(name), "mine");
	project.edit("B", "Bee");
	assert.match(await refusal(), /^1 --commit needs a clean tree.*: note.txt, new file\n$/);
	assert.deepEqual([project.host.entries(), project.requests], [[], []]);
});

test("it refuses if Pi's session file would be committed or stashed", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	const refused = await project.pi(["--session-dir", "sessions", RUN]);
	assert.deepEqual([refused.code, /git sees this session's own file/.test(refused.stderr)], [1, true]);
	writeFileSync(project.file(".git/info/exclude"), "sessions/\n");
	assert.equal((await project.pi(["--session-dir", "sessions", RUN], finish(1))).code, 0);
});

test("a resume keeps --commit, and takes up its task's work", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	await project.send(RUN, bash("touch a"), USAGE_LIMIT);
	const other = project.sandbox.write("other.md", "- [ ] Other\n");
	assert.match((await project.send(`/todos run ${other}`)).stderr, /^--commit needs a clean tree.*: a\n$/);
	const { code, stderr } = await project.send("/todos run", finish(1));
	assert.match(
		stderr,
		/Kept from the last run: --commit.\nThese uncommitted files count as work on the next task: a\n/,
	);
	assert.deepEqual([code, filesIn(project, "HEAD")], [0, ["a", "tasks.md"]]);
});

test("if git itself fails, the box stays open and the run ends with 1", async (t) => {
	const project = await inRepository(t);
	const { code, stderr } = await project.send(RUN, bash("touch .git/index.lock"), finish(1));
	assert.deepEqual([code, project.read()], [1, "- [ ] A\n- [ ] B\n"]);
	assert.match(stderr, /Run ended: git failed: .*index.lock/);
});

test("without the flag nothing touches git", async (t) => {
	const project = await inRepository(t);
	await project.send(
		"/todos run tasks.md",
		bash("touch a"),
		finish(1),
		bash("touch b"),
		todo({ id: 2, status: "waiting" }),
	);
	assert.deepEqual([project.log(), project.git("stash", "list"), existsSync(project.file("b"))], [[], "", true]);
});
