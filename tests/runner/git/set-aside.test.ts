import assert from "node:assert/strict";
import { test } from "node:test";
import { commitOf, WITH_OTHER_BRANCH, WITH_REMOTE, workTree } from "../support/work-tree.ts";

const SET_UP = `echo .env > .gitignore; git add -A; git commit -qm Ignore; ${WITH_OTHER_BRANCH}; ${commitOf("x")}; echo SECRET > .env`;
const OWN_COMMIT = `git add -f .env; ${commitOf("a")}`;
const CONFLICT = "echo ours > note; git commit -qam Ours";

/** What the model did, and the files that its stash then holds beside `b`. */
const MESSES = {
	"uncommitted edits": ["echo two > note; git add note; git add -f .env; git rm -q x", ["note", "x"]],
	"its own commits": [`${OWN_COMMIT}; echo '- [x] A' > plan.md; git commit -qam Tick`, ["a"]],
	"a file that it committed and then deleted": [`${commitOf("a")}; rm a`, []],
	"a new branch": [`git switch -qc new; ${commitOf("a")}`, ["a"]],
	"a detached HEAD": [`git switch -q --detach; ${OWN_COMMIT}`, ["a"]],
	"commits on the run's branch, and edits on the person's": [`${OWN_COMMIT}; git switch -q other`, ["a"]],
	"a secret that it uncovered and committed before it left the branch": [
		"echo x > .gitignore; git add -A; git commit -qm Uncover; git switch -q --detach",
		[".gitignore"],
	],
	"a reset below the base": ["git reset -q --hard HEAD~", []],
	"an amended base": ["touch a; git add a; git commit -q --amend -m Other", ["a"]],
	"an orphan branch": ["git checkout -q --orphan new", []],
	"a merge": [`${CONFLICT}; git merge other || git add -f .env`, ["note", "theirs"]],
	"a rebase": [`${CONFLICT}; ${commitOf("a")}; git rebase other || git add -f .env`, ["a", "note"]],
	"several cherry-picks": [`${CONFLICT}; git cherry-pick other other~ || true`, ["note", "theirs"]],
};
for (const [what, [script, files]] of Object.entries(MESSES)) {
	test(`[slow] work with ${what} goes into one stash, and the tree is the base's again`, async (t) => {
		const repo = await workTree(t, SET_UP);
		const [base, other] = repo.sh("git rev-parse main other").split("\n");
		await repo.model(`${script}; touch b; echo label > plan.md`);
		const { stash } = await repo.setAside();
		assert.deepEqual(repo.filesIn(stash), [...files, "b"].sort());
		assert.deepEqual(repo.sh("git rev-parse HEAD main other").split("\n"), [base, base, other]);
		assert.deepEqual(
			[repo.uncommitted(), repo.read("plan.md"), repo.read(".env")],
			[[" M plan.md"], "label\n", "SECRET\n"],
		);
		assert.match(repo.sh("git status"), /^On branch main\nChanges not staged/);
		assert.equal(repo.holds("SECRET"), false);
	});
}

test("a stash joins the list when the run ends, is applied by its name, and leaves no ref once it is dropped", async (t) => {
	const repo = await workTree(t);
	await repo.model(`${commitOf("a")}; echo two > note`);
	const { stash } = await repo.setAside();
	assert.equal(repo.sh("git stash list"), "");
	repo.sh("git gc -q --prune=now");
	await repo.end();
	assert.equal(repo.sh("git stash list"), `stash@{0}: On main: ${stash}: A`);
	assert.match(repo.sh(`git log --format=%s ${stash}`), /^a$/m);
	repo.sh(`git stash apply ${stash}; git stash drop`);
	assert.deepEqual([repo.read("a"), repo.read("note")], ["a\n", "two\n"]);
	assert.equal(repo.sh("git for-each-ref --format='%(refname)'"), "refs/heads/main");
});

test("the stash of a run that was killed joins the list when the next one ends", async (t) => {
	const repo = await workTree(t);
	repo.sh("touch a");
	const { stash } = await repo.setAside();
	await repo.open();
	await repo.end();
	assert.match(repo.sh("git stash list"), new RegExp(stash));
});

test("no work makes no stash, and a detached run returns to its base", async (t) => {
	const repo = await workTree(t, `${WITH_OTHER_BRANCH}; git switch -q --detach`);
	await repo.model("git switch -q other");
	const { stash, hasMovedHead } = await repo.setAside();
	assert.deepEqual(
		[stash, hasMovedHead, repo.history(), repo.sh("git branch --show-current")],
		[undefined, true, [], ""],
	);
});

test("[slow] the task's commits that may not be rewritten stay on the branch, and are named", async (t) => {
	const repo = await workTree(t, WITH_REMOTE);
	await repo.model(`${commitOf("pushed")}; git push -q; ${commitOf("under")}`);
	repo.sh(commitOf("persons"));
	await repo.model(commitOf("a"));
	const { stash } = await repo.setAside();
	assert.deepEqual([repo.history(), repo.filesIn(stash)], [["pushed pushed", "under under", "persons persons"], ["a"]]);
	const hashes = repo.sh("git rev-parse HEAD~2 HEAD~ HEAD").split("\n");
	assert.deepEqual((await repo.end()).unfolded, [{ task: { id: 1, subject: "A" }, hashes }]);
});

test("[slow] a nested repository stays on disk and out of other tasks' commits, until its own task is completed", async (t) => {
	const repo = await workTree(t);
	await repo.model("git clone -q . sub; touch sub/mine a; git add -A; git commit -qm Sub");
	const { stash, left } = await repo.setAside("A");
	assert.deepEqual([repo.filesIn(stash), left], [["a"], ["sub/"]]);
	await repo.open();
	await repo.model("touch b; git add -A; git add -f sub");
	await repo.land("B");
	assert.deepEqual([repo.history(), repo.read("sub/mine")], [["B b"], ""]);
	assert.deepEqual(await repo.land("A"), { kind: "nested", files: ["sub"] });
});

test("[slow] edits in a submodule, and a log that is still being written, stay and are named", async (t) => {
	const withSubmodule =
		"git clone -q . ../lib; git -c protocol.file.allow=always submodule add -q ../lib lib; git commit -qm Lib";
	const repo = await workTree(t, withSubmodule);
	repo.sh("echo edit > lib/note; touch a; (until test -f ../stop; do echo x >> log; done) >/dev/null 2>&1 &");
	const { left } = await repo.setAside().finally(() => repo.sh("touch ../stop; sleep 0.1"));
	assert.deepEqual([left, repo.read("lib/note")], [["lib", "log"], "edit\n"]);
});
