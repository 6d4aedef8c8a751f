// The end of a run under --commit.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { bash, finish, todo, write } from "../../support/model.ts";
import { inRepository } from "../../support/project.ts";

const RUN = "/todos run tasks.md --commit";
const LIST = todo({ action: "list" });
const CLOSING = "Commit what remained after the last task";
const runsOf = (project) => readFileSync(project.file("../runs"), "utf8").replaceAll("\n", "");

test("commands that change no file after the last tick cost no request and no check", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	const { code } = await project.send(
		`${RUN} --check 'echo a >> ../runs'`,
		[write("a"), finish(1)],
		bash("git log; touch a"),
		"Done",
	);
	assert.deepEqual([code, project.requests.length, runsOf(project)], [0, 3, "a"]);
});

test("[slow] if a closing check changes files, those before it run once more, and what they then write is committed", async (t) => {
	const project = await inRepository(t, "- [x] A\n");
	const checks = "--check 'echo t | tee -a log >> ../runs' --check 'echo f >> ../runs; echo tidy > note.txt'";
	const { code } = await project.send(`${RUN} ${checks}`, LIST);
	assert.deepEqual([code, runsOf(project), project.history()], [0, "tft", [`${CLOSING} log note.txt`]]);
});

test("[slow] a formatter that breaks an earlier check fails the run", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	const { code } = await project.send(`${RUN} --check 'test ! -f broken' --check 'touch broken'`, finish(1));
	assert.equal(code, 2);
});

test("[slow] a dev server's log gets one closing commit, and then ends the run with 2", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	let server;
	const startServer = () => {
		server = spawn("sh", ["-c", "while :; do echo x >> dev.log; sleep 0.005; done"], { cwd: project.sandbox.cwd });
		return finish(1);
	};
	project.hook("pre-commit", "sleep 0.1");
	project.sandbox.model.otherwise(LIST);
	const { code, stderr } = await project.send(`${RUN} --check true`, startServer, "Done").finally(() => {
		server.kill();
		return once(server, "exit");
	});
	assert.deepEqual([code, project.log(), project.requests.length], [2, ["A", CLOSING], 2]);
	assert.match(stderr, /Run ended: these files could not be committed: dev.log\n/);
});

test("the model's commits after the last task are folded into the closing commit", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	const tidy = bash("touch x; git add x; git commit -m Tidy; touch y; git add y; git commit -m More");
	const { code } = await project.send(RUN, finish(1), tidy, "Done", LIST);
	assert.deepEqual([code, project.history()], [0, ["A tasks.md", "Tidy x y"]]);
});

test("[slow] a run whose last commit the model has amended is no success", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	const { code, stderr } = await project.send(RUN, finish(1), bash("git commit --amend -m Other"), "Done", LIST, "No");
	assert.match(stderr, /Run ended: after the last task the model changed the git history.*\n {2}│ The task began on/);
	assert.equal(code, 2);
});
