import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { bash, call, finish, textOf, todo, work } from "../../support/model.ts";
import { inProject } from "../../support/project.ts";

const LIST = todo({ action: "list" });
const RUN_GREEN = "/todos run tasks.md --check 'test ! -f broken'";
const A_NEEDS_ITS_FILE = "- [ ] A\n  check: `test -f a`\n- [ ] B\n";

test("an ordinary run spends no request on the closing check, and repeats nothing that has just passed", async (t) => {
	const { send, requests, file } = await inProject(t, "- [ ] A\n  check: `echo own >> log`\n- [ ] B\n");
	const { code } = await send(
		"/todos run tasks.md --check 'echo all >> log'",
		finish(1),
		[bash("true"), finish(2)],
		work(),
		"Done",
	);
	assert.deepEqual([code, requests.length, readFileSync(file("log"), "utf8")], [0, 4, "own\nall\nall\nown\n"]);
});

test("a later task that breaks an earlier one's check reopens it, and the model gets the output", async (t) => {
	const project = await inProject(t, "- [ ] A\n  check: `cat a`\n- [ ] B\n");
	const giveUp = todo({ id: 1, status: "waiting", reason: "true only once" });
	const { code } = await project.send(
		"/todos run tasks.md",
		[bash("touch a"), finish(1)],
		[bash("rm a"), finish(2)],
		giveUp,
	);
	assert.match(
		project.host.texts()[1],
		/^Updated #2 \(pending → completed\)\nThe closing check `cat a` did not pass:\ncat: a: No such file.*\n#1 is open again.*make it wait[^\n]*$/s,
	);
	assert.equal(project.host.results()[1].details.tasks[0].status, "pending");
	assert.deepEqual([code, project.read()], [2, "- [ ] A *(waiting: true only once)*\n  check: `cat a`\n- [x] B\n"]);
});

test("once the model has mended what a later task broke, the run succeeds", async (t) => {
	const { send } = await inProject(t, A_NEEDS_ITS_FILE);
	const doA = [bash("touch a"), finish(1)];
	assert.equal((await send("/todos run tasks.md", doA, [bash("rm a"), finish(2)], doA)).code, 0);
});

test("a tool that can write after the last tick makes the run ask for one more call, and any call serves", async (t) => {
	const { send, requests } = await inProject(t, "- [ ] A\n");
	const { code } = await send(RUN_GREEN, finish(1), bash("touch tidy"), "Done", todo({ id: 99 }), "Done");
	assert.match(textOf(requests[3].messages.at(-1)), /Call todo once more/);
	assert.deepEqual([code, requests.length], [0, 5]);
});

const NEVER_PASSES = {
	"a tidy-up breaks the check and the model makes no call": [[finish(1), bash("touch broken"), "Done", "No"], 4],
	"the closing check has failed three times": [[finish(1), bash("touch broken"), LIST, LIST, LIST, LIST], 5],
	"the model writes again after every call": [
		Array(9)
			.fill([finish(1), bash("true"), "Done"])
			.flat(),
		12,
	],
};
for (const [name, [replies, requestCount]] of Object.entries(NEVER_PASSES)) {
	test(`the run ends with 2 if ${name}`, async (t) => {
		const { send, requests } = await inProject(t, "- [ ] A\n");
		const { code, stderr } = await send(RUN_GREEN, ...replies);
		assert.deepEqual([code, requests.length], [2, requestCount]);
		assert.match(stderr, /the closing check has not passed: `test ! -f broken`/);
	});
}

test("if every box is ticked already, the checks still run", async (t) => {
	const run = async (text, options, ...replies) =>
		(await inProject(t, text)).send(`/todos run tasks.md ${options}`, ...replies);
	const passing = await run("- [x] A\n", "--check true", LIST);
	assert.match(passing.stderr, /1 of 1 done, 1 checked/);
	const [failing, failingOwn] = [
		await run("- [x] A\n", "--check false", LIST),
		await run("- [x] A\n  check: `false`\n", "", LIST),
	];
	assert.deepEqual([passing.code, failing.code, failingOwn.code], [0, 2, 2]);
});

test("with no check and nothing to do, a run succeeds without a request", async (t) => {
	const { send, requests } = await inProject(t, "- [x] A\n");
	assert.deepEqual([(await send("/todos run tasks.md")).code, requests], [0, []]);
});

test("[slow] a codemode script's call runs the closing check, and its failure reaches the model", async (t) => {
	const { send, requests } = await inProject(t, A_NEEDS_ITS_FILE, { codemode: true });
	const script = (command, id) =>
		call("codemode", {
			code: `await tools.bash({ command: "${command}" }); await tools.todo({ id: ${id}, status: "completed" })`,
		});
	const { code } = await send(
		"/todos run tasks.md",
		script("touch a", 1),
		script("rm a", 2),
		script("touch a", 1),
		"Done",
	);
	assert.match(
		requests[2].messages.map(textOf).join("\n"),
		/closing check `test -f a` did not pass.*The run changed these tasks:\nreopened #1/s,
	);
	assert.deepEqual([code, requests.length], [0, 4]);
});
