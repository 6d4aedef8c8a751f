import assert from "node:assert/strict";
import { test } from "node:test";
import { finish, USAGE_LIMIT } from "../../support/model.ts";
import { inProject } from "../../support/project.ts";

const outcome = ({ code, stderr }) => [code, stderr.includes("usage limit")];

test("[slow] a run that is done and checked exits 0 though the model's last words fail, and does not wait for them", async (t) => {
	const { pi, requests } = await inProject(t);
	const run = await pi("/todos run tasks.md --check true --wait 60", [finish(1), finish(2)], USAGE_LIMIT);
	assert.deepEqual([...outcome(run), requests.length], [0, false, 2]);
	assert.deepEqual(outcome(await pi(["-c", "/todos report"])), [0, false]);
});

test("[slow] a failed request of an earlier process is neither printed again, nor does it decide the exit code", async (t) => {
	const { pi, edit } = await inProject(t);
	assert.deepEqual(outcome(await pi("/todos run tasks.md", finish(1), USAGE_LIMIT)), [1, true]);
	assert.deepEqual(outcome(await pi(["-c", "/todos report"])), [0, false]);
	assert.deepEqual(outcome(await pi(["-c", "/todos run"], USAGE_LIMIT)), [1, true]);
	edit("[ ] B", "[x] B");
	assert.deepEqual(outcome(await pi(["-c", "/todos run"])), [0, false]);
});

test("a prompt that fails still gives 1 when a command follows it", async (t) => {
	const { pi } = await inProject(t);
	assert.deepEqual(outcome(await pi(["Plan this", "/todos"], USAGE_LIMIT)), [1, true]);
});
