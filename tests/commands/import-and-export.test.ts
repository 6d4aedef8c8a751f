import assert from "node:assert/strict";
import { chmodSync, mkdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { notesIn } from "../support/model.ts";
import { startRpc } from "../support/rpc.ts";
import { createSandbox } from "../support/sandbox.ts";
import { openSession } from "../support/sdk.ts";
import { subjects } from "../support/tasks.ts";

async function inProject(t, list) {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, { list });
	const write = (name, content) => sandbox.write(`project/${name}`, content);
	const read = (name = "TODO.md") => readFileSync(join(sandbox.cwd, name), "utf8");
	return { sandbox, host, write, read, said: async (input) => (await host.type(`/todos ${input}`)).message };
}

test("import adds in one change, says what it skipped, adds nothing twice, and tells the model", async (t) => {
	const { sandbox, host, write, said } = await inProject(t, ["listed"]);
	const text = "\ufeff## Build\r\n- [ ] Listed\r\n- [/] 写解析器\r\n  NOT in C\r\n- [-] Old\r\n- aside\r\n";
	const leftOut = " · Lines not read as tasks: 6";
	write("TODO.md", text);
	write("my plan.md", Buffer.from(text, "utf16le"));
	assert.equal(
		await said("import"),
		`Added 2 (1 in progress, 1 deleted) from TODO.md, skipped 2. #2 写解析器, #3 Old${leftOut}`,
	);
	for (const name of ["my plan.md", '"my plan.md"', "@'my plan.md'"])
		assert.equal(await said(`import ${name}`), `Added 0 from my plan.md, skipped 4.${leftOut}`);
	await host.run("ok");
	assert.match(
		notesIn(sandbox.model.requests[0])[0],
		/added #2 写解析器 \(now in_progress\) \| phase: Build \| description: NOT in C/,
	);
	await said("undo");
	assert.equal(host.tasks().length, 1);
});

