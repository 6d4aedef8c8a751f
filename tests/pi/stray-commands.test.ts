import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { inProject } from "../support/project.ts";
import { startRpc } from "../support/rpc.ts";
import { createSandbox, ROOT } from "../support/sandbox.ts";

const PLAN_MODE = join(ROOT, "node_modules/@earendil-works/pi-coding-agent/examples/extensions/plan-mode/index.ts");

test("beside Pi's plan mode, our command's name is said at the start, and /todos does not reach the model", async (t) => {
	const sandbox = await createSandbox(t);
	const pi = await startRpc(sandbox, { extensions: [PLAN_MODE, ROOT] });
	await pi.send("new_session");
	assert.deepEqual(
		pi.notices().map(({ message }) => /command is (\S+)\./.exec(message)?.[1]),
		["/todos:2"],
	);
	for (const line of ["/todos add x", "/todos"])
		assert.match((await pi.type(line)).message, /^\/todos was not run.* \/todos:2 instead/);
	assert.equal((await pi.type("/todos:2 add x")).message, "Added #1: x");
	assert.deepEqual(sandbox.model.requests, []);
	await pi.run("ok");
	assert.equal(sandbox.model.requests.length, 1);
});

test("[slow] beside plan mode, pi -p names our command, and refuses piped input ahead of that name", async (t) => {
	const { sandbox, pi, requests } = await inProject(t);
	const renamed = await pi(["-e", PLAN_MODE, "/todos run tasks.md"]);
	assert.match(renamed.stderr, /^\/todos was not run.* \/todos:1 instead\.\n$/);
	sandbox.stdin = "Some input\n";
	const piped = await pi(["-e", PLAN_MODE, "/todos:1 run tasks.md"]);
	assert.match(piped.stderr, /piped input.*"\/todos:1 run tasks.md"/);
	assert.deepEqual([renamed.code, piped.code, requests], [1, 1, []]);
});

test("without a UI, a command that Git Bash has made a path of is refused with 1", async (t) => {
	const { send, requests } = await inProject(t);
	for (const line of [
		"C:/Program Files/Git/todos run tasks.md --check 'npm test'",
		"D:/msys64/todos --json",
		"c:\\Users\\a b\\scoop\\git\\todos add fix src/todos now",
	]) {
		const { code, stderr } = await send(line);
		assert.deepEqual([code, stderr.includes("MSYS_NO_PATHCONV=1"), requests], [1, true, []], line);
	}
	for (const line of ["C:/work/todos is a folder", "C:/notes.txt says to type /todos run", "Read C:/work/todos list"])
		assert.deepEqual(await send(line, "ok"), { code: 0, stderr: "" }, line);
});

test("[slow] a real pi -p exits with 1 for such a path", async (t) => {
	const { pi, requests } = await inProject(t);
	assert.deepEqual([(await pi("C:/Program Files/Git/todos run tasks.md")).code, requests], [1, []]);
});
