import assert from "node:assert/strict";
import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { linked } from "../support/linked.ts";
import { finish, todo } from "../support/model.ts";
import { subjects } from "../support/tasks.ts";

// A change to one of the file's tasks is written, or it is refused.

const TROUBLES = {
	missing: [(path) => rmSync(path), /There is no file/],
	"in a conflict": [
		(path) => writeFileSync(path, "<<<<<<< a\n- [x] A\n=======\n- [ ] Z\n>>>>>>> b\n"),
		/merge conflict/,
	],
	empty: [(path) => writeFileSync(path, ""), /Found no tasks/],
	"only bullets": [(path) => writeFileSync(path, "- A\n- B\n"), /Found no tasks/],
	"not UTF-8": [(path) => writeFileSync(path, Buffer.from("- [ ] Café", "latin1")), /not UTF-8/],
	"past a limit": [(path) => writeFileSync(path, `- [ ] A\n- [ ] B\n  ${"x".repeat(17_000)}`), /16 KB/],
	"read-only": [(path) => chmodSync(path, 0o444), /Cannot write TODO.md, which is unchanged: read-only/],
};
for (const [name, [spoil, cause]] of Object.entries(TROUBLES)) {
	test(`a file that is ${name} refuses each change to its tasks, and no other`, async (t) => {
		const { host, path, said, read, states } = await linked(t, "- [ ] A\n- [ ] B\n");
		spoil(path);
		const spoilt = name === "missing" ? undefined : read();
		for (const input of ["done 1", "done 1", "add C", "note 1 Why", "check 1 true", "edit 1 Z", "wait 1"]) {
			const refusal = await said(input);
			assert.match(refusal, /^Nothing was changed, since TODO.md cannot be updated: .*\/todos sync off\.$/);
			assert.match(refusal, cause);
		}
		assert.equal(JSON.parse(await said("--json done 1")).ok, false);
		await host.run([finish(1), todo({ subject: "Own", status: "done" })]);
		assert.match(host.texts()[0], /^Error: TODO.md cannot take this change.*\nMend the file/);
		assert.match(host.texts()[0], cause);
		for (const input of ["start 1", "move 2 top", "start 2", "undo"]) await said(input);
		assert.deepEqual(states(), ["#2 B: pending", "#1 A: in_progress", "#3 Own: completed"]);
		assert.ok(host.notices.filter(({ level }) => level === "warning").length <= 1);
		assert.match(await said("sync off"), /^Unlinked/);
		await said("undo");
		if (spoilt !== undefined) assert.equal(read(), spoilt);

		rmSync(path, { force: true });
		writeFileSync(path, "- [ ] A\n- [x] B\n");
		await said("done 1");
		assert.equal(read(), "- [x] A\n- [x] B\n");
	});
}

test("a problem that has passed is named again when it comes back", async (t) => {
	const { host, path, said } = await linked(t, "- [ ] A\n");
	for (const text of ["", "- [ ] A\n", ""]) {
		writeFileSync(path, text);
		await said("list");
	}
	assert.equal(host.notices.filter(({ level }) => level === "warning").length, 2);
});

const UNFIT = {
	// A task with the tag [A] would turn the mark of the first box into a note about that tag.
	"would be read as something else": ["- [A] One\n- [ ] Two\n", "add Tag [A]", /read as something else/],
	"would be the 5,001st box": [subjects(5000, "- [ ] Step").join("\n"), "add More", /at most 5,000 tasks/],
	"would take the file past 1 MB": [
		"- [ ] A\n- [ ] B\n\n---\n".padEnd(1024 * 1024 - 3, "x"),
		"note 1 Why",
		/past 1 MB/,
	],
};
for (const [name, [text, input, cause]] of Object.entries(UNFIT)) {
	test(`a change that ${name} is refused, and holds up no other`, async (t) => {
		const { said, read } = await linked(t, text);
		assert.match(await said(input), cause);
		assert.equal(read(), text);
		assert.match(await said("done 2"), /^Completed #2/);
	});
}

test("a backlog whose last box was deleted takes new tasks", async (t) => {
	const { path, said, read } = await linked(t, "# Backlog\n\n- [x] A\n");
	writeFileSync(path, "# Backlog\n\n");
	await said("add B");
	assert.equal(read(), "# Backlog\n\n- [ ] B\n");
});
