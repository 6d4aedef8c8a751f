import assert from "node:assert/strict";
import { test } from "node:test";
import { source } from "../support/source.ts";
import { workTree } from "../support/work-tree.ts";

const { readStashes } = await source("git/stashes.ts");

const TASK = { id: 2, subject: "B" };
const IS_AS_LEFT = {
	nothing: ["true", true],
	"an edit of the linked file": ["echo more >> plan.md", true],
	"a commit of the linked file": ["echo more >> plan.md; git commit -qm Labels plan.md", true],
	"staging the work": ["git add -A", true],
	"a new ignored file": ["touch x.log", true],
	"an edit that keeps the size": ["echo TWO > note", false],
	"a file's mode": ["chmod +x new", false],
	"a deleted file": ["rm new", false],
	"a new file": ["touch mine", false],
	"a commit of another file": ["touch mine; git add mine; git commit -qm Mine", false],
	"another branch": ["git switch -qc mine", false],
	"a detached HEAD": ["git switch -q --detach", false],
	"a rewritten commit that has been pruned": [
		"git commit -q --amend -m Other; git reflog expire --expire=now --all; git gc -q --prune=now",
		false,
	],
};
for (const [name, [script, expected]] of Object.entries(IS_AS_LEFT)) {
	test(`after ${name}, the tree is ${expected ? "" : "not "}as the run left it`, async (t) => {
		const repo = await workTree(t, "echo '*.log' > .git/info/exclude");
		repo.sh("echo two > note; touch new; echo label >> plan.md");
		assert.deepEqual(await repo.end(TASK), ["note", "new"]);
		repo.sh(script);
		const { areFilesAsLeft, leftTask } = await repo.open();
		assert.deepEqual([areFilesAsLeft, leftTask], [expected, TASK]);
	});
}

test("nothing is known of how the tree was left after a crash, or for another plan", async (t) => {
	const repo = await workTree(t);
	await repo.end(TASK);
	const [afterEnd, afterCrash] = [await repo.open(), await repo.open()];
	await repo.end(TASK);
	const otherPlan = await repo.open("other.md");
	assert.deepEqual(
		[afterEnd, afterCrash, otherPlan].map(({ areFilesAsLeft }) => areFilesAsLeft),
		[true, false, false],
	);
});

test("the tasks' stashes are found oldest first, listed or not, and the person's are passed over", async (t) => {
	const repo = await workTree(
		t,
		"touch old; git stash push -qum 'todo-7-799988: Old: one'; touch mine; git stash push -qu",
	);
	repo.sh("touch a");
	const listed = await repo.setAside("A");
	await repo.end();
	repo.sh("touch b");
	const unlisted = await repo.setAside("B");
	const stashes = await readStashes(repo.tree);
	assert.deepEqual(
		stashes.map(({ label, id, subject, plan }) => [label, id, subject, plan]),
		[
			["todo-7-799988", 7, "Old: one", undefined],
			[listed.stash, 1, "A", "plan.md"],
			[unlisted.stash, 1, "B", "plan.md"],
		],
	);
	for (const { name } of stashes) repo.sh(`git stash apply -q ${name}; git reset -q`);
	assert.deepEqual(repo.uncommitted(), ["?? a", "?? b", "?? old"]);
});
