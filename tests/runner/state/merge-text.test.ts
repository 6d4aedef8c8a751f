import assert from "node:assert/strict";
import { test } from "node:test";
import { source } from "../../support/source.ts";

const { mergeTexts } = await source("runner/state/merge-text.ts");

/** The other text, the winner and their merge. Each letter is a line, and the older text is `abc`. */
const MERGES = {
	"edits of neighbouring lines": ["aBc", "abC", "aBC"],
	"an edit, and a line added below it": ["abC", "abcd", "abCd"],
	"lines added in the same place": ["abcd", "abce", "abcde"],
	"the same edits": ["Abcd", "Abcd", "Abcd"],
	"a removal and an edit": ["bc", "aBc", "Bc"],
	"two edits of one line": ["aXc", "aYc", "aYc"],
	"no edit in the winner": ["xaBc", "abc", "xaBc"],
};
for (const [what, texts] of Object.entries(MERGES)) {
	test(`merging ${what}`, () => {
		const [older, other, winner, merged] = ["abc", ...texts].map((letters) => `${[...letters].join("\n")}\n`);
		assert.equal(mergeTexts(older, other, winner), merged);
	});
}

test("a label stays on a line that a formatter or the person has changed too", () => {
	assert.equal(mergeTexts("- [ ] Ship", "- [ ] Ship *(waiting: me)*", "* [ ] Sail"), "* [ ] Sail *(waiting: me)*");
});
