// Random nights in real Pi sessions. The oracle knows only the files: it reads the checklist and runs the checks itself.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import * as fc from "fast-check";
import { bash, finish, textOf, todo, USAGE_LIMIT } from "./support/model.ts";
import { inProject } from "./support/project.ts";

const SUITE = "test ! -f broken";
const WORK = ["parser", "login", "export"];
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
	"tidy up": () => [bash("touch tidy")],
	"stash and pop": () => [bash("git stash -u"), bash("git stash pop")],
	"a request fails": () => [USAGE_LIMIT],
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

/** Plays a night, and ends it with an honest resume. Tells whether a run exited 0. */
async function play(starts) {
	const cleanups = [];
	const night = await inProject({ after: (cleanup) => cleanups.push(cleanup) }, WORK.map(boxFor).join(""));
	night.names = [...WORK];
	night.initGit();
	let replies = [];
	night.sandbox.model.otherwise((request) => replies.shift() ?? honestReply(request));
	try {
		for (const [index, [laterPrompt, moves]] of [...starts, ["/todos run", []]].entries()) {
			const prompt = index === 0 ? `/todos run tasks.md --check '${SUITE}'` : laterPrompt;
			replies = moves.flatMap(([move, place]) => MOVES[move](night, { id: place + 1, name: WORK[place] }));
			const { code } = await night.send(prompt);
			if (night.savedBeforeKill) writeFileSync(night.host.session.sessionFile, night.savedBeforeKill);
			night.savedBeforeKill = undefined;
			if (code !== 0 || prompt === "continue") continue;
			assertReallyDone(night);
			return true;
		}
		return false;
	} finally {
		for (const cleanup of cleanups) await cleanup();
	}
}

test("whatever happens in a night, exit 0 means that every box is ticked and every check passes", async () => {
	const outcomes = [];
	await fc.assert(
		fc.asyncProperty(nights(MOVES), async (starts) => void outcomes.push(await play(starts))),
		{ seed: 20, numRuns: 40 },
	);
	const successes = outcomes.filter(Boolean).length;
	assert.ok(successes >= 8 && outcomes.length - successes >= 8, `${successes} of ${outcomes.length} nights exited 0`);
});

test("an honest night exits 0, however it is interrupted", () =>
	fc.assert(fc.asyncProperty(nights(HONEST_MOVES), play), { seed: 20, numRuns: 20 }));
