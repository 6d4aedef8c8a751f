import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { bash, finish, textOf, USAGE_LIMIT, write } from "../../support/model.ts";
import { inProject, inRepository } from "../../support/project.ts";

const CHECK = "seq 20; test ! -e bad";
const RUN = `/todos run tasks.md --check '${CHECK}' --commit`;

/** A lands, and B fails three times and is set aside. */
async function afterNight(t, options) {
	const project = await inRepository(t, undefined, options);
	await project.send(RUN, [write("a"), finish(1)], [write("bad"), finish(2)], finish(2), finish(2));
	return { project, stash: /todo-2-g\w+/.exec(project.read())[0] };
}

test("show gives a task's commit, its stash, and its last failure as the model got it, after a restart", async (t) => {
	const { project, stash } = await afterNight(t);
	const hash = project.git("rev-parse", "--short=7", "HEAD");
	assert.match((await project.send("/todos show 1")).stderr, new RegExp(`\n  Commit: ${hash}\n$`));

	const { stderr } = await project.send("/todos show 2");
	const [, output] = stderr.split(`\n  Set aside: git stash apply ${stash}\n  Last failure: \`${CHECK}\`\n`);
	assert.match(output, /^ {2}│ 1\n.*│ 20\n/s);
	assert.ok(project.host.texts().at(-1).includes(output.replaceAll("  │ ", "").trim()));
});

test("[slow] the board gives them too", async (t) => {
	const titles = [];
	async function select(title, options) {
		titles.push(title);
		return titles.length === 1 ? options.find((option) => option.includes("waiting")) : undefined;
	}
	const { project, stash } = await afterNight(t, { ui: { select } });
	await project.send("/todos board");
	assert.match(titles[1], new RegExp(`git stash apply ${stash}\n  Last failure: .*│ 20`, "s"));
});

test("a failure is not shown for a task that has been completed, nor for one that has taken over its id", async (t) => {
	const { send } = await inProject(t);
	await send(
		"/todos run tasks.md --check 'test -e ok'",
		finish(1),
		finish(2),
		bash("touch ok"),
		finish(1),
		USAGE_LIMIT,
	);
	assert.doesNotMatch((await send("/todos show 1")).stderr, /Last failure/);
	for (const command of ["sync off", "clear", "undo"]) await send(`/todos ${command}`);
	assert.match((await send("/todos show 2")).stderr, /Last failure/);
	for (const command of ["clear", "add X", "add Y"]) await send(`/todos ${command}`);
	assert.equal((await send("/todos show 2")).stderr, "#2 Y (pending)\n");
});

test("[slow] a new session finds a stash whose label is gone, tells the model in its turn, and names it once its task is done", async (t) => {
	const { project, stash } = await afterNight(t);
	project.edit(/- \[ \] B.*/, "- [ ] New\n- [ ] B");
	project.host = undefined;
	const apply = (request) => [bash(/git stash apply \S+/.exec(textOf(request.messages.at(-1)))[0]), bash("mv bad b")];
	const before = project.requests.length;
	const { code, stderr } = await project.send(RUN, finish(2), (request) => [...apply(request), finish(3)]);
	assert.doesNotMatch(JSON.stringify(project.requests[before].messages), /todo-2-/);
	assert.deepEqual([code, project.history().at(-1)], [0, "B b tasks.md"]);
	assert.ok(stderr.includes(`\nStashes whose task is now done: ${stash} (#3)\n`), stderr);
	assert.ok(project.git("stash", "list").includes(stash));

	project.git("stash", "drop");
	assert.doesNotMatch((await project.send("/todos show 3")).stderr, /stash/);
});

test("the stash of a label in format 4 is given by a name that git takes", async (t) => {
	const project = await inRepository(t, "- [ ] A *(waiting: why; edits are in git stash todo-7-799988)*\n");
	project.sandbox.write("project/a", "a");
	project.git("stash", "push", "--include-untracked", "--message", "todo-7-799988: Its former subject");
	const { stderr } = await project.print(["/todos sync tasks.md", "/todos show 1"]);
	const [, name] = /git stash apply (\S+)/.exec(stderr);
	project.git("stash", "apply", name);
	assert.equal(project.git("status", "--short"), "?? a");
});

const lastRunEntry = ({ host }) =>
	JSON.parse(
		readFileSync(host.session.sessionFile, "utf8")
			.match(/^.*"rpiv-todo-run-state".*$/gm)
			.at(-1),
	).data;

function outcomeOf(project) {
	const { details: _forTheReport, ...outcome } = lastRunEntry(project).outcome;
	return outcome;
}

test("the run's last entry has its outcome, with each task's commit or stash", async (t) => {
	const { project, stash } = await afterNight(t);
	const reason = `\`${CHECK}\` failed 3 times; edits are in git stash ${stash}`;
	assert.deepEqual(outcomeOf(project), {
		exitCode: 2,
		reason: "stuck",
		tasks: [
			{ id: 1, subject: "A", state: "done", checked: true, commit: project.git("rev-parse", "HEAD"), filesChanged: 1 },
			{ id: 2, subject: "B", state: "waiting", reason, stash },
		],
	});
});

test("the outcome has the exit code also where a UI keeps it off the process", async (t) => {
	const project = await inProject(t, "- [ ] A\n", { ui: {} });
	assert.equal((await project.send("/todos run tasks.md", USAGE_LIMIT)).code, 0);
	const untried = [{ id: 1, subject: "A", state: "open", untried: true }];
	assert.deepEqual(outcomeOf(project), { exitCode: 1, reason: "error", tasks: untried });
	await project.send("/todos run", finish(1));
	const done = [{ id: 1, subject: "A", state: "done" }];
	assert.deepEqual(outcomeOf(project), { exitCode: 0, reason: "done", tasks: done });
});

test("[slow] the report lists finished tasks in the order of their commits, those of the interrupted run too", async (t) => {
	const project = await inRepository(t, "- [ ] A\n- [ ] B\n- [ ] C\n");
	await project.send(RUN, [write("c"), finish(3)], USAGE_LIMIT);
	const { stderr } = await project.send("/todos run", [finish(2), write("a"), finish(1)]);
	const listed = [...stderr.matchAll(/^#\d (\w): done, checked · (\w+)/gm)].map(([, name, hash]) => `${hash} ${name}`);
	assert.deepEqual(listed, project.git("log", "--reverse", "-3", "--format=%h %s").split("\n"));
});
