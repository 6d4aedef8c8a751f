import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { call, notesIn, textOf, todo } from "../support/model.ts";
import { node, startRpc } from "../support/rpc.ts";
import { CLI_PATH, createSandbox, ROOT } from "../support/sandbox.ts";
import { needsTmux, startTerminal } from "../support/terminal.ts";

const cli = join(import.meta.dirname, "oldest-pi", CLI_PATH);

test("on Pi 1.3.0 a plan is made, steered, compacted and resumed over RPC", async (t) => {
	const sandbox = await createSandbox(t, { settings: { defaultTools: ["+codemode"] }, config: { schema: "minimal" } });
	const pi = await startRpc(sandbox, { cli });
	const lastRequest = () => sandbox.model.requests.at(-1).messages.map(textOf).join("\n");
	await pi.todo({ tasks: "['A', {'subject': 'B', 'owner': 'me'}]", status: "in_progress" });
	assert.deepEqual(pi.frames(), [["● Todos (0/2)", "├─ ◐ A", "└─ ○ B"]]);
	const refused = await pi.todo({ id: 1, status: "failed" });
	assert.deepEqual([refused.isError, refused.details.tasks[1].owner], [true, "me"]);

	await pi.run(call("codemode", { code: 'return (await tools.todo({ subject: "C" })).tasks.length + " tasks"' }));
	assert.match(lastRequest(), /3 tasks/);
	await pi.type("/todos rm 2");
	await pi.send("compact");
	await pi.run("ok");
	assert.match(
		lastRequest(),
		/removed #2 B \(now deleted\)\nRemoved tasks are no longer wanted.*\nOpen todo tasks:\n\[in_progress\] #1 A\n#3 C/,
	);

	const resumed = await startRpc(sandbox, { cli, args: ["--session", await pi.sessionFile()] });
	assert.deepEqual(resumed.frames(), [["● Todos (0/2)", "├─ ◐ A", "└─ ○ C"]]);
	assert.deepEqual([...pi.errors(), ...resumed.errors()], []);
});

test("on Pi 1.3.0 the terminal shows the card, the overlay and the board", needsTmux, async (t) => {
	const sandbox = await createSandbox(t);
	sandbox.model.script(todo({ subject: "A" }));
	const terminal = await startTerminal(sandbox, { command: [process.execPath, cli, "-e", ROOT, "go"] });
	await terminal.sees(/todo \+ ○ #1 A.*└─ ○ #1 A/s);
	terminal.enter("/todos toggle");
	await terminal.sees(/to expand/);
	terminal.press("M-l");
	await terminal.sees(/› ○ #1 A/);
	terminal.press("e");
	await terminal.sees(/#1: A/);
	terminal.press("B", "Enter");
	await terminal.sees(/Renamed #1: AB/);
});

test("on Pi 1.3.0 a list is imported and run, and an edit in mid-run reaches the model", async (t) => {
	const sandbox = await createSandbox(t);
	sandbox.write("project/TODO.md", "- [ ] A\n");
	const pi = await startRpc(sandbox, { cli });
	await pi.type("/todos import");
	const addAndFinish = () => pi.type("/todos add B").then(() => todo({ id: 1, status: "done" }));
	await pi.start("/todos run", addAndFinish, "stop", todo({ id: 2, status: "done" }), "done");
	assert.deepEqual(
		sandbox.model.requests.map((request) => notesIn(request).length),
		[0, 1, 1, 1],
	);
	assert.deepEqual([pi.notices().at(-1).message.split("\n")[0], pi.errors()], ["Run ended: all tasks are done.", []]);
});

test("on Pi 1.3.0 a file is run with a check, output is trimmed, and the exit code is true", async (t) => {
	const sandbox = await createSandbox(t, { config: { trimAfter: 1 } });
	const path = sandbox.write("project/TODO.md", "- [ ] A\n- [ ] B\n");
	sandbox.write("project/long.txt", "words\n".repeat(500));
	sandbox.model.script(
		call("read", { path: "long.txt" }),
		todo({ id: 1, status: "done" }),
		todo({ id: 2, status: "waiting" }),
	);
	const { code, stderr } = await node(sandbox, cli, "-e", ROOT, "-p", "/todos run TODO.md --check true").catch(
		(failure) => failure,
	);
	assert.deepEqual([code, readFileSync(path, "utf8")], [2, "- [x] A\n- [ ] B *(waiting)*\n"], stderr);
	assert.match(stderr, /1 of 2 done, 1 checked.*were trimmed/s);
	const results = sandbox.model.requests.at(-1).messages.filter(({ role }) => role === "tool");
	assert.deepEqual(
		results.map((result) => /trimmed/.test(textOf(result))),
		[true, false, false],
	);
});
