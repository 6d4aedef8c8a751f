import assert from "node:assert/strict";
import { test } from "node:test";
import * as fc from "fast-check";
import { runs } from "../support/random.ts";
import { source } from "../support/source.ts";

const { openEditor } = await source("checklist/editor.ts");
const { labelIn } = await source("checklist/label.ts");
const { parseChecklist } = await source("checklist/parse.ts");

const READINGS = {
	"- [ ] Empty the bucket _(waiting: ask the owner)_": ["Empty the bucket", "waiting", "ask the owner"],
	"- [x] ~~Port it~~ _(dropped: too slow)_": ["Port it", "deleted", "too slow"],
	"- [ ] Renew *(waiting: card expired)* 📅 2027-02-01 ^dom": ["Renew 📅 2027-02-01 ^dom", "waiting", "card expired"],
	"- [ ] Rename _(waiting: is it user_id (or uid)?)_ #db": ["Rename #db", "waiting", "is it user_id (or uid)?"],
	"- [ ] _(in progress)_ Merge the readers": ["Merge the readers", "in_progress", undefined],
	"- [ ] Ask _(waiting: old)_ ^id *(waiting: new)*": ["Ask ^id", "waiting", "new"],
	"- [ ] Parse `a *(waiting)* b`": ["Parse `a *(waiting)* b`", "pending", undefined],
	"- [ ] Pasted\u00a0*(in\u00a0progress)*": ["Pasted", "in_progress", undefined],
	"- [ ] Pasted\u00a0*(waiting:\u00a0why)*": ["Pasted", "waiting", "why"],
	"- [x] Ticked since _(waiting: why)_": ["Ticked since", "completed", undefined],
};

for (const [line, expected] of Object.entries(READINGS)) {
	test(`reading ${line}`, () => {
		const [{ subject, status, reason }] = parseChecklist(line).items;
		assert.deepEqual([subject, status, reason], expected);
	});
}

function withFirstTask(text, state) {
	const checklist = parseChecklist(text);
	const editor = openEditor(checklist);
	editor.setState(checklist.items[0], state);
	return editor.text();
}

const WAITING = { status: "waiting", reason: "why" };
const WRITINGS = {
	"Obsidian's fields": [
		"- [ ] Renew #home ⏫ 📅 2027-02-01 ^dom",
		"- [ ] Renew #home *(waiting: why)* ⏫ 📅 2027-02-01 ^dom",
	],
	"a block id": ["- [ ] Renew ^dom", "- [ ] Renew *(waiting: why)* ^dom"],
	"an emoji in code": ["- [ ] Parse `a ⏫` well", "- [ ] Parse `a ⏫` well *(waiting: why)*"],
	"a code span that wraps": [
		"- [ ] Merge `a.json\n  B.json` now",
		"- [ ] *(waiting: why)* Merge `a.json\n  B.json` now",
	],
	"a sentence that wraps": [
		"- [ ] Merge the readers\n  into one",
		"- [ ] *(waiting: why)* Merge the readers\n  into one",
	],
	"a wrap ahead of a name": ["- [ ] Ask the owner of\n  Acme", "- [ ] *(waiting: why)* Ask the owner of\n  Acme"],
	"a description": ["- [ ] Add tests\n  Cover the edges", "- [ ] Add tests *(waiting: why)*\n  Cover the edges"],
	"a check": ["- [ ] Add tests\n  check: `true`", "- [ ] Add tests *(waiting: why)*\n  check: `true`"],
	"another label in underscores": ["- [ ] A\n- [ ] B _(waiting)_", "- [ ] A _(waiting: why)_\n- [ ] B _(waiting)_"],
};

for (const [name, [text, labelled]] of Object.entries(WRITINGS)) {
	test(`a label is written, and taken off again, beside ${name}`, () => {
		assert.equal(withFirstTask(text, WAITING), labelled);
		assert.equal(withFirstTask(labelled, { status: "pending" }), text);
		const dropped = withFirstTask(text, { status: "deleted" });
		assert.equal(parseChecklist(dropped).items[0].subject, parseChecklist(text).items[0].subject);
		assert.equal(withFirstTask(dropped, { status: "pending" }), text);
	});
}

test("a label that a formatter has wrapped is named", () => {
	const text = "- [ ] A _(waiting: ask\n  the owner)_\n- [ ] B\n  _(waiting)_\n- [ ] C _(waiting)_\n  of `_(dropped)_`";
	assert.deepEqual(parseChecklist(text).unreadLabels, [1, 4]);
});

const PIECES = [
	...["a", "Fix it", " ", "`", "``", "\\", "*", "**", "_", "~~", "(", ")", ")*", "[", "]", ":", "&amp;", "#", "写"],
	...["*(waiting", "_(dropped: ", "<!--", "-->", " ^id", " 📅 2027-02-01", "https://x.y/_a", "[l](u)", "\u00a0"],
];
const words = fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength: 6 }).map((pieces) => pieces.join(""));

test("any subject takes any label, and gets its line back without it", async () => {
	const lead = fc.constantFrom("- [ ] ", "1. [ ]* ", "### [ ] ", "- [ ] Z _(waiting)_\n- [ ] ");
	const state = fc.record({
		status: fc.constantFrom("waiting", "deleted"),
		reason: fc.option(words.map((text) => text.trim()).filter(Boolean), { nil: undefined }),
	});
	function withLastTask(text, wanted) {
		const checklist = parseChecklist(text);
		const editor = openEditor(checklist);
		editor.setState(checklist.items.at(-1), wanted);
		return editor.text();
	}
	const property = fc.property(lead, words, state, (start, title, wanted) => {
		const text = start + title;
		const item = parseChecklist(text).items.at(-1);
		fc.pre(item?.status === "pending" && !labelIn(title));
		const labelled = withLastTask(text, wanted);
		const { subject, status, reason } = parseChecklist(labelled).items.at(-1);
		assert.deepEqual({ subject, status, reason }, { subject: item.subject, ...wanted });
		assert.equal(withLastTask(labelled, { status: "pending" }), text);
	});
	await fc.assert(property, runs(1000));
});
