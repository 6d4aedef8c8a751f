import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bash, finish, notesIn, textOf, todo, USAGE_LIMIT, write } from "../../support/model.ts";
import { inProject, inRepository } from "../../support/project.ts";
import { node } from "../../support/rpc.ts";
import { PI_CLI, ROOT, until } from "../../support/sandbox.ts";

const RUN = "/todos run tasks.md --commit";
const filesIn = ({ git }, commit) => git("show", "--name-only", "--format=", commit).split("\n");

test("each call that completes tasks makes one commit of the work and its tick", async (t) => {
	const project = await inRepository(t, "- [ ] A\n- [ ] B\n- [ ] C\n");
	const both = todo({ action: "update", tasks: [2, 3].map((id) => ({ id, status: "completed" })) });
	const { code } = await project.print(
		RUN,
		[bash(project.aheadOfTodo("touch a")), finish(1)],
		[bash("touch b c"), both],
	);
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
	test(`[slow] a plan that is ${where} is left out, and the model's own commits are fine`, async (t) => {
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
	assert.deepEqual([code, project.log(), notesIn(project.requests.at(-1))], [0, ["feat: a"], []]);
});

test("[slow] after three refusals by a hook the task waits", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	project.hook("pre-commit", "exit 1");
	const { code } = await project.send(RUN, finish(1), finish(1), finish(1));
	assert.deepEqual(
		[code, project.read(), project.log()],
		[2, "- [ ] A *(waiting: `git commit` failed 3 times)*\n", []],
	);
});

for (const [what, script] of Object.entries({ commits: "touch broken; git add broken", leaves: "touch broken" })) {
	test(`[slow] the closing check comes after a hook that ${what} a change`, async (t) => {
		const project = await inRepository(t, "- [ ] A\n");
		project.hook("pre-commit", script);
		const { code } = await project.send(`${RUN} --check 'test ! -f broken'`, finish(1));
		assert.equal(code, 2);
		assert.match(project.host.texts()[0], /The closing check `test ! -f broken` did not pass/);
	});
}

test("[slow] the closing call commits what remains, also what a check has written", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	const replies = [finish(1), bash("touch tidy"), "Done", todo({ action: "list" })];
	const { code } = await project.send(`${RUN} --check 'date +%N > stamp'`, ...replies);
	assert.deepEqual([code, project.git("status", "--porcelain")], [0, ""]);
	assert.deepEqual(project.log(), ["A", "Commit what remained after the last task"]);
});

