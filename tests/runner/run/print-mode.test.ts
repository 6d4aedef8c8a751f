import assert from "node:assert/strict";
import { test } from "node:test";
import { call, finish, todo, work } from "../../support/model.ts";
import { inProject } from "../../support/project.ts";

test("a checked run exits 0, ticks the file, reports on stderr and answers on stdout; so does the next, after one call", async (t) => {
	const { sandbox, pi, read } = await inProject(t);
	const command = "/todos run tasks.md --check 'test -f made'";
	const { stdout, stderr, code } = await pi(
		command,
		[call("bash", { command: "touch made" }), finish(1)],
		finish(2),
		"The answer",
	);
	assert.deepEqual([code, stdout, read()], [0, "The answer\n", "- [x] A\n- [x] B\n"]);
	assert.deepEqual(stderr.replace(/\d+m \d+s/g, "TIME").split("\n"), [
		"Linked to tasks.md. Tasks: 2 (2 pending)",
		"Running the list. Tasks to do: 2. These checks must pass, each within 600 s: `test -f made`.",
		"[1/2] #1 A: done, checked · TIME, $0.000",
		"[2/2] #2 B: done, checked · TIME, $0.000",
		"Run ended: all tasks are done.",
		"2 of 2 done, 2 checked; 0 waiting, 0 dropped, 0 unfinished, 0 untried · TIME, $0.000",
		"",
	]);
	const [, first, ...others] = sandbox.model.requests[0].messages;
	assert.match(
		JSON.stringify([first.content, others]),
		/runs `test -f made`.*follows tasks.md.*ticked for you.*#1 A\\n#2 B"\}\],\[\]\]$/,
	);
	assert.equal(sandbox.model.requests.length, 3);
	assert.deepEqual([(await pi(command, todo({ action: "list" }))).code, sandbox.model.requests.length], [0, 5]);
});

const UNFINISHED = {
	"dropped as too hard": [
		["/todos import tasks.md", "/todos run"],
		[finish(1), todo({ action: "delete", id: 2, reason: "hard" })],
		"#2 B: dropped (hard)",
	],
	"taken out of the file": [
		"/todos run tasks.md",
		[call("write", { path: "tasks.md", content: "- [x] A\n" })],
		"#2 B: removed from",
	],
	"cleared, and made anew": [
		["/todos import tasks.md", "/todos run"],
		[todo({ action: "clear" }), todo({ tasks: ["A", "B"].map((subject) => ({ subject, status: "done" })) })],
		"#1 A: removed from",
	],
	"never tried, since the model does not stop and time is up": [
		"/todos run tasks.md --minutes 0.0001",
		Array(9).fill(work()),
		"#2 B: untried",
	],
};
for (const [name, [args, replies, line]] of Object.entries(UNFINISHED)) {
	test(`the exit code is 2 if a task was ${name}`, async (t) => {
		const { code, stderr } = await (await inProject(t)).print(args, ...replies);
		assert.equal(code, 2, stderr);
		assert.ok(stderr.includes(`\n${line}`), stderr);
		assert.doesNotMatch(stderr, /all tasks are done|\/todos run off stops|\/todos undo|saves nothing|aborted/);
	});
}

test("--cost ends the run with the turn that spends it", async (t) => {
	const { sandbox, print } = await inProject(t);
	const models = [{ id: "scripted", contextWindow: 1e6, cost: { input: 100, output: 0, cacheRead: 0, cacheWrite: 0 } }];
	sandbox.write("agent/models.json", {
		providers: { test: { baseUrl: sandbox.model.url, api: "openai-completions", apiKey: "none", models } },
	});
	const { code, stderr } = await print(
		"/todos run tasks.md --cost 2.5",
		...[finish(1), ...Array(9).fill(work())].map((reply) => ({ reply, tokens: 10_000 })),
	);
	assert.deepEqual([code, sandbox.model.requests.length], [2, 3]);
	assert.match(stderr, /#1 A: done · .*\$1\.00\n.*budget.*\n.*\$3\.00\n#2 B: unfinished\nTo go on.*\n$/);
});

test("[slow] a refused command exits 1, whatever follows it", async (t) => {
	const { pi } = await inProject(t);
	assert.equal(
		(await pi(["/todos run no.md", "/todos run tasks.md"], finish(1), todo({ id: 2, status: "waiting" }))).code,
		1,
	);
	assert.equal((await pi("/todos nonsense")).code, 1);
});

test("[slow] an error exits 1, and a bare run takes up the options and the losses", async (t) => {
	const { pi } = await inProject(t, "- [ ] A\n- [ ] B\n- [ ] C\n");
	const limit = { status: 400, fail: "usage limit" };
	const first = await pi(
		["/todos import tasks.md", "/todos run --only 1-2 --check true"],
		todo({ action: "delete", id: 1 }),
		limit,
	);
	assert.equal(first.code, 1);
	const { code, stderr } = await pi(["-c", "/todos run"], finish(2));
	assert.equal(code, 2);
	assert.match(stderr, /1 of 2 done, 1 checked; 0 waiting, 1 dropped.*\n#1 A: dropped\nThe check stays on.*\n$/);
});

test("[slow] a run that never gets going exits 1", async (t) => {
	const { sandbox, pi } = await inProject(t);
	const stuck = sandbox.write(
		"stuck.ts",
		'export default (pi) => pi.on("before_agent_start", () => new Promise(() => {}));',
	);
	const { code, stderr } = await pi(["-e", stuck, "/todos run tasks.md"]);
	assert.deepEqual([code, sandbox.model.requests], [1, []], stderr);
});

test("[slow] a command behind piped input or @file text is refused with 1, and a prompt that mentions one is not", async (t) => {
	const { sandbox, pi, requests } = await inProject(t);
	const afterFile = await pi(["@note.txt", "/todos run tasks.md"]);
	sandbox.stdin = "Start it with /todos run tasks.md\n";
	const afterPipe = await pi("/todos run tasks.md");
	assert.deepEqual([afterFile.code, afterPipe.code, requests], [1, 1, []]);
	assert.match(afterPipe.stderr, /^\/todos was not run.*<\/dev\/null/);
	assert.deepEqual([(await pi("What does /todos run do?")).code, requests.length], [0, 1]);
});
