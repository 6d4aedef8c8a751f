import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { bash, finish, todo, USAGE_LIMIT } from "../../support/model.ts";
import { inProject, inRepository } from "../../support/project.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { openSession } from "../../support/sdk.ts";
import { subjects } from "../../support/tasks.ts";

const NO_REPORT = "There is no report: this session has had no run, or its last run has not reached its end.\n";
const boxes = (count) => `${subjects(count, "- [ ] Task").join("\n")}\n`;
/** Without the progress lines before it, and without Pi's own error after it. */
const reportIn = (stderr) =>
	stderr
		.slice(stderr.indexOf("Run ended"))
		.replace(/^400.*/m, "")
		.trimEnd();
const wait = (id) => todo({ action: "update", id, status: "waiting", reason: "which region?" });

test("[slow] the report ends with what needs the person, a failed check's output, and how to answer and resume", async (t) => {
	const project = await inProject(t, boxes(200));
	const check = "test ! -f broken || { seq 100; false; }";
	const replies = [finish(1), wait(2), bash("touch broken"), finish(3), finish(3), finish(3), USAGE_LIMIT];
	const { stderr } = await project.pi(`/todos run tasks.md --check '${check}'`, ...replies);
	const lines = reportIn(stderr).split("\n");
	const [, sessionId] = /From a shell: pi --session (\S+) -p "\/todos run"$/.exec(lines.at(-1));
	assert.deepEqual(lines.slice(2, -1), [
		"#4-#200: untried",
		"#2 Task 2: waiting (which region?)",
		`#3 Task 3: waiting (\`${check}\` failed 3 times)`,
		...["97", "98", "99", "100", "Command exited with code 1"].map((line) => `  │ ${line}`),
		`#3 Task 3 was the first to leave \`${check}\` failing. Its edits are still in the tree, and may have failed later tasks.`,
		`/todos show 3 has more of the output. From a shell: pi --session ${sessionId} -p "/todos show 3"`,
		`To answer: /todos answer 2 TEXT, or delete the task's label in tasks.md. From a shell: pi --session ${sessionId} -p "/todos answer 2 TEXT" "/todos run"`,
	]);

	await project.pi("A newer session");
	assert.equal(reportIn((await project.pi(["--session", sessionId, "/todos report"])).stderr), reportIn(stderr));
	assert.match(
		(await project.pi(["--session", sessionId, "/todos run"], USAGE_LIMIT)).stderr,
		/^Running.*Kept from the last run/,
	);
});

test("under --commit it shows each task's commit, and says if one changed no file", async (t) => {
	const project = await inRepository(t, boxes(2));
	const ownCommit = bash("touch a; git add a; git commit -m Mine; touch b");
	const { stderr } = await project.send("/todos run tasks.md --commit --check true", ownCommit, finish(1), finish(2));
	const [first, second] = ["HEAD~", "HEAD"].map((commit) => project.git("rev-parse", "--short=7", commit));
	assert.deepEqual(reportIn(stderr).split("\n").slice(2), [
		`#1 Task 1: done, checked · ${first}, files changed: 2`,
		`#2 Task 2: done, checked · ${second}, no file changed`,
	]);
	assert.equal((await project.send("/todos report")).stderr, `${reportIn(stderr)}\nThe model's last words:\n  │ ok\n`);
});

test("[slow] a long night's report still fits a screen, and accounts for every task", async (t) => {
	const project = await inRepository(t, boxes(60));
	const batch = (first, status) =>
		todo({ action: "update", tasks: subjects(30).map((_, index) => ({ id: first + index, status })) });
	const { stderr } = await project.send("/todos run tasks.md --commit", batch(1, "completed"), batch(31, "waiting"));
	const lines = reportIn(stderr).split("\n");
	assert.deepEqual(
		[lines.length, lines[2], lines[3], lines.at(-3)],
		[24, "#1-#30: done, no file changed", "#31 Task 31: waiting", "#49-#60: waiting"],
	);
});

test("a closing check that keeps failing shows its output", async (t) => {
	const { send } = await inProject(t, "- [x] A\n");
	const { stderr } = await send("/todos run tasks.md --check 'echo 2 tests failed; false'", todo({ action: "list" }));
	assert.match(stderr, /the closing check has not passed: .*\n {2}│ 2 tests failed\n/);
});

test("there is no report before a run, nor an earlier run's after Pi was killed in a later one", async (t) => {
	const project = await inProject(t);
	assert.deepEqual(Object.values(await project.send("/todos report")), [1, NO_REPORT]);
	await project.send("/todos run tasks.md", USAGE_LIMIT);
	let savedBeforeKill;
	await project.send("/todos run", () => {
		savedBeforeKill = readFileSync(project.host.session.sessionFile);
		return USAGE_LIMIT;
	});
	writeFileSync(project.host.session.sessionFile, savedBeforeKill);
	assert.equal((await project.send("/todos report")).stderr, NO_REPORT);
});

test("show says whether a completed task was checked", async (t) => {
	const { send } = await inProject(t);
	await send("/todos run tasks.md --only 1 --check true", finish(1));
	await send("/todos done 2");
	assert.match(
		(await send("/todos show 1 2")).stderr,
		/^#1 A \(completed\)\n {2}Checked: .*\n#2 B \(completed\)\n {2}Not checked: /,
	);
});

test("in the terminal /todos counts waiting tasks as waiting, and hosts keep upstream's text", async (t) => {
	const list = [
		{ subject: "A", status: "completed" },
		"B",
		{ subject: "C", metadata: { "rpiv-todo-lean": { waiting: "why" } } },
	];
	const sandbox = await createSandbox(t);
	const textIn = async (mode) =>
		(await (await openSession(sandbox, { list, mode })).type("/todos")).message.split("\n");
	const [terminal, host] = [await textIn("tui"), await textIn("rpc")];
	assert.deepEqual(
		[terminal[0], ...terminal.slice(-2)],
		["1/3 completed · 1 pending · 1 waiting", "── Waiting ──", "  ◷ #3 C (waiting: why)"],
	);
	assert.deepEqual([host[0], host[3]], ["1/3 completed · 2 pending", "  ○ #3 C (waiting: why)"]);
});

test("[slow] a report quotes the lines that name a failure, even if much output follows them", async (t) => {
	const project = await inProject(t, "- [ ] A\n");
	const failing = `test("adds two numbers", () => assert.deepEqual({ sum: 3 }, { sum: 4 }));`;
	const imports = `import assert from "node:assert/strict"; import { test } from "node:test";`;
	project.sandbox.write("project/sum.test.mjs", `${imports} test("handles an error", () => {}); ${failing}`);
	const check = `env -u NODE_TEST_CONTEXT ${process.execPath} --test || { seq 100; false; }`;
	const { stderr } = await project.send(`/todos run tasks.md --check '${check}'`, finish(1), finish(1), finish(1));
	assert.match(stderr, /\n {2}│ ✖ adds two numbers .*\n {2}│ AssertionError.*\n {2}│ Command exited with code 1\n/);
});

test("a task that the model creates and drops is named with its reason, and fails no run", async (t) => {
	const { send } = await inProject(t, "- [ ] A\n");
	const drop = todo({ action: "delete", id: 2, reason: "real bug, but out of scope" });
	const { code, stderr } = await send("/todos run tasks.md", todo({ subject: "Fix the leak" }), [drop, finish(1)]);
	assert.equal(code, 0);
	assert.match(
		stderr,
		/\nThe model added these tasks and then dropped them: #2 Fix the leak \(real bug, but out of scope\)\n/,
	);
});
