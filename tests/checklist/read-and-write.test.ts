import assert from "node:assert/strict";
import { test } from "node:test";
import { Marked } from "@earendil-works/pi-tui";
import * as fc from "fast-check";
import { runs } from "../support/random.ts";
import { source } from "../support/source.ts";

const { contentOf, parseChecklist } = await source("checklist/parse.ts");
const { contentOfTask } = await source("list/tasks.ts");
const { formatBlock } = await source("checklist/format.ts");
const { marksToSave } = await source("list/marks.ts");

const describeItems = (text) =>
	parseChecklist(text).items.map(({ status, subject, phase, description }) =>
		[`${status}:`, subject, phase && `(under ${phase})`, description && `| ${description}`].filter(Boolean).join(" "),
	);

const FILES = {
	"every bullet and box": [
		"- [ ] A\n* [] B\n+ [x] C\n1. [X] D\n2) [/] E\n- [-] F\n- [!] G",
		["pending: A", "pending: B", "completed: C", "completed: D", "in_progress: E", "deleted: F", "waiting: G"],
	],
	"boxes as people mistype them": [
		"-[ ] A\n- [x]B\n- [ x] C\n• [✓] D\n[ ] E\n-\u00a0[\u00a0]\u00a0F\n- ［x］ G",
		["pending: A", "completed: B", "completed: C", "completed: D", "pending: E", "pending: F", "completed: G"],
	],
	"nested boxes, at any indent": [
		"- [ ] A\n  - [x] B\n\t- [ ] C\n- [ ] D\n        - [ ] E",
		["pending: A", "completed: B", "pending: C", "pending: D", "pending: E"],
	],
	"text, bullets and code under a task": [
		"- [ ] A\n  why\n  - one\n  - two\n\n  more `a\\_b`\n  ```\n  - [ ] if x:\n    *y*\n  ```\n- [ ] B",
		["pending: A | why\n- one\n- two\n\nmore `a\\_b`\n```\n- [ ] if x:\n  *y*\n```", "pending: B"],
	],
	headings: [
		"# TODO\n- [ ] A\n## **Build**\n- [ ] B\n\nShip\n----\n- [ ] B\n\n---\n- [ ] C",
		["pending: A", "pending: B (under Build)", "pending: B (under Ship)", "pending: C"],
	],
	"plain bullets": [
		"Intro\n\n- A\n  - detail\n- [link](url) B\n\n1. C",
		["pending: A | - detail", "pending: [link](url) B", "pending: C"],
	],
	emphasis: [
		"- [ ] **Fix** _the_ ~~old~~ `a_*b*` snake_case &amp; 2 * 3 <!-- x -->",
		["pending: Fix the old `a_*b*` snake_case & 2 * 3"],
	],
	"prose, code and comments": [
		"---\ntags:\n  - a\n---\nText\n\n```\n- [ ] no\n```\n\n<!--\n- [ ] no\n-->\n\n- aside\n  - [ ] A\n\n> - [ ] B\n- [ ]",
		["pending: A", "pending: B"],
	],
	"a line twice, and one subject under two parents": [
		"- [ ] A\n  - [ ] T\n- [ ] B\n  - [ ] T\n- [ ] B\r",
		["pending: A", "pending: T", "pending: B", "pending: T", "pending: B"],
	],
	"paths and code": [
		"- [ ] Add shop/__init__.py\n- [ ] Lint app/**/*.ts and web/**/*.js\n- [ ] Fix `GET /cart`, see [#41](https://example.com/~ann/_41)\n- [ ] **Bold** words\n- [ ] __init__.py, __main__, **/*.ts, **/x/**, *.test.*, _a/b_.c\n- [ ] **粗体**文字 (*see* ***this***).",
		[
			"pending: Add shop/__init__.py",
			"pending: Lint app/**/*.ts and web/**/*.js",
			"pending: Fix `GET /cart`, see [#41](https://example.com/~ann/_41)",
			"pending: Bold words",
			"pending: __init__.py, __main__, **/*.ts, **/x/**, *.test.*, _a/b_.c",
			"pending: 粗体文字 (see this).",
		],
	],
	"unknown marks": [
		"- [x] Walls\n  - [~] Prime\n- [?] Ask about the colour\n- [ ]* Varnish\n\n---\n[1] A footnote\n- [a](link)",
		["completed: Walls", "pending: Prime", "pending: Ask about the colour", "pending: Varnish"],
	],
	namesakes: [
		"- [x] Run the tests\n- [x] Fix the parser\n- [ ] Run the tests\n\n## Server\n### Checks\n- [ ] Smoke test\n## Client\n### Checks\n- [ ] Smoke test",
		[
			"completed: Run the tests",
			"completed: Fix the parser",
			"pending: Run the tests",
			"pending: Smoke test (under Server › Checks)",
			"pending: Smoke test (under Client › Checks)",
		],
	],
	"instructions below a step": [
		'### Task 1: Parser\n\n- [ ] **Step 1:** Write the failing test\n\nCover an empty line too.\n\n```js\nassert.deepEqual(parse(""), []);\n```\n\n- [ ] **Step 2:** Make it pass',
		[
			'pending: Step 1: Write the failing test (under Task 1: Parser) | Cover an empty line too.\n\n```js\nassert.deepEqual(parse(""), []);\n```',
			"pending: Step 2: Make it pass (under Task 1: Parser)",
		],
	],
	"tasks that are headings, and criteria": [
		"### Task 1: Parser\n- Create: parse.js\n#### Why\n\n---\n### Task 2: Printer\n- Create: print.js\n## Done when\n- [ ] It prints",
		[
			"pending: Task 1: Parser | - Create: parse.js\n#### Why",
			"pending: Task 2: Printer | - Create: print.js",
			"pending: It prints (under Done when)",
		],
	],
	"a fence and a comment that never close": [
		"- [ ] A\n  ```\n- [ ] B\n\n~~~\n<!--\n- [ ] C",
		["pending: A | ```", "pending: B | ~~~\n<!--", "pending: C"],
	],
	"a copy in an early export's block": [
		"- [ ] A\n- [x] B\n\n<!-- rpiv-todo:start -->\n\n- [x] A\n- [ ] B\n- [ ] a\\_b \\`c\\`\n\n<!-- rpiv-todo:end -->",
		["completed: A", "completed: B", "pending: a_b `c`"],
	],
	"an export that was ticked since": [
		"- [x] A *(in progress)*\n- [ ] ~~B~~ *(dropped: why)*",
		["completed: A", "pending: B"],
	],
};
for (const [name, [text, expected]] of Object.entries(FILES)) {
	test(`a checklist with ${name}`, () => {
		for (const lineBreak of ["\n", "\r\n"]) assert.deepEqual(describeItems(text.replaceAll("\n", lineBreak)), expected);
	});
}

