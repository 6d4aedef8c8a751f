import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createEventBus } from "@earendil-works/pi-coding-agent";
import { linked } from "../../support/linked.ts";
import { call, finish, notesIn, todo, USAGE_LIMIT } from "../../support/model.ts";
import { inProject } from "../../support/project.ts";
import { createSandbox, until } from "../../support/sandbox.ts";
import { openSession } from "../../support/sdk.ts";
import { stateOf } from "../../support/tasks.ts";

const WAIT_FOR_GO = "touch began; until test -f go; do sleep 0.05; done";

async function checked(t, command, { config, ...options } = {}) {
	const sandbox = await createSandbox(t, { config });
	const host = await openSession(sandbox, { list: ["A", "B", "C"], ...options });
	await host.type(`/todos check 1 ${command}`);
	const statuses = () => host.tasks().map(stateOf);
	return { sandbox, host, statuses, file: (name) => join(sandbox.cwd, name) };
}

test("a pass is named with its tasks and costs no request, and each distinct command runs once for a call", async (t) => {
	const { sandbox, host, file } = await checked(t, "echo one >> log");
	for (const input of ["check 2 'echo one >> log'", "check 3 echo two >> log"]) await host.type(`/todos ${input}`);
	await host.run(todo({ tasks: [1, 2, 3].map((id) => ({ id, status: "done" })) }));
	assert.deepEqual(host.texts(), [
		"Updated #1-#3 (completed)\n#1-#2 passed the check `echo one >> log`\n#3 passed the check `echo two >> log`\nAll done",
	]);
	assert.deepEqual([readFileSync(file("log"), "utf8"), sandbox.model.requests.length], ["one\ntwo\n", 2]);
	assert.deepEqual(host.entries().at(-1).checked, [1, 2, 3]);
});

test("the reply names the task that passed ahead of the one that starts", async (t) => {
	const { host } = await checked(t, "true");
	await host.run(finish(1, { next: 2 }));
	assert.deepEqual(host.texts(), ["Completed #1\n#1 passed the check `true`\nStarted #2 B"]);
});

