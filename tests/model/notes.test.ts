import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import * as fc from "fast-check";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { notesIn, promptReminder, textOf, todo, work } from "../support/model.ts";
import { runs } from "../support/random.ts";
import { startRpc } from "../support/rpc.ts";
import { createSandbox, ROOT } from "../support/sandbox.ts";
import { onDisk, openSession, reopen } from "../support/sdk.ts";
import { subjects } from "../support/tasks.ts";

const PLAN = [{ subject: "Parse", status: "completed" }, "Document", { subject: "Test", status: "in_progress" }];
const PLAN_NOTE = "Open todo tasks:\n[in_progress] #3 Test\n#2 Document";
const REMINDER = "Todo reminder: #3 Test is still in progress. Update the list if that has changed.";

const remindersIn = ({ messages }) =>
	messages.flatMap((message) => (message.role === "tool" && textOf(message).match(/^Todo reminder.*/m)) || []);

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
	const first = await onDisk(sandbox);
	await first.todo({ tasks: PLAN });
	await first.run("more");
	await first.session.compact();
	assert.equal(sandbox.model.requests.length, 3);

	const second = await reopen(sandbox, first);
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
	assert.deepEqual([...sandbox.model.requests.flatMap(notesIn), ...sandbox.model.requests.flatMap(remindersIn)], []);
});

async function restated(t, list) {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, { list });
	await host.run("one");
	await host.run("two");
	await host.session.compact();
	await host.run("ok");
	return notesIn(sandbox.model.requests.at(-1))[0];
}

const ORDINARY = {
	en: "Add integration tests for the session store and its migration",
	ru: "Добавить интеграционные тесты для хранилища сессий",
	uk: "Додати інтеграційні тести для сховища сесій",
	zh: "为会话存储及其迁移补充集成测试并更新相关文档",
	de: "Integrationstests für den Sitzungsspeicher und die Migration ergänzen",
};
for (const [language, subject] of Object.entries(ORDINARY)) {
	test(`twenty tasks in ${language} are all restated, and a long list stays near 600 tokens`, async (t) => {
		const description = `${subject}. ${subject}. ${subject}.`;
		const active = { subject, status: "in_progress", description };
		const lines = subjects(19, subject).map((text, index) => `#${index + 1} ${text}`);
		const expected = ["Open todo tasks:", `[in_progress] #20 ${subject}`, `  ${description}`, ...lines];
		assert.equal(await restated(t, [...subjects(19, subject), active]), expected.join("\n"));

		const long = await restated(t, subjects(1000, subject));
		const shown = long.match(/^#/gm).length;
		assert.ok(shown >= 20 && long.endsWith(`\n+${1000 - shown} more; use todo list`), long);
		assert.ok(countTokens(long) <= 700, `${countTokens(long)} tokens`);
	});
}

test("a restated list stays within its size, and names some tasks, whatever the subjects hold", async (t) => {
	for (const unit of ["binary", "grapheme-ascii", fc.constantFrom(..."龘齉𠀀🧪")]) {
		const list = await fc.sample(fc.string({ unit, minLength: 20, maxLength: 900, size: "max" }), runs(100, 7));
		const note = await restated(
			t,
			list.map((text) => `a${text}`),
		);
		assert.ok(Buffer.byteLength(note) <= 2800 && note.match(/^#\d+ a/gm).length >= 5 && note.isWellFormed(), note);
	}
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
		requests.map((request) => remindersIn(request).length),
		[0, 0, 0, 1, 1, 1, 1, 2],
	);
	assert.deepEqual(remindersIn(requests.at(-1)), [REMINDER, REMINDER]);
	assert.ok(requests.slice(1).every(({ messages }) => messages.at(-1).role === "tool"));
	assert.deepEqual(
		host
			.results("read")
			.at(-1)
			.content.map(({ text }) => text),
		["note", REMINDER],
	);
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
		assert.deepEqual(remindersIn(sandbox.model.requests.at(-1)), expected);
	});
}

test("[slow] a person's edits start no run and reach the model as one message, across restarts", async (t) => {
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
	const note =
		"The user edited the todo list:\nadded #4 Ship it (now in_progress)\ncleared away #1 (now gone)\ncleared away #3 (now gone)";
	assert.deepEqual(requests.map(notesIn), [[], [], [note], [note]]);
	assertEachExtendsTheLast(requests);
});

test("an edit during a run is in the next request, and never prolongs the run", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, { list: subjects(2) });
	await host.run(
		host.during("done 1", todo({ subject: "Model's" })),
		host.during("rm 2", { status: 503, fail: "overloaded" }),
		host.during("clear", "done"),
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
	assert.deepEqual(notesIn(sandbox.model.requests[0]), ["The user edited the todo list:\nadded #1 Ship (now pending)"]);
	const { messages } = host.sessionManager.buildSessionContext();
	assert.deepEqual(
		messages.map(({ role }) => role),
		["system", "user", "custom", "assistant"],
	);
});

const LONG = `${"Run the migration against every replica in turn and check the row counts".repeat(2)}, but NOT on production`;

