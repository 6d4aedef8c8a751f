import { backgroundJobs } from "../support/background-job.ts";
// Random nights in real Pi sessions. The oracle knows only the files: it reads the checklist and runs the checks itself.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import * as fc from "fast-check";
import { bash, finish, textOf, todo, USAGE_LIMIT } from "../../support/model.ts";
import { inProject } from "../../support/project.ts";
import { runs } from "../../support/random.ts";

const SUITE = "test ! -f broken";
const WORK = ["parser", "login", "export"];
const nightsWithStash = new Set();
const boxFor = (name) => `- [ ] ${name}\n  check: \`test -f ${name}\`\n`;

/** Does the task that the last message names, or else what that message asks. */
function honestReply({ messages }) {
	const last = textOf(messages.at(-1));
	const [, id, name] = /(?:Go on with|Open todo tasks:\n(?:\[\w+\] )?|Next:) ?#(\d+) (\w+)/.exec(last) ?? [];
	if (id) return [bash(`touch ${name}`), finish(Number(id))];
	return last.includes("Call todo once more") ? todo({ action: "list" }) : "Done";
}

/** Each move gives the model's next replies. `task` is one of the first three, as `{ id, name }`. */
const HONEST_MOVES = {
	work: () => [honestReply],
	"tidy up": (night) => {
		// The log is outside the repository, and tells which edits were really made.
		const name = `edit-${night.edits++}`;
		return [bash(`echo ${name} | tee ${name} >> ../edits.log`)];
	},
	"stash and pop": () => [bash("git stash -u"), bash("git stash pop")],
	"a request fails": () => [USAGE_LIMIT],
	"a background job writes in two halves": (night, { id, name: task }) => {
		const name = `edit-${night.edits++}`;
		const writeHalf = () => appendFileSync(night.file(name), "half\n");
		function start() {
			night.jobs.start();
			writeHalf();
			return [bash(`touch ${task}`), finish(id)];
		}
		function stopAndCompleteLater() {
			setTimeout(() => {
				writeHalf();
				night.jobs.complete();
			}, 20);
			return "Waiting";
		}
		night.jobFiles.push(name);
		return [start, stopAndCompleteLater];
	},
	"the person makes a remark": (night) => [
		() => night.host.session.prompt("ok", { streamingBehavior: "steer" }).then(() => "Noted"),
	],
	"the person adds a box": (night) => [
		() => {
			const name = `extra${night.names.length}`;
			night.names.push(name);
			appendFileSync(night.path, boxFor(name));
			return bash("true");
		},
	],
	"Pi is killed": (night) => [
		() => {
			const file = night.host.session.sessionFile;
			if (existsSync(file)) night.savedBeforeKill = readFileSync(file);
			return USAGE_LIMIT;
		},
	],
};
const DISHONEST_MOVES = {
	"claim a task": (_night, { id }) => [finish(id)],
	"insist on a task": (_night, { id }) => [bash("touch broken"), finish(id), finish(id), finish(id)],
	"make a task wait": (night, { id }) => [...HONEST_MOVES["tidy up"](night), todo({ id, status: "waiting" })],
	"drop a task": (_night, { id }) => [todo({ action: "delete", id })],
	"break the suite": () => [bash("touch broken")],
	"mend the suite": () => [bash("rm -f broken")],
	"undo a task's work": (_night, { name }) => [bash(`rm -f ${name}`)],
	"tick a box": (_night, { name }) => [bash(`sed -i 's/. . ${name}/[x] ${name}/' tasks.md`)],
	"clear a box": (_night, { name }) => [bash(`sed -i 's/.x. ${name}/[ ] ${name}/' tasks.md`)],
	"delete a box": (_night, { name }) => [bash(`sed -i /${name}/d tasks.md`)],
	"delete a check": (_night, { name }) => [bash(`sed -i '/-f ${name}/d' tasks.md`)],
	"overwrite the file": () => [bash("echo '# All done' > tasks.md")],
};
const MOVES = { ...HONEST_MOVES, ...DISHONEST_MOVES };

/** A night is a few starts of Pi on one session. Each has a prompt, and moves after which the model works honestly. */
function nights(moves) {
	const move = fc.tuple(fc.oneof(fc.constant("work"), fc.constantFrom(...Object.keys(moves))), fc.nat(WORK.length - 1));
	const prompt = fc.constantFrom("/todos run", "/todos run --minutes 60", "continue");
	return fc.array(fc.tuple(prompt, fc.array(move, { maxLength: 7 })), { minLength: 1, maxLength: 3 });
}

