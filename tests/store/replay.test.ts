import assert from "node:assert/strict";
import { test } from "node:test";
import { source } from "../support/source.ts";
import { listOf } from "../support/tasks.ts";

const { replay: replayBranch } = await source("store/journal.ts");

const entry = (data) => ({ type: "custom", customType: "rpiv-todo-state", data });
const result = (details) => ({
	type: "message",
	message: { role: "toolResult", toolName: "todo", toolCallId: "c", details },
});
const issuer = { type: "message", message: { role: "assistant", content: [{ type: "toolCall", id: "c" }] } };
const [OLD, NEW] = [listOf(["Old"]), listOf(["Old", "New"])];

function replay(branch) {
	const { tasks, nextId } = replayBranch(branch).list;
	return { tasks, nextId };
}

test("replay ends on the newest state of either kind", () => {
	assert.deepEqual(replay([entry(OLD), issuer, result(NEW)]), NEW);
	assert.deepEqual(replay([entry(OLD), result(NEW)]), NEW);
	assert.deepEqual(replay([issuer, result(OLD), entry(NEW)]), NEW);
	assert.deepEqual(replay([issuer, entry(OLD), entry(NEW), result(OLD)]), NEW);
});

test("a damaged entry or result is skipped", () => {
	const [task] = OLD.tasks;
	const badTasks = [
		null,
		"x",
		{ id: "1" },
		{ id: 1.5 },
		{ subject: 7 },
		{ status: "done" },
		{ blockedBy: "1" },
		{ owner: null },
		{ metadata: [] },
	];
	const damaged = [
		...[undefined, null, "text", {}, { tasks: {}, nextId: 1 }, { tasks: [] }, { tasks: [], nextId: 0 }],
		{ tasks: [task, task], nextId: 2 },
		{ tasks: [task], nextId: 1 },
		...badTasks.map((bad) => ({ tasks: [bad?.constructor === Object ? { ...task, ...bad } : bad], nextId: 9 })),
	];
	for (const details of damaged) {
		assert.deepEqual(replay([entry(NEW), entry(details), issuer, result(details)]), NEW);
		assert.deepEqual(replay([entry(OLD), issuer, entry(details), result(NEW)]), NEW);
	}
});