test("a failure refuses the tick with the end of the output, and the third parks the task", async (t) => {
	const { sandbox, host, statuses } = await checked(t, "seq 500; false");
	await host.run(finish(1, { next: 2 }), finish(1), finish(1));
	const [first, , third] = host.texts();
	assert.match(
		first,
		/^Error: the check `seq 500; false` did not pass, so #1 is not completed.*\n4\d\d\n.*500\n.*code 1\n.*with the one that makes the check pass$/s,
	);
	assert.match(third, /After 3 failures #1 is waiting for the user\nNext: #2 B; #3 C$/);
	assert.deepEqual(
		[statuses(), host.tasks()[0].metadata["rpiv-todo-lean"].waiting],
		[["waiting", "pending", "pending"], "`seq 500; false` failed 3 times"],
	);
	assert.equal(notesIn(sandbox.model.requests.at(-1)).length, 1);
	await host.type("/todos done 1");
	assert.deepEqual(statuses(), ["completed", "pending", "pending"]);
});

test("a check waits for the work in its own message, and later calls wait for it", async (t) => {
	const { host, statuses, file } = await checked(t, "test -f made");
	const shellEvents = [];
	host.session.subscribe(({ type, toolName }) => toolName === "bash" && shellEvents.push(type));
	const answer = host.run([finish(1), call("bash", { command: `${WAIT_FOR_GO}; touch made` }), finish(2)]);
	await until(() => existsSync(file("began")));
	// A command takes its turn behind all that the first call can do without waiting.
	await host.type("/todos show 1");
	assert.equal(shellEvents.filter((type) => type === "tool_execution_start").length, 1);
	writeFileSync(file("go"), "");
	await answer;
	assert.deepEqual(
		[statuses(), host.texts()[1]],
		[["completed", "completed", "pending"], "Updated #2 (pending → completed)\nNext: #3 C"],
	);
});

test("a script's call is checked too, and does not wait for its own script", async (t) => {
	const { host, statuses, file } = await checked(t, "touch checked", { codemode: true });
	await host.run([call("codemode", { code: 'await tools.todo({ id: 1, status: "completed" })' }), finish(2)]);
	assert.deepEqual([statuses(), existsSync(file("checked"))], [["completed", "completed", "pending"], true]);
});

test("the person can edit while a check runs", async (t) => {
	const { host, statuses, file } = await checked(t, WAIT_FOR_GO);
	const running = host.run(finish(1));
	await until(() => existsSync(file("began")));
	await host.type("/todos done 3");
	assert.deepEqual(statuses(), ["pending", "pending", "completed"]);
	writeFileSync(file("go"), "");
	await running;
	assert.deepEqual(statuses(), ["completed", "pending", "completed"]);
});

test("an abort stops a check, and the task stays open", async (t) => {
	const { host, statuses, file } = await checked(t, WAIT_FOR_GO);
	const running = host.run(finish(1));
	await until(() => existsSync(file("began")));
	await Promise.all([host.session.abort(), running]);
	assert.deepEqual([statuses(), host.results()[0].isError], [["pending", "pending", "pending"], true]);
});

const block = (pi) =>
	pi.on("tool_call", ({ toolName }) => (toolName === "bash" ? { block: true, reason: "Not allowed" } : undefined));
const UNRUN = {
	"times out": ["sleep 20", { config: { checkSeconds: 1 } }, /timed out after 1 seconds/],
	"is blocked": ["true", { factories: [block] }, /Not allowed/],
	"has no bash": ["true", { factories: [(pi) => pi.on("session_start", () => pi.setActiveTools(["todo"]))] }, /bash/],
};
for (const [name, [command, options, cause]] of Object.entries(UNRUN)) {
	test(`a check that ${name} has not passed`, async (t) => {
		const { host, statuses } = await checked(t, command, options);
		assert.match((await host.todo(finish(1).args)).text, cause);
		assert.deepEqual(statuses(), ["pending", "pending", "pending"]);
	});
}

/** An extension whose `bash` gives text alone: no exit code, and never an error. */
const textOnlyBash = (answer) => (pi) =>
	pi.registerTool({
		name: "bash",
		description: "",
		parameters: { type: "object" },
		execute: async (_id, { command }) => ({ content: [{ type: "text", text: answer(command) }] }),
	});
const stillRunning = textOnlyBash((command) => `Still running: ${command}`);
const remoteShell = textOnlyBash((command) => spawnSync("bash", ["-c", command], { encoding: "utf8" }).stdout);
const WITHOUT_EXIT_CODE = {
	"a command that is still running has not passed": [stillRunning, "true", "pending"],
	"a command that fails has not passed": [remoteShell, "echo fine; false", "pending"],
	"a command that set -e stops has not passed": [remoteShell, "set -e; false; echo fine", "pending"],
	"a pipeline that pipefail fails has not passed": [remoteShell, "set -eo pipefail; false | cat; true", "pending"],
	"a command that succeeds has passed": [remoteShell, "seq 500; printf done; exit 0 # a comment", "completed"],
};
for (const [name, [extension, command, status]] of Object.entries(WITHOUT_EXIT_CODE)) {
	test(`where bash gives no exit code, ${name}`, async (t) => {
		const { host } = await checked(t, command, { factories: [extension] });
		await host.run(finish(1));
		assert.equal(host.tasks()[0].status, status);
	});
}

test("[slow] a blocked check ends a run at once with 1, and a timeout is an ordinary failure", async (t) => {
	const blocked = await inProject(t, undefined, { factories: [block] });
	const { code, stderr } = await blocked.send("/todos run tasks.md --check true", finish(1), finish(1));
	assert.deepEqual([code, blocked.requests.length, blocked.read()], [1, 1, "- [ ] A\n- [ ] B\n"]);
	assert.match(stderr, /Run ended: `true` could not be run: Not allowed\n/);

	const slow = await inProject(t, "- [ ] A\n", { config: { checkSeconds: 1 } });
	const replies = [finish(1), [call("write", { path: "fast", content: "" }), finish(1)]];
	assert.equal((await slow.send("/todos run tasks.md --check 'test -f fast || sleep 20'", ...replies)).code, 0);
});

test("no call sets, removes or gets round a check, and the person can remove it", async (t) => {
	const eventBus = createEventBus();
	const { host, statuses } = await checked(t, "false", { codemode: true, eventBus });
	await host.run(
		todo({ action: "update", id: 1, metadata: {} }),
		todo({ id: 1, metadata: { "rpiv-todo-lean": null } }),
		todo({ id: 1, checks: ["true"] }),
		todo({ id: 2, description: "check: `false`" }),
		todo({ tasks: "- [ ] D\n  check: `true`" }),
		call("codemode", { code: 'await tools.todo({ id: 1, status: "completed" })' }),
		finish(2),
	);
	assert.match(JSON.stringify(host.results("codemode")[0].content), /did not pass/);
	const { error } = await new Promise((reply) =>
		eventBus.emit("rpiv-todo:call", { sessionId: host.session.sessionId, args: finish(1).args, reply }),
	);
	assert.deepEqual(
		[statuses(), error],
		[["pending", "completed", "pending"], "only the model or the user can complete a task that has a check: #1"],
	);
	assert.equal((await host.type("/todos check 1")).message, "Removed the check of #1 A");
	await host.run(finish(1));
	assert.deepEqual(statuses(), ["completed", "completed", "pending"]);
});

test("import names the checks that it finds, and export writes real ones alone as checks", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, { list: [{ subject: "Mine", description: "check: `planted`" }] });
	sandbox.write(
		"project/TODO.md",
		"- [ ] A\n  Why\n  check: `npm test`\n  - **Check:** `` echo `x` ``\n- [ ] B\n  check: make\n",
	);
	assert.match(
		(await host.type("/todos import")).message,
		/ · Checks: `npm test`, `echo `x`` · Lines not read as checks.*: 6$/,
	);
	assert.equal((await host.type("/todos 2")).message, "#2 A (pending)\n  Why\n  Check: npm test; echo `x`");
	await host.type("/todos export out.md");
	const other = await openSession(sandbox);
	await other.type("/todos import out.md");
	assert.deepEqual(other.tasks(), host.tasks());
});

test("a new check gets three tries, whether it is the task's own or a run's", async (t) => {
	const { host } = await checked(t, "false");
	await host.run(finish(1), finish(1));
	await host.type("/todos check 1 exit 2");
	await host.run(finish(1), finish(1), finish(1));
	const parksAt = (texts) => texts.findIndex((text) => text.includes("After 3 failures"));
	assert.equal(parksAt(host.texts()), 4);

	const sandbox = await createSandbox(t);
	const running = await openSession(sandbox, { list: ["A"] });
	for (const [check, last] of [
		["false", USAGE_LIMIT],
		["'exit 2'", finish(1)],
	]) {
		sandbox.model.script(finish(1), finish(1), last);
		await running.type(`/todos run --check ${check}`);
		await running.session.waitForIdle();
	}
	assert.equal(parksAt(running.texts()), 4);
});

test("a check that the linked file gains while the model writes its call is run", async (t) => {
	const { host, edit } = await linked(t, "- [ ] A\n");
	await host.run(() => {
		edit("A\n", "A\n  check: `false`\n");
		return finish(1);
	});
	assert.match(host.texts()[0], /^Error: the check `false` did not pass/);
});
