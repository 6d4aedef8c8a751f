import assert from "node:assert/strict";
import { test } from "node:test";
import { source } from "../support/source.ts";

const { parseChecklist } = await source("checklist/parse.ts");

const LEGENDS = {
	"straight above the work": ["- [ ] To do\n- [x] Done\n- [ ] Weed", ["To do", "Done", "Weed"]],
	"with signs and explanations": [
		"- [ ] = Not started\n- [/] **In progress** - one at most\n- [x] Done (tested)\n\n- [ ] Weed",
		["Weed"],
	],
	"with a mark of the author's own": ["- [ ] open\n- [?] ask Legal\n- [x] done\n\n- [!] Weed", ["Weed"]],
	"at the end, under its name": ["- [ ] Weed\n\n## Legend\n- [ ] pending\n- [x] completed", ["Weed"]],
	"in Chinese": ["- [ ] 未开始\n- [x] 已完成\n\n- [ ] 除草", ["未开始", "已完成", "除草"]],
	"in Chinese, under its name": ["图例：\n- [ ] 未开始\n- [x] 已完成\n\n- [ ] 除草", ["除草"]],
	"under a line that introduces it": ["**Task statuses:**\n- [ ] To do\n- [x] Done\n\n# Work\n- [ ] Weed", ["Weed"]],
	"that is really tasks named like states": [
		"## Ticket filters\n- [x] Done\n- [ ] Blocked\n- [ ] Skipped\n\n## Afterwards\n- [ ] Release",
		["Done", "Blocked", "Skipped", "Release"],
	],
	"that is really tasks under a heading about status": [
		"- [ ] Go\n\n## Status filters\n- [x] Done\n- [ ] Blocked",
		["Go", "Done", "Blocked"],
	],
	"that is really nested tasks": [
		"- [ ] Open\n  - [x] Done\n  - [/] Blocked\n- [ ] Go",
		["Open", "Done", "Blocked", "Go"],
	],
	"that is really tasks with different marks": [
		"- [x] Plan\n- [~] Review\n- [ ] Test\n- [ ] Ship",
		["Plan", "Review", "Test", "Ship"],
	],
	"that is really tasks which begin with a state": [
		"- [x] Open the port\n- [ ] Complete the form\n- [ ] Go",
		["Open the port", "Complete the form", "Go"],
	],
	"that is really states to build": ["- [ ] Go\n\n## Badges\n- [x] Pending\n- [ ] Done", ["Go", "Pending", "Done"]],
};

for (const [name, [text, subjects]] of Object.entries(LEGENDS)) {
	test(`a legend ${name}`, () =>
		assert.deepEqual(
			parseChecklist(text).items.map(({ subject }) => subject),
			subjects,
		));
}

const SECTIONS = {
	"with no numbers": ["- [ ] Parser\n\n## Parser\nRead.\n## Notes\nOther.", [["Parser", "Read."]]],
	"numbered only there": ["1. [ ] Parser\n\n## Step 1 - Parser\nRead.", [["Parser", "Read."]]],
	"worded otherwise": ["- [ ] Step 1: Parse\n\n## Step 1: The reader\nRead.", [["Step 1: Parse", "Read."]]],
	"that the box links to": ["- [ ] [Parser](#parser)\n\n## Parser\nRead.", [["[Parser](#parser)", "Read."]]],
	"ahead of the boxes": ["## Task 1: Parser\nRead.\n## Progress\n- [ ] Task 1\n  Soon", [["Task 1", "Soon\n\nRead."]]],
	"beside one that has no box": [
		"- [ ] Step 1: A\n## Step 1: A\nRead.\n## Step 10: B\nWrite.",
		[
			["Step 1: A", "Read."],
			["Step 10: B", "Write."],
		],
	],
	"that two boxes could mean": [
		"- [ ] Test\n- [ ] Test\n\n## Test\nRun.",
		[
			["Test", undefined],
			["Test", undefined],
		],
	],
};

for (const [name, [text, tasks]] of Object.entries(SECTIONS)) {
	test(`a step's section ${name}`, () => {
		assert.deepEqual(
			parseChecklist(text).items.map(({ subject, description }) => [subject, description]),
			tasks,
		);
	});
}

test("a check in a step's section is that step's", () => {
	const { items, unreadChecks } = parseChecklist("- [ ] Parser\n\n## Parser\ncheck: `npm test`");
	assert.deepEqual([items[0].checks, unreadChecks], [["npm test"], []]);
});
