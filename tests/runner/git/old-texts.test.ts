import assert from "node:assert/strict";
import { test } from "node:test";
import { source } from "../../support/source.ts";
import { workTree } from "../support/work-tree.ts";

const { oldTextsOf } = await source("runner/git/old-texts.ts");

test("a text is old if a commit or the index had it before the command", async (t) => {
	const commit = (text) => `echo ${text} > plan.md; git commit -qam ${text}`;
	const repo = await workTree(
		t,
		`${commit("earlier")}; git switch -qc other; ${commit("elsewhere")}; git switch -q main; ${commit("head")}`,
	);
	repo.sh("echo staged > plan.md; git add plan.md");
	const isOld = await oldTextsOf(repo.cwd, "plan.md");
	repo.sh(commit("new"));
	const answers = await Promise.all(
		["earlier", "elsewhere", "head", "staged", "new", "typed"].map((text) => isOld(`${text}\n`)),
	);
	assert.deepEqual(answers, [true, true, true, true, false, false]);
	assert.equal(await (await oldTextsOf(`${repo.cwd}/..`, "plan.md"))("head\n"), false);
});
