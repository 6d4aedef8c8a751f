import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { todo } from "../support/model.ts";
import { node, startRpc } from "../support/rpc.ts";
import { createSandbox, PI_CLI, ROOT } from "../support/sandbox.ts";
import { openSession } from "../support/sdk.ts";
import { subjects } from "../support/tasks.ts";

const ids = (tasks) => tasks.map(({ id }) => id);
const range = (first, last) => Array.from({ length: last - first + 1 }, (_, index) => first + index);

/** Gives the answer to a command, which has to be its only notice. */
async function ask(host, input = "") {
	const seen = host.notices.length;
	await host.type(`/todos --json ${input}`);
	assert.equal(host.notices.length, seen + 1);
	return JSON.parse(host.notices.at(-1).message);
}

test("three commands in flight get one answer each, tied to it by its id", async (t) => {
	const sandbox = await createSandbox(t);
	sandbox.write("project/TODO.md", "- [ ] A\n- [ ] B\n");
	const pi = await startRpc(sandbox);
	await pi.type("/todos sync");
	const commands = ["--json=a done 1", "--json=b done 9", "--json=c wait 2 which\u2028one?"];
	await Promise.all(commands.map((command) => pi.send("prompt", { message: `/todos ${command}` })));
	const notices = pi.notices().slice(1);
	assert.doesNotMatch(notices.map(({ message }) => message).join(), /[\n\u2028]/);
	const [a, b, c, ...more] = notices.map(({ message }) => JSON.parse(message)).sort((x, y) => x.id.localeCompare(y.id));
	const tasks = [{ id: 1, subject: "A", status: "completed", state: "completed" }];
	const list = { plan: [1, 2], link: "TODO.md" };
	assert.deepEqual(a, { id: "a", ok: true, message: "Completed #1 A", changed: [1], tasks, ...list });
	const message = "There is no task #9. /todos shows the list.";
	assert.deepEqual(b, { id: "b", ok: false, message, changed: [], tasks: [], ...list });
	assert.deepEqual([c.changed, c.tasks[0].state, c.tasks[0].status, more], [[2], "waiting", "pending", []]);
});

test("a read gives a long file whole and in order, follows its edits, and otherwise saves nothing", async (t) => {
	const sandbox = await createSandbox(t);
	const text = subjects(200)
		.map((subject) => `- [ ] ${subject}\n`)
		.join("");
	sandbox.write("project/TODO.md", text);
	const host = await openSession(sandbox);
	assert.deepEqual(await ask(host), { ok: true, message: "", changed: [], tasks: [], plan: [] });
	assert.equal((await ask(host, "sync")).tasks.length, 200);
	await host.type("/todos done 1-100");
	const entries = host.sessionManager.getEntries().length;
	const { tasks, plan } = await ask(host);
	assert.deepEqual(
		[ids(tasks), plan, host.sessionManager.getEntries().length],
		[range(1, 200), range(1, 200), entries],
	);
	sandbox.write("project/TODO.md", text.replaceAll("[ ]", "[x]"));
	const after = await ask(host);
	assert.deepEqual([after.changed, after.tasks.at(-1).state], [[], "completed"]);
});

test("a read has the archive, and says which tasks are the plan", async (t) => {
	const host = await openSession(await createSandbox(t, { config: { keepFinished: 0 } }));
	await host.run(todo({ action: "create", tasks: [{ subject: "Old", status: "completed" }] }));
	await host.run(todo({ tasks: ["A", "B"] }));
	const { tasks, plan } = await ask(host);
	assert.deepEqual(
		[ids(host.tasks()), ids(tasks), plan],
		[
			[2, 3],
			[1, 2, 3],
			[2, 3],
		],
	);
	const cleared = await ask(host, "clear");
	assert.deepEqual([cleared.changed.toSorted(), cleared.tasks], [[1, 2, 3], []]);
});

test("the board and an unknown word are refused, and an error of ours is answered too", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, { list: ["A"], mode: "rpc" });
	for (const input of ["board", "dne"]) assert.equal((await ask(host, input)).ok, false);
	assert.match((await ask(host, "1")).message, /^#1 A/);
	host.sessionManager.appendCustomEntry = () => {
		throw new Error("disk on fire");
	};
	const { ok, message } = await ask(host, "done 1");
	assert.deepEqual([ok, message, host.errors], [false, "disk on fire", ["disk on fire"]]);
});

test("[slow] without a UI the answer is on stderr, and a refusal exits with 1", async (t) => {
	const sandbox = await createSandbox(t);
	const commands = ["/todos --json add A", "/todos --json done 2"];
	const { code, stdout, stderr } = await node(sandbox, PI_CLI, "-e", ROOT, "-p", ...commands).catch((error) => error);
	const answers = stderr
		.trim()
		.split("\n")
		.map((line) => JSON.parse(line));
	assert.deepEqual([code, stdout, answers.map(({ ok }) => ok)], [1, "", [true, false]]);
});

test("a move in a long file puts the task where it was asked to go, for good", async (t) => {
	const sandbox = await createSandbox(t);
	const text = subjects(100)
		.map((subject) => `- [ ] ${subject}\n`)
		.join("");
	const path = sandbox.write("project/TODO.md", text);
	const without = (id, order) => order.filter((each) => each !== id);
	for (const [input, expected] of [
		["3 before 90", [...without(3, range(1, 89)), 3, ...range(90, 100)]],
		["3 bottom", [...without(3, range(1, 100)), 3]],
		["95 before 80", [...range(1, 79), 95, ...without(95, range(80, 100))]],
		["80 after 95", [...without(80, range(1, 95)), 80, ...range(96, 100)]],
		["90 after 3", [1, 2, 3, 90, ...without(90, range(4, 100))]],
	]) {
		sandbox.write("project/TODO.md", text);
		const host = await openSession(sandbox);
		for (const command of ["sync", `move ${input}`]) await host.type(`/todos ${command}`);
		assert.deepEqual([ids((await ask(host)).tasks), readFileSync(path, "utf8")], [expected, text], input);
		await host.type(`/todos done ${expected.slice(0, 45).join(" ")}`);
		const open = (await ask(host)).tasks.filter(({ state }) => state === "pending");
		assert.deepEqual(ids(open), expected.slice(45), input);
	}
	sandbox.write("project/TODO.md", text);
	const host = await openSession(sandbox);
	await host.type("/todos sync");
	await host.todo({ subject: "The model's", before: 90 });
	assert.deepEqual(ids((await ask(host)).tasks).slice(88, 91), [89, 101, 90]);
});
