import assert from "node:assert/strict";
import { test } from "node:test";
import { call, todo } from "../support/model.ts";
import { createSandbox, UPSTREAM } from "../support/sandbox.ts";
import { onDisk, openSession, reopen } from "../support/sdk.ts";
import { subjects } from "../support/tasks.ts";

const count = (host) => host.frames.at(-1)?.[0].match(/\d+\/\d+/)[0];
const ids = (tasks) => tasks.map(({ id }) => id);
const finished = (size, prefix) =>
	todo({ action: "create", tasks: subjects(size, prefix).map((subject) => ({ subject, status: "completed" })) });

test("a plan's count is the same after a prompt, a retry, compaction, a reload and a resume", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await onDisk(sandbox);
	await host.run(finished(30, "Old"));
	await host.run(todo({ tasks: subjects(3) }), todo({ id: 31, status: "done" }));
	const frames = host.frames.length;
	await host.run({ status: 503, fail: "overloaded" }, "ok");
	await host.session.compact();
	assert.equal(host.frames.length, frames);
	await host.session.reload();
	assert.deepEqual([count(host), count(await reopen(sandbox, host))], ["1/3", "1/3"]);
});

test("a finished plan leaves at the next prompt and does not come back", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await onDisk(sandbox);
	await host.run(finished(3));
	assert.equal(count(await reopen(sandbox, host)), "3/3");
	await host.run(() => (count(host) === undefined ? "gone before the request" : { status: 400, fail: "still shown" }));
	assert.equal(host.session.getLastAssistantText(), "gone before the request");
	await host.session.reload();
	assert.deepEqual([count(host), (await reopen(sandbox, host)).frames], [undefined, []]);
	const counts = [];
	for (const input of ["edit 1 X", "undo", "add Mine", "reopen 2", "done 2", "undo", "undo", "undo"]) {
		await host.type(`/todos ${input}`);
		counts.push(count(host));
	}
	assert.deepEqual(counts, [undefined, undefined, "0/1", "0/2", "1/2", "0/2", "0/1", undefined]);
});

test("only the first create after a prompt begins a plan, if nothing is open or it adds three", async (t) => {
	const host = await openSession(await createSandbox(t));
	const steps = [
		[[finished(2), todo({ subject: "Open" })], "2/3"],
		[[todo({ tasks: ["A", "B"] }), todo({ tasks: ["C", "D", "E"] })], "2/8"],
		[[host.during("add Mine", todo({ tasks: ["F", "G", "H"] }))], "0/10"],
		[[todo({ id: 3, status: "done" })], "1/10"],
		[[todo({ action: "clear" }), todo({ subject: "Afresh" })], "0/1"],
	];
	for (const [replies, expected] of steps) {
		await host.run(...replies);
		assert.equal(count(host), expected);
	}
});

test("upstream's sessions have plans too, and opening one archives nothing", async (t) => {
	const sandbox = await createSandbox(t, { config: { keepFinished: 0 } });
	const theirs = await onDisk(sandbox, { extensions: [UPSTREAM], ui: false });
	await theirs.run([
		todo({ action: "create", subject: "Old" }),
		todo({ action: "update", id: 1, status: "completed" }),
	]);
	await theirs.todo({ action: "create", subject: "New" });
	const host = await reopen(sandbox, theirs);
	assert.deepEqual(
		[count(host), ids((await host.todo({ action: "list" })).details.tasks), host.entries()],
		["0/1", [1, 2], []],
	);
});

async function withArchive(t) {
	const sandbox = await createSandbox(t, { config: { keepFinished: 2 } });
	const first = await onDisk(sandbox);
	await first.run(finished(5, "Old"), todo({ action: "delete", id: 2, reason: "moot" }));
	await first.todo({ subject: "New" });
	return Object.assign(await reopen(sandbox, first, { codemode: true }), { sandbox });
}

