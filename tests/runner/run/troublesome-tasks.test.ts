import assert from "node:assert/strict";
import { test } from "node:test";
import { subjects } from "../../support/tasks.ts";
import { playBadNight, TROUBLE } from "../support/bad-night.ts";

test("[slow] a bad night finishes the ten tasks that can be finished, each in a commit of its own", async (t) => {
	const { project, code, stderr } = await playBadNight(t);
	const finishable = subjects(12, "Step").filter(
		(_step, index) => ![TROUBLE.breaksTheBuild, TROUBLE.loops].includes(index + 1),
	);
	assert.deepEqual([code, project.log()], [2, finishable]);
	assert.deepEqual(project.read().match(/(?<=\[x\] ).*/g), finishable);
	assert.ok(project.requests.length < 50, `${project.requests.length} requests`);
	assert.equal(project.git("show", "stash:src/step-3.js"), "SYNTAX ERROR");
	assert.match(stderr, /\n#3 Step 3: waiting \(.*git stash todo-3-\w+\)\n {2}│ src\/step-3.js:SYNTAX ERROR\n/);
});
