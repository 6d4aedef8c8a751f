import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import * as fc from "fast-check";
import calls from "../fixtures/calls.json" with { type: "json" };
import { todo } from "../support/model.ts";
import { runs } from "../support/random.ts";
import { startRpc } from "../support/rpc.ts";
import { createSandbox } from "../support/sandbox.ts";
import { openSession } from "../support/sdk.ts";
import { subjects } from "../support/tasks.ts";

const theme = { fg: (_color, text) => text, bold: (text) => text, strikethrough: (text) => text };

/** Calls the renderers as Pi's terminal does, but without its catch, which would hide a throw. */
function card(host, args, result, expanded = false) {
	const { renderCall, renderResult } = host.session.getToolDefinition("todo");
	const context = { state: {}, isError: result?.isError ?? false, invalidate() {} };
	const parts = [
		renderCall(args, theme, context),
		...(result ? [renderResult(result, { expanded }, theme, context)] : []),
	];
	return parts.flatMap((part) => part.render(200)).map((line) => line.trimEnd());
}

test("a card is one line that says what happened, from its own time", async (t) => {
	const host = await openSession(await createSandbox(t));
	const cards = [
		[{ subject: "Parse" }, "todo + ○ #1 Parse"],
		[{ tasks: ["Test", ...subjects(24)] }, "todo + 25 tasks"],
		[{ taskId: "#1", status: "done", next: 2 }, "todo ✓ #1 Parse  ◐ #2 Test"],
		[{ id: 2, status: "active" }, "todo ◐ #2 Test  Nothing changed."],
		[{ id: 3, status: "blocked", reason: "why" }, "todo ◷ #3 Task 1 (waiting: why)"],
		[{ action: "delete", id: 4, reason: "moot" }, "todo ✗ #4 Task 2 (deleted: moot)"],
		[{ id: 9, before: 5 }, "todo ○ #9 Task 7  before #5"],
		[{ tasks: [5, 6, 7, 8].map((id) => ({ id, status: "done" })), next: 9 }, "todo ✓ 4 tasks  ◐ #9 Task 7"],
		[{ tasks: ["X", "Y"], status: "active", before: 1 }, "todo + 2 tasks  ◐ #27 X"],
		[{ id: 2 }, "todo › ◐ #2 Test"],
		[{ action: "list" }, "todo ☰ 27 tasks"],
		[
			{ tasks: [2, 1].map((id) => ({ id, status: "pending" })) },
			"todo ✗ #1 Parse: 2nd item: illegal transition completed → pending",
		],
		[
			{ id: 2, status: "failed" },
			'todo ✗ #2 Test: status takes pending, in_progress, waiting, completed, deleted; not "failed"',
		],
		[{ action: "clear" }, "todo cleared 28 tasks (/todos undo)"],
		[{ subject: "Same id" }, "todo + ○ #1 Same id"],
	];
	await host.run(cards.map(([args]) => todo(args)));
	assert.deepEqual(
		cards.map(([args], index) => card(host, args, host.results()[index])),
		cards.map(([, line]) => [line]),
	);
	assert.deepEqual(card(host, { subject: "Not run yet" }), ["todo"]);
});

test("expanded, a card shows the details, and an error its advice, also one that upstream saved as a success", async (t) => {
	const host = await openSession(await createSandbox(t));
	const failed = await host.todo({ id: 9 });
	for (const isError of [true, false]) {
		const expected = ["todo ✗ #9 not found", "  Error: #9 not found", "  No open tasks; use create"];
		assert.deepEqual(card(host, {}, { ...failed, isError }, true), expected);
	}
	const made = await host.todo({ tasks: ["A", { subject: "B", description: "Why", owner: "me" }] });
	assert.deepEqual(card(host, {}, made, true), ["todo + 2 tasks", "  ○ #1 A", "  ○ #2 B", "    Why", "    Owner: me"]);
});

test("[slow] an HTML export after a clear names each card's own task, as text", async (t) => {
	const sandbox = await createSandbox(t);
	const pi = await startRpc(sandbox);
	await pi.run(
		todo({ subject: "<b>Old" }),
		todo({ id: 1, status: "done" }),
		todo({ action: "clear" }),
		todo({ subject: "New" }),
	);
	const { path } = await pi.send("export_html", { outputPath: join(sandbox.home, "export.html") });
	const [, data] = /id="session-data"[^>]*>([^<]+)/.exec(readFileSync(path, "utf8"));
	const html = JSON.stringify(JSON.parse(Buffer.from(data, "base64").toString()).renderedTools.call_2);
	assert.match(html, /&lt;b&gt;Old/);
	assert.doesNotMatch(html, /New/);
});

test("a card survives any arguments and details, and prints no control character", async (t) => {
	const host = await openSession(await createSandbox(t), { list: ["A\u001b[2J"] });
	const value = fc.oneof(fc.jsonValue({ stringUnit: "binary-ascii" }), fc.constantFrom(1, "create", "update", "list"));
	const keys = fc.constantFrom("action", "id", "subject", "status", "tasks", "params", "error");
	const raw = fc.oneof(
		fc.dictionary(keys, value),
		value,
		fc.constantFrom(undefined, ...calls.cases.map(({ call }) => call)),
	);
	const property = fc.property(raw, raw, fc.boolean(), (args, fields, expanded) => {
		const details = fields?.constructor === Object ? { ...host.entries()[0], ...fields } : fields;
		const lines = card(host, args, { content: [], details }, expanded);
		assert.match(lines[0], /^todo/);
		assert.doesNotMatch(lines.join(""), /\p{Cc}/u);
	});
	await fc.assert(property, runs(1000, 11));
});
