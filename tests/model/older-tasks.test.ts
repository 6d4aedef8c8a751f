import assert from "node:assert/strict";
import { test } from "node:test";
import { finish, promptReminder, textOf, todo, work } from "../support/model.ts";
import { createSandbox } from "../support/sandbox.ts";
import { onDisk, openSession, reopen } from "../support/sdk.ts";

const DOOR = ["Sand the door", "Prime the door", "Paint the door"];
const TAP = ["Close the valve", "Change the washer", "Open the valve"];
const start = (id) => todo({ action: "update", id, status: "in_progress" });
const plan = (tasks) => todo({ tasks, status: "in_progress" });
const STILL_OPEN = (tasks) =>
	`Still open from before: ${tasks}. Delete any that are no longer wanted, along with your next calls`;

/** Sends a prompt. Gives the notes that it added to the context, the tool's replies, and the number of requests. */
async function prompt(sandbox, host, ...replies) {
	const { requests } = sandbox.model;
	const [sent, entries, results] = [requests.length, host.sessionManager.getBranch().length, host.results().length];
	await host.run(...replies);
	const added = host.sessionManager.getBranch().slice(entries);
	const notes = added.flatMap(({ customType, content }) => (customType === "rpiv-todo-note" ? content : []));
	for (const note of notes) assert.ok(requests.at(-1).messages.map(textOf).includes(note), `not sent: ${note}`);
	return { notes, replies: host.texts().slice(results), requests: requests.length - sent };
}

/** A reply that never comes, since the person presses Esc. */
const pressEsc = (host) => () => {
	host.session.abort();
	return new Promise(() => {});
};

test("a working day: the overlay and what the model is told follow the work", async (t) => {
	const sandbox = await createSandbox(t, { config: { maxWidgetLines: 5, endOnAnswer: true } });
	let host = await onDisk(sandbox);
	const step = (...replies) => prompt(sandbox, host, ...replies);
	const overlay = () => host.frames.at(-1);

	const door = [DOOR[0], { subject: DOOR[1], description: "Only if the wood is bare" }, DOOR[2]];
	let told = await step([plan(door), ...work()], pressEsc(host));
	assert.deepEqual([told.notes, told.replies], [[], ["Created #1-#3\nStarted #1"]]);
	assert.deepEqual(overlay(), ["● Todos (0/3)", "├─ ◐ Sand the door", "├─ ○ Prime the door", "└─ ○ Paint the door"]);

	// "Forget the door, fix the tap." The model deletes nothing.
	told = await step([todo({ id: 1, status: "pending" }), todo({ tasks: TAP })], [start(4), ...work()], "Valve shut.");
	assert.deepEqual(told.notes, [promptReminder("#1 Sand the door")]);
	assert.equal(
		told.replies[2].split("\n").at(-1),
		STILL_OPEN("#1 Sand the door; #2 Prime the door; #3 Paint the door"),
	);
	const tapRows = ["├─ ◐ Close the valve", "├─ ○ Change the washer", "├─ ○ Open the valve"];
	assert.deepEqual(overlay(), ["● Todos (0/6)", ...tapRows, "└─ +3 more (3 pending)"]);

	// Two side questions.
	assert.deepEqual(await step("Ten past."), {
		notes: [promptReminder("#4 Close the valve")],
		replies: [],
		requests: 1,
	});
	assert.deepEqual((await step("Tuesday.")).notes, []);

	told = await step([finish(4), start(5), ...work()], [finish(5, { next: 6 }), ...work()], "All three are finished.");
	assert.equal(
		told.replies[0],
		"Updated #4 (in_progress → completed)\nNext: #5 Change the washer; #6 Open the valve; #1 Sand the door; +2 more",
	);
	assert.doesNotMatch(told.replies.join("\n"), /Still open/);

	await host.session.compact();
	host = await reopen(sandbox, host);
	assert.equal(overlay()[0], "● Todos (2/6)");
	assert.ok(overlay().includes("├─ ◐ Open the valve"));
	told = await step(["The tap works.", finish(6, { end: true })]);
	const restated =
		"Open todo tasks:\n[in_progress] #6 Open the valve\n#1 Sand the door\n#2 Prime the door\n#3 Paint the door";
	assert.deepEqual(told, {
		notes: [`${restated}\n${promptReminder("#6 Open the valve")}`],
		replies: [
			"Updated #6 (in_progress → completed)\nAll done in this plan\nLeft from before: #1 Sand the door; #2 Prime the door; #3 Paint the door",
		],
		requests: 1,
	});

	// "Now the door after all." The description went with the compaction.
	told = await step([finish(1), start(2)], "Priming.");
	assert.deepEqual(told.notes, []);
	assert.match(told.replies[0], /\nNext: #2 Prime the door; #3 Paint the door$/);
	assert.match(told.replies[1], /\nDetails of #2:\nOnly if the wood is bare$/);
	assert.ok(overlay().includes("├─ ◐ Prime the door"));
	assert.deepEqual(host.errors, []);
});

test("a model that keeps its list tidy is sent no note and no advice", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox);
	const described = DOOR.map((subject) => ({ subject, description: "With care" }));
	await host.run(plan(described), [finish(1), start(2)], finish(2, { next: 3 }), finish(3), "Done");
	await host.run(plan(TAP), [finish(4), finish(5), finish(6)], "Done");
	await host.run("Nothing else.");
	const prompts = sandbox.model.requests.at(-1).messages.filter(({ role }) => role === "user");
	assert.deepEqual(prompts.map(textOf), ["go", "go", "go"]);
	assert.doesNotMatch(host.texts().join("\n"), /before|Details|in this plan|reminder/);
});

