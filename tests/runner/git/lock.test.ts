import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { source } from "../../support/source.ts";
import { workTree } from "../support/work-tree.ts";

const { openRepository } = await source("runner/git/git.ts");
const { lockWorkTree } = await source("runner/git/lock.ts");

test("a work tree has one lock until that is given up, and another worktree is free", async (t) => {
	const { tree, cwd } = await workTree(t, "git worktree add -q ../second");
	const unlock = lockWorkTree(tree);
	assert.equal(lockWorkTree(tree), process.pid);
	assert.equal(typeof lockWorkTree(await openRepository(join(cwd, "../second"))), "function");
	unlock();
	assert.equal(typeof lockWorkTree(tree), "function");
});

test("another process's lock holds only while that process lives, and not after a restart of the machine", async (t) => {
	const { tree, sh } = await workTree(t);
	sh(`cd .git/rpiv-todo; touch lock-${spawnSync("true").pid}-a lock-${process.ppid}-b`);
	assert.equal(lockWorkTree(tree), process.ppid);
	sh(`touch -t 200001010000 .git/rpiv-todo/lock-${process.ppid}-b`);
	assert.equal(typeof lockWorkTree(tree), "function");
});
