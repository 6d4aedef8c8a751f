import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { call, todo } from "../support/model.ts";
import { node, startRpc } from "../support/rpc.ts";
import { createSandbox, PI_CLI, ROOT, UPSTREAM } from "../support/sandbox.ts";

test("print mode writes only the answer to stdout, and what /todos says to stderr", async (t) => {
	const sandbox = await createSandbox(t, { config: "{" });
	sandbox.model.script(todo({ subject: "A" }), "All planned");
	const { stdout, stderr } = await node(
		sandbox,
		PI_CLI,
		"-e",
		ROOT,
		"-p",
		"/todos add B",
		"/todos",
		"/todos board",
		"go",
	);
	assert.equal(stdout, "All planned\n");
	assert.match(
		stderr,
		/^Cannot read .*config\.json.*\nAdded #1: B\nThis began a new session.*\n(1 pending\n── Pending ──\n {2}○ #1 B\n){2}$/,
	);
	assert.equal(sandbox.model.requests[1].messages.at(-1).content, "Created #2: A (pending)");
});

test("[slow] JSON mode writes only JSON", async (t) => {
	const sandbox = await createSandbox(t);
	sandbox.model.script(todo({ subject: "A" }));
	const { stdout, stderr } = await node(sandbox, PI_CLI, "-e", ROOT, "--mode", "json", "go", "/todos");
	const events = stdout
		.trim()
		.split("\n")
		.map((line) => JSON.parse(line));
	assert.equal(events.find((event) => event.type === "tool_execution_end").result.details.tasks[0].subject, "A");
	assert.equal(stderr, "1 pending\n── Pending ──\n  ○ #1 A\n");
});

test("[slow] it works with --no-builtin-tools, beside another extension's tool and widget", async (t) => {
	const sandbox = await createSandbox(t);
	const neighbour = sandbox.write(
		"neighbour.ts",
		`export default (pi) => pi.registerTool({
			name: "weather", description: "", parameters: { type: "object" },
			async execute(_id, _args, _signal, _onUpdate, ctx) {
				ctx.ui.setWidget("weather", ["sunny"]);
				return { content: [{ type: "text", text: "sunny" }], details: { error: "not ours to flag" } };
			},
		});`,
	);
	const pi = await startRpc(sandbox, { extensions: [neighbour, ROOT], args: ["--no-builtin-tools"] });
	await pi.run([call("weather", {}), todo({ subject: "A" })]);
	assert.deepEqual(
		sandbox.model.requests[0].tools.map((tool) => tool.function.name),
		["weather", "todo"],
	);
	assert.deepEqual([pi.frames("weather"), pi.frames()], [[["sunny"]], [["● Todos (0/1)", "└─ ○ A"]]]);
	assert.ok(!pi.events.some((event) => event.isError));
});

test("[slow] beside stand-alone rpiv-todo, Pi stops with the message that the README quotes", async (t) => {
	await assert.rejects(
		startRpc(await createSandbox(t), { extensions: [UPSTREAM, ROOT] }),
		/Tool "todo" conflicts with/,
	);
});

test("[slow] without a terminal the demo plays over RPC, and leaves the user's home alone", async (t) => {
	const sandbox = await createSandbox(t, { config: { maxWidgetLines: 3 } });
	const files = () => readdirSync(sandbox.home, { recursive: true });
	const before = files();
	const { stdout } = await node(sandbox, join(ROOT, "scripts/demo.ts"));
	assert.match(stdout, /^The model is scripted/);
	assert.deepEqual(stdout.match(/\d\/5/g), ["0/5", "1/5", "2/5", "3/5", "4/5"]);
	assert.match(stdout, /✓ 4 Run the test\n◷ 5 Publish\n/);
	assert.deepEqual(files(), before);
});

test("[slow] under --tools, a tool that another extension turned off stays off", async (t) => {
	const sandbox = await createSandbox(t, { config: { endOnAnswer: true } });
	const planMode = sandbox.write(
		"plan-mode.ts",
		'export default (pi) => pi.on("session_start", () => pi.setActiveTools(["read", "todo"]));',
	);
	await (await startRpc(sandbox, { extensions: [planMode, ROOT], args: ["--tools", "read,bash,todo"] })).run("ok");
	const [read, ours, ...others] = sandbox.model.requests[0].tools.map((tool) => tool.function);
	assert.deepEqual([read.name, "end" in ours.parameters.properties, others], ["read", true, []]);
});
