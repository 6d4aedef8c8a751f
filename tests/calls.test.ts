import assert from "node:assert/strict";
import { test } from "node:test";
import calls from "./fixtures/calls.json" with { type: "json" };
import { createSandbox } from "./support/sandbox.ts";
import { openSession } from "./support/sdk.ts";

const SHIP = { subject: "Ship", status: "pending" };
const TAG_AND_SHIP = { 4: { subject: "Tag", status: "pending" }, 5: SHIP };
const DONE = { 2: { status: "completed" } };
const create = (fields) => ({ action: "create", ...fields });
const update = (fields) => ({ action: "update", ...fields });
const PADDING = { description: "", owner: null, blockedBy: [], metadata: {}, id: 0 };

/** Other members of the kinds that calls.json stands for, in its format. */
const KIN = [
	...["['Tag', 'Ship']", "[{'subject': 'Tag', 'owner': None}, {'subject': 'Ship'},]", "('Tag', 'Ship')"].map(
		(tasks) => ({
			call: create({ tasks }),
			changes: TAG_AND_SHIP,
		}),
	),
	{ call: { tasks: ['{"subject":"Tag"}', "{'subject': 'Ship'}"] }, changes: TAG_AND_SHIP },
	{ call: { tasks: { item: [{ title: "Tag" }, { Content: "Ship" }] } }, changes: TAG_AND_SHIP },
	{ call: { tasks: JSON.stringify('["Tag","Ship"]') }, changes: TAG_AND_SHIP },
	{ call: { plan: [{ step: "Tag" }, { step: "Ship" }], explanation: "why" }, changes: TAG_AND_SHIP },
	{ call: { operation: "write", todoList: [{ id: 1, title: "Ship", status: "not-started" }] }, changes: { 4: SHIP } },
	{ call: { todos: [{ id: "ship-it", content: "Ship", priority: "high" }] }, changes: { 4: SHIP } },
	{ call: { tasks: [{ subject: "Ship", ...PADDING }], ...PADDING }, changes: { 4: SHIP } },
	{ call: create({ subject: "Ship", tasks: [{ subject: "" }] }), changes: { 4: SHIP } },
	{ call: { tasks: { subject: "Ship" } }, changes: { 4: SHIP } },
	{ call: { tasks: "Ship" }, changes: { 4: SHIP } },
	{ call: { Action: "ADD", Subject: "Ship" }, changes: { 4: SHIP } },
	{ call: create({ id: "ship-it", subject: "Ship" }), changes: { 4: SHIP } },
	...["#2,#3", "#2, #3", ["2", "#3"], "[#2, #3]", { item: ["2", "3"] }].map((blockedBy) => ({
		call: create({ subject: "Ship", depends_on: blockedBy }),
		changes: { 4: { ...SHIP, blockedBy: [2, 3] } },
	})),
	{ call: update({ id: "#3", blockedBy: 2 }), changes: { 3: { blockedBy: [2] } } },
	{
		call: { id: 3, metadata: "{'it\\'s': True, 'n': [1.5, None], 'e': '\\xe9 (None)'}" },
		changes: { 3: { metadata: { "it's": true, n: [1.5, null], e: "é (None)" } } },
	},
	...["[1, 2]", '{"a": 1}', "done", "#3", "null", "0"].map((subject) => ({
		call: { subject, description: subject },
		changes: { 4: { subject, description: subject, status: "pending" } },
	})),
	{ call: { tasks: "[WIP] Ship, then tag" }, changes: { 4: { ...SHIP, subject: "[WIP] Ship, then tag" } } },
	{ call: { task_id: "#2", state: "Finished" }, changes: DONE },
	{ call: { action: "complete", id: 2 }, changes: DONE },
	{ call: { tasks: [{ id: 2, status: "done", subject: "" }] }, changes: DONE },
	{ call: update({ todos: [{ id: 2, status: "done" }] }), changes: DONE },
	{ call: { id: 3, status: "In Progress" }, changes: { 3: { status: "in_progress" } } },
	{ call: { ...PADDING, id: 2, subject: "" }, changes: {}, says: ["Cover the edge cases"] },
	{ call: { action: "show" }, changes: {}, says: ["[pending] #3"] },
	{ call: update({ id: 2, owner: null }), changes: { 2: { owner: null } } },
	{ call: update({ id: 3, owner: "" }), changes: {}, says: ["No change"] },
	{
		call: update({ id: 2, status: "pending", next: "#3" }),
		changes: { 2: { status: "pending" }, 3: { status: "in_progress" } },
	},
	{ call: update({ id: 2, description: "", owner: "" }), error: ["at least one mutable field"] },
	{ call: update({ id: 2, subject: "\u001b[31m" }), error: ["subject"] },
	{ call: update({ id: 2, next: 3 }), error: ["status"] },
	{ call: update({ id: 2, status: "pending", next: 2 }), error: ["next"] },
	{ call: update({ id: 2, status: "completed", next: 1 }), error: ["completed", "Create a new task"] },
	{ call: update({ id: 2, taskId: 3, status: "done" }), error: ["twice"] },
	{ call: update({ id: 2.5, status: "done" }), error: ["2.5"] },
	{ call: update({ id: [2, 3], status: "done" }), error: ["tasks"] },
	{ call: update({ id: 2, status: "cancelled" }), error: ["deleted"] },
	{ call: update({ tasks: [{ id: 2, status: "done" }, { status: "done" }] }), error: ["item 2", "id"] },
	{ call: update({ tasks: [{ id: 2 }, { id: 3 }], status: "done" }), error: ["each item"] },
	{ call: update({ todos: [{ id: 1, content: "add TESTS " }] }), error: ["already listed", "#2"] },
	{ call: create({ subject: "Ship", priority: "high" }), error: ["priority", "metadata"] },
	{ call: create({ subject: { text: "Ship" } }), error: ["subject", "text"] },
	{ call: create({ subject: "Ship", tasks: ["Tag"] }), error: ["each item"] },
	{ call: create({ tasks: ["Tag", { subject: "Ship", status: "failed" }] }), error: ["item 2", "status"] },
	{ call: create({ tasks: ["Tag", { description: "no subject" }] }), error: ["item 2", "subject"] },
	{ call: create({ tasks: ["Tag"], status: "completed" }), error: ["status"] },
	{ call: create({ tasks: '[{"subject":"Tag"},{"subj' }), error: ["tasks"] },
	{ call: create({ tasks: "[{'subject': process.exit(1)}]" }), error: ["tasks"] },
	{
		call: {
			todos: [
				{ id: 1, content: "Tag" },
				{ id: 2, content: "Ship", deps: [1] },
			],
		},
		error: ["#4"],
	},
	{ call: { id: 3, metadata: '{"__proto__": {"a": 1}}' }, error: ["__proto__"] },
	{ call: { todos: [] }, error: ["action"] },
	{ call: { action: "remove", id: 2 }, error: ["delete"] },
	{ call: { action: "reset" }, error: ["clear"] },
	{ call: { action: "clear", status: "completed" }, error: ["whole list"] },
	{ call: { action: "clear", id: 1 }, error: ["delete"] },
	{ call: { action: "delete" }, error: ["id", "#2"] },
];

