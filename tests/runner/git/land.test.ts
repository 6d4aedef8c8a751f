import assert from "node:assert/strict";
import { test } from "node:test";
import { source } from "../../support/source.ts";
import { commitOf, WITH_OTHER_BRANCH, WITH_REMOTE, workTree } from "../support/work-tree.ts";

const { joinMessages } = await source("runner/git/land.ts");

test("the model's commits and its uncommitted edits land as one commit, with their messages and trailers", async (t) => {
	const repo = await workTree(t);
	await repo.model(`touch a; git add a; git commit -qm 'feat: a' -m Why. -m 'Refs: 1' -s`);
	await repo.model(`touch b; git add b; git commit -qm 'fix: b' -s; git commit -q --allow-empty --fixup HEAD; touch c`);
	const { hash, filesChanged } = await repo.land();
	assert.deepEqual([repo.history(), hash, filesChanged], [["feat: a a b c"], repo.sh("git rev-parse HEAD"), 3]);
	assert.equal(
		repo.sh("git log -1 --format=%B"),
		"feat: a\n\nWhy.\n\nfix: b\n\nRefs: 1\nSigned-off-by: Test <test@localhost>",
	);
	assert.equal(repo.sh("git for-each-ref --format='%(refname)'"), "refs/heads/main");
});

test("messages that only point at other commits give no message", () => {
	assert.equal(joinMessages([{ text: "fixup! Old\n", trailers: "" }]), "");
});

test("if nothing differs from the base there is no commit, not even the model's empty one", async (t) => {
	const repo = await workTree(t);
	await repo.model("git commit -q --allow-empty -m Empty");
	assert.deepEqual([(await repo.land()).hash, repo.history()], [undefined, []]);
});

const NOT_THE_MODELS_OWN = {
	"was made outside its git commands": (repo) => repo.sh(commitOf("x")),
	"has another author": (repo) => repo.model(commitOf("x", "--author 'Ann <ann@localhost>'")),
	"was pushed": (repo) => repo.model(`${commitOf("x")}; git push -q`),
	"was tagged": (repo) => repo.model(`${commitOf("x")}; git tag v1`),
	"is on the person's branch": (repo) => repo.model(commitOf("x")).then(() => repo.sh("git branch mine")),
	"the person has amended": (repo) =>
		repo.model(commitOf("x")).then(() => repo.sh("git commit -q --amend -m x -m Mine")),
	"is older than the command that pulled it": (repo) => {
		repo.sh(`git clone -q . ../clone; cd ../clone; export GIT_COMMITTER_DATE=2020-01-01T00:00; ${commitOf("x")}`);
		return repo.model("git pull -q ../clone main");
	},
	"is a merge": (repo) =>
		repo.model(`git switch -qc side; ${commitOf("x")}; git switch -q main; git merge -q --no-ff side -m x`),
};
for (const [how, makeCommit] of Object.entries(NOT_THE_MODELS_OWN)) {
	test(`[slow] a commit that ${how} is never rewritten: the base moves up to it`, async (t) => {
		const repo = await workTree(t, WITH_REMOTE);
		await makeCommit(repo);
		const foreign = repo.sh("git rev-parse HEAD");
		await repo.model(`${commitOf("a")}; touch b`);
		await repo.land();
		assert.deepEqual([repo.sh("git rev-parse HEAD~"), repo.history()], [foreign, ["x x", "a a b"]]);
	});
}

test("the base follows the person who amends the last task's commit", async (t) => {
	const repo = await workTree(t, commitOf("x"));
	repo.sh("git commit -q --amend -m Better; touch a");
	await repo.land();
	assert.deepEqual(repo.history(), ["Better x", "A a"]);
});

test("[slow] a new branch with no upstream becomes the run's, and a detached run stays detached", async (t) => {
	const repo = await workTree(t);
	await repo.model(`git switch -qc feature; ${commitOf("a")}; touch b`);
	await repo.land();
	assert.deepEqual(
		[repo.tree.record.position.branch, repo.history(), repo.sh("git rev-list --count main")],
		["feature", ["a a b"], "1"],
	);

	const detached = await workTree(t, "git switch -q --detach");
	await detached.model(`${commitOf("a")}; touch b`);
	await detached.land();
	assert.deepEqual([detached.history(), detached.sh("git branch --show-current")], [["a a b"], ""]);
});

const CONFLICT = "echo ours > note; git commit -qam Ours";
const OBSTACLES = {
	"a merge": [`${CONFLICT}; git merge other || true`, "operation"],
	"a rebase": [`${CONFLICT}; git rebase other || true`, "operation"],
	"a cherry-pick": [`${CONFLICT}; git cherry-pick other || true`, "operation"],
	"an unmerged path": [`echo x > note; git stash -q; ${CONFLICT}; git stash pop || true`, "unmerged"],
	"staged conflict markers": [`echo x > note; git stash -q; ${CONFLICT}; git stash pop || git add -A`, "markers"],
	"markers in the model's merge commit": [`${CONFLICT}; git merge other || git commit -qam Merge`, "markers"],
	"a detached HEAD": ["git switch -q --detach", "elsewhere"],
	"the person's other branch": ["git switch -q other", "elsewhere"],
	"a new branch with an upstream": ["git switch -qc new; git push -qu origin new", "elsewhere"],
	"a reset below the base": ["git reset -q --hard HEAD~", "rewritten"],
	"an amended base": ["git commit -q --amend -m Other", "rewritten"],
	"a rebased base": ["git rebase -q other", "rewritten"],
	"an orphan branch": ["git checkout -q --orphan new", "elsewhere"],
	"a nested repository": ["git init -q sub", "nested"],
	"a nested repository in the model's commit": [
		"git clone -q . sub; git add -A; git commit --allow-empty -qm Sub",
		"nested",
	],
};
for (const [what, [script, kind]] of Object.entries(OBSTACLES)) {
	test(`[slow] ${what} does not land, and no ref moves`, async (t) => {
		const repo = await workTree(t, `${WITH_OTHER_BRANCH}; ${commitOf("x")}; ${WITH_REMOTE}`);
		await repo.model(script);
		const refs = repo.sh("git show-ref --head");
		assert.deepEqual([(await repo.land()).kind, repo.sh("git show-ref --head")], [kind, refs]);
	});
}

