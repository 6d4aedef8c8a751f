import assert from "node:assert/strict";
import calls from "../fixtures/calls.json" with { type: "json" };
import misreads from "../fixtures/misreads.json" with { type: "json" };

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
	...["[1, 2]", '{"a": 1}', "done", "#3", "0"].map((subject) => ({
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
	{ call: update({ id: 2, status: "cancelled" }), changes: { 2: { status: "deleted" } } },
	{ call: update({ tasks: [{ id: 2, status: "done" }, { status: "done" }] }), error: ["2nd item", "id"] },
	{ call: update({ tasks: [{ id: 2 }, { id: 3 }], status: "done" }), error: ["each item"] },
	{ call: update({ todos: [{ id: 1, content: "add TESTS " }] }), error: ["already listed", "#2"] },
	{ call: create({ subject: "Ship", priority: "high" }), error: ["priority", "metadata"] },
	{ call: create({ subject: { text: "Ship" } }), error: ["subject", "text"] },
	{ call: create({ subject: "Ship", tasks: ["Tag"] }), error: ["each item"] },
	{ call: create({ tasks: ["Tag", { subject: "Ship", status: "failed" }] }), error: ["2nd item", "status"] },
	{ call: create({ tasks: ["Tag", { description: "no subject" }] }), error: ["2nd item", "subject"] },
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

export const CODEX_PADDING = {
	...PADDING,
	tasks: [],
	subject: "",
	status: "pending",
	reason: "",
	before: 0,
	next: 0,
	end: false,
};
const marked = (marks) => ({ "rpiv-todo-lean": marks });

/** Other members of the kinds that misreads.json stands for. */
const MISREAD_KIN = [
	...["- Tag\n- Ship", "Plan:\r\n1) Tag\r\n2) Ship", "* [ ] **Tag**\n* [] Ship", "```md\n- Tag\n- Ship\n```"].map(
		(tasks) => ({ call: { tasks }, changes: TAG_AND_SHIP }),
	),
	{ call: { tasks: ["[ ] Tag", "- [ ] Ship"] }, changes: TAG_AND_SHIP },
	{ call: { action: "create", tasks: "Tag\nShip" }, error: ["tasks takes"] },
	{ call: { tasks: "- [ ] Tag\n- Ship" }, error: ["lack a box"] },
	{ call: { tasks: ["Ship:\n- all"] }, error: ["is a list"] },
	{ call: create({ tasks: ["Ship:\n- all"] }), changes: { 4: { ...SHIP, subject: "Ship:\n- all" } } },
	{ call: { task: "1. Tag\n2. Ship" }, error: ["is a list", "tasks"] },
	{ call: create({ subject: "1. Tag\n2. Ship" }), changes: { 4: { ...SHIP, subject: "1. Tag\n2. Ship" } } },
	{ call: create({ tasks: '```json\n[{"subject":"Tag"},{"sub' }), error: ["tasks takes"] },
	{ call: create({ tasks: ['{"subject":"Tag"'] }), error: ["1st item"] },
	{ call: create({ tasks: '["Tag"] and so on' }), error: ["tasks takes"] },
	{ call: create({ tasks: [["Ship", "done"]] }), error: ["tasks takes"] },
	{ call: create({ tasks: [[{ subject: "Tag" }], [{ subject: "Ship" }]] }), changes: TAG_AND_SHIP },
	{ call: { title: '["Tag","Ship"]' }, changes: TAG_AND_SHIP },
	{ call: create({ task: { subject: "Ship" } }), changes: { 4: SHIP } },
	{ call: { input: '{"id":2,"status":"done"}' }, changes: DONE },
	{ call: { name: "todo", parameters: { id: 2, status: "done" } }, changes: DONE },
	{ call: update({ params: { id: 2, status: "done" } }), changes: DONE },
	{ call: create({ arguments: { action: "clear" } }), error: ["twice"] },
	{ call: { plan: [{ id: 2, status: "done" }] }, changes: DONE },
	{
		call: { merge: true, todos: [{ id: "3", content: "Update README" }] },
		changes: { 3: { subject: "Update README" } },
	},
	{ call: { todos: [{ id: 2, content: "Add unit tests", status: "done" }] }, error: ["#2 Add tests", '"id":2'] },
	{
		call: update({
			todos: [
				{ id: 1, content: "Tag" },
				{ id: 2, content: "Ship" },
			],
		}),
		error: ["retitle #1"],
	},
	{
		call: {
			tasks: [
				{ id: 2, subject: "Tag" },
				{ id: 3, subject: "Ship" },
			],
		},
		error: ["retitle #2"],
	},
	{
		call: {
			tasks: [
				{ id: 4, subject: "Tag" },
				{ id: 5, subject: "Ship" },
			],
		},
		changes: TAG_AND_SHIP,
	},
	{ call: { tasks: [{ id: 2, subject: "Add tests", status: "done" }] }, changes: DONE },
	{ call: { id: 1, subject: "Ship" }, error: ["retitle #1"] },
	{ call: { id: 2, title: "Update docs", status: "cancelled" }, error: ["#2", "#3"] },
	{ call: { action: "delete", id: 3, subject: "update docs" }, changes: { 3: { status: "deleted" } } },
	{ call: create({ tasks: [{ id: 2, subject: "Add tests", status: "completed" }] }), error: ["already listed", "#2"] },
	{ call: { subject: "Write parser", status: "done" }, error: ["already listed", "#1"] },
	{ call: { subject: "Write parser" }, changes: { 4: { ...SHIP, subject: "Write parser" } } },
	{ call: create({ subject: "Add tests" }), changes: { 4: { ...SHIP, subject: "Add tests" } }, says: ["#2 Add tests"] },
	{ call: { subject: "#3", status: "done" }, error: ['"id":3'] },
	{ call: create({ tasks: [2, 3] }), error: ['"id":2'] },
	{
		call: {
			tasks: [
				{ id: "ship", title: "Ship", deps: "tag, 3" },
				{ id: "tag", title: "Tag" },
			],
		},
		changes: { 4: { ...SHIP, blockedBy: [5, 3] }, 5: TAG_AND_SHIP[4] },
	},
	{
		call: create({
			tasks: [
				{ id: 10, subject: "Tag" },
				{ id: 20, subject: "Ship", blockedBy: [10] },
			],
		}),
		changes: { ...TAG_AND_SHIP, 5: { ...SHIP, blockedBy: [4] } },
	},
	{
		call: create({
			tasks: [
				{ subject: "A", blockedBy: [5] },
				{ subject: "B", blockedBy: [4] },
			],
		}),
		error: ["cycle"],
	},
	{
		call: create({
			tasks: [
				{ id: "a", subject: "A" },
				{ id: "a", subject: "B" },
				{ subject: "C", deps: ["a"] },
			],
		}),
		error: ["3rd item"],
	},
	...["\u2060\ufeff", "\u3164", "\u2800 "].map((subject) => ({ call: create({ subject }), error: ["subject"] })),
	...["refused", "sent"].map((field) => ({
		call: create({ subject: "Ship", [field]: "Say this" }),
		error: [`unknown field "${field}"`],
	})),
	...["blocked", "On Hold", "needs_input"].map((status) => ({
		call: { id: 2, status, reason: "why" },
		changes: { 2: { status: "pending", metadata: marked({ waiting: "why" }) } },
	})),
	{
		call: { id: 3, status: "skipped", reason: "why" },
		changes: { 3: { status: "deleted", metadata: marked({ dropped: "why" }) } },
	},
	{ call: { id: 3, reason: "why" }, error: ["waiting"] },
	{ call: { id: 3, metadata: marked(null) }, error: ["reserved"] },
	{ call: update({ ...CODEX_PADDING, next: 3 }), changes: { 3: { status: "in_progress" } } },
	{ call: update({ ...CODEX_PADDING, tasks: [{ id: 2, subject: "", status: "completed" }] }), changes: DONE },
	{
		call: create({ ...CODEX_PADDING, subject: "Ship", tasks: [{ id: 0, subject: "", status: "pending" }] }),
		changes: { 4: SHIP },
	},
	...[
		...["Tag; Ship", "Tag, Ship", "tag,ship", "Tag | Ship", "打标签、发布", "Tag -> Ship", "Tag\\nShip", "[Tag Ship]"],
		...["1. Tag 2. Ship", "(a) Tag (b) Ship", "- Tag - Ship", "[x] Tag [ ] Ship", "{subject: Tag} {subject: Ship}"],
		...[
			"<item>Tag</item><item>Ship</item>",
			"- subject: Tag\n  status: pending\n- subject: Ship",
			{ item: "Tag; Ship" },
		],
	].flatMap((text) => [{ tasks: text }, { todos: text }].map((call) => ({ call, error: ["tasks takes"] }))),
	{ call: { tasks: ["Tag; then ship"] }, changes: { 4: { ...SHIP, subject: "Tag; then ship" } } },
	{ call: { tasks: "- [ ] Ship" }, changes: { 4: SHIP } },
	...[
		{ id: 2, status: "done", text: "All 14 pass" },
		update({ id: 2, status: "done", content: "All 14 pass" }),
		{ action: "complete", id: 2, text: "All 14 pass" },
		update({ tasks: [{ id: 2, status: "done", text: "All 14 pass" }] }),
	].map((call) => ({ call, error: ["retitle #2", "description"] })),
	{ call: { id: 2, status: "done", text: "Add tests" }, changes: DONE },
	{ call: update({ id: 3, text: "Update README" }), changes: { 3: { subject: "Update README" } } },
	...[{ ids: [2, 3] }, { done: "2, 3" }, { updates: [{ id: 2, status: "done" }] }, { changes: { 2: "done" } }].map(
		(fields) => ({ call: update(fields), error: ["unknown field", '"tasks":[{"id"'] }),
	),
	{ call: { ...CODEX_PADDING, action: "list" }, says: ["#3 Update docs", "2 left out: 1 completed, 1 in_progress"] },
];

/** Where misreads.json allows a refusal, these are the ones that we make. */
const REFUSED = {
	"dependency by exact, unique subject: listed task": ["blockedBy takes task numbers"],
	"a number under a name for the subject is no new title": ["is a number", '"id":2'],
	"an id under a name for the subject": ['{"action":"update","id":3'],
	"ids as the batch": ['"id":3'],
	"a listed subject and a status, no id": ['{"action":"update","id":2,"status":"completed"}'],
	"a new plan numbered from 1 does not retitle finished work": ["retitle #1 Write parser"],
};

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

export const LIST = calls.list;
export const FIXTURE_CASES = [...calls.cases, ...misreads.cases];
export const CASES = [...FIXTURE_CASES, ...KIN, ...MISREAD_KIN];

/** Checks a result against a case in the format of calls.json. */
export function assertOutcome({ name, orRefused, ...expected }, { text, isError, details }) {
	const { changes = {}, says = [], error } = REFUSED[name] ? { error: REFUSED[name] } : expected;
	assert.ok(orRefused || !REFUSED[name]);
	assert.equal(isError, error !== undefined, text);
	assert.equal(details.error !== undefined, isError);
	assert.deepEqual(details.tasks, expectedTasks(changes));
	assert.match(details.action, /^(create|update|list|get|delete|clear)$/);
	assert.equal(details.params.constructor, Object);
	for (const part of error ?? says) assert.ok(text.includes(part), `${part} is not in: ${text}`);
	if (error && (expected.call.tasks?.length || expected.call.todos?.length))
		assert.match(text, /\nNothing was changed$/);
	if (error) assert.match(text, /^Error: .{1,220}$/s);
	return { isChange: Object.keys(changes).length > 0 };
}
