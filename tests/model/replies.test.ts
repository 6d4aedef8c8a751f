import assert from "node:assert/strict";
import { test } from "node:test";
import { openList } from "../support/list.ts";
import { subjects } from "../support/tasks.ts";

const WAITING = { status: "waiting", reason: "owner must approve" };

async function assertDialogue(host, dialogue) {
	for (const [args, reply] of dialogue) assert.equal((await host.todo(args)).text, reply);
}

test("replies say what happened and lead on", async () => {
	const host = openList();
	const plan = ["A", { subject: "B", blockedBy: [1] }, { subject: "C", blockedBy: [2] }, "D", "E", "F", "G"];
	const dialogue = [
		[{ tasks: plan, status: "in_progress" }, "Created #1-#7\nStarted #1"],
		[{ id: 1, status: "completed" }, "Updated #1 (in_progress → completed)\nNext: #2 B; #4 D; #5 E; +2 more"],
		[{ id: 3, status: "in_progress" }, "Updated #3 (pending → in_progress)\n#3 is still blocked by #2"],
		[{ id: 3, status: "pending", next: 2 }, "Updated #3\nStarted #2 B"],
		[{ id: 2, status: "completed", next: 3 }, "Completed #2\nStarted #3 C"],
		[
			{ tasks: [4, 5, 7].map((id) => ({ id, status: "completed" })) },
			"Updated #4-#5, #7 (completed)\nIn progress: #3 C\nNext: #6 F",
		],
		[{ tasks: [{ id: 4, status: "completed" }] }, "No change: #4 already as requested"],
		[{ id: 6, metadata: { area: "core" } }, "Updated #6"],
		[{ id: 6 }, '#6 [pending] F\n  metadata: {"area":"core"}'],
		[{ action: "delete", id: 6 }, "Deleted #6: F"],
		[{ id: 3, status: "completed" }, "Updated #3 (in_progress → completed)\nAll done"],
		[{ id: 9 }, "Error: #9 not found\nNo open tasks; use create"],
		[{ subject: "H (pending)", status: "in_progress" }, "Created #8: H (pending) (in_progress)"],
		[{ action: "clear" }, "Cleared 8 tasks"],
	];
	for (const [args, reply] of dialogue) assert.equal((await host.todo(args)).text, reply);
});

test("blockedBy on update adds, and an empty value alone clears blockers or metadata", async () => {
	const list = ["A", "B", { subject: "C", blockedBy: [1], metadata: { a: 1 } }];
	const host = openList(list);
	await host.todo({ id: 3, blockedBy: [2] });
	assert.deepEqual(host.tasks()[2].blockedBy, [1, 2]);
	await host.todo({ action: "update", id: 3, blockedBy: [] });
	await host.todo({ action: "update", id: 3, metadata: {} });
	assert.deepEqual(host.tasks()[2], { id: 3, subject: "C", status: "pending" });
	assert.match((await host.todo({ action: "update", id: 3, blockedBy: [] })).text, /^No change/);
});

test("a wait ends when the status is set again, by any route", async () => {
	const host = openList();
	await host.todo({ tasks: subjects(4).map((subject) => ({ subject, ...WAITING })) });
	await assertDialogue(host, [
		[{ id: 1, reason: "legal" }, "Updated #1"],
		[{ id: 1, status: "pending" }, "Updated #1 (waiting → pending)"],
		[
			{ id: 2, status: "done", reason: "approved", next: 3 },
			"Updated #2 (waiting → completed)\nreason is kept only with waiting or deleted\nStarted #3 Task 3",
		],
		[{ action: "delete", id: 4 }, "Deleted #4: Task 4"],
	]);
	assert.deepEqual(
		host.tasks().map(({ metadata }) => metadata),
		Array(4).fill(undefined),
	);
});

test("a reason beside a batch goes only to the items that wait or are dropped", async () => {
	const host = openList(subjects(3));
	const tasks = ["done", "blocked", "cancelled"].map((status, index) => ({ id: index + 1, status }));
	await assertDialogue(host, [
		[
			{ action: "update", tasks, reason: "no key" },
			"Updated #1 (completed); #2 (waiting); #3 (deleted)\nWaiting: #2 (no key)",
		],
		[
			{ action: "list", includeDeleted: true },
			"[completed] #1 Task 1\n[waiting] #2 Task 2 (no key)\n[deleted] #3 Task 3 (no key)",
		],
		[{ id: 3 }, "#3 [deleted] Task 3\n  reason: no key"],
		[
			{ action: "list", status: "deleted" },
			"No tasks\n3 left out: 1 completed, 1 waiting, 1 deleted; add includeDeleted",
		],
	]);
	assert.equal(host.tasks()[0].metadata, undefined);
});

test("no reply calls a waiting task pending", async () => {
	await assertDialogue(openList(), [
		[{ subject: "A", status: "waiting" }, "Created #1: A (waiting)\nWaiting: #1"],
		[{ tasks: ["B", "C", { subject: "D", status: "waiting" }] }, "Created #2-#3 (pending); #4 (waiting)\nWaiting: #4"],
		[{ id: 1, status: "waiting" }, "No change: #1 already matches the requested values (status: waiting)"],
		[{ id: 1, status: "active" }, "Updated #1 (waiting → in_progress)"],
		[{ id: 1, status: "waiting", next: 2 }, "Updated #1 (in_progress → waiting)\nWaiting: #1\nStarted #2 B"],
		[{ id: 2, status: "done" }, "Updated #2 (in_progress → completed)\nNext: #3 C"],
		[{ id: 2, status: "waiting" }, "Error: illegal transition completed → waiting\nCreate a new task instead"],
	]);
});

test("a refused batch names its item by rank, and says that nothing was changed", async () => {
	for (const rank of ["1st", "3rd", "4th", "12th", "22nd"]) {
		const count = Number.parseInt(rank, 10);
		const tasks = subjects(count).map((_, index) => ({ id: index + 2, status: "done" }));
		const { text } = await openList(subjects(count)).todo({ tasks });
		assert.match(text, new RegExp(`^Error: ${rank} item: #${count + 1} not found\nOpen: .*\nNothing was changed$`));
	}
});

test("a null word beside other fields is a blank, and a subject is trimmed", async () => {
	const { todo, tasks } = openList(["A", "B", "C"]);
	await todo({ id: 1, status: "completed", subject: "null", next: "None", tasks: "undefined" });
	await todo({ action: "update", tasks: [{ id: 2, status: "waiting", reason: "null", subject: "undefined" }] });
	await todo({ action: "delete", id: 3, reason: "None" });
	await todo({ action: "create", tasks: ["None", " Return null\n"] });
	assert.deepEqual(
		tasks().map(({ subject, metadata }) => [subject, metadata?.["rpiv-todo-lean"]]),
		[
			["A", undefined],
			["B", { waiting: "" }],
			["C", undefined],
			["None", undefined],
			["Return null", undefined],
		],
	);
	assert.match((await todo({ action: "update", id: 4, subject: "null" })).text, /subject cannot be blank/);
});

test("tasks inside an item are refused with advice that works", async () => {
	const { text } = await openList().todo({ action: "create", tasks: [{ subject: "A", tasks: [{ subject: "B" }] }] });
	assert.match(text, /^Error: 1st item: an item cannot hold tasks; send one flat list/);
});
