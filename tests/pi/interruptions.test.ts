import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { call, notesIn, promptReminder, todo } from "../support/model.ts";
import { startRpc } from "../support/rpc.ts";
import { createSandbox, ROOT, readEntries, stateEntries, until } from "../support/sandbox.ts";
import { onDisk, openSession, reopen } from "../support/sdk.ts";
import { subjects } from "../support/tasks.ts";

// Ends by itself, since a killed Pi cannot stop it.
const SLOW_CALL = call("bash", { command: "sleep 20" });
const listed = async (pi) => (await pi.todo({ action: "list" })).content[0].text;

/** Pi in mid-message: the todo call has run, and its result waits for the slow call beside it. */
async function caughtInMidRun(sandbox) {
	const pi = await startRpc(sandbox);
	sandbox.model.script([todo({ tasks: ["A", "B"], status: "in_progress" }), SLOW_CALL]);
	await pi.send("prompt", { message: "go" });
	await until(() => pi.frames().length > 0);
	assert.deepEqual(pi.results(), []);
	return [pi, await pi.sessionFile()];
}
const SAVED = "[in_progress] #1 A\n[pending] #2 B";

test("after kill -9 in mid-run the list is there, and the model hears of the change whose result it never got", async (t) => {
	const sandbox = await createSandbox(t);
	const [pi, file] = await caughtInMidRun(sandbox);
	await pi.stop("SIGKILL");
	assert.equal(await listed(await startRpc(sandbox, { args: ["--session", file] })), SAVED);
	const note = `Your last todo calls were saved, though you got no result. Do not repeat them:\nadded #1 A (now in_progress)\nadded #2 B (now pending)\n${promptReminder("#1 A")}`;
	assert.deepEqual(sandbox.model.requests.map(notesIn), [[], [note], [note]]);
});

test("[slow] a session replaced while a call is under way", async (t) => {
	const [pi, sessionPath] = await caughtInMidRun(await createSandbox(t));
	await pi.send("new_session");
	assert.equal(await listed(pi), "No tasks");
	assert.equal(pi.frames().at(-1), undefined);
	await pi.send("switch_session", { sessionPath });
	assert.equal(await listed(pi), SAVED);
	assert.deepEqual(pi.errors(), []);
});

test("[slow] a /todos that is saved before its session is replaced stays in that session", async (t) => {
	const pi = await startRpc(await createSandbox(t));
	await pi.run("ok");
	const file = await pi.sessionFile();
	await pi.type("/todos add Early");
	await pi.send("new_session");
	assert.equal(await listed(pi), "No tasks");
	assert.equal(stateEntries(readEntries(file)).length, 1);
});

test("[slow] a /todos whose session is replaced before it saves reaches neither session", async (t) => {
	const sandbox = await createSandbox(t);
	// Runs our real handler with a ctx that /new has just made stale.
	const late = sandbox.write(
		"late.ts",
		`import todos from ${JSON.stringify(join(ROOT, "index.ts"))};
		export default (pi) => todos({ ...pi, registerCommand: (name, command) => pi.registerCommand(name, {
			handler: async (input, ctx) => { await ctx.newSession(); await command.handler(input, ctx); },
		}) });`,
	);
	const pi = await startRpc(sandbox, { extensions: [late] });
	await pi.run("ok");
	const file = await pi.sessionFile();
	assert.equal(await pi.type("/todos add Late"), undefined);
	assert.notEqual(await pi.sessionFile(), file);
	assert.equal(await listed(pi), "No tasks");
	assert.deepEqual([stateEntries(readEntries(file)), pi.frames(), pi.errors(), pi.stderr()], [[], [], [], ""]);
});

test("a session disposed after its call or command has begun saves and draws nothing", async (t) => {
	const host = await openSession(await createSandbox(t), { list: ["A"] });
	const ctx = host.session.extensionRunner.createCommandContext();
	const calling = host.session.getToolDefinition("todo").execute("", { subject: "B" }, undefined, undefined, ctx);
	const typing = host.session.extensionRunner.getCommand("todos").handler("add C", ctx);
	host.session.dispose();
	await Promise.all([assert.rejects(calling, /stale/), typing]);
	assert.deepEqual([host.entries().length, host.frames.length], [1, 1]);
});

test("a session file whose last line is cut short", async (t) => {
	const sandbox = await createSandbox(t);
	let host = await onDisk(sandbox);
	await host.todo({ subject: "A" });
	await host.type("/todos add Cut");
	const file = host.session.sessionFile;
	writeFileSync(file, readFileSync(file).subarray(0, -150));
	host = await reopen(sandbox, host);
	await host.type("/todos add B");
	assert.equal(await listed(await reopen(sandbox, host)), "[pending] #1 A\n[pending] #2 B");
});

test("an abort during parallel calls: what is reported done is saved, and every result has the list", async (t) => {
	const sandbox = await createSandbox(t);
	const abortAtFirstEnd = (pi) => pi.on("tool_execution_end", (_event, ctx) => ctx.abort());
	const host = await openSession(sandbox, { factories: [abortAtFirstEnd] });
	await host.run(subjects(30).map((subject) => todo({ subject })));
	const results = host.results();
	const done = results.filter((result) => !result.isError);
	assert.ok(done.length > 0 && done.length < 30, `${done.length} calls ran`);
	assert.deepEqual(
		host.tasks().map((task) => task.subject),
		subjects(done.length),
	);
	for (const { details } of results.slice(done.length - 1)) assert.deepEqual(details.tasks, host.tasks());
	assert.equal(host.frames.at(-1)[0], `● Todos (0/${done.length})`);
});