const MARKERS = String.raw`printf '<<<<<<< a\n=======\n>>>>>>> b\n'`;
const NO_OBSTACLES = {
	"a heading's underline": ["", String.raw`printf 'License\n=======\n' > a`],
	"markers that the base had": [`${MARKERS} > a; git add a; git commit -qm Old`, "echo more >> a; git mv a b"],
	"removed markers": [`${MARKERS} > a; git add a; git commit -qm Old`, "echo fine > a"],
	"markers that .gitattributes declares to be text": [
		"",
		`${MARKERS} > a; echo 'a conflict-marker-size=32' > .gitattributes`,
	],
	"a submodule": ["git clone -q . ../lib", "git -c protocol.file.allow=always submodule add -q ../lib lib"],
};
for (const [what, [setUp, script]] of Object.entries(NO_OBSTACLES)) {
	test(`[slow] ${what} is no obstacle`, async (t) => {
		const repo = await workTree(t, setUp);
		await repo.model(script);
		assert.deepEqual([(await repo.land()).hash, repo.uncommitted()], [repo.sh("git rev-parse HEAD"), []]);
	});
}

const hook = (name, script) =>
	`printf '#!/bin/sh\\n%s\\n' '${script}' > .git/hooks/${name}; chmod +x .git/hooks/${name}`;

test("after a hook's refusal the work is uncommitted on the base, and the next commit gives the message", async (t) => {
	const repo = await workTree(t, hook("commit-msg", 'grep -q ^feat "$1"'));
	await repo.model(commitOf("a", "--no-verify"));
	assert.deepEqual([await repo.land(), repo.history(), repo.uncommitted()], [undefined, [], ["?? a"]]);
	await repo.model("git commit -q --allow-empty -m 'feat: a'");
	await repo.land();
	assert.deepEqual([repo.history(), repo.sh("git log -1 --format=%B")], [["feat: a a"], "feat: a"]);
});

test("if git itself cannot commit, the model's commits are put back, and a later run folds them", async (t) => {
	const repo = await workTree(t);
	await repo.model(`${commitOf("a")}; touch b; git config commit.gpgSign true; git config gpg.program /nowhere`);
	assert.deepEqual([await repo.land(), repo.history()], [undefined, ["a a"]]);
	repo.sh("git config --unset commit.gpgSign");
	await repo.end({ id: 1, subject: "A" });
	await repo.open();
	await repo.land();
	assert.deepEqual(repo.history(), ["a a b"]);
});

test("an index that an editor locks for a moment is waited for", async (t) => {
	const repo = await workTree(t);
	repo.sh("touch a .git/index.lock; (sleep 0.7; rm .git/index.lock) >/dev/null 2>&1 &");
	await repo.land();
	assert.deepEqual(repo.history(), ["A a"]);
});

for (const [when, script] of Object.entries({ before: "true", after: "git commit -qm A" })) {
	test(`the next run learns of a landing that was killed ${when} its commit`, async (t) => {
		const repo = await workTree(t);
		repo.sh("touch a");
		const commit = async () => Promise.reject(new Error(`killed ${repo.sh(script)}`));
		await assert.rejects(repo.land("A", { commit }), /killed/);
		const { subjects, hash } = (await repo.open()).interrupted;
		assert.deepEqual([subjects, hash], [["A"], when === "after" ? repo.sh("git rev-parse HEAD") : undefined]);
		assert.equal((await repo.open()).interrupted, undefined);
	});
}

test("[slow] no git command of ours but the commit runs a hook", async (t) => {
	const repo = await workTree(t);
	for (const name of ["post-index-change", "reference-transaction", "post-checkout", "fsmonitor"])
		repo.sh(hook(name, `echo ${name} >> ../hooks.log`));
	repo.sh("git config core.fsmonitor .git/hooks/fsmonitor");
	const withoutHooks = "git -c core.hooksPath=/dev/null -c core.fsmonitor=";
	await repo.model(`touch a; ${withoutHooks} add a; ${withoutHooks} commit -qm a`);
	const commit = async () => ({ isRefused: Boolean(repo.sh(`${withoutHooks} commit -qm A`)) });
	assert.ok((await repo.land("A", { commit })).hash);
	repo.sh("touch b");
	assert.ok((await repo.setAside("B")).stash);
	await repo.end();
	assert.equal(repo.sh("cat ../hooks.log 2>/dev/null || echo none"), "none");
	assert.match(repo.sh("touch c; git add c; cat ../hooks.log"), /fsmonitor.*post-index-change/s);
});
