import assert from "node:assert/strict";
import { test } from "node:test";
import { source } from "../support/source.ts";

const { parseChecklist } = await source("list/markdown/parse.ts");

const LEGENDS = {
	"straight above the work": ["- [ ] To do\n- [x] Done\n- [ ] Weed", ["Weed"]],
	"with signs and explanations": [
		"- [ ] = Not started\n- [/] **In progress** - one at most\n- [x] Done (tested)\n\n- [ ] Weed",
		["Weed"],
	],
	"with a mark of the author's own": ["- [ ] open\n- [?] ask Legal\n- [x] done\n\n- [!] Weed", ["Weed"]],
	"at the end, under its name": ["- [ ] Weed\n\n## Legend\n- [ ] pending\n- [x] completed", ["Weed"]],
	"in Chinese": ["- [ ] 未开始\n- [x] 已完成\n\n- [ ] 除草", ["除草"]],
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
