import assert from "node:assert/strict";
import { appendFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { linked } from "../support/linked.ts";
import { todo } from "../support/model.ts";
import { readEntries } from "../support/sandbox.ts";
import { reopen } from "../support/sdk.ts";
import { subjects } from "../support/tasks.ts";

const SHAPES = {
	"a footer": "- [ ] A\n\nFooter\n",
	"a section": "- [ ] Step 1: A\n\n## Step 1: A\nHow\n",
	"a quote": "> - [ ] A\n> - [ ] B",
	"Windows line breaks": "\ufeff- [ ] A\r\n  Why\r\n",
};
for (const [name, text] of Object.entries(SHAPES)) {
	test(`undo takes a note out of a file with ${name}, also after a restart`, async (t) => {
		const { sandbox, host, said, read } = await linked(t, text);
		await host.todo({ id: 1, description: "The model's" });
		const [before] = host.tasks();
		await said("note 1 Mind the gap");
		assert.match(read(), /Mind the gap/);
		const resumed = await reopen(sandbox, host);
		await resumed.type("/todos undo");
		assert.deepEqual([read(), resumed.tasks()[0]], [text, before]);
	});
}

test("undo is refused once any byte has changed since the write", async (t) => {
	const { path, said, read } = await linked(t, "- [ ] alpha\n");
	await said("add bravo");
	appendFileSync(path, "  Typed by hand\n");
	for (const _ of [1, 2]) assert.match(await said("undo"), /^Nothing was undone.*in your editor, or with git\.$/);
	assert.equal(read(), "- [ ] alpha\n- [ ] bravo\n  Typed by hand\n");
});

test("undo passes over the file's edits, and keeps them", async (t) => {
	const { sandbox, host, path, said, read, states } = await linked(t, "- [ ] Sand it\n- [ ] Paint\n- [ ] Wax\n");
	await host.run(todo({ subject: "Own" }), todo({ id: 1, status: "in_progress", description: "Mine" }));
	const pulled = "- [ ] Sand it well\n  Theirs\n  check: `true`\n- [ ] New\n- [x] Paint\n";
	writeFileSync(path, pulled);
	assert.equal(await said("undo"), "Took back the model's change: #1 Sand it well (in progress → pending)");
	assert.deepEqual(states(), ["#1 Sand it well: pending", "#5 New: pending", "#2 Paint: completed", "#4 Own: pending"]);
	const metadata = { "rpiv-todo-lean": { checks: ["true"] } };
	assert.deepEqual(host.tasks()[0], {
		id: 1,
		subject: "Sand it well",
		status: "pending",
		description: "Theirs",
		metadata,
	});
	const resumed = await reopen(sandbox, host);
	assert.match((await resumed.type("/todos undo")).message, /#4 Own \(removed\)$/);
	assert.deepEqual([read(), resumed.tasks().length], [pulled, 3]);
});

test("an entry saves the lines that changed, and not those between them", async (t) => {
	const { host, said } = await linked(t, subjects(60, "- [ ] Step").join("\n"));
	await said("done 1 60");
	assert.deepEqual(host.entries().at(-1).reversal.ranges, [
		{ line: 0, count: 1, oldText: "- [ ] Step 1\n" },
		{ line: 59, count: 1, oldText: "- [ ] Step 60" },
	]);
});

test("of an entry from before format 7, undo restores a state and a subject, and refuses the rest", async (t) => {
	const { sandbox, host, said, read, edit } = await linked(t, "- [ ] A\n- [ ] B\n");
	await host.run("ok");
	for (const input of ["note 2 Why", "edit 1 Z", "done 1"]) await said(input);
	const older = readEntries(host.session.sessionFile).map((entry) =>
		JSON.stringify(entry, (key, value) => (key === "reversal" ? undefined : value)),
	);
	writeFileSync(host.session.sessionFile, `${older.join("\n")}\n`);
	edit("[ ] B", "[x] B");
	const resumed = await reopen(sandbox, host);
	for (const _ of [1, 2]) await resumed.type("/todos undo");
	assert.match((await resumed.type("/todos undo")).message, /^Nothing was undone, since an older version/);
	assert.equal(read(), "- [ ] A\n- [x] B\n  Why\n");
});