test("export then import gives the same tasks, and GitHub's Markdown gives one box for each and no markup but code and URLs", async () => {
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
			metadata: { "rpiv-todo-lean": marksToSave(status, reason, { phase }) },
		}));
		const block = formatBlock(tasks.map(contentOfTask));
		const read = parseChecklist(`# Notes\n\n${block}\n`);
		assert.deepEqual([read.items.map(contentOf), read.leftOut], [items, []]);
		const html = new Marked().parse(block);
		assert.equal(html.match(/type="checkbox"/g).length, items.length);
		assert.doesNotMatch(html, /<(strong|img|table|blockquote|ol|h[13-6]|a href="(?!https:))/);
	});
	await fc.assert(property, runs(500, 11));
});

test("[-] is in progress in Kiro's files alone", () => {
	const statuses = [true, false].map((isKiro) => parseChecklist("- [-] A", isKiro).items[0].status);
	assert.deepEqual(statuses, ["in_progress", "deleted"]);
});

test("only what could have been a task is left out, and its line is named", () => {
	const text = "Notes\n\n- a\n- b\n\n## Task 1: X\n## Task 2: Y\n- [ ] A\n  - detail\n- aside\n\n| [ ] | cell |\n`[ ]`";
	assert.deepEqual(parseChecklist(text).leftOut, [7, 10, 12]);
});

test("an export keeps code, links and URLs working", () => {
	const subject = "Fix `a_*b`, see [#41](https://example.com/~ann/_41) or https://example.com/~x_";
	const block = formatBlock([{ id: 1, subject, status: "pending", description: "Run:\n```sh\nls *_x\n```" }]);
	assert.ok(block.includes(`- [ ] ${subject}  \n  Run:\n  \`\`\`sh\n  ls *_x\n  \`\`\`\n`), block);
});
