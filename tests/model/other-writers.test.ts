import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { call, notesIn, todo } from "../support/model.ts";
import { runs } from "../support/random.ts";
import { createSandbox } from "../support/sandbox.ts";
import { onDisk, openSession, reopen } from "../support/sdk.ts";
import { subjects } from "../support/tasks.ts";

async function open(t, options) {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, options);
	return Object.assign(host, { notes: () => notesIn(sandbox.model.requests.at(-1)) });
}

const states = (host) => host.tasks().map(({ id, subject, status }) => `#${id} ${subject} ${status}`);

test("undo frees no id", async (t) => {
	const host = await open(t);
	await host.run(todo({ subject: "Model's" }), host.during(["undo", "add Mine"], todo({ id: 1, status: "completed" })));
	assert.deepEqual(states(host), ["#2 Mine pending"]);
	assert.equal(host.texts()[1], "Error: #1 not found\nThe user removed #1; do not add it again");
	assert.deepEqual(host.notes(), [
		"The user edited the todo list:\nadded #2 Mine (now pending)\nremoved #1 (now gone)\nRemoved tasks are no longer wanted: do not do them or add them again.",
	]);
});

test("a clear spares what the model has not been told of, and only that", async (t) => {
	const host = await open(t, { list: subjects(3) });
	await host.type("/todos add Told");
	await host.run(host.during(["add X", "note 2 mine", "done 3"], todo({ action: "clear" })), todo({ action: "clear" }));
	assert.deepEqual(host.texts(), [
		"Cleared 3 tasks\nKept what the user just added or changed: #2 Task 2; #5 X",
		"Cleared 2 tasks",
	]);
	assert.equal(
		host.notes().at(-1),
		"The user edited the todo list:\nnoted #2 Task 2 | note: mine\ncompleted #3 Task 3 (now gone)\nadded #5 X (now pending)",
	);
});

test("a note does not put the model's own change down to the person", async (t) => {
	const host = await open(t, { list: ["A"] });
	await host.run(host.during("edit 1 B", todo({ id: 1, status: "completed" })));
	assert.deepEqual(host.notes(), ["The user edited the todo list:\nrenamed #1 B (now completed)"]);
});

test("a note says what was done to each task, and only once that removed work is unwanted", async (t) => {
	const host = await open(t, { list: [...subjects(5), { subject: "Old", status: "completed" }] });
	for (const input of ["move 2 top", "start 2", "wait 3 why", "rm 1 4", "note 5 oops", "undo", "reopen 6"]) {
		await host.type(`/todos ${input}`);
	}
	await host.run("ok");
	assert.deepEqual(host.notes()[0].split("\n").slice(1), [
		"removed #1 Task 1 (now deleted)",
		"started, moved #2 Task 2 (now in_progress)",
		"parked #3 Task 3 (now waiting: why)",
		"removed #4 Task 4 (now deleted)",
		"left unchanged #5 Task 5",
		"reopened #6 Old (now pending)",
		"Open tasks are now in this order: #2-#3, #5-#6",
		"Removed tasks are no longer wanted: do not do them or add them again.",
	]);
});

test("the person is not said to have finished a task that they only renamed", async (t) => {
	const host = await open(t, { list: subjects(2) });
	await host.run(todo({ id: 2, status: "done" }), host.during("edit 2 B", todo({ id: 1, status: "done", next: 2 })));
	assert.match(host.texts()[1], /^Error: illegal transition completed → in_progress\nCreate a new task instead/);
});

