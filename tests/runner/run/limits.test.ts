// Every run ends, and one task does not end it.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { bash, call, finish, textOf, todo, work } from "../../support/model.ts";
import { inProject } from "../../support/project.ts";
import { node } from "../../support/rpc.ts";
import { PI_CLI, ROOT, until } from "../../support/sandbox.ts";

const lastMessages = (requests) => requests.map(({ messages }) => textOf(messages.at(-1)));

test("a task on which the model repeats itself gets a warning, then waits, and the run moves on", async (t) => {
	const { send, requests, read } = await inProject(t);
	const { code } = await send("/todos run tasks.md", ...work(11), finish(2));
	const told = lastMessages(requests);
	assert.match(told[6], /^Your last 5 turns only repeated earlier calls/);
	assert.match(told[11], /^Go on with #2 B/);
	assert.deepEqual(
		[code, read()],
		[2, "- [ ] A *(waiting: the model only repeated earlier calls for 10 turns)*\n- [x] B\n"],
	);
});

test("editing and testing in turn is no loop", async (t) => {
	const { send } = await inProject(t, "- [ ] A\n");
	const attempts = Array.from({ length: 12 }, (_, index) => [
		call("write", { path: "a", content: `${index}` }),
		bash("true"),
	]);
	assert.equal((await send("/todos run tasks.md", ...attempts.flat(), finish(1))).code, 0);
});

test("a model that loops after the last task is cut off, and the verdict stands", async (t) => {
	const { send, sandbox, requests } = await inProject(t, "- [ ] A\n");
	sandbox.model.otherwise(todo({ action: "list" }));
	assert.deepEqual([(await send("/todos run tasks.md", finish(1))).code, requests.length], [0, 12]);
});

test("--cost counts what a sub-agent spends, and says so if the model has no price", async (t) => {
	const usage = {
		input: 1,
		output: 1,
		cacheRead: 0,
		cacheWrite: 0,
		totalTokens: 2,
		cost: { input: 2, output: 0, cacheRead: 0, cacheWrite: 0, total: 2 },
	};
	const subAgent = (pi) =>
		pi.on("tool_result", () => void pi.appendUsage({ kind: "subagent", provider: "test", model: "scripted", usage }));
	const project = await inProject(t, undefined, { factories: [subAgent] });
	const { code, stderr } = await project.send("/todos run tasks.md --cost 3", ...work(5));
	assert.match(stderr, /This model has no price.*budget \(--cost\) is spent.*\$4\.00\n/s);
	assert.deepEqual([code, project.host.session.getSessionStats().cost], [2, 4]);
});

test("in a run, a command with no timeout gets checkSeconds, and one with its own keeps that", async (t) => {
	const project = await inProject(t, "- [ ] A\n", { config: { checkSeconds: 1 } });
	const patient = call("bash", { command: "sleep 1.5; echo slept", timeout: 60 });
	assert.equal((await project.send("/todos run tasks.md", [bash("sleep 600"), patient], finish(1))).code, 0);
	assert.deepEqual(
		project.host.results("bash").map((result) => textOf(result).trim()),
		["Command timed out after 1 seconds", "slept"],
	);
});

test("[slow] no command outlasts --minutes", async (t) => {
	const { send } = await inProject(t);
	const { code, stderr } = await send(
		"/todos run tasks.md --minutes 0.02",
		call("bash", { command: "sleep 600", timeout: 900 }),
	);
	assert.deepEqual([code, /its time \(--minutes\) is up/.test(stderr)], [2, true]);
});

test("[slow] Ctrl+C under pi -p ends the run with its report, and leaves no check running", async (t) => {
	const { sandbox, file } = await inProject(t);
	sandbox.model.script(finish(1));
	const running = node(
		sandbox,
		PI_CLI,
		"-e",
		ROOT,
		"-p",
		"/todos run tasks.md --check 'echo $$ > pid; exec sleep 600'",
	);
	const pid = await until(() => existsSync(file("pid")) && Number(readFileSync(file("pid"), "utf8")));
	running.child.kill("SIGINT");
	const { code, stderr } = await running.catch((failure) => failure);
	assert.match(stderr, /\nRun ended: it was aborted.\n0 of 2 done/);
	assert.equal(code, 130);
	await until(() => !/^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout));
});