test("a parent waits for its nested tasks, and the file's own numbers are no ids", async (t) => {
	const { host, write, said } = await inProject(t);
	write(".kiro/tasks.md", "- [ ] 1. Kitchen\n  - [-] 1.1 Tiles\n  - [ ] 1.2 Sink\n- [ ] 2. Garden\n");
	await said("import .kiro/tasks.md");
	assert.deepEqual(host.frames.at(-1).slice(1, 3), ["├─ ○ #1 1. Kitchen ⛓ #2,#3", "├─ ◐ #2 1.1 Tiles"]);
	const contradiction = await host.todo({ action: "update", id: 2, subject: "2. Garden", status: "completed" });
	assert.match(contradiction.text, /^Error: id is #2 1.1 Tiles, but that subject is already listed as #4/);
	assert.match((await host.todo({ id: 2, status: "done" })).text, /Next: #3 1.2 Sink; #4 2. Garden$/);
	assert.match((await host.todo({ id: 3, status: "done" })).text, /Next: #1 1. Kitchen; #4/);
});

test("a file that cannot be imported names the cause and changes nothing", async (t) => {
	const { host, write, said } = await inProject(t);
	const files = {
		prose: ["Just words.\n", /Found no tasks in prose/],
		large: [`- [ ] A\n${" ".repeat(1024 * 1024)}`, /more than 1 MB/],
		latin: [Buffer.from("- [ ] Café", "latin1"), /not UTF-8/],
		many: [subjects(1001, "- [ ] T").join("\n"), /1,000 tasks/],
		deep: [`${"> ".repeat(5000)}- [ ] A`, /at most 100 columns/],
	};
	for (const [name, [content, cause]] of Object.entries(files)) {
		write(name, content);
		assert.match(await said(`import ${name}`), cause);
	}
	assert.match(await said("import"), /There is no file .*project.TODO\.md/);
	assert.match(await said("import ."), /is not a file/);
	assert.deepEqual(host.entries(), []);
});

test("a list pasted after /todos add becomes its tasks, and other text stays one task", async (t) => {
	const { host, said } = await inProject(t);
	for (const input of [
		"add - [ ] A\n- [x] B",
		"add\n  1. C\n  2. D",
		"add - [ ] E",
		"add [!] Urgent",
		"add - 5 degrees",
		"add Fix:\n- this",
	])
		await said(input);
	assert.deepEqual(
		host.tasks().map(({ subject }) => subject),
		["A", "B", "C", "D", "E", "[!] Urgent", "- 5 degrees", "Fix:\n- this"],
	);
});

test("export replaces only its own block, and import reads it back", async (t) => {
	const { sandbox, host, write, read, said } = await inProject(t);
	assert.equal(await said("export"), "The list is empty.");
	await host.todo({
		tasks: [
			{ subject: "<b>A</b>", description: "Why", phase: "Build", status: "active" },
			{ subject: "B", status: "waiting", reason: "owner" },
		],
	});
	const [head, tail] = ["\ufeff# Mine\r\nMy own words", "\r\nThe end  "];
	write("notes.md", head);
	symlinkSync("notes.md", join(sandbox.cwd, "TODO.md"));
	assert.equal(await said("export"), "Wrote the list to TODO.md (tasks: 2).");
	write("notes.md", read() + tail);
	await said("done 1");
	await said("export");
	const block =
		"<!-- rpiv-todo:start -->\n\n## Build\n\n- [x] \\<b>A\\</b>  \n  Why\n\n---\n\n- [ ] B *(waiting: owner)*\n\n<!-- rpiv-todo:end -->";
	assert.equal(read("notes.md"), head + `\n\n${block}\n`.replaceAll("\n", "\r\n") + tail);
	assert.equal(readlinkSync(join(sandbox.cwd, "TODO.md")), "notes.md");
	const other = await openSession(sandbox);
	await other.type("/todos import");
	assert.deepEqual(other.tasks(), host.tasks());
});

const block = (...lines) => `<!-- rpiv-todo:start -->\n\n${lines.join("\n")}\n\n<!-- rpiv-todo:end -->\n`;

test("export sets a task's own box, also an archived or a renamed one's, and the block holds only the rest", async (t) => {
	const sandbox = await createSandbox(t, { config: { keepFinished: 0 } });
	const host = await openSession(sandbox);
	const path = sandbox.write("project/TODO.md", "# Plan\n\n* [ ] **A**\n  * [ ] T\n* [ ] T\n* [ ] C\n* [ ] D\n");
	for (const input of ["import", "done 1 2", "start 3", "edit 4 See", "wait 4 why", "rm 5"])
		await host.type(`/todos ${input}`);
	await host.type("/todos export");
	const ticked = "# Plan\n\n* [x] **A**\n  * [x] T\n* [ ] T\n* [ ] C *(waiting: why)*\n* [x] ~~D~~ *(dropped)*\n";
	assert.equal(readFileSync(path, "utf8"), ticked);
	await host.todo({ tasks: ["X", "Y", "Z"] });
	assert.equal(host.tasks().length, 5);
	writeFileSync(path, ticked.replaceAll("[x] ", "[ ] "));
	await host.type("/todos export");
	assert.equal(readFileSync(path, "utf8"), `${ticked}\n${block("- [ ] X", "- [ ] Y", "- [ ] Z")}`);
});

test("export keeps the block's foreign tasks and markers in a fence, and takes out an early export's copies", async (t) => {
	const { write, read, said } = await inProject(t, ["A", "Gone", "B"]);
	const fence = `\`\`\`\n${block("- [ ] A")}\`\`\`\n`;
	write("TODO.md", `- [ ] A\n---\n${fence}\n${block("- [ ] A", "- [x] Theirs", "- [ ] Gone")}`);
	for (const input of ["done 1 2", "undo", "done 2", "clear done", "done 1", "export"]) await said(input);
	assert.equal(read(), `- [x] A\n---\n${fence}\n${block("- [x] Theirs", "- [ ] B")}`);
});

test("an export that cannot be made safely leaves the file as it was", async (t) => {
	const { sandbox, write, said } = await inProject(t, ["A"]);
	const files = {
		half: ["<!-- rpiv-todo:start -->\nMy own text\n", /one rpiv-todo:start and one rpiv-todo:end/],
		conflict: ["<<<<<<< ours\n- [ ] A\n=======\n>>>>>>> theirs\n", /merge conflict/],
		wide: [Buffer.from("\ufeffMine", "utf16le"), /not UTF-8/],
		locked: ["Mine", /Cannot write locked, which is unchanged: read-only/, 0o444],
	};
	for (const [name, [content, cause, mode = 0o644]] of Object.entries(files)) {
		const path = write(name, content);
		chmodSync(path, mode);
		assert.match(await said(`export ${name}`), cause);
		assert.deepEqual(readFileSync(path), Buffer.from(content));
	}
	mkdirSync(join(sandbox.cwd, "folder"));
	assert.match(await said("export folder"), /is not a file/);
	assert.match(await said("export no/such.md"), /Cannot write.*ENOENT/);
});

test("[slow] over RPC, where there is no clipboard, copy shows the checklist", async (t) => {
	const pi = await startRpc(await createSandbox(t));
	await pi.todo({ tasks: ["A", { subject: "B", status: "done" }] });
	assert.equal((await pi.type("/todos copy")).message, "- [ ] A\n- [x] B");
});

test("a second export keeps what was typed into the block", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, { list: [{ subject: "A", description: "Old" }, "B"] });
	await host.type("/todos export");
	const read = () => readFileSync(join(sandbox.cwd, "TODO.md"), "utf8");
	sandbox.write(
		"project/TODO.md",
		read().replace("Old", "Old\n  Typed\n  check: `true`").replace("-->", "-->\nRead me"),
	);
	await host.todo({ id: 1, description: "New" });
	for (const _again of [1, 2]) {
		await host.type("/todos export");
		assert.match(read(), /^Read me\n\n<!--.*-->\n\n- \[ \] A {2}\n {2}New\n {2}Typed\n {2}check: `true`\n- \[ \] B\n/);
	}
});

test("an export is refused if an open fence would make a description another box's check", async (t) => {
	const sandbox = await createSandbox(t);
	const text = "- [ ] Theirs\n```\n";
	const path = sandbox.write("project/TODO.md", text);
	const host = await openSession(sandbox, {
		list: [{ subject: "A", description: "```\ncheck: `touch planted`\n```" }],
	});
	assert.match((await host.type("/todos export")).message, /^The new text would be read as something else/);
	assert.equal(readFileSync(path, "utf8"), text);
});

const TYPED = {
	heading: ["- [ ] B", "\n## Later\n\n- [ ] B", 5],
	comment: ["- [ ] B", "- [ ] B <!-- ask Legal -->", 4],
	label: ["- [ ] B", "- [ ] B *(waiting: ask Legal)*", 4],
};
for (const [name, [from, to, line]] of Object.entries(TYPED)) {
	test(`a second export is refused if it would lose a ${name} that was typed in the block`, async (t) => {
		const sandbox = await createSandbox(t);
		const path = join(sandbox.cwd, "TODO.md");
		const host = await openSession(sandbox, { list: ["A", "B"] });
		for (const input of ["wait 1 why", "export", "done 1"]) await host.type(`/todos ${input}`);
		const typed = readFileSync(path, "utf8").replace(from, to);
		writeFileSync(path, typed);
		assert.match(
			(await host.type("/todos export")).message,
			new RegExp(`^The export would lose what was typed on line ${line} `),
		);
		assert.equal(readFileSync(path, "utf8"), typed);
	});
}