test("a host whose setWidget throws hears of it, the model does not, and the frame is sent again", async (t) => {
	const frames = [];
	let isBroken = true;
	function setWidget(_key, lines) {
		if (isBroken) throw new Error("no panel");
		frames.push(lines);
	}
	const host = await openSession(await createSandbox(t), { ui: { setWidget } });
	const { isError, text } = await host.todo({ subject: "A" });
	assert.deepEqual([isError, text, host.errors], [false, "Created #1: A (pending)", ["no panel"]]);
	isBroken = false;
	await host.type("/todos");
	assert.deepEqual(frames, [["● Todos (0/1)", "└─ ○ A"]]);
});

test("when drawing and notifying both fail, the host hears of both", async (t) => {
	const failWith = (message) => () => {
		throw new Error(message);
	};
	const ui = { setWidget: failWith("no panel"), notify: failWith("no notices") };
	const host = await openSession(await createSandbox(t), { ui });
	await host.type("/todos add A");
	assert.deepEqual([host.errors, host.tasks().length], [["no notices\nno panel"], 1]);
});

test("a change that cannot be saved fails, and the list stands", async (t) => {
	const host = await openSession(await createSandbox(t), { list: ["A"] });
	t.mock.method(host.sessionManager, "appendCustomEntry").mock.mockImplementationOnce(() => {
		throw new Error("disk full");
	});
	const { isError, text, details } = await host.todo({ subject: "B" });
	assert.deepEqual([isError, text, details.tasks.length], [true, "disk full", 1]);
	assert.equal((await host.todo({ subject: "C" })).text, "Created #2: C (pending)");
});

test("50 parallel calls in one message apply in order", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await onDisk(sandbox);
	await host.run(
		subjects(50).map((subject, index) => todo(index % 2 ? { subject } : { tasks: [subject], status: "active" })),
	);
	assert.deepEqual(
		host.results().map(({ details }) => details.tasks.map((task) => task.subject)),
		subjects(50).map((_, index) => subjects(index + 1)),
	);
	const resumed = await reopen(sandbox, host);
	assert.equal(host.frames.at(-1)[0], "● Todos (0/50)");
	assert.deepEqual(resumed.frames, [host.frames.at(-1)]);
});

test("two SDK sessions on the same session id", async (t) => {
	const sandbox = await createSandbox(t);
	const first = await onDisk(sandbox);
	await first.todo({ subject: "Shared" });
	const second = await reopen(sandbox, first);
	assert.equal(second.session.sessionId, first.session.sessionId);
	await first.todo({ subject: "First's" });
	await second.todo({ subject: "Second's" });
	await first.shutDown();
	assert.equal(first.tasks()[1].subject, "First's");
	assert.equal((await second.todo({ action: "list" })).text, "[pending] #1 Shared\n[pending] #2 Second's");
	assert.equal(second.frames.at(-1)[2], "└─ ○ Second's");
});

test("a script that fails after saving a change: the model hears of the change, and of none that it saw succeed", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, { codemode: true });
	const script = (subject, end) => call("codemode", { code: `await tools.todo({ subject: "${subject}" }); ${end}` });
	await host.run(script("Seen", ""), script("Unseen", 'throw new Error("boom")'), "ok");
	const [note] = notesIn(sandbox.model.requests[2]);
	assert.match(note, /got no result.*:\nadded #2 Unseen \(now pending\)$/);
	assert.deepEqual(notesIn(sandbox.model.requests[1]), []);
});

test("a damaged newest entry is named once, with its cause, and the model gets the list that applies", async (t) => {
	const sandbox = await createSandbox(t);
	const first = await onDisk(sandbox);
	await first.todo({ subject: "A" });
	await first.type("/todos add B");
	const file = first.session.sessionFile;
	const { id } = stateEntries(readEntries(file)).at(-1);
	writeFileSync(file, readFileSync(file, "utf8").replace('"B","status":"pending"', '"B","status":"later"'));
	const host = await reopen(sandbox, first);
	await host.run("ok");
	await host.type("/todos toggle");
	const message = `The todo list in session entry ${id} is damaged (bad tasks[1].status). The last good list is used instead.`;
	assert.deepEqual(host.notices, [{ message, level: "warning" }]);
	assert.deepEqual(notesIn(sandbox.model.requests.at(-1)), ["Open todo tasks:\n#1 A"]);
	await host.type("/todos add C");
	assert.deepEqual((await reopen(sandbox, host)).notices, []);
});

test("a saved list past every limit opens and can be worked down", async (t) => {
	const metadata = JSON.parse(`${'{"a":'.repeat(20)}1${"}".repeat(20)}`);
	const huge = { subject: "s".repeat(3000), description: "d".repeat(1_100_000), metadata };
	const host = await openSession(await createSandbox(t), { list: [huge, ...subjects(1100)] });
	assert.equal(host.frames[0][0], "● Todos (0/1101)");
	assert.equal((await host.todo({ subject: "More" })).isError, true);
	const steps = [
		{ id: 1, status: "in_progress" },
		{ id: 1, subject: "Short" },
		{ id: 1, status: "done", next: 2 },
	];
	for (const args of steps) assert.equal((await host.todo(args)).isError, false);
	await host.type("/todos rm 900-1101");
	await host.type("/todos clear done");
	assert.equal((await host.todo({ subject: "More" })).isError, false);
});