test("old tasks are written to the archive once, and the model still reaches them", async (t) => {
	const host = await withArchive(t);
	const dialogue = [
		[
			{ action: "list" },
			"[completed] #4 Old 4\n[completed] #5 Old 5\n[pending] #6 New\n+3 archived; includeDeleted lists them",
		],
		[{ id: 6, blockedBy: [1] }, "Updated #6"],
		[{ id: 1 }, "#1 [completed] Old 1\n  blocks: #6"],
		[{ id: 6, blockedBy: [2] }, "Error: addBlockedBy: #2 is deleted"],
		[{ id: 1, status: "completed" }, "No change: #1 already matches the requested values (status: completed)"],
	];
	for (const [args, reply] of dialogue) assert.equal((await host.todo(args)).text, reply);
	const listed = async (args) => (await host.todo({ action: "list", ...args })).text.match(/#\d(?= )/g).join(" ");
	assert.deepEqual(
		[await listed({ status: "completed" }), await listed({ includeDeleted: true })],
		["#1 #3 #4 #5", "#1 #2 #3 #4 #5 #6"],
	);
	await host.run(
		call("codemode", { code: 'return (await tools.todo({ action: "list" })).tasks.map((task) => task.id).join("-")' }),
	);
	assert.match(JSON.stringify(host.results("codemode")[0].content), /1-2-3-4-5-6/);
	assert.deepEqual(
		host.entries().flatMap(({ archived = [] }) => ids(archived)),
		[1, 2, 3],
	);
	assert.deepEqual(ids(host.tasks()), [4, 5, 6]);
});

test("a person reaches them by show, reopen, undo and clear, across restarts", async (t) => {
	let host = await withArchive(t);
	assert.equal((await host.type("/todos 2")).message, "#2 Old 2 (deleted: moot)");
	const steps = [
		["reopen 2", [2, 4, 5, 6], "132456"],
		["undo", [4, 5, 6], "132456"],
		["clear done", [6], "6"],
		["undo", [4, 5, 6], "132456"],
		["clear", [], ""],
		["undo", [4, 5, 6], "132456"],
		["undo", [1, 2, 3, 4, 5], "12345"],
	];
	for (const [input, live, all] of steps) {
		await host.type(`/todos ${input}`);
		host = Object.assign(await reopen(host.sandbox, host), { sandbox: host.sandbox });
		const { text, details } = await host.todo({ action: "list", includeDeleted: true });
		assert.deepEqual([ids(details.tasks), (text.match(/(?<=#)\d/g) ?? []).sort()], [live, [...all].sort()], input);
	}
});

test("the archive survives a stay in upstream, but not upstream's clear", async (t) => {
	const host = await withArchive(t);
	for (const [args, reply] of [
		[{ action: "create", subject: "Theirs" }, /^#1 \[completed\] Old 1/],
		[{ action: "clear" }, /not found/],
	]) {
		const theirs = await reopen(host.sandbox, host, { extensions: [UPSTREAM], ui: false });
		await theirs.todo(args);
		assert.match((await (await reopen(host.sandbox, theirs)).todo({ id: 1 })).text, reply);
	}
});

for (const [keepFinished, outcome, size] of [
	[undefined, /^Created #1001/, 21],
	["all", /at most 1000 tasks/, 1000],
]) {
	test(`with keepFinished ${keepFinished}, a plan after 1,000 finished tasks leaves ${size} in the list`, async (t) => {
		const list = subjects(1000).map((subject) => ({ subject, status: "completed" }));
		const host = await openSession(await createSandbox(t, { config: { keepFinished } }), { list });
		const { text, details } = await host.todo({ subject: "More" });
		assert.match(text, outcome);
		assert.equal(details.tasks.length, size);
	});
}

test("a cycle is refused also if it leads through the archive", async (t) => {
	const list = ["A", { subject: "Old", status: "completed", blockedBy: [1] }, { subject: "B", blockedBy: [2] }];
	const host = await openSession(await createSandbox(t, { config: { keepFinished: 0 } }), { list });
	await host.todo({ tasks: subjects(3) });
	assert.match((await host.todo({ id: 1, blockedBy: [3] })).text, /cycle/);
	assert.equal((await host.todo({ id: 4, blockedBy: [3] })).text, "Updated #4");
	assert.deepEqual(ids(host.tasks()), [1, 3, 4, 5, 6]);
});

test("an import begins a plan with no prompt, so a session can take batch after batch", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox);
	for (let batch = 0; batch < 6; batch++) {
		sandbox.write("project/TODO.md", subjects(200, `- [ ] Batch ${batch}`).join("\n"));
		assert.match((await host.type("/todos import")).message, /^Added 200/);
		await host.type(`/todos done ${batch * 200 + 1}-${batch * 200 + 200}`);
	}
	assert.deepEqual([count(host), host.tasks().length], ["200/200", 220]);
});
