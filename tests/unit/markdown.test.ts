import assert from "node:assert/strict";
import { test } from "node:test";
import { Marked } from "@earendil-works/pi-tui";
import * as fc from "fast-check";
import { source } from "../support/source.ts";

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
