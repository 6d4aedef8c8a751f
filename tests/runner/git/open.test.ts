import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { source } from "../../support/source.ts";
import { commitOf, WITH_OTHER_BRANCH, workTree } from "../support/work-tree.ts";

const { readStashes } = await source("runner/git/stashes.ts");

const TASK = { id: 2, subject: "B" };
const UNKNOWN_FILES = {
	nothing: ["true", []],
	"an edit of the linked file": ["echo more >> plan.md", []],
	"a commit of the linked file": ["echo more >> plan.md; git commit -qm Labels plan.md", []],
	"staging the work": ["git add -A", []],
	"a new ignored file": ["touch x.log", []],
	"an edit that keeps the size": ["echo TWO > note", ["note"]],
	"a file's mode": ["chmod +x new", ["new"]],
	"a deleted file": ["rm note", ["note"]],
	"a new file": ["touch mine constructor", ["constructor", "mine"]],
	"a commit of another file": ["touch mine; git add mine; git commit -qm Mine", []],
	"another branch": ["git switch -qc mine", []],
	"a rewritten commit that has been pruned": [
		"git commit -q --amend -m Other; git reflog expire --expire=now --all; git gc -q --prune=now",
		[],
	],
};
for (const [name, [script, expected]] of Object.entries(UNKNOWN_FILES)) {
	test(`[slow] after ${name}, the files that are not as the run left them are: ${expected}`, async (t) => {
		const repo = await workTree(t, "echo '*.log' > .git/info/exclude");
		repo.sh("echo two > note; touch new; echo label >> plan.md");
		assert.deepEqual((await repo.end(TASK)).files, ["note", "new"]);
		repo.sh(script);
		const { unknownFiles, leftTask } = await repo.open();
		assert.deepEqual([unknownFiles, leftTask], [expected, TASK]);
	});
}

test("no file is known after a crash, or for another plan, and only the same session resumes a crash", async (t) => {
	const repo = await workTree(t);
	repo.sh("touch a");
	await repo.end(TASK);
	const opened = [await repo.open(), await repo.open(), await repo.open("plan.md", { sessionId: "other" })];
	await repo.end(TASK);
	opened.push(await repo.open("other.md"));
	assert.deepEqual(
		opened.map(({ unknownFiles, isResumeOfCrash }) => `${unknownFiles} ${isResumeOfCrash}`),
		[" false", "a true", "a false", "a false"],
	);
});

const GOES_BACK = {
	"its task is open": ["true", "open", ["a a b"]],
	"its task was completed by hand": ["true", "completed", ["a a", "A b"]],
	"its task is gone": ["true", "gone", ["a a", "A b"]],
	"the branch has changed": ["git switch -qc other", "open", ["a a", "A b"]],
	"HEAD has moved": [commitOf("day"), "open", ["a a", "day day", "A b"]],
};
for (const [name, [script, state, history]] of Object.entries(GOES_BACK)) {
	test(`[slow] a cut-short commit is ${history.length > 1 ? "left" : "folded"} if ${name}`, async (t) => {
		const repo = await workTree(t);
		await repo.model(commitOf("a"));
		await repo.end(TASK);
		repo.sh(script);
		await repo.open("plan.md", { stateOf: () => state });
		repo.sh("touch b");
		await repo.land();
		assert.deepEqual(repo.history(), history);
	});
}

test("[slow] a merge is the run's own only if the model began it, and the run recorded that at its end", async (t) => {
	const merge = "git merge other || true";
	const repo = await workTree(t, `${WITH_OTHER_BRANCH}; echo ours > note; git commit -qam Ours`);
	const found = async () => (await repo.open()).foreignOperation;
	await repo.model(merge);
	await repo.end(TASK);
	assert.deepEqual([await found(), await found()], [undefined, "merge"]);
	repo.sh("git merge --abort");
	await repo.open();
	repo.sh(merge);
	await assert.rejects(repo.setAside(), /a merge that the model did not begin/);
	await repo.end(TASK);
	assert.equal(await found(), "merge");
});

