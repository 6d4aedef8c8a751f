import assert from "node:assert/strict";
import { mkdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { Marked } from "@earendil-works/pi-tui";
import * as fc from "fast-check";
import { notesIn } from "./support/model.ts";
import { startRpc } from "./support/rpc.ts";
import { createSandbox, subjects } from "./support/sandbox.ts";
import { openSession } from "./support/sdk.ts";
import { source } from "./support/source.ts";

const { parseChecklist } = await source("list/markdown/parse.ts");
const { formatBlock } = await source("list/markdown/format.ts");
const { marksFor } = await source("list/marks.ts");

const brief = (text) =>
	parseChecklist(text).items.map(({ status, subject, phase, description }) =>
		[status[0], subject, phase && `@${phase}`, description && `| ${description}`].filter(Boolean).join(" "),
	);

const FILES = {
	"every bullet and box": [
		"- [ ] A\n* [] B\n+ [x] C\n1. [X] D\n2) [/] E\n- [-] F\n- [!] G",
		["p A", "p B", "c C", "c D", "i E", "d F", "w G"],
	],
	"boxes as people mistype them": [
		"-[ ] A\n- [x]B\n- [ x] C\n• [✓] D\n[ ] E\n-\u00a0[\u00a0]\u00a0F\n- ［x］ G",
		["p A", "c B", "c C", "c D", "p E", "p F", "c G"],
	],
	"nested boxes, at any indent": [
		"- [ ] A\n  - [x] B\n\t- [ ] C\n- [ ] D\n        - [ ] E",
		["p A", "c B", "p C", "p D", "p E"],
	],
	"text, bullets and code under a task": [
		"- [ ] A\n  why\n  - one\n  - two\n\n  more `a\\_b`\n  ```\n  - [ ] if x:\n    *y*\n  ```\n- [ ] B",
		["p A | why\n- one\n- two\n\nmore `a\\_b`\n```\n- [ ] if x:\n  *y*\n```", "p B"],
	],
	headings: [
		"# TODO\n- [ ] A\n## **Build**\n- [ ] B\n\nShip\n----\n- [ ] B\n\n---\n- [ ] C",
		["p A", "p B @Build", "p B @Ship", "p C"],
	],
	"plain bullets": ["Intro\n\n- A\n  - detail\n- [link](url) B\n\n1. C", ["p A | - detail", "p [link](url) B", "p C"]],
	emphasis: [
		"- [ ] **Fix** _the_ ~~old~~ `a_*b*` snake_case &amp; 2 * 3 <!-- x -->",
		["p Fix the old `a_*b*` snake_case & 2 * 3"],
	],
	"prose, code and comments": [
		"---\ntags:\n  - a\n---\nText\n\n```\n- [ ] no\n```\n\n<!--\n- [ ] no\n-->\n\n- aside\n  - [ ] A\n\n> - [ ] B\n- [ ]",
		["p A", "p B"],
	],
	"a line twice, and one subject under two parents": [
		"- [ ] A\n  - [ ] T\n- [ ] B\n  - [ ] T\n- [ ] B\r",
		["p A", "p T", "p B", "p T"],
	],
	"an export that was ticked since": ["- [x] A *(in progress)*\n- [ ] ~~B~~ *(dropped: why)*", ["c A", "p B"]],
};
for (const [name, [text, expected]] of Object.entries(FILES)) {
	test(`a checklist with ${name}`, () => {
		for (const lineBreak of ["\n", "\r\n"]) assert.deepEqual(brief(text.replaceAll("\n", lineBreak)), expected);
	});
}

test("export then import gives the same tasks, and GitHub's Markdown gives one box for each and no markup", async () => {
	const pieces = [
		...'ab1 \n\t\r*_~`[]()<>&#;\\!-+.=|:/"$',
		"写",
		"🧪",
		"\u00a0",
		"\u3000",
		"\u001b",
		"\n\n",
		"&amp;",
		"[x] ",
		"1. ",
		"---",
		"https://a.b/c_d",
		" *(waiting)*",
		"<!-- rpiv-todo:end -->",
		"# TODO",
		"```",
	];
	const text = fc.string({ unit: fc.constantFrom(...pieces), minLength: 1, maxLength: 12 });
	const visible = text.filter((value) => /[ab1写]/.test(value) && !value.includes("\u001b"));
	const status = fc.constantFrom("pending", "in_progress", "completed", "deleted", "waiting");
	const description = fc.oneof({ weight: 30, arbitrary: text }, fc.constant("a\n".repeat(300)));
	const item = fc.record(
		{ subject: visible, status, reason: text, description, phase: fc.oneof(text, fc.constant("TODO")) },
		{ requiredKeys: ["subject", "status"], noNullPrototype: true },
	);
	const property = fc.property(fc.array(item, { minLength: 1, maxLength: 6 }), (drawn) => {
		const items = drawn.map(({ reason, ...rest }) =>
			reason && /waiting|deleted/.test(rest.status) ? { ...rest, reason } : rest,
		);
		const tasks = items.map(({ status, reason, phase, ...task }) => ({
			...task,
			status: status.replace("waiting", "pending"),
			metadata: { "rpiv-todo-lean": marksFor(status, reason, phase) },
		}));
		const block = formatBlock(tasks);
		assert.deepEqual(parseChecklist(`# Notes\n\n${block}\n`), { items, skipped: 0 });
		const html = new Marked().parse(block);
		assert.equal(html.match(/type="checkbox"/g).length, items.length);
		assert.doesNotMatch(html, /<(strong|code|pre|img|table|blockquote|ol|h[13-6]|a href="(?!https:))/);
	});
	await fc.assert(property, { seed: 11, numRuns: 2000 });
});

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
	write("TODO.md", text);
	write("my plan.md", Buffer.from(text, "utf16le"));
	assert.equal(await said("import"), "Added 2 from TODO.md, skipped 2. #2 写解析器, #3 Old");
	for (const name of ["my plan.md", '"my plan.md"', "@'my plan.md'"])
		assert.equal(await said(`import ${name}`), "Added 0 from my plan.md, skipped 4.");
	await host.run("ok");
	assert.match(
		notesIn(sandbox.model.requests[0])[0],
		/\[in_progress\] #2 写解析器 \| phase: Build \| description: NOT in C/,
	);
	await said("undo");
	assert.equal(host.tasks().length, 1);
});

test("a file that cannot be imported names the cause and changes nothing", async (t) => {
	const { host, write, said } = await inProject(t);
	const files = {
		prose: ["Just words.\n", /Found no tasks in prose/],
		large: [`- [ ] A\n${" ".repeat(1024 * 1024)}`, /more than 1 MB/],
		latin: [Buffer.from("- [ ] Café", "latin1"), /not UTF-8/],
		many: [subjects(1001, "- [ ] T").join("\n"), /1,000 tasks/],
		long: [`- [ ] A\n- [ ] ${"x".repeat(2001)}`, /2,000 characters/],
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
	const [head, tail] = ["\ufeff# Mine\r\n- [ ] B", "\r\nThe end  "];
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

test("an export that cannot be made safely leaves the file as it was", async (t) => {
	const { sandbox, write, said } = await inProject(t, ["A"]);
	const files = {
		half: ["<!-- rpiv-todo:start -->\nMy own text\n", /one rpiv-todo:start and one rpiv-todo:end/],
		wide: [Buffer.from("\ufeffMine", "utf16le"), /not UTF-8/],
		// The temporary file beside it would have too long a name.
		["n".repeat(255)]: ["Mine", /Cannot write n+, which is unchanged: ENAMETOOLONG/],
	};
	for (const [name, [content, cause]] of Object.entries(files)) {
		const path = write(name, content);
		assert.match(await said(`export ${name}`), cause);
		assert.deepEqual(readFileSync(path), Buffer.from(content));
	}
	mkdirSync(join(sandbox.cwd, "folder"));
	assert.match(await said("export folder"), /is not a file/);
	assert.match(await said("export no/such.md"), /Cannot write.*ENOENT/);
});

test("over RPC, where there is no clipboard, copy shows the checklist", async (t) => {
	const pi = await startRpc(await createSandbox(t));
	await pi.todo({ tasks: ["A", { subject: "B", status: "done" }] });
	assert.equal((await pi.type("/todos copy")).message, "- [ ] A\n- [x] B");
});
