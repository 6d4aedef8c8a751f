import assert from "node:assert/strict";
import { test } from "node:test";
import { finish, todo, write } from "../../support/model.ts";
import { inProject, inRepository } from "../../support/project.ts";
import { startRpc } from "../../support/rpc.ts";
import { until } from "../../support/sandbox.ts";

const read = async (pi) => JSON.parse((await pi.type("/todos --json")).message);

test("the answer to run is about its start, and a later read has each task's work and the outcome", async (t) => {
	const project = await inRepository(t);
	const replies = [[write("a"), finish(1)], write("b"), todo({ id: 2, status: "waiting", reason: "why?" })];
	const { code, stderr } = await project.pi(
		["/todos --json=r run tasks.md --commit --check true", "/todos --json"],
		...replies,
	);
	const lines = stderr.trim().split("\n");
	const [start, end] = [JSON.parse(lines[0]), JSON.parse(lines.at(-1))];
	assert.deepEqual([start.id, start.ok, start.changed, start.run], ["r", true, [1, 2], { running: true }]);
	assert.match(start.message, /^Linked to.*Running the list/s);
	assert.match(lines.slice(1, -1).join("\n"), /^\[1\/2\] #1 A.*\nRun ended/s);
	assert.deepEqual([code, end.run.running, end.run.outcome.reason], [2, false, "stuck"]);
	assert.deepEqual([end.tasks[0].checked, end.tasks[0].commit], [true, project.git("rev-parse", "HEAD")]);
	assert.equal(project.git("stash", "show", "--include-untracked", "--name-only", end.tasks[1].stash), "b");
});

test("[slow] a run that is refused or has nothing to do answers once, and a killed one is not running", async (t) => {
	const { sandbox, requests } = await inProject(t);
	const pi = await startRpc(sandbox);
	const refused = JSON.parse((await pi.type("/todos --json run")).message);
	assert.deepEqual([refused.ok, refused.run], [false, undefined]);
	sandbox.write("project/done.md", "- [x] Done\n");
	const atOnce = JSON.parse((await pi.type("/todos --json run done.md")).message);
	assert.deepEqual([atOnce.ok, atOnce.run.outcome.reason, pi.notices().length], [true, "done", 2]);
	sandbox.model.script(finish(2), () => new Promise(() => {}));
	await pi.type("/todos run tasks.md");
	await until(() => requests.length === 2);
	assert.deepEqual((await read(pi)).run, { running: true });
	const args = ["--session", await pi.sessionFile()];
	await pi.stop("SIGKILL");
	assert.deepEqual((await read(await startRpc(sandbox, { args }))).run, { running: false });
});

test("[slow] closing stdin ends a run, which a bare /todos run takes up", async (t) => {
	const { sandbox, requests, read: plan } = await inProject(t);
	const pi = await startRpc(sandbox);
	sandbox.model.script(finish(1), () => new Promise(() => {}));
	await pi.type("/todos run tasks.md");
	await until(() => requests.length === 2);
	const args = ["--session", await pi.sessionFile()];
	await pi.stop();
	const next = await startRpc(sandbox, { args });
	assert.equal((await read(next)).run.outcome.reason, "aborted");
	await next.start("/todos run", finish(2));
	assert.equal(plan(), "- [x] A\n- [x] B\n");
});
