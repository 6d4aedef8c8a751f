import assert from "node:assert/strict";
import { test } from "node:test";
import { bash, call, finish, textOf, todo, USAGE_LIMIT } from "../../support/model.ts";
import { inProject } from "../../support/project.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { openSession } from "../../support/sdk.ts";

const REFUSED = /the check `false` did not pass/;

/** A session with a UI, whose run under `--check false` has been cut short by an error. */
async function interrupted(t, list = ["A", "B"]) {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, { list });
	sandbox.model.script(USAGE_LIMIT);
	await host.type("/todos run --check false");
	await host.session.waitForIdle();
	return { sandbox, host };
}

test("after a remark in mid-run the check stays on, and the notice says so and how to go on", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, { list: ["A"] });
	sandbox.model.script(() => host.session.prompt("be brief", { streamingBehavior: "steer" }).then(() => finish(1)));
	await host.type("/todos run --check false");
	await host.session.waitForIdle();
	assert.match(host.texts()[0], REFUSED);
	assert.match(host.notices.at(-1).message, /sent a prompt.*check stays on for these tasks: `false`. To go on/s);
});

test("after an error, a plain prompt in the resumed session is still under the check", async (t) => {
	const project = await inProject(t);
	assert.equal((await project.send("/todos run tasks.md --check false", USAGE_LIMIT)).code, 1);
	await project.send("continue", finish(1), todo({ subject: "Unrelated", status: "done" }));
	const [owed, unrelated] = project.host.texts();
	assert.match(owed, REFUSED);
	assert.match(unrelated, /^Created #3/);
});

test("a new run keeps the options that it does not name, and says so", async (t) => {
	const { send, requests } = await inProject(t);
	await send("/todos run tasks.md --only 1 --check true --cost 9", USAGE_LIMIT);
	const { stderr } = await send("/todos run --minutes 60", USAGE_LIMIT);
	assert.match(stderr, /Options: --minutes 60\. Kept from the last run: --check `true` --only #1 --cost 9\./);
	const afresh = await send("/todos run tasks.md --check 'test -d .'", USAGE_LIMIT);
	assert.match(afresh.stderr, /to do: 2.*`test -d .`. Kept from the last run: --minutes 60 --cost 9\./);
	assert.match(textOf(requests.at(-1).messages.at(-1)), /#1 A\n#2 B$/);
});

test("a bare resume never goes beyond --only, even when those tasks are done", async (t) => {
	const { send, read } = await inProject(t);
	assert.equal((await send("/todos run tasks.md --only 1", USAGE_LIMIT)).code, 1);
	await send("continue", finish(1));
	assert.deepEqual([(await send("/todos run", finish(2))).code, read()], [0, "- [x] A\n- [ ] B\n"]);
});

const LAPSES = {
	"run off with no run on": (host) => host.type("/todos run off"),
	"the person's clear": (host) => host.type("/todos clear"),
	"a new plan, once no owed task is open": async (host) => {
		await host.type("/todos done 1-2");
		await host.todo({ subject: "Other work" });
	},
};
for (const [name, lapse] of Object.entries(LAPSES)) {
	test(`the terms lapse with ${name}`, async (t) => {
		const { host } = await interrupted(t);
		await lapse(host);
		assert.equal((await host.type("/todos run off")).message, "The list is not being run.");
	});
}

test("the terms outlast a new plan while an owed task is open, and a clear that is undone", async (t) => {
	const { host } = await interrupted(t);
	await host.todo({ tasks: ["X", "Y", "Z"] });
	for (const input of ["clear", "undo"]) await host.type(`/todos ${input}`);
	assert.match((await host.todo(finish(1).args)).text, REFUSED);
});

test("a box that is added after the last owed task is no new plan, and comes under the check", async (t) => {
	const { send, edit } = await inProject(t, "- [ ] A\n");
	await send("/todos run tasks.md --check true", USAGE_LIMIT);
	await send("continue", finish(1));
	await send("thanks");
	edit(/$/, "- [ ] B\n");
	assert.match((await send("/todos run", finish(2))).stderr, /2 of 2 done, 2 checked/);
});

test("the terms lapse with success", async (t) => {
	const { send } = await inProject(t, "- [ ] A\n");
	assert.equal((await send("/todos run tasks.md --check true", finish(1))).code, 0);
	assert.equal((await send("/todos run off")).stderr, "The list is not being run.\n");
});

test("a task that the person drops, or takes out of the file between runs, is no longer owed", async (t) => {
	const { send, edit } = await inProject(t, "- [ ] A\n- [ ] B\n- [ ] C\n");
	await send("/todos run tasks.md", USAGE_LIMIT);
	edit("- [ ] B\n", "");
	await send("/todos rm 3");
	const { code, stderr } = await send("/todos run", finish(1));
	assert.equal(code, 0, stderr);
	assert.match(stderr, /1 of 1 done/);
});

test("[slow] a box that the model deletes stays owed, through kill -9 and after the run has ended", async (t) => {
	const killed = await inProject(t);
	const first = await killed.pi("/todos run tasks.md", bash("sed -i /B/d tasks.md; kill -9 $PPID"));
	const resumed = await killed.pi(["-c", "/todos run"], finish(1));
	assert.deepEqual([first.code, resumed.code], ["SIGKILL", 2]);
	assert.match(resumed.stderr, /\n#2 B: removed from/);

	const { send } = await inProject(t);
	await send("/todos run tasks.md", USAGE_LIMIT);
	await send("continue", bash("sed -i /B/d tasks.md"));
	assert.equal((await send("/todos run", finish(1))).code, 2);
});

const addBox = (text) => bash(`echo '${text}' >> tasks.md`);
const NOT_DONE = {
	"a box is added by hand and never done": ["", [addBox("- [ ] C"), finish(1), finish(2)], /#3 C: waiting/],
	"a box is added under the phase that --only named": [
		"--only Build",
		[addBox("- [ ] C"), finish(1), finish(2)],
		/#3 C: waiting/,
	],
	"a box is nested in the task that --only named": ["--only 2", [finish(2), addBox("  - [ ] C")], /#3 C: waiting/],
	"a box that was ticked before the run is cleared": [
		"",
		[bash("sed -i 's/.x. Old/[ ] Old/' tasks.md"), finish(1), finish(2)],
		/Old: waiting/,
		"- [ ] A\n- [ ] B\n- [x] Old\n",
	],
	"a finished box is deleted": ["", [finish(1), finish(2), bash("sed -i /A/d tasks.md")], /#1 A: removed from/],
	"the file is overwritten": [
		"",
		[finish(1), finish(2), call("write", { path: "tasks.md", content: "# All done" })],
		/Found no tasks in tasks.md.*cannot be read/s,
	],
};
for (const [name, [options, replies, cause, text = "## Build\n- [ ] A\n- [ ] B\n"]] of Object.entries(NOT_DONE)) {
	test(`[slow] the exit code is 2 if ${name}`, async (t) => {
		const { code, stderr } = await (await inProject(t, text)).send(`/todos run tasks.md ${options}`, ...replies);
		assert.equal(code, 2, stderr);
		assert.match(stderr, cause);
	});
}

test("the report names each task that the file reworded or released from a wait, also in an earlier run", async (t) => {
	const { send } = await inProject(t, "- [ ] Write all the tests\n- [ ] Deploy *(waiting: my approval)*\n");
	const content = "- [ ] Write some tests\n- [ ] Deploy\n";
	await send("/todos run tasks.md", call("write", { path: "tasks.md", content }), USAGE_LIMIT);
	const { code, stderr } = await send("/todos run", finish(1), finish(2));
	assert.equal(code, 0, stderr);
	assert.match(
		stderr,
		/\n#1 Write some tests: reworded in the file during the run, from "Write all the tests"\n#2 Deploy: its waiting label was removed from the file/,
	);
});
