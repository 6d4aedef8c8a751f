import assert from "node:assert/strict";
import { test } from "node:test";
import { openList } from "../support/list.ts";
import { source } from "../support/source.ts";
import { subjects } from "../support/tasks.ts";

const { repair } = await source("model/repair/repair.ts");

const nested = (depth) => JSON.parse(`${'{"a":'.repeat(depth)}1${"}".repeat(depth)}`);
const idsTo = (last) => Array.from({ length: last }, (_, index) => index + 1);
const bulky = (count) => subjects(count).map((subject) => ({ subject, description: "x".repeat(16_000) }));

const EDGES = [
	["1000 tasks", (extra) => ({ tasks: subjects(1000 + extra) })],
	["2000 characters", (extra) => ({ subject: "字".repeat(2000 + extra) })],
	["description is limited to 16 KB", (extra) => ({ subject: "A", description: "é".repeat(8192) + "x".repeat(extra) })],
	[
		"metadata is limited to 16 KB",
		(extra) => ({ tasks: [{ subject: "A", metadata: { a: "x".repeat(16_376 + extra) } }] }),
	],
	...["activeForm", "owner", "reason", "phase"].map((field) => [
		`${field} is limited to 2000`,
		(extra) => ({ subject: "A", [field]: "x".repeat(2000 + extra) }),
	]),
	[
		"5000 blockers",
		(extra) => ({
			tasks: [...subjects(100), ...subjects(50 + extra, "Late").map((subject) => ({ subject, blockedBy: idsTo(100) }))],
		}),
	],
	["16 levels", (extra) => ({ subject: "A", metadata: nested(16 + extra) })],
	["1 MB", (extra) => ({ tasks: bulky(65 + extra) })],
];

for (const [name, callWith] of EDGES) {
	test(`${name}: one over is refused by name, and the limit itself is allowed`, async () => {
		const host = openList();
		const over = await host.todo(callWith(1));
		assert.ok(over.isError && over.text.includes(name), over.text);
		assert.deepEqual(host.entries(), []);
		assert.equal((await host.todo(callWith(0))).isError, false);
	});
}

test("limits hold for what several calls add up to", async () => {
	const host = openList(bulky(64));
	await host.todo({ id: 1, metadata: { a: "x".repeat(9000) } });
	assert.match((await host.todo({ id: 1, metadata: { b: "x".repeat(9000) } })).text, /metadata is limited/);
	assert.match((await host.todo({ action: "create", tasks: bulky(1) })).text, /1 MB/);
});

test("deleted tasks make way in a full list", async () => {
	const host = openList([...subjects(999), { subject: "Z", blockedBy: [1] }]);
	assert.match((await host.todo({ subject: "New" })).text, /1000 tasks/);
	await host.todo({ action: "delete", id: 1 });
	assert.equal((await host.todo({ subject: "New" })).text, "Created #1001: New (pending)");
	assert.equal(host.tasks().length, 1000);
	assert.deepEqual(host.tasks().at(-2), { id: 1000, subject: "Z", status: "pending" });
});

test("input built to exhaust the stack is refused", () => {
	const deep = nested(200_000);
	assert.throws(() => repair({ subject: "A", metadata: deep }), { reason: { code: "limit", limit: "depth" } });
	for (const field of ["action", "id", "subject", "status", "blockedBy", "tasks", "includeDeleted", "other"]) {
		for (const value of [deep, `${"[".repeat(200_000)}1${"]".repeat(200_000)}`, `['${"\\'".repeat(500_000)}`]) {
			assert.throws(
				() => repair({ [field]: value }),
				(error) => error.reason !== undefined,
				field,
			);
		}
	}
});

test("a long list comes in replies of 50 KB, each of which says how to get the rest", async () => {
	const list = subjects(100, "字".repeat(600));
	const host = openList(list);
	const lines = [];
	let args = { action: "list" };
	let replies = 0;
	for (; args; replies++) {
		const { text } = await host.todo(args);
		assert.ok(Buffer.byteLength(text) <= 50 * 1024);
		lines.push(...text.match(/^\[.*/gm));
		args = JSON.parse(/cut at 50 KB; send (.*)$/.exec(text)?.[1] ?? "null");
	}
	assert.deepEqual(
		lines,
		list.map((subject, index) => `[pending] #${index + 1} ${subject}`),
	);
	assert.equal(replies, 4);
});

test("a short list ignores id, and any other reply is cut at 50 KB too", async () => {
	const host = openList(["A", { subject: "B", description: "é".repeat(90_000) }]);
	assert.equal((await host.todo({ action: "list", id: 2 })).text, "[pending] #1 A\n[pending] #2 B");
	const { text } = await host.todo({ id: 2 });
	assert.ok(Buffer.byteLength(text) <= 50 * 1024);
	assert.match(text, /éé…\nCut at 50 KB/);
});
