import assert from "node:assert/strict";
import { dirname } from "node:path";
import { test } from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { call, todo } from "../support/model.ts";
import { startRpc } from "../support/rpc.ts";
import { createSandbox, until } from "../support/sandbox.ts";
import { openSession } from "../support/sdk.ts";

const frameOf = (subject) => ["● Todos (0/1)", `└─ ○ ${subject}`];

test("sessions in one process and folder keep their own list, collapsed state and plan", async (t) => {
	const sandbox = await createSandbox(t);
	const hosts = [await openSession(sandbox), await openSession(sandbox), await openSession(sandbox)];
	for (const [index, host] of hosts.entries()) {
		await host.todo({ tasks: [{ subject: `Done ${index}`, status: "completed" }, `Open ${index}`] });
	}
	await hosts[0].type("/todos toggle");
	await hosts[1].type("/todos done 2");
	await hosts[1].todo({ subject: "Next 1" });
	await hosts[2].type("/todos");
	assert.deepEqual(
		hosts.map((host) => host.frames.at(-1)),
		[
			["● Todos (1/2)", "└─ ctrl+shift+t to expand"],
			frameOf("Next 1"),
			["● Todos (1/2)", "├─ ✓ Done 2", "└─ ○ Open 2"],
		],
	);
	assert.match(hosts[2].notices[0].message, /#2 Open 2/);
});

for (const [kind, options] of Object.entries({
	"with a UI": {},
	"without a UI": { ui: false },
	"never bound": { bind: false },
})) {
	test(`a child session ${kind} leaves its parent alone`, async (t) => {
		const sandbox = await createSandbox(t);
		async function execute() {
			const child = await openSession(sandbox, { ...options, list: ["Inherited"] });
			const { text } = await child.todo({ subject: "Child's" });
			await child.shutDown();
			child.session.dispose();
			return { content: [{ type: "text", text }] };
		}
		const delegate = (pi) =>
			pi.registerTool({ name: "delegate", description: "", parameters: { type: "object" }, execute });
		const parent = await openSession(sandbox, { factories: [delegate] });
		await parent.run(todo({ subject: "Parent's" }), call("delegate", {}));
		assert.equal(parent.results("delegate")[0].content[0].text, "Created #2: Child's (pending)");
		assert.equal((await parent.todo({ action: "list" })).text, "[pending] #1 Parent's");
		assert.deepEqual(parent.frames, [frameOf("Parent's")]);
	});
}

test("[slow] over RPC the overlay follows /new, resume, fork and compaction", async (t) => {
	const pi = await startRpc(await createSandbox(t));
	await pi.todo({ subject: "First" });
	await pi.todo({ id: 1, subject: "Second" });
	const sessionPath = await pi.sessionFile();
	const shown = () => pi.frames().at(-1);

	await pi.send("new_session");
	assert.equal(shown(), undefined);
	assert.equal((await pi.todo({ subject: "Fresh" })).details.nextId, 2);
	await pi.send("switch_session", { sessionPath });
	assert.deepEqual(shown(), frameOf("Second"));
	const frameCount = pi.frames().length;
	await pi.send("compact");
	assert.equal(pi.frames().length, frameCount);
	const { messages } = await pi.send("get_fork_messages");
	await pi.send("fork", { entryId: messages[1].entryId });
	assert.deepEqual(shown(), frameOf("First"));
	assert.deepEqual(pi.errors(), []);
	assert.ok(
		pi.frames().every((frame, index, all) => String(frame) !== String(all[index - 1])),
		JSON.stringify(pi.frames()),
	);
});

test("two sessions that load at once leave the process's stack traces as they were", async (t) => {
	const { stackTraceLimit } = Error;
	const hosts = [];
	// Two new folders, so that each loads modules of its own.
	for (const folder of ["one", "two"]) {
		const sandbox = await createSandbox(t);
		hosts.push(await openSession({ ...sandbox, cwd: dirname(sandbox.write(`${folder}/note.txt`, "")) }));
	}
	await Promise.all(hosts.map((host) => host.type("/todos add A")));
	assert.ok(stackTraceLimit > 0);
	assert.deepEqual([Error.stackTraceLimit, hosts.map((host) => host.tasks().length)], [stackTraceLimit, [1, 1]]);
});

test("the overlay follows /tree and /reload", async (t) => {
	const host = await openSession(await createSandbox(t));
	await host.todo({ subject: "First" });
	const earlier = host.sessionManager.getLeafId();
	await host.todo({ id: 1, subject: "Second" });
	await host.session.navigateTree(earlier);
	await host.session.reload();
	await host.todo({ id: 1, subject: "Third" });
	const [first, second, third] = ["First", "Second", "Third"].map(frameOf);
	assert.deepEqual(host.frames, [first, second, first, undefined, first, third]);
	assert.deepEqual(host.errors, []);
});

test("a disposed session's list is let go, with or without session_shutdown", async (t) => {
	const sandbox = await createSandbox(t);
	async function useAndDispose(shutsDown) {
		const host = await openSession(sandbox, { unowned: true });
		const task = new WeakRef((await host.todo({ subject: "Held?" })).details.tasks[0]);
		if (shutsDown) await host.shutDown();
		host.session.dispose();
		return task;
	}
	const tasks = [await useAndDispose(false), await useAndDispose(true), await useAndDispose(false)];
	setFlagsFromString("--expose-gc");
	for (let round = 0; round < 3; round++) {
		await nextTurn();
		runInNewContext("gc")();
	}
	assert.deepEqual(
		tasks.map((task) => task.deref()),
		[undefined, undefined, undefined],
	);
});

test("when /tree leaves the person's tasks and notes behind, a notice names them", async (t) => {
	const host = await openSession(await createSandbox(t));
	await host.todo({ tasks: ["A", "B"] });
	const planned = host.sessionManager.getLeafId();
	await host.todo({ subject: "The model's" });
	const beforeEdits = host.sessionManager.getLeafId();
	for (const command of ["add Mine", "note 2 Mind the step", "add Regretted", "undo"])
		await host.type(`/todos ${command}`);
	const seen = host.notices.length;
	for (const target of [beforeEdits, planned]) await host.session.navigateTree(target);
	await until(() => host.notices.length > seen);
	await host.run("ok");
	assert.deepEqual(
		host.notices.slice(seen).map(({ message }) => message),
		[
			"These stay on the branch that you left, and /tree takes you back to them: your tasks #4 Mine; your notes on #2 B",
		],
	);
});