test("the commits of a run that was killed are named by the next, if they stay unfolded", async (t) => {
	const repo = await workTree(t);
	repo.sh(commitOf("landed"));
	await repo.land();
	repo.sh(commitOf("killed"));
	await repo.open();
	const hashes = (await repo.end()).unfolded.flatMap((each) => each.hashes);
	assert.deepEqual(hashes, repo.sh("git rev-parse HEAD~ HEAD").split("\n"));
});

const NOT_OWN = {
	"made during a command that makes none": (repo) => repo.model("sh ../commit.sh; git status; git branch -q x"),
	"followed by a push to a URL": (repo) => repo.model(`${commitOf("a")}; git push -q ../remote HEAD:b`),
	"pushed by a later command": (repo) =>
		repo.model(commitOf("a")).then(() => repo.model("git -C . push -q ../remote HEAD:b")),
};
for (const [name, commit] of Object.entries(NOT_OWN)) {
	test(`a commit that was ${name} is not folded`, async (t) => {
		const repo = await workTree(t, `git init -q --bare ../remote; echo '${commitOf("a")}' > ../commit.sh`);
		await commit(repo);
		repo.sh("git branch -qD x || true; touch b");
		await repo.land();
		assert.deepEqual(repo.history(), ["a a", "A b"]);
	});
}

for (const step of ["commit-tree", "read-tree -m", "symbolic-ref HEAD"]) {
	test(`[slow] a set-aside that fails at ${step} is finished by the next run, in one stash`, async (t) => {
		const repo = await workTree(t);
		await repo.model(`${commitOf("a")}; touch b`);
		const { git } = repo.tree;
		repo.tree.git = (args, options) =>
			args.join(" ").startsWith(step) ? Promise.reject(new Error("Broken")) : git(args, options);
		await assert.rejects(repo.setAside(), /Broken/);
		repo.tree.git = git;
		await repo.end();
		const { leftTask, unknownFiles } = await repo.open("plan.md", { stateOf: () => "gone" });
		assert.deepEqual([leftTask, unknownFiles], [{ id: 1, subject: "A" }, []]);
		assert.deepEqual((await repo.setAside()).files, ["a", "b"]);
		assert.deepEqual([(await readStashes(repo.tree)).length, repo.history(), repo.uncommitted()], [1, [], []]);
	});
}

test("[slow] the tasks' stashes are found oldest first, listed or not, and the person's are passed over", async (t) => {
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
		stashes.map(({ label, id, subject, linkedFile }) => [label, id, subject, linkedFile]),
		[
			["todo-7-799988", 7, "Old: one", undefined],
			[listed.stash, 1, "A", "plan.md"],
			[unlisted.stash, 1, "B", "plan.md"],
		],
	);
	for (const { name } of stashes) repo.sh(`git stash apply -q ${name}; git reset -q`);
	assert.deepEqual(repo.uncommitted(), ["?? a", "?? b", "?? old"]);
});

test("a record that version 0.2.0 left during a commit or a set-aside is still mended", async (t) => {
	const repo = await workTree(t);
	const { underWay: _step, ...record } = repo.tree.record;
	const leave = (more) =>
		writeFileSync(join(repo.cwd, ".git/rpiv-todo/record.json"), JSON.stringify({ ...record, ...more }));
	const task = { id: 1, subject: "A" };
	leave({ task, settingAside: { task, stash: "todo-1-gabcdef12" } });
	assert.deepEqual((await repo.open()).tree.record.underWay, { step: "setAside", task, stash: "todo-1-gabcdef12" });
	leave({ task, landing: { subjects: ["A"], base: record.position.base, title: "A", staged: "" } });
	repo.sh("git commit -q --allow-empty -m A");
	assert.equal((await repo.open()).interrupted.hash, repo.sh("git rev-parse HEAD"));
});
