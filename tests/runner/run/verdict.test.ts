import assert from "node:assert/strict";
import { test } from "node:test";
import { source } from "../../support/source.ts";

const { judge } = await source("runner/run/verdict.ts");
const { emptyList } = await source("list/tasks.ts");

const done = { status: "completed" };
const open = { status: "pending" };
const waiting = { status: "pending", metadata: { "rpiv-todo-lean": { waiting: "" } } };

/** Each task is owed and has a box in its own state, unless it says otherwise. */
function verdictOn(items, { options, lost = [], ...evidence } = {}) {
	const tasks = items.map((item, index) => ({ id: index + 1, subject: `Task ${index + 1}`, ...item }));
	const syncedTasks = tasks.flatMap(({ id, status, box = { status } }) => (box ? { id, ...box } : []));
	const owed = new Set(tasks.filter(({ isOwed = true }) => isOwed).map(({ id }) => id));
	return judge({
		terms: { options: { checks: [], ...options }, owed, lost, fileEdits: [] },
		list: { ...emptyList(), tasks, link: { path: "tasks.md", syncedTasks } },
		isFileReadable: true,
		passedChecks: new Set(),
		...evidence,
	});
}

const lostTask = (more) => ({ lost: [{ id: 9, subject: "Lost", ...more }] });
const SUCCESSES = {
	"every owed task is completed and ticked": [[done, done]],
	"a completed task has no box": [[{ ...done, box: null }]],
	"an open box is out of scope": [[done, { ...open, isOwed: false }], { options: { only: [1] } }],
	"a task that is not owed was dropped": [[done, { status: "deleted", isOwed: false }]],
	"the model cleared a completed task out of its own list": [[], lostTask(done)],
};
for (const [name, args] of Object.entries(SUCCESSES)) {
	test(`a run succeeds if ${name}`, () => assert.equal(verdictOn(...args).isSuccess, true));
}

const FAILURES = {
	"an owed task is open": [
		["done", "open"],
		[done, open],
	],
	"an owed task waits": [["waiting"], [waiting]],
	"an owed task was dropped": [["dropped"], [{ status: "deleted" }]],
	"an owed task was removed": [["gone", "done"], [done], lostTask(open)],
	"a ticked box was removed": [["gone", "done"], [done], lostTask({ ...done, hadBox: true })],
	"a completed task's box is open": [["unticked"], [{ ...done, box: open }]],
	"a box that is not owed is open": [
		["done", "open"],
		[done, { ...open, isOwed: false }],
	],
	"a box that is not owed is open in the file alone": [
		["done", "unticked"],
		[done, { ...done, box: open, isOwed: false }],
	],
	"an open box is nested in a chosen one": [
		["done", "open"],
		[done, { ...open, box: { ...open, depth: 1 }, isOwed: false }],
		{ options: { only: [1] } },
	],
	"the file cannot be read": [["done"], [done], { isFileReadable: false }],
	"nothing is owed": [[], []],
};
for (const [name, [outcomes, ...args]] of Object.entries(FAILURES)) {
	test(`a run does not succeed if ${name}`, () => {
		const { isSuccess, tasks } = verdictOn(...args);
		assert.deepEqual([isSuccess, tasks.map(({ result }) => result)], [false, outcomes]);
	});
}

test("success waits for --check and for every owed task's own checks", () => {
	const checked = (command, more) => ({ ...done, metadata: { "rpiv-todo-lean": { checks: [command] } }, ...more });
	const tasks = [checked("lint"), checked("lint"), checked("old", { isOwed: false })];
	const after = (...passed) => verdictOn(tasks, { options: { checks: ["test"] }, passedChecks: new Set(passed) });
	assert.deepEqual(Object.fromEntries(after().dueChecks), { test: [], lint: [1, 2] });
	assert.deepEqual([after("test").isWorkDone, after("test").isSuccess, after("lint").isSuccess], [true, false, false]);
	assert.equal(after("test", "lint").isSuccess, true);
});