test("a person's words reach the model whole, in the note and when it starts the task", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox);
	await host.todo({ subject: "First", description: "Known" });
	for (const subject of subjects(10, LONG)) await host.type(`/todos add ${subject}`);
	for (const input of [`note 1 ${LONG}`, `wait 11 ${LONG}`, "move 3 top"]) await host.type(`/todos ${input}`);
	await host.run(todo({ id: 1, status: "done", next: 2 }), todo({ id: 4, status: "in_progress" }));
	const added = subjects(9, LONG).map((subject, index) => `added #${index + 2} ${subject} (now pending)`);
	const note = [
		"The user edited the todo list:",
		`noted #1 First | note: ${LONG}`,
		...added,
		`added #11 ${LONG} 10 (now waiting: ${LONG})`,
		"Open tasks are now in this order: #3, #1-#2, #4-#11",
	].join("\n");
	assert.deepEqual(notesIn(sandbox.model.requests.at(-1)), [note]);
	assert.ok(host.session.messages.some(({ content }) => content === note));
	const [next, direct] = host
		.results()
		.slice(1)
		.map((result) => result.content[0].text.split("\n"));
	assert.deepEqual([next[1], direct[1]], [`Started #2 ${LONG} 1`, `Started #4 ${LONG} 3`]);
	assert.match(next[2], /^The user put ahead of it: #3 Run/);
});

test("past 8 KB a note says how to get the rest", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox);
	for (const subject of subjects(6, "x".repeat(1900))) await host.type(`/todos add ${subject}`);
	await host.run("ok");
	await host.type(`/todos note 1 ${"字".repeat(5000)}`);
	await host.run("ok");
	const [many, long] = notesIn(sandbox.model.requests.at(-1));
	assert.match(many, /#4 x{1900} 4 \(now pending\)\n\+2 more; use todo list, and get for details$/);
	assert.match(long, /字{1900}… \(cut; use todo get with id 1\)$/);
	assert.ok(Math.max(...[many, long].map((note) => Buffer.byteLength(note))) <= 8192);
});

test("an edit reaches a follow-up that was queued in mid-run, and is a message of the session", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, { list: ["A"] });
	await host.run(
		host.during("start 1", work()),
		() => host.session.followUp("more").then(host.during("done 1", "done")),
		"ok",
	);
	assert.deepEqual(
		sandbox.model.requests.map((request) => notesIn(request).length),
		[0, 1, 2],
	);
	assert.equal(host.session.messages.filter(({ role }) => role === "custom").length, 2);
});

test("a first run that a custom message starts hears of earlier edits", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox);
	await host.type("/todos add Ship");
	await host.session.sendCustomMessage(
		{ customType: "other", content: "Begin", display: false },
		{ triggerTurn: true },
	);
	assert.deepEqual(sandbox.model.requests.map(notesIn), [
		["The user edited the todo list:\nadded #1 Ship (now pending)"],
	]);
});

test("[slow] while todo cannot be called nothing is sent, and the edits keep until it can", async (t) => {
	const sandbox = await createSandbox(t, { config: { remindAfter: 1, endOnAnswer: true } });
	const pi = await startRpc(sandbox, { args: ["--tools", "read"] });
	await pi.type("/todos add Ship");
	await pi.run(work(2), "ok");
	assert.doesNotMatch(
		JSON.stringify(sandbox.model.requests.map(({ tools, messages }) => [tools, messages.slice(1)])),
		/todo/i,
	);
	await (await startRpc(sandbox, { args: ["--session", await pi.sessionFile()] })).run("ok");
	assert.equal(notesIn(sandbox.model.requests.at(-1)).length, 1);
});

test("a fork is not reminded of its parent's task until it has changed the list", async (t) => {
	const sandbox = await createSandbox(t, { config: { remindAfter: 2 } });
	const parent = await onDisk(sandbox);
	await parent.todo({ tasks: PLAN });
	const sessionManager = SessionManager.forkFrom(parent.session.sessionFile, sandbox.cwd, sandbox.home);
	const child = await openSession(sandbox, { sessionManager });
	await child.run(work(3), todo({ id: 2, owner: "child" }), work(2), "ok");
	assert.deepEqual(sandbox.model.requests.slice(-3).map(remindersIn), [[], [], [REMINDER]]);
});

test("after /tree with a summary the list of that branch is restated, also if it has none", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox);
	await host.run("hello");
	const beforeAnyList = host.sessionManager.getLeafId();
	await host.todo({ tasks: PLAN });
	const planned = host.sessionManager.getLeafId();
	await host.todo({ id: 3, status: "done" });
	for (const [target, note] of [
		[planned, `${PLAN_NOTE}\n${promptReminder("#3 Test")}`],
		[beforeAnyList, "There are no open todo tasks."],
	]) {
		await host.session.navigateTree(target, { summarize: true });
		await host.run(work(), "ok");
		assert.deepEqual(notesIn(sandbox.model.requests.at(-1)), [note]);
	}
});

test("a turn reads no list that an earlier turn has read", async (t) => {
	const host = await openSession(await createSandbox(t), { list: subjects(5) });
	await host.run(Array(30).fill(todo({ id: 1 })));
	await host.run("ok");
	let looks = 0;
	for (const { details } of host.results()) {
		const { tasks } = details;
		Object.defineProperty(details, "tasks", {
			get() {
				// Pi itself copies the conversation for each request.
				if (new Error().stack.includes(join(ROOT, "src"))) looks++;
				return tasks;
			},
		});
	}
	await host.run(work(), todo({ id: 1, status: "done" }), "ok");
	assert.deepEqual([looks, host.tasks()[0].status], [0, "completed"]);
});