test("[slow] a tree that is left unclean is no success", async (t) => {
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

test("[slow] it refuses if Pi's session file would be committed or stashed", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	const refused = await project.pi(["--session-dir", "sessions", RUN]);
	assert.deepEqual([refused.code, /git sees this session's own file/.test(refused.stderr)], [1, true]);
	writeFileSync(project.file(".git/info/exclude"), "sessions/\n");
	assert.equal((await project.pi(["--session-dir", "sessions", RUN], finish(1))).code, 0);
});

test("[slow] a resume keeps --commit, and takes up its task's work", async (t) => {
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

test("[slow] if git itself fails, the box stays open and the run ends with 1", async (t) => {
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

test("the model's commits become its task's one commit, which the reply names", async (t) => {
	const project = await inRepository(t);
	project.hook("commit-msg", 'grep -q "^feat:" "$1"');
	const { code } = await project.send(RUN, [
		...[write("a"), bash("git add a && git commit -m 'feat: a'"), write("more"), finish(1)],
		...[write("b"), bash("git commit --allow-empty -m 'feat: b'"), finish(2)],
	]);
	assert.deepEqual(
		[code, project.history(), project.requests.length],
		[0, ["feat: a a more tasks.md", "feat: b b tasks.md"], 2],
	);
	assert.match(
		project.host.texts()[0],
		new RegExp(`\n#1 is in commit ${project.git("rev-parse", "--short=7", "HEAD~")}$`),
	);
	assert.match(textOf(project.requests[0].messages.at(-1)), /Recent titles: "First"\. .*--allow-empty/);
	assert.deepEqual(
		project.host.entries().map(({ by }) => by),
		["user", "model", "model"],
	);
});

test("the list never says completed while a hook may still refuse, and the person's change meanwhile waits for the commit", async (t) => {
	const project = await inRepository(t);
	project.hook("pre-commit", "touch ../began; until test -f ../go; do sleep 0.05; done; git checkout tasks.md; exit 1");
	const running = project.send(RUN, finish(1), USAGE_LIMIT);
	await until(() => existsSync(project.file("../began")));
	const adding = project.host.type("/todos add C");
	await project.host.type("/todos list");
	assert.deepEqual([project.read(), project.host.tasks().length], ["- [x] A\n- [ ] B\n", 2]);
	writeFileSync(project.file("../go"), "");
	await adding;
	await running;
	assert.equal(project.read(), "- [ ] A\n- [ ] B\n- [ ] C\n");
	assert.ok(project.host.entries().every(({ tasks }) => tasks[0].status === "pending"));
});

test("a box that the model ticks by itself is cleared, so that its task gets its own commit", async (t) => {
	const project = await inRepository(t);
	const tick = bash("touch a; sed -i '1s/. ]/[x]/' tasks.md");
	const { code } = await project.send(RUN, tick, [finish(1), write("b"), finish(2)]);
	assert.deepEqual([code, project.history()], [0, ["A a tasks.md", "B b tasks.md"]]);
});

test("what may never land is refused as a failed check is, with the way out", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	project.git("branch", "mine");
	const { code } = await project.send(
		RUN,
		[bash("git switch mine; touch a"), finish(1)],
		[bash("git switch main"), finish(1)],
	);
	assert.match(
		project.host.texts()[0],
		/^Error: the check `git commit` did not pass.*\nHEAD is not on main.*\n.*git switch main$/,
	);
	assert.deepEqual(
		[code, project.history(), project.git("log", "--format=%s", "mine")],
		[0, ["A a tasks.md"], "First"],
	);
});

test("[slow] the reply and the report name a file that was kept out, and the report a new branch", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	writeFileSync(project.file(".gitignore"), ".env\n");
	project.initGit();
	writeFileSync(project.file(".env"), "SECRET");
	const { code, stderr } = await project.send(RUN, [bash("git switch -c work; rm .gitignore"), finish(1)]);
	for (const text of [project.host.texts()[0], stderr])
		assert.match(text, /Kept out of git.*: \.env\. To commit it, add a ! rule/);
	assert.match(stderr, /The model made the branch work/);
	assert.deepEqual([code, project.history().at(-1)], [0, "A .gitignore tasks.md"]);
});

test("a commit that git itself cannot make ends the run with 1, and counts against no task", async (t) => {
	const project = await inRepository(t);
	for (const setting of [
		["commit.gpgSign", "true"],
		["gpg.program", "/nowhere"],
	])
		project.git("config", ...setting);
	const { code, stderr } = await project.send(RUN, [write("a"), finish(1), finish(1), finish(1)]);
	assert.deepEqual([code, project.read(), project.requests.length], [1, "- [ ] A\n- [ ] B\n", 1]);
	assert.match(stderr, /Run ended: git failed: .*(gpg|nowhere)/);
});

test("it refuses to begin in the middle of the person's rebase", async (t) => {
	const project = await inRepository(t);
	project.git("-c", "sequence.editor=sed -i s/pick/edit/", "rebase", "-i", "--root");
	assert.match(Object.values(await project.send(RUN)).join(" "), /^1 --commit cannot begin during a git rebase/);
});

/** Starts a real run, and returns once its first commit is in this hook. */
async function runUntilHook(project, hook) {
	project.hook(hook, "test -f ../in-hook || { echo $PPID > ../in-hook; sleep 600; }");
	project.sandbox.model.script([write("a"), finish(1)]);
	const running = node(project.sandbox, PI_CLI, "-e", ROOT, "-p", RUN);
	const ended = running.catch((failure) => failure);
	const git = await until(
		() => existsSync(project.file("../in-hook")) && Number(readFileSync(project.file("../in-hook"), "utf8")),
	);
	return { pi: running.child, git, ended };
}

for (const [hook, isCommitted] of [
	["pre-commit", false],
	["post-commit", true],
]) {
	test(`[slow] Ctrl+C in the ${hook} hook leaves a tick only with its commit`, async (t) => {
		const project = await inRepository(t);
		const { pi, ended } = await runUntilHook(project, hook);
		pi.kill("SIGINT");
		const { code, stderr } = await ended;
		assert.match(stderr, /Run ended: it was aborted/);
		assert.deepEqual(
			[code, project.read().includes("[x]"), project.history()],
			[130, isCommitted, isCommitted ? ["A a tasks.md"] : []],
		);
	});

	test(`[slow] a second run is refused during the ${hook} hook, and after kill -9 the resume mends the first`, async (t) => {
		const project = await inRepository(t);
		const { pi, git, ended } = await runUntilHook(project, hook);
		const second = await project.pi(["--no-session", RUN]);
		assert.deepEqual([second.code, project.requests.length], [1, 1]);
		assert.match(second.stderr, new RegExp(`^Another --commit run .*process ${pi.pid}`));
		pi.kill("SIGKILL");
		// Pi's `bash` gives each command a process group of its own.
		process.kill(-git, "SIGKILL");
		await ended;
		const { code } = await project.pi(
			["-c", "/todos run"],
			[...(isCommitted ? [] : [finish(1)]), write("b"), finish(2)],
		);
		assert.deepEqual([code, project.history()], [0, ["A a tasks.md", "B b tasks.md"]]);
	});
}

/** Puts a git ahead of the real one that claims this version, and knows no `--sparse`. */
function useOldGit(t, { sandbox }, version) {
	const { PATH } = process.env;
	t.after(() => Object.assign(process.env, { PATH }));
	const script = `case "$*" in *" version") echo git version ${version};; *--sparse*) exit 129;; *) PATH='${PATH}' exec git "$@";; esac`;
	chmodSync(sandbox.write("bin/git", `#!/bin/sh\n${script}\n`), 0o755);
	process.env.PATH = `${join(sandbox.home, "bin")}:${PATH}`;
}

test("a git that is too old is refused before any request", async (t) => {
	const project = await inRepository(t);
	useOldGit(t, project, "2.24.4");
	const { code, stderr } = await project.send(RUN);
	assert.deepEqual(
		[code, stderr, project.requests],
		[1, "--commit needs git 2.25 or later, and this is 2.24.4.\n", []],
	);
});

test("a run needs no --sparse, and an inherited GIT_LITERAL_PATHSPECS does not fail it", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	useOldGit(t, project, "2.30.2");
	process.env.GIT_LITERAL_PATHSPECS = "1";
	t.after(() => delete process.env.GIT_LITERAL_PATHSPECS);
	const { code } = await project.send(RUN, [write("a"), finish(1)]);
	assert.deepEqual([code, project.history()], [0, ["A a tasks.md"]]);
});