function expectedTasks(changes) {
	const tasks = new Map(calls.list.map((task) => [task.id, task]));
	for (const [key, fields] of Object.entries(changes)) {
		const id = Number(key);
		tasks.set(
			id,
			Object.fromEntries(Object.entries({ id, ...tasks.get(id), ...fields }).filter(([, v]) => v !== null)),
		);
	}
	return [...tasks.values()];
}

for (const schema of ["full", "minimal"]) {
	test(`calls as models send them, ${schema} schema`, async (t) => {
		const sandbox = await createSandbox(t, { config: { schema } });
		for (const { name, call, changes = {}, says = [], error } of [...calls.cases, ...KIN]) {
			await t.test(name ?? JSON.stringify(call), async () => {
				const host = await openSession(sandbox, { list: calls.list });
				const { text, isError, details } = await host.todo(call);
				assert.equal(isError, error !== undefined, text);
				assert.equal(details.error !== undefined, isError);
				assert.deepEqual(details.tasks, expectedTasks(changes));
				assert.deepEqual(host.tasks(), details.tasks);
				assert.equal(host.entries().length, Object.keys(changes).length > 0 ? 2 : 1);
				assert.match(details.action, /^(create|update|list|get|delete|clear)$/);
				assert.equal(details.params.constructor, Object);
				for (const part of error ?? says) assert.ok(text.includes(part), `${part} is not in: ${text}`);
				if (error) assert.match(text, /^Error: .{1,220}$/s);
				assert.deepEqual(host.errors, []);
			});
		}
	});
}
