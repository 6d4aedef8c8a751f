import assert from "node:assert/strict";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { source } from "../../support/source.ts";
import { commitOf, WITH_OTHER_BRANCH, workTree } from "../support/work-tree.ts";

const { openRepository } = await source("runner/git/git.ts");
const { recentTitles } = await source("runner/git/land.ts");
const { readStatus } = await source("runner/git/status.ts");

const WITH_SUBMODULE = "git clone -q . ../origin; git submodule add -q ../origin sub; git commit -qm Sub";
const pointerOf = (repo) => repo.sh("git rev-parse HEAD:sub");

test("a file that the disk also knows by another spelling has git's", async (t) => {
	// A hard link stands in for a disk that ignores letter case and Unicode form.
	const [composed, decomposed] = ["NFC", "NFD"].map((form) => "café.md".normalize(form));
	const { tree } = await workTree(
		t,
		`touch ${composed} other.md; git add -A; ln plan.md PLAN.md; ln ${composed} ${decomposed}; touch OTHER.md`,
	);
	const paths = await Promise.all(["PLAN.md", decomposed, "OTHER.md", "missing.md", "../outside.md"].map(tree.pathOf));
	assert.deepEqual(paths, ["plan.md", composed, "OTHER.md", "missing.md", undefined]);
});

test("a submodule that git is told to ignore is seen, and its pointer lands", async (t) => {
	const repo = await workTree(t, WITH_SUBMODULE);
	repo.sh(`cd sub; ${commitOf("inner")}`);
	assert.deepEqual((await readStatus(repo.tree)).changed, ["sub"]);
	assert.equal((await repo.land()).filesChanged, 1);
	assert.equal(pointerOf(repo), repo.sh("git -C sub rev-parse HEAD"));
});

test("[slow] a pointer that a set-aside task moved goes back, and its commit is kept", async (t) => {
	const repo = await workTree(t, WITH_SUBMODULE);
	const before = pointerOf(repo);
	const moved = repo.sh(`cd sub; git switch -q --detach; ${commitOf("inner")}; git rev-parse HEAD`);
	const { stash, files, left } = await repo.setAside();
	assert.deepEqual([files, left, repo.sh(`git rev-parse ${stash}:sub`)], [["sub"], [], moved]);
	repo.sh("touch b");
	await repo.land("B");
	assert.equal(pointerOf(repo), before);
	assert.match(repo.sh("git -C sub for-each-ref"), new RegExp(moved));
});

test("a signature puts no text into what we read", async (t) => {
	const signed = String.raw`git cat-file commit HEAD | sed '/^committer/a gpgsig -----BEGIN SSH SIGNATURE-----\n x\n -----END SSH SIGNATURE-----'`;
	const repo = await workTree(t, `git update-ref HEAD $(${signed} | git hash-object -w -t commit --stdin)`);
	assert.deepEqual(await recentTitles(repo.tree, 1), ["First"]);
});

test("a cherry-pick in progress is in the way", async (t) => {
	const repo = await workTree(t, `${WITH_OTHER_BRANCH}; echo ours > note; git commit -qam Ours`);
	await repo.model("git cherry-pick other || git add -A");
	assert.deepEqual(await repo.land(), { kind: "operation", operation: "cherry-pick" });
});

test("[slow] a set-aside waits out a lock on the index at any of its steps", async (t) => {
	const repo = await workTree(t);
	repo.sh("echo two > note");
	const { git } = repo.tree;
	const lock = join(repo.tree.gitDir, "index.lock");
	repo.tree.git = (args, options) => {
		if (!["update-index", "add", "read-tree"].includes(args[0]) || options?.indexFile) return git(args, options);
		writeFileSync(lock, "");
		setTimeout(() => rmSync(lock), 100);
		return git(args, options);
	};
	assert.deepEqual([(await repo.setAside()).files, repo.uncommitted()], [["note"], []]);
});

test("[slow] a new file outside a sparse checkout's cone lands, or is set aside", async (t) => {
	const repo = await workTree(t, `mkdir in; ${commitOf("in/a")}; git sparse-checkout set in`);
	repo.sh("mkdir out; touch out/first");
	assert.deepEqual((await repo.setAside()).files, ["out/first"]);
	assert.equal(existsSync(join(repo.cwd, "out/first")), false);
	repo.sh("mkdir -p out; touch out/second");
	await repo.land();
	assert.equal(repo.history().at(-1), "A out/second");
});

const TRACKED_LOG = "echo '*.log' > .gitignore; echo text > old.log; git add -Af; git commit -qm Log";

test("a tracked file that an ignore rule matches can be moved, also after a hook has refused once", async (t) => {
	const repo = await workTree(t, TRACKED_LOG);
	await repo.model("git mv old.log new.log");
	assert.equal(await repo.land("A", { commit: async () => ({ isRefused: true }) }), undefined);
	await repo.land();
	assert.equal(repo.sh("git ls-files '*.log'"), "new.log");
});

test("such a move is set aside whole", async (t) => {
	const repo = await workTree(t, TRACKED_LOG);
	await repo.model("git mv old.log new.log");
	assert.deepEqual([(await repo.setAside()).files, repo.sh("ls *.log")], [["new.log", "old.log"], "old.log"]);
});

test("an ignored file does not pass for a moved one that no rule matched", async (t) => {
	const repo = await workTree(t, `echo .env > .gitignore; git add -A; ${commitOf("example")}`);
	await repo.model("git mv example .env");
	await repo.land();
	assert.equal(repo.sh("git ls-files .env"), "");
});

test("a set-aside leaves the folder that Pi works in", async (t) => {
	const repo = await workTree(t, "mkdir empty");
	Object.assign(repo.tree, await openRepository(join(repo.cwd, "empty")));
	repo.sh("touch empty/a");
	await repo.setAside();
	assert.equal(repo.sh("ls -A empty"), "");
});
