import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { call, textOf, todo } from "./support/model.ts";
import { startRpc } from "./support/rpc.ts";
import { createSandbox, subjects } from "./support/sandbox.ts";
import { openSession } from "./support/sdk.ts";

const PLAN = [{ subject: "Parse", status: "completed" }, "Document", { subject: "Test", status: "in_progress" }];
const PLAN_NOTE = "Open todo tasks:\n[in_progress] #3 Test\n#2 Document";
const REMINDER = "Todo reminder: #3 Test is still in progress. Update the list if that has changed.";
const work = (count = 1) => Array(count).fill(call("read", { path: "note.txt" }));

const notesIn = ({ messages }) =>
	messages.map(textOf).filter((text) => /^(Open todo tasks|Todo reminder|The user (edited|emptied))/.test(text));

/** What a prompt cache needs. */
function assertEachExtendsTheLast(requests) {
	assert.ok(requests.length > 1);
	for (const [index, request] of requests.slice(1).entries()) {
		const { tools, messages } = requests[index];
		assert.deepEqual(request.tools, tools);
		assert.deepEqual(request.messages.slice(0, messages.length), messages);
	}
}

test("after /compact the model gets the open tasks once, active ones first, even across a restart", async (t) => {
	const sandbox = await createSandbox(t);
	const first = await startRpc(sandbox);
	await first.todo({ tasks: PLAN });
	await first.run("more");
	await first.send("compact");
	const args = ["--session", await first.sessionFile()];
	await first.stop();
	assert.equal(sandbox.model.requests.length, 3);

	const second = await startRpc(sandbox, { args });
	await second.run(work(), "ok");
	await second.run("ok");
	const requests = sandbox.model.requests.slice(3);
	assert.deepEqual(requests.map(notesIn), [[PLAN_NOTE], [PLAN_NOTE], [PLAN_NOTE]]);
	assertEachExtendsTheLast(requests);
});

const COMPACTIONS = {
	"in mid-run": [{ reply: work(), tokens: 999_000 }, "done"],
	"after an overflow": [{ status: 400, fail: "Your input exceeds the context window of this model" }, "done"],
};
for (const [when, replies] of Object.entries(COMPACTIONS)) {
	test(`compaction ${when} puts the plan in the very next request`, async (t) => {
		const sandbox = await createSandbox(t, { settings: { compaction: { keepRecentTokens: 5 } } });
		const host = await openSession(sandbox, { list: PLAN });
		await host.run("some earlier talk that is long enough to be summarised");
		await host.run(...replies);
		assert.ok(host.sessionManager.getBranch().some((entry) => entry.type === "compaction"));
		assert.deepEqual(sandbox.model.requests.map(notesIn), [[], [], [PLAN_NOTE]]);
	});
}

test("compaction after a run's last reply causes no request", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, { list: PLAN });
	await host.run("earlier");
	await host.run({ reply: "done", tokens: 999_000 });
	assert.equal(sandbox.model.requests.length, 2);
	await host.run("ok");
	assert.deepEqual(notesIn(sandbox.model.requests[2]), [PLAN_NOTE]);
});

test("nothing is sent when no task was open, nor for tasks made afterwards", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, { list: PLAN.slice(0, 1) });
	await host.run(work(30), "earlier");
	await host.session.compact();
	await host.todo({ subject: "New" });
	assert.deepEqual(sandbox.model.requests.flatMap(notesIn), []);
});

