import assert from "node:assert/strict";
import { test } from "node:test";
import { notesIn, textOf, todo, work } from "./support/model.ts";
import { node, startRpc } from "./support/rpc.ts";
import { createSandbox, PI_CLI, ROOT, until } from "./support/sandbox.ts";
import { openSession } from "./support/sdk.ts";
import { subjects } from "./support/tasks.ts";

const finish = (id) => todo({ action: "update", id, status: "completed" });

test("headless, a file is imported and run, and the final answer is printed", async (t) => {
	const sandbox = await createSandbox(t);
	sandbox.write("project/TODO.md", "- [ ] A\n- [ ] B\n");
	sandbox.model.script(finish(1), "Stopping early", finish(2), "The final answer");
	const { stdout, stderr } = await node(sandbox, PI_CLI, "-e", ROOT, "-p", "/todos import TODO.md", "/todos run");
	assert.equal(stdout, "The final answer\n");
	assert.match(stderr, /Run ended: all tasks are done.\n$/);
	const { requests } = sandbox.model;
	assert.equal(requests.length, 4);
	assert.match(textOf(requests[0].messages[1]), /work through.*\nOpen todo tasks:\n#1 A\n#2 B$/);
	assert.match(textOf(requests[2].messages.at(-1)), /^Go on with #2 B\./);
});

const ENDINGS = {
	"only waiting or blocked tasks remain: #2 Task 2, #3 Task 3": () => [
		[finish(1), todo({ id: 2, status: "waiting" })],
		"stop",
	],
	"stopped twice in a row": () => ["stop", finish(1), "stop", work(), "stop", "stop"],
	"failed with an error": () => [{ status: 400, fail: "bad request" }],
	"it was aborted": (host) => [() => host.session.abort().then(() => "never heard")],
	"you turned it off": (host) => [finish(1), host.during("run off", "stop")],
	"you sent a prompt": (host) => [
		() => host.session.prompt("wait", { streamingBehavior: "steer" }).then(() => finish(1)),
		"stop",
	],
};
for (const [why, repliesOf] of Object.entries(ENDINGS)) {
	test(`a run ends, and says once: ${why}`, async (t) => {
		const sandbox = await createSandbox(t);
		const host = await openSession(sandbox, { list: [...subjects(2), { subject: "Task 3", blockedBy: [2] }] });
		const replies = repliesOf(host);
		sandbox.model.script(...replies);
		await host.type("/todos run");
		await host.session.waitForIdle();
		const endings = host.notices.filter(({ message }) => message.startsWith("Run ended"));
		assert.deepEqual(
			endings.map(({ message }) => message.includes(why)),
			[true],
		);
		assert.equal(sandbox.model.requests.length, replies.length);
		assert.equal(host.tasks()[1].status, "pending");
		await host.run("An ordinary prompt is not prolonged");
		assert.deepEqual([sandbox.model.requests.length, host.errors], [replies.length + 1, []]);
	});
}

test("a run ends at 50 continuations, and settles once", async (t) => {
	const sandbox = await createSandbox(t);
	const pi = await startRpc(sandbox);
	await pi.type(`/todos add ${subjects(60, "- T").join("\n")}`);
	await pi.start("/todos run", ...subjects(51).flatMap((_, index) => [finish(index + 1), "stop"]));
	assert.match(pi.notices().at(-1).message, /limit of 50 continuations/);
	assert.deepEqual(
		[sandbox.model.requests.length, pi.events.filter(({ type }) => type === "agent_settled").length],
		[102, 1],
	);
});

test("typed while the model works, it takes over that run, and brings the person's edits", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, { list: ["A"] });
	await host.run(finish(1), host.during(["add B", "run"], "stop"), finish(2), "done");
	assert.equal(sandbox.model.requests.length, 4);
	assert.deepEqual(notesIn(sandbox.model.requests[3]), ["The user edited the todo list:\nadded #2 B (now pending)"]);
	assert.equal(host.notices.at(-1).message, "Run ended: all tasks are done.");
});

test("with nothing to work on, or no tool to work with, no run starts", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox);
	const said = async (input) => (await host.type(`/todos ${input}`)).message;
	assert.deepEqual(
		[await said("run"), await said("run off")],
		["There are no open tasks to run.", "The list is not being run."],
	);
	for (const input of ["add A", "wait 1"]) await said(input);
	assert.match(await said("run"), /only waiting or blocked tasks remain: #1 A/);
	await said("reopen 1");
	host.session.setActiveToolsByName(["read"]);
	assert.match(await said("run"), /todo tool is off/);
	assert.deepEqual(sandbox.model.requests, []);
});

test("typed while Pi compacts, it begins when that ends", async (t) => {
	const sandbox = await createSandbox(t);
	const slow = sandbox.write(
		"slow.ts",
		'export default (pi) => pi.on("session_before_compact", (_, ctx) => ctx.ui.input("Go on?").then(() => {}));',
	);
	const pi = await startRpc(sandbox, { extensions: [ROOT, slow] });
	await pi.todo({ subject: "A" });
	await pi.run("more");
	sandbox.model.script(finish(1), "done");
	await pi.answer(
		() => pi.send("compact"),
		() => pi.type("/todos run").then(() => "yes"),
	);
	await until(() => pi.notices().at(-1).message === "Run ended: all tasks are done.");
	assert.equal(sandbox.model.requests.length, 5);
});