test("the model cannot overwrite words that it has not read", async (t) => {
	const host = await open(t, { list: ["A"] });
	const describe = todo({ id: 1, description: "Model's" });
	await host.run(host.during("note 1 NOT on production", [describe, todo({ id: 1, subject: "B" })]));
	assert.match(host.texts()[0], /^Error: the user just changed the description of #1/);
	assert.deepEqual(host.tasks(), [{ id: 1, subject: "B", status: "pending", description: "NOT on production" }]);
	assert.equal((await host.todo(describe.args)).text, "Updated #1");
});

test("the model cannot end or reword a wait that it has not read", async (t) => {
	const host = await open(t, { list: ["A"] });
	const calls = [
		{ id: 1, status: "active" },
		{ next: 1 },
		{ id: 1, status: "done" },
		{ id: 1, reason: "mine" },
		{ action: "delete", id: 1 },
	];
	await host.run(host.during("wait 1 legal first", calls.map(todo)), todo(calls[0]));
	for (const text of host.texts().slice(0, -1)) assert.match(text, /^Error: the user just made #1 wait/);
	assert.equal(host.texts().at(-1), "Updated #1 (waiting → in_progress)\nStarted #1 A");
});

test("an edit that was taken back refuses nothing", async (t) => {
	const host = await open(t, { list: ["A"] });
	const commands = ["note 1 oops", "undo", "edit 1 B", "edit 1 A", "wait 1", "reopen 1"];
	await host.run(
		host.during(commands, todo({ action: "update", id: 1, subject: "C", description: "D", status: "active" })),
	);
	assert.deepEqual(host.tasks(), [{ id: 1, subject: "C", description: "D", status: "in_progress" }]);
});

for (const [command, said, state] of [
	["rm 2", "The user removed #2; do not add it again", "deleted"],
	["done 2", "The user finished #2", "completed"],
	["wait 2", "The user made #2 wait", "pending"],
]) {
	test(`after /todos ${command}, a call with next: 2 applies the rest and names what is ready`, async (t) => {
		const host = await open(t, { list: subjects(3) });
		await host.run(host.during(command, todo({ id: 1, status: "completed", next: 2 })));
		assert.deepEqual(host.texts(), [`Completed #1\n${said}\nNext: #3 Task 3`]);
		assert.deepEqual(
			host.tasks().map(({ status }) => status),
			["completed", state, "pending"],
		);
	});
}

test("the ids that the model counted on move past a task that the person slipped in", async (t) => {
	const host = await open(t, { list: ["Old"] });
	const batch = todo({ action: "create", tasks: [{ subject: "A" }, { subject: "B", blockedBy: [1, 2] }] });
	await host.run(
		host.during("add Mine", [batch, todo({ id: 2, status: "in_progress" })]),
		todo({ id: 2, status: "done" }),
	);
	assert.deepEqual(states(host), ["#1 Old pending", "#2 Mine completed", "#3 A in_progress", "#4 B pending"]);
	assert.deepEqual(host.tasks()[3].blockedBy, [1, 3]);
});

test("a script's batch, which may have read the real ids, is refused instead", async (t) => {
	const host = await open(t, { codemode: true });
	const code = 'await tools.todo({ tasks: ["A", { subject: "B", blockedBy: [1] }] })';
	await host.run(host.during("add Mine", call("codemode", { code })));
	assert.match(JSON.stringify(host.results("codemode")[0].content), /new tasks start at #2/);
	assert.deepEqual(states(host), ["#1 Mine pending"]);
});

test("after a clear that the model has not seen, or one that spared a task, its ids are refused", async (t) => {
	const host = await open(t, { list: ["Old"] });
	const replan = [todo({ action: "clear" }), todo({ tasks: ["A", { subject: "B", blockedBy: [1] }] })];
	await host.run(
		host.during(["clear", "add Mine"], todo({ id: 1, status: "completed" })),
		host.during("edit 1 Yours", replan),
	);
	for (const index of [0, 2]) assert.match(host.texts()[index], /^Error: the list was changed.*start at #2/);
	assert.deepEqual(states(host), ["#1 Yours pending"]);
	assert.equal(
		host.notes()[0],
		"The user emptied the todo list.\nThe user edited the todo list:\nadded #1 Mine (now pending)",
	);
});

test("whatever the two do, no id changes its task short of a clear, and each edit is told once", async (t) => {
	const sandbox = await createSandbox(t);
	const id = fc.integer({ min: 1, max: 6 });
	const command = fc.oneof(
		{ weight: 3, arbitrary: fc.constant("add") },
		{ weight: 2, arbitrary: fc.constant("undo") },
		{
			weight: 4,
			arbitrary: fc.tuple(fc.constantFrom("done", "rm", "start", "reopen", "wait"), id).map((words) => words.join(" ")),
		},
		id.map((moved) => `move ${moved} top`),
		fc.constantFrom("clear", "clear done"),
	);
	const args = fc.oneof(
		{ weight: 3, arbitrary: fc.constantFrom(1, 3).map((count) => ({ count })) },
		{
			weight: 3,
			arbitrary: fc.record(
				{ id, status: fc.constantFrom("completed", "deleted"), next: id },
				{ requiredKeys: ["id", "status"] },
			),
		},
		fc.constant({ action: "clear" }),
	);
	const commands = fc.array(command, { maxLength: 3 });
	const turn = fc.record({
		before: commands,
		restarts: fc.boolean(),
		during: commands,
		calls: fc.array(args, { maxLength: 2 }),
	});
	let edits = 0;

	const property = fc.asyncProperty(fc.array(turn, { minLength: 3, maxLength: 6 }), async (turns) => {
		let count = 0;
		const typed = (text) => (text === "add" ? `add T${++count}` : text);
		const sent = (each) => todo(each.count ? { tasks: subjects(each.count, `T${++count}`) } : each);
		let host = await onDisk(sandbox);
		await host.run("hello");
		for (const { before, restarts, during, calls } of turns) {
			for (const text of before) await host.type(`/todos ${typed(text)}`);
			if (restarts) host = await reopen(sandbox, host);
			await host.run(host.during(during.map(typed), calls.length > 0 ? calls.map(sent) : "ok"));
		}
		await host.run("bye");
		assert.deepEqual(host.errors, []);

		let titles = new Map();
		let untold = [];
		const notes = [];
		for (const { customType, data, content } of host.sessionManager.getBranch()) {
			if (customType === "rpiv-todo-state") {
				const isClear = data.action === "clear" || (data.op === "undo" && /\(clear\)|back in the list/.test(data.said));
				if (isClear) titles = new Map();
				for (const task of data.tasks) assert.equal(task.subject, titles.get(task.id) ?? task.subject);
				for (const task of data.tasks) titles.set(task.id, task.subject);
				if (data.by === "user")
					untold = isClear && data.tasks.length === 0 ? ["emptied"] : [...untold, ...data.changed];
			} else if (customType === "rpiv-todo-note") {
				const told = [...content.matchAll(/^[a-z, ]+ #(\d+) |^The user (emptied)/gm)].map(
					([, number, word]) => word ?? Number(number),
				);
				assert.deepEqual(told.toSorted(), [...new Set(untold)].toSorted(), content);
				edits += told.length;
				if (!content.startsWith("Todo reminder")) notes.push(content);
				untold = [];
			}
		}
		assert.deepEqual(untold, []);
		assert.deepEqual(notesIn(sandbox.model.requests.at(-1)), notes);
	});
	await fc.assert(property, runs(15, 808));
	assert.ok(edits > 40, `${edits} edits`);
});