test("a note stays within 600 tokens whatever the subjects hold", async (t) => {
	const sandbox = await createSandbox(t);
	const units = ["binary", "grapheme-ascii", fc.constantFrom(..."qz"), fc.constantFrom(..."龘齉𠀀🧪")];
	for (const unit of units) {
		const list = await fc.sample(fc.string({ unit, minLength: 20, maxLength: 200 }), { seed: 7, numRuns: 300 });
		const host = await openSession(sandbox, { list: list.map((text) => `a${text}`) });
		await host.run("one");
		await host.run("two");
		await host.type("/todos start 200-300");
		await host.session.compact();
		await host.run("ok");
		const [note] = notesIn(sandbox.model.requests.at(-1));
		assert.match(note, /Open todo tasks:\n(\[in_progress\] #200 |\+300).*more; use todo list$/s);
		assert.ok(countTokens(note) <= 600, `${countTokens(note)} tokens`);
	}
});

test("the premise of that bound: a common letter makes one token with a letter or space before it", () => {
	const letters = [..."abcdefghilmnoprstuvwy"];
	const pairs = [" ", ...letters].flatMap((first) => letters.map((second) => first + second));
	assert.deepEqual(
		pairs.filter((pair) => countTokens(pair) > 1),
		[],
	);
});

test("one reminder after 25 other calls, and no other until the list changes", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, { list: PLAN });
	const replies = [
		work(24),
		todo({ action: "list" }),
		work(),
		work(60),
		todo({ id: 2, owner: "me" }),
		work(24),
		work(),
	];
	await host.run(...replies, "done");
	const { requests } = sandbox.model;
	assert.deepEqual(
		requests.map((request) => notesIn(request).length),
		[0, 0, 0, 1, 1, 1, 1, 2],
	);
	assert.deepEqual(notesIn(requests.at(-1)), [REMINDER, REMINDER]);
	assertEachExtendsTheLast(requests);
	assert.equal(host.tasks()[2].status, "in_progress");
});

for (const [remindAfter, expected] of [
	[2, [REMINDER]],
	[0, []],
]) {
	test(`remindAfter: ${remindAfter}`, async (t) => {
		const sandbox = await createSandbox(t, { config: { remindAfter } });
		await (await openSession(sandbox, { list: PLAN })).run(work(remindAfter || 30), "done");
		assert.deepEqual(notesIn(sandbox.model.requests.at(-1)), expected);
	});
}

test("a person's edits start no run and reach the model as one message, across restarts", async (t) => {
	const sandbox = await createSandbox(t);
	let pi = await startRpc(sandbox, { env: { LANG: "de_DE.UTF-8" } });
	await pi.todo({ tasks: PLAN });
	const args = ["--session", await pi.sessionFile()];
	for (const commands of [
		["add Ship", "done 3"],
		["edit 4 Ship it", "clear done", "start 4"],
	]) {
		for (const command of commands) await pi.type(`/todos ${command}`);
		await pi.stop();
		pi = await startRpc(sandbox, { args, env: { LANG: "de_DE.UTF-8" } });
	}
	const { requests } = sandbox.model;
	assert.equal(requests.length, 2);
	await pi.run("ok");
	await pi.run("ok");
	const note = "The user edited the todo list:\n[in_progress] #4 Ship it\n#1 is gone\n#3 is gone";
	assert.deepEqual(requests.map(notesIn), [[], [], [note], [note]]);
	assertEachExtendsTheLast(requests);
});

test("an edit during a run is in the next request, and never prolongs the run", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, { list: subjects(2) });
	const typing = (command, reply) => () => host.type(command).then(() => reply);
	await host.run(
		typing("/todos done 1", todo({ subject: "Model's" })),
		typing("/todos rm 2", { status: 503, fail: "overloaded" }),
		typing("/todos clear", "done"),
	);
	const { requests } = sandbox.model;
	assert.equal(requests.length, 3);
	await host.run("ok");
	assert.deepEqual(
		requests.map((request) => notesIn(request).length),
		[0, 1, 2, 3],
	);
	assert.equal(notesIn(requests[3]).at(-1), "The user emptied the todo list.");
	assertEachExtendsTheLast(requests);
});

test("an edit before the first prompt is told after the system message", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox);
	await host.type("/todos add Ship");
	await host.run("ok");
	assert.deepEqual(notesIn(sandbox.model.requests[0]), ["The user edited the todo list:\n[pending] #1 Ship"]);
	const { messages } = host.sessionManager.buildSessionContext();
	assert.deepEqual(
		messages.map(({ role }) => role),
		["system", "custom", "user", "assistant"],
	);
});
