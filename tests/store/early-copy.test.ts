import assert from "node:assert/strict";
import { existsSync, globSync, readFileSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { test } from "node:test";
import { inProject } from "../support/project.ts";
import { startRpc } from "../support/rpc.ts";
import { createSandbox } from "../support/sandbox.ts";

const sessionFiles = ({ agentDir }) => globSync(join(agentDir, "sessions/*/*"));
const listed = async (pi) => (await pi.type("/todos")).message.match(/#\d+ \w+/g);

test("[slow] tasks added by pi -p are there for -c, --session and carry, in one session", async (t) => {
	const { sandbox, pi } = await inProject(t);
	assert.deepEqual(await pi("/todos add Plumber"), {
		code: 0,
		stdout: "",
		stderr: "Added #1: Plumber\nThis began a new session. To add to the last one instead, start Pi with -c.\n",
	});
	assert.equal((await pi(["-c", "/todos add Baker"])).stderr, "Added #2: Baker\n");
	const [file, ...others] = sessionFiles(sandbox);
	assert.deepEqual(others, []);
	const id = /_(.*)\.jsonl/.exec(basename(file))[1];
	assert.match((await pi(["--session", id, "go", "/todos"])).stderr, /#1 Plumber.*#2 Baker/s);
	assert.match((await pi("/todos carry")).stderr, /^Added 2 from/);
});

test("[slow] they outlast kill -9 and a reload, and the file that a host was told of exists after a clean exit", async (t) => {
	const sandbox = await createSandbox(t);
	const reloader = sandbox.write(
		"reload.ts",
		'export default (pi) => pi.registerCommand("again", { handler: (_input, ctx) => ctx.reload() });',
	);
	const killed = await startRpc(sandbox, { args: ["-e", reloader] });
	for (const command of ["/todos add A", "/again", "/todos add B", "/todos add C"]) await killed.type(command);
	await killed.stop("SIGKILL");
	const resumed = await startRpc(sandbox, { args: ["-c"] });
	assert.deepEqual(await listed(resumed), ["#1 A", "#2 B", "#3 C"]);
	await resumed.run("ok");
	await resumed.send("new_session");
	await resumed.type("/todos add D");
	const file = await resumed.sessionFile();
	await resumed.stop();
	assert.deepEqual([existsSync(file), sessionFiles(sandbox).length], [true, 2]);
});

test("once Pi has saved the session there is no second copy, even before the reply", async (t) => {
	const sandbox = await createSandbox(t);
	const pi = await startRpc(sandbox);
	await pi.type("/todos add A");
	let during;
	await pi.run(() => {
		during = sessionFiles(sandbox);
		return "ok";
	});
	assert.deepEqual([during, pi.errors()], [[await pi.sessionFile()], []]);
});

test("[slow] a copy that another process has opened stays, with what that one adds", async (t) => {
	const sandbox = await createSandbox(t);
	const first = await startRpc(sandbox);
	await first.type("/todos add A");
	const second = await startRpc(sandbox, { args: ["-c"] });
	await first.run("ok");
	await second.type("/todos add B");
	await second.stop();
	assert.deepEqual(await listed(await startRpc(sandbox, { args: ["-c"] })), ["#1 A", "#2 B"]);
});

test("[slow] a session can be switched to its own copy", async (t) => {
	const sandbox = await createSandbox(t);
	const pi = await startRpc(sandbox);
	await pi.type("/todos add A");
	await pi.send("switch_session", { sessionPath: sessionFiles(sandbox)[0] });
	await pi.run("ok");
	assert.deepEqual([await listed(pi), sessionFiles(sandbox).length], [["#1 A"], 1]);
});

test("[slow] a list that only mirrors its file saves nothing, and neither does --no-session", async (t) => {
	const { sandbox, pi } = await inProject(t);
	const edits = ["sync tasks.md", "done 1", "note 2 Why", "check 2 true", "wait 2 Who", "add C"];
	assert.doesNotMatch((await pi(edits.map((edit) => `/todos ${edit}`))).stderr, /new session/);
	assert.equal((await pi(["--no-session", "/todos add A"])).stderr, "Added #1: A\n");
	assert.deepEqual(sessionFiles(sandbox), []);
	assert.match((await pi(["/todos sync tasks.md", "/todos move 2 top"])).stderr, /new session/);
	assert.equal(sessionFiles(sandbox).length, 1);
});

test("[slow] if the copy cannot be written, the exit code is 1 and the cause is shown", async (t) => {
	const { sandbox, pi } = await inProject(t);
	// Pi's own file may have this name, and the copy's is longer than any that the file system allows.
	const { code, stderr } = await pi(["--session", join(sandbox.home, `${"n".repeat(240)}.jsonl`), "/todos add A"]);
	assert.deepEqual([code, /ENAMETOOLONG/.test(stderr)], [1, true]);
});

test("[slow] a session that is switched to its own path keeps its list, and takes prompts", async (t) => {
	const sandbox = await createSandbox(t);
	const pi = await startRpc(sandbox);
	await pi.type("/todos add A");
	const file = await pi.sessionFile();
	await pi.send("switch_session", { sessionPath: file });
	assert.deepEqual(await listed(pi), ["#1 A"]);
	await pi.run("ok");
	assert.deepEqual([pi.errors(), sessionFiles(sandbox)], [[], [file]]);
	assert.match(readFileSync(file, "utf8"), /"subject":"A".*"text":"ok"/s);
});

test("[slow] after each kill, the path that the host was told of opens the list, and undo goes on where it was", async (t) => {
	const sandbox = await createSandbox(t);
	let pi = await startRpc(sandbox);
	for (const command of ["add A", "add B", "add C", "undo"]) await pi.type(`/todos ${command}`);
	const file = await pi.sessionFile();
	for (const _kill of [1, 2]) {
		await pi.stop("SIGKILL");
		pi = await startRpc(sandbox, { args: ["--session", file] });
		assert.deepEqual([await listed(pi), sessionFiles(sandbox).length], [["#1 A", "#2 B"], 1]);
	}
	await pi.type("/todos undo");
	assert.deepEqual(await listed(pi), ["#1 A"]);
	await pi.stop();
	assert.deepEqual(sessionFiles(sandbox), [file]);
});

test("[slow] a copy in which someone has since talked stays when its list is taken over", async (t) => {
	const sandbox = await createSandbox(t);
	const killed = await startRpc(sandbox);
	await killed.type("/todos add A");
	const file = await killed.sessionFile();
	await killed.stop("SIGKILL");
	const [copy] = sessionFiles(sandbox);
	const continued = await startRpc(sandbox, { args: ["-c"] });
	await continued.run("ok");
	await continued.stop();
	const conversation = readFileSync(copy, "utf8");
	const pi = await startRpc(sandbox, { args: ["--session", file] });
	await pi.type("/todos add B");
	assert.deepEqual([await listed(pi), readFileSync(copy, "utf8")], [["#1 A", "#2 B"], conversation]);
});

test("[slow] a copy with the name that 0.2.0 gave it opens as a session, and a clone of it is saved", async (t) => {
	const sandbox = await createSandbox(t);
	const killed = await startRpc(sandbox);
	await killed.type("/todos add A");
	const { sessionId } = await killed.send("get_state");
	await killed.stop("SIGKILL");
	const [copy] = sessionFiles(sandbox);
	renameSync(copy, join(dirname(copy), `unprompted_${sessionId}.jsonl`));
	const pi = await startRpc(sandbox, { args: ["-c"] });
	await pi.send("clone");
	const clone = await pi.sessionFile();
	await pi.stop("SIGKILL");
	assert.deepEqual(await listed(await startRpc(sandbox, { args: ["--session", clone] })), ["#1 A"]);
	assert.equal(sessionFiles(sandbox).length, 2);
});
