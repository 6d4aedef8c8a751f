import assert from "node:assert/strict";
import { appendFileSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync } from "node:fs";
import { basename, join } from "node:path";
import { test } from "node:test";
import { createEventBus } from "@earendil-works/pi-coding-agent";
import { lock } from "proper-lockfile";
import { linked } from "../support/linked.ts";
import { finish, todo } from "../support/model.ts";
import { inProject } from "../support/project.ts";
import { startRpc } from "../support/rpc.ts";
import { source } from "../support/source.ts";
import { subjects } from "../support/tasks.ts";

const { withFileTurn } = await source("linked-file/file-turn.ts");
const lockOf = (path) => `${path}.lock`;
const boxes = (names) => names.map((name) => `- [ ] ${name}\n`).join("");

test("[slow] two processes with different TMPDIRs make 200 changes to one file, lose none, and leave nothing beside it", async (t) => {
	const { sandbox, read } = await inProject(t, boxes(subjects(160)));
	const processes = await Promise.all([startRpc(sandbox), startRpc(sandbox, { env: { TMPDIR: sandbox.home } })]);
	for (const pi of processes) await pi.type("/todos sync tasks.md");
	async function work(pi, side) {
		for (let step = 1; step <= 80; step++) {
			assert.match((await pi.type(`/todos done ${side * 80 + step}`)).message, /^Completed/);
			if (step % 4 === 0) assert.match((await pi.type(`/todos add New ${side} ${step}`)).message, /^Added/);
		}
	}
	await Promise.all(processes.map(work));
	const count = (pattern) => new Set(read().match(pattern)).size;
	assert.deepEqual([count(/\[x\] Task \d+/g), count(/\[ \] New \d \d+/g), read().split("\n").length], [160, 40, 201]);
	assert.deepEqual(readdirSync(sandbox.cwd).sort(), ["note.txt", "tasks.md"]);
});

test("[slow] two processes that export to one file keep each other's tasks", async (t) => {
	const { sandbox, read } = await inProject(t, "# Plan\n");
	const processes = await Promise.all([startRpc(sandbox), startRpc(sandbox)]);
	async function work(pi, side) {
		for (const name of subjects(20, `Side ${side}`))
			for (const command of [`add ${name}`, "export tasks.md"]) await pi.type(`/todos ${command}`);
	}
	await Promise.all(processes.map(work));
	assert.equal(new Set(read().match(/Side \d \d+/g)).size, 40);
});

test("a line that an editor appends between our read and our write is kept, and so is the change", async (t) => {
	const eventBus = createEventBus();
	const { host, path, read, states } = await linked(t, "- [ ] A\n", { eventBus });
	await host.run(() => {
		appendFileSync(path, "- [ ] B\n");
		// The call saves that edit first, which is after it has read the file.
		const stop = eventBus.on("rpiv-todo:changed", () => {
			stop();
			appendFileSync(path, "- [ ] C\n");
		});
		return todo({ id: 1, status: "waiting", reason: "why" });
	});
	assert.equal(read(), "- [ ] A *(waiting: why)*\n- [ ] B\n- [ ] C\n");
	assert.deepEqual(states(), ["#1 A: waiting", "#2 B: pending", "#3 C: pending"]);
});

test("a file that never holds still refuses the change", async (t) => {
	const { path, read } = await inProject(t, "one\n");
	const file = { path, source: "tasks.md" };
	function loseRace(turn) {
		const old = read();
		appendFileSync(path, "more\n");
		return turn.write(old, "ours\n");
	}
	await assert.rejects(withFileTurn(file, loseRace), { reason: { code: "fileBusy", source: "tasks.md" } });
	assert.match(read(), /^one\n(more\n)+$/);
});

test("the lock of a killed process is passed over", async (t) => {
	const { path, said, read } = await linked(t, "- [ ] A\n");
	mkdirSync(lockOf(path));
	const lastRenewed = new Date(Date.now() - 4500);
	utimesSync(lockOf(path), lastRenewed, lastRenewed);
	assert.deepEqual([await said("done 1"), read()], ["Completed #1 A", "- [x] A\n"]);
});

test("[slow] a wait that runs out refuses the call, which names the file and changes nothing", async (t) => {
	const { host, path, read, states } = await linked(t, "- [ ] A\n");
	let unlock;
	await host.run(async () => {
		unlock = await lock(path, { stale: 2000 });
		host.session.subscribe(({ type }) => type === "tool_execution_end" && unlock());
		return finish(1);
	}, "ok");
	assert.match(host.texts()[0], /^Error: another program is busy with TODO.md, so nothing was changed/);
	assert.deepEqual([read(), states()], ["- [ ] A\n", ["#1 A: pending"]]);
});

/** Preloaded into Pi, it stores half of the first write to the checklist, and then kills the process. */
const POWER_CUT = `
const fs = require("node:fs");
const { writeSync } = fs;
fs.writeSync = (descriptor, bytes, offset, length, position) => {
	if (position === undefined || !bytes.includes?.("waiting")) return writeSync(descriptor, bytes, offset, length, position);
	writeSync(descriptor, bytes, offset, length >> 1, position);
	process.kill(process.pid, "SIGKILL");
};
require("node:module").syncBuiltinESMExports();`;

test("[slow] a write that is cut off leaves the old text in a copy, which each later session names", async (t) => {
	const text = boxes(subjects(5));
	const { sandbox, pi, read, path } = await inProject(t, text);
	const copies = () => readdirSync(join(sandbox.agentDir, "rpiv-todo-lean"));
	sandbox.env.NODE_OPTIONS = `--require ${sandbox.write("power-cut.cjs", POWER_CUT)}`;
	assert.equal((await pi(["/todos sync tasks.md", "/todos wait 1 why"])).code, "SIGKILL");
	delete sandbox.env.NODE_OPTIONS;
	rmSync(lockOf(path), { recursive: true });
	assert.doesNotMatch(read(), /Task 3/);

	const { stderr } = await pi(["/todos sync tasks.md", "/todos add Later"]);
	const named = [...stderr.matchAll(/earlier text is in (\S+)\. /g)].map(([, copy]) => readFileSync(copy, "utf8"));
	assert.deepEqual([named, copies().length], [[text], 1]);
});

test("a write needs neither its safety copy nor a lock that cannot be taken", async (t) => {
	const { sandbox, path, said, read } = await linked(t, "- [ ] A\n- [ ] B\n");
	sandbox.write("agent/rpiv-todo-lean", "not a folder");
	// Root may write any folder, but nobody can remove this as a stale lock.
	utimesSync(sandbox.write(`project/${basename(lockOf(path))}`, "a file"), 0, 0);
	for (const input of ["done 1", "wait 2"]) await said(input);
	assert.equal(read(), "- [x] A\n- [ ] B *(waiting)*\n");
});

test("what writes nothing goes on while another process has the lock", async (t) => {
	const { path, said, edit, states } = await linked(t, "- [ ] A\n- [ ] B\n");
	const unlock = await lock(path);
	edit("[ ] B", "[x] B");
	await said("start 1");
	await unlock();
	assert.deepEqual(states(), ["#1 A: in_progress", "#2 B: completed"]);
});
