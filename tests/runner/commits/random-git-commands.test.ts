// Random nights under --commit in real Pi sessions. The script says who wrote which bytes, and the oracle reads only git.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import * as fc from "fast-check";
import { textOf, todo } from "../../support/model.ts";
import { inProject } from "../../support/project.ts";
import { runs } from "../../support/random.ts";
import { CHECK, ENDINGS, HOOKS, MOVES, SECRET, scriptNight } from "../support/git-night.ts";

const anyTask = fc.record({
	isOptional: fc.constantFrom(false, false, true),
	moves: fc.array(fc.constantFrom(...Object.keys(MOVES)), { maxLength: 5 }),
	ending: fc.oneof(fc.constant("land"), fc.constantFrom(...Object.keys(ENDINGS))),
});
const anyNight = fc.record({
	tasks: fc.array(anyTask, { minLength: 3, maxLength: 3 }),
	hook: fc.constantFrom(...Object.keys(HOOKS)),
	isLinked: fc.constantFrom(true, true, false),
});

const linesOf = (text) => text.match(/.+/g) ?? [];
const changedBy = ({ git }, commit) => linesOf(git("diff", "--name-only", "--no-renames", `${commit}^`, commit));
const withoutPlan = (files) => files.filter((name) => name !== "tasks.md");
const sh = ({ sandbox }, script) => execFileSync("sh", ["-ec", script], { cwd: sandbox.cwd, encoding: "utf8" });

function assertWrittenBy(project, commit, id, files) {
	for (const name of files) assert.match(project.git("show", `${commit}:${name}`), new RegExp(`task${id}$`));
}

function assertHistory(project, { commits }, isLinked) {
	const hashes = linesOf(project.git("rev-list", "--reverse", "second..HEAD"));
	const found = hashes.map((hash) => [
		project.git("log", "-1", "--format=%s", hash),
		withoutPlan(changedBy(project, hash)),
	]);
	// A closing commit may hold the label of an optional task, and nothing else.
	if (found.length > commits.length) assert.deepEqual(found.pop()[1], []);
	assert.deepEqual(
		found,
		commits.map(({ title, files }) => [title, files.toSorted()]),
	);

	const ticked = [];
	for (const [index, { ticks, files }] of commits.entries()) {
		if (!ticks) continue;
		ticked.push(`task${ticks}`);
		assertWrittenBy(project, hashes[index], ticks, files);
		sh(project, `rm -rf ../out; mkdir ../out; git archive ${hashes[index]} | tar -xC ../out; cd ../out; ${CHECK}`);
		if (isLinked)
			assert.deepEqual(project.git("show", `${hashes[index]}:tasks.md`).match(/(?<=\[x\]\*? )\w+/g), ticked);
	}
}

function assertStashes(project, { stashes }, report, isLinked) {
	// A hook's edit of a file that is not linked is part of the task's work.
	const filesIn = (name) => (isLinked ? changedBy(project, name) : withoutPlan(changedBy(project, name)));
	const names = linesOf(project.git("stash", "list"))
		.map((line) => /todo-\d+-\w+/.exec(line)?.[0])
		.reverse();
	assert.deepEqual(
		names.map((name) => [Number(name.split("-")[1]), filesIn(name)]),
		stashes.map(({ id, files }) => [id, files.toSorted()]),
	);
	for (const [index, name] of names.entries()) {
		assertWrittenBy(project, name, stashes[index].id, stashes[index].files);
		assert.ok(report.includes(name), report);
	}
}

function assertSecretsSafe(project, { secrets }) {
	const objects = "git rev-list --objects HEAD $(git stash list --format=%H) | cut -d' ' -f1 | git cat-file --batch";
	assert.ok(!sh(project, objects).includes(SECRET), "a secret is in a commit or a stash");
	for (const path of secrets) assert.equal(readFileSync(project.file(path), "utf8"), `${SECRET}\n`);
}

async function play(night) {
	const cleanups = [];
	const plan = night.tasks.map(({ isOptional }, index) => `- [ ]${isOptional ? "*" : ""} task${index + 1}\n`).join("");
	const project = await inProject({ after: (cleanup) => cleanups.push(cleanup) }, plan);
	try {
		writeFileSync(project.file(".gitignore"), ".env\n");
		project.initGit();
		const commitFile = (name) => {
			writeFileSync(project.file(name), name);
			project.git("add", name);
			project.git("-c", "core.hooksPath=/dev/null", "commit", "-m", `feat: ${name}`, name);
			return project.git("rev-parse", "HEAD");
		};
		project.git("tag", "first");
		project.git("switch", "-c", "persons");
		const personsBranch = commitFile("theirs");
		project.git("switch", "main");
		project.git("tag", "second", commitFile("older"));
		writeFileSync(project.file(".env"), `${SECRET}\n`);
		project.hook(...HOOKS[night.hook]);

		const personsCommits = [];
		const script = scriptNight(night, (name) => personsCommits.push(commitFile(name)));
		const closingCall = [
			{ name: "bash", args: { command: "git commit --allow-empty -m 'feat: label'" } },
			todo({ action: "list" }),
		];
		project.sandbox.model.otherwise(({ messages }) =>
			/Call todo once more|call todo again/.test(textOf(messages.at(-1))) ? closingCall : "Done",
		);
		if (!night.isLinked) await project.send("Hello").then(() => project.send("/todos import tasks.md"));
		const run = `/todos run ${night.isLinked ? "tasks.md" : ""} --commit --check '${CHECK}'`;
		const { code, stderr } = await project.send(run, ...script.messages);

		assert.equal(code, script.exitCode, stderr);
		assertHistory(project, script, night.isLinked);
		assertStashes(project, script, stderr, night.isLinked);
		assertSecretsSafe(project, script);
		assert.equal(project.git("rev-parse", "persons"), personsBranch);
		for (const hash of personsCommits) project.git("merge-base", "--is-ancestor", hash, "HEAD");
		assert.match(project.git("status", "--porcelain", "--branch"), /^## (main|branch\d+)(\n M tasks.md)?$/);
	} finally {
		for (const cleanup of cleanups) await cleanup();
	}
}

test("[slow] each commit and each stash holds exactly its task's work, and what is ignored or the person's is untouched", () =>
	fc.assert(fc.asyncProperty(anyNight, play), { ...runs(6, 26), endOnFailure: true }));