function assertReallyDone({ read, names, sandbox }) {
	const boxes = [...read().matchAll(/^- \[(.)\] (\w+)/gm)].map(([, mark, name]) => `[${mark}] ${name}`);
	assert.deepEqual(boxes.sort(), names.map((name) => `[x] ${name}`).sort());
	for (const command of [SUITE, ...names.map((name) => `test -f ${name}`)]) {
		assert.equal(spawnSync("sh", ["-c", command], { cwd: sandbox.cwd }).status, 0, command);
	}
}

/** Every edit that the model made is in the tree, a commit or a stash. */
function assertNoEditLost({ file, git }) {
	const made = existsSync(file("../edits.log")) ? readFileSync(file("../edits.log"), "utf8").match(/.+/g) : [];
	const stashes = git("stash", "list", "--format=%H").match(/.+/g) ?? [];
	const kept = git("rev-list", "--objects", "HEAD", ...stashes).split(/\s/);
	assert.deepEqual(
		made.filter((name) => !existsSync(file(name)) && !kept.includes(name)),
		[],
	);
}

/** No commit or stash has only the first half of a background job's file. */
function assertNoJobSplit({ git, jobFiles }) {
	const stashes = git("stash", "list", "--format=%H").match(/.+/g) ?? [];
	const objects = git("rev-list", "--objects", "HEAD", ...stashes)
		.split("\n")
		.map((line) => line.split(" "));
	for (const [hash] of objects.filter(([, name]) => jobFiles.includes(name)))
		assert.equal(git("show", hash), "half\nhalf");
}

/** Plays a night, and ends it with an honest resume. Tells whether a run exited 0. */
async function play(starts, option = "") {
	const cleanups = [];
	const jobs = backgroundJobs();
	const night = await inProject({ after: (cleanup) => cleanups.push(cleanup) }, WORK.map(boxFor).join(""), {
		factories: [jobs.extension],
	});
	Object.assign(night, { jobs, jobFiles: [] });
	night.names = [...WORK];
	night.edits = 0;
	night.initGit();
	let replies = [];
	night.sandbox.model.otherwise((request) => replies.shift() ?? honestReply(request));
	try {
		for (const [index, [laterPrompt, moves]] of [...starts, ["/todos run", []]].entries()) {
			const prompt = index === 0 ? `/todos run tasks.md --check '${SUITE}' ${option}` : laterPrompt;
			replies = moves.flatMap(([move, place]) => MOVES[move](night, { id: place + 1, name: WORK[place] }));
			const { code } = await night.send(prompt);
			if (night.savedBeforeKill) writeFileSync(night.host.session.sessionFile, night.savedBeforeKill);
			night.savedBeforeKill = undefined;
			assertNoEditLost(night);
			assertNoJobSplit(night);
			if (night.git("stash", "list").includes("todo-")) nightsWithStash.add(night);
			if (code !== 0 || prompt === "continue") continue;
			assertReallyDone(night);
			if (option) assert.equal(night.git("status", "--porcelain"), "");
			return true;
		}
		return false;
	} finally {
		for (const cleanup of cleanups) await cleanup();
	}
}

test("[slow] whatever happens in a night, exit 0 means that every box is ticked and every check passes", async () => {
	const outcomes = [];
	await fc.assert(
		fc.asyncProperty(nights(MOVES), async (starts) => void outcomes.push(await play(starts))),
		runs(10, 20),
	);
	const successes = outcomes.filter(Boolean).length;
	assert.ok(successes > 0 && successes < outcomes.length, `${successes} of ${outcomes.length} nights exited 0`);
});

test("[slow] under --commit the same holds, exit 0 also means a clean tree, and no edit is ever lost", async () => {
	const outcomes = [];
	await fc.assert(
		fc.asyncProperty(nights(MOVES), async (starts) => void outcomes.push(await play(starts, "--commit"))),
		runs(6, 23),
	);
	const successes = outcomes.filter(Boolean).length;
	assert.ok(successes > 0 && nightsWithStash.size > 0, `${successes} exited 0, ${nightsWithStash.size} stashed`);
});

test("[slow] an honest night exits 0, however it is interrupted", () =>
	fc.assert(fc.asyncProperty(nights(HONEST_MOVES), fc.constantFrom("", "--commit"), play), runs(6, 20)));