test("the old group leads until the new one is touched, and anyone's touch changes the lead", async (t) => {
	const sandbox = await createSandbox(t, { config: { remindAfter: 1 } });
	const host = await openSession(sandbox);
	await host.run(todo({ tasks: DOOR }), "ok");
	await host.run(todo({ tasks: TAP }), "ok");
	async function reminded() {
		await host.run(work(2), "ok");
		return textOf(sandbox.model.requests.at(-1).messages.at(-1)).match(/Todo reminder: (#\d+)/)[1];
	}
	assert.equal(await reminded(), "#1");
	for (const [command, first] of [
		["done 4", "#5"],
		["move 3 top", "#3"],
		["start 6", "#6"],
		["undo", "#3"],
	]) {
		await host.type(`/todos ${command}`);
		assert.equal(await reminded(), first, command);
	}
});

test("an older task in progress is still named when the new ones are finished, and end is then not honoured", async (t) => {
	const sandbox = await createSandbox(t, { config: { endOnAnswer: true } });
	const host = await openSession(sandbox);
	await host.run(plan(DOOR), "ok");
	const told = await prompt(
		sandbox,
		host,
		todo({ tasks: TAP }),
		[finish(4), finish(5)],
		["Done", finish(6, { end: true })],
	);
	assert.match(
		told.replies.at(-1),
		/\nIn progress: #1 Sand the door\nLeft from before: #2 Prime the door; #3 Paint the door$/,
	);
	assert.equal(told.requests, 4);
});

test("a small job beside a linked backlog ends with the job, and the person's tasks are not called the model's", async (t) => {
	const sandbox = await createSandbox(t, { config: { endOnAnswer: true } });
	sandbox.write("project/TODO.md", "- [ ] Rewrite the parser\n- [ ] Drop Node 18\n");
	const host = await openSession(sandbox);
	for (const command of ["sync", "add Mine"]) await host.type(`/todos ${command}`);
	const told = await prompt(sandbox, host, plan(TAP), [finish(4), finish(5)], ["Fixed.", finish(6, { end: true })]);
	assert.doesNotMatch(told.replies[0], /Delete/);
	assert.deepEqual(
		[told.replies.at(-1), told.requests],
		["Updated #6 (pending → completed)\nAll done in this plan", 3],
	);
	await host.type("/todos start 2");
	assert.match((await host.todo({ id: 2, status: "done" })).text, /\nNext: #1 Rewrite the parser; #3 Mine$/);
});

test("older tasks that the same message deletes are not named", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox);
	await host.run(todo({ tasks: DOOR }), "ok");
	const told = await prompt(sandbox, host, [
		plan(TAP),
		todo({ action: "delete", id: 1 }),
		todo({ id: 2, status: "deleted" }),
	]);
	assert.equal(told.replies[0].split("\n").at(-1), STILL_OPEN("#3 Paint the door"));
});

test("a prompt's reminder comes after the other one too, once until the list changes, and not with remindAfter 0", async (t) => {
	for (const remindAfter of [1, 0]) {
		const sandbox = await createSandbox(t, { config: { remindAfter } });
		const host = await openSession(sandbox);
		const notes = async (...replies) => (await prompt(sandbox, host, ...replies)).notes;
		await notes(plan(DOOR), work(2), "All three are finished.");
		const sent = [await notes("ok"), await notes(finish(1, { next: 2 }), "ok"), await notes("ok")];
		const expected = [[promptReminder("#1 Sand the door")], [], [promptReminder("#2 Prime the door")]];
		assert.deepEqual(sent, remindAfter ? expected : [[], [], []]);
	}
});
