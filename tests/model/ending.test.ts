import assert from "node:assert/strict";
import { test } from "node:test";
import { todo, work } from "../support/model.ts";
import { node, startRpc } from "../support/rpc.ts";
import { createSandbox, PI_CLI, ROOT } from "../support/sandbox.ts";
import { openSession } from "../support/sdk.ts";

const config = { endOnAnswer: true };
const LAST = todo({ action: "update", id: 1, status: "completed", end: true });
const offersEnd = ({ tools }) => {
	const { description, parameters } = tools.find((tool) => tool.function.name === "todo").function;
	assert.equal(description.includes("end:true"), "end" in parameters.properties);
	return "end" in parameters.properties;
};

test("the last update goes with the answer, costs no request, and the session goes on", async (t) => {
	const sandbox = await createSandbox(t, { config });
	const pi = await startRpc(sandbox);
	await pi.run(todo({ tasks: ["A", { subject: "B", status: "waiting" }] }), ["Here it is", LAST]);
	const { requests } = sandbox.model;
	assert.equal(requests.length, 2);
	assert.equal(pi.events.findLast(({ type }) => type === "tool_execution_end").result.terminate, true);
	await pi.run("ok");
	assert.deepEqual(
		requests[2].messages.slice(-2).map(({ role }) => role),
		["tool", "user"],
	);
	assert.ok(offersEnd(requests[0]));
	for (const { tools } of requests) assert.deepEqual(tools, requests[0].tools);
});

for (const place of [0, 1, 2]) {
	test(`end on call ${place + 1} of a message's three ends the run`, async (t) => {
		const sandbox = await createSandbox(t, { config });
		const host = await openSession(sandbox, { list: ["A", "B", "C"] });
		const calls = [1, 2, 3].map((id, index) => todo({ id, status: "completed", end: index === place }));
		await host.run(["Done", ...calls]);
		assert.equal(sandbox.model.requests.length, 1);
	});
}

const GOES_ON = {
	"no call asks to end": () => ["Done", todo({ id: 1, status: "completed" })],
	"an earlier call fails": () => ["Done", todo({ id: 9 }), LAST],
	"a later call fails": () => ["Done", LAST, todo({ id: 9 })],
	"a later call adds work": () => ["Done", LAST, todo({ subject: "More" })],
	"the message has no text": () => [" ", LAST],
	"the call fails": () => ["Done", todo({ id: 9, status: "completed", end: true })],
	"a task is left": () => ["Done", todo({ id: 1, status: "in_progress", end: true })],
	"another tool is called too": () => ["Done", LAST, ...work()],
	"a note is due": (host) => host.during("note 1 and also this", ["Done", LAST]),
};
for (const [why, replyOf] of Object.entries(GOES_ON)) {
	test(`the run goes on if ${why}`, async (t) => {
		const sandbox = await createSandbox(t, { config });
		const host = await openSession(sandbox, { list: ["A"] });
		await host.run(replyOf(host));
		assert.equal(sandbox.model.requests.length, 2);
	});
}

for (const model of [{ id: "devstral-small" }, { id: "other", compat: { requiresAssistantAfterToolResult: true } }]) {
	test(`the run goes on with the model ${JSON.stringify(model)}`, async (t) => {
		const sandbox = await createSandbox(t, { config, settings: { defaultModel: model.id } });
		const provider = { baseUrl: sandbox.model.url, api: "openai-completions", apiKey: "none", models: [model] };
		sandbox.write("agent/models.json", { providers: { test: provider } });
		await (await openSession(sandbox, { list: ["A"] })).run(["Done", LAST]);
		assert.deepEqual(
			sandbox.model.requests.map((request) => request.model),
			[model.id, model.id],
		);
	});
}

test("the run goes on with Bedrock", async (t) => {
	const sandbox = await createSandbox(t, { config, settings: { defaultProvider: "my-bedrock" } });
	const provider = {
		baseUrl: sandbox.model.url,
		api: "openai-completions",
		apiKey: "none",
		models: [{ id: "scripted" }],
	};
	sandbox.write("agent/models.json", { providers: { "my-bedrock": provider } });
	await (await openSession(sandbox, { list: ["A"] })).run(["Done", LAST]);
	assert.equal(sandbox.model.requests.length, 2);
});

for (const [mode, endOnAnswer, isOn] of [
	["tui", undefined, true],
	["tui", false, false],
	["rpc", undefined, false],
]) {
	test(`in ${mode} mode with endOnAnswer ${endOnAnswer}, end is ${isOn ? "" : "neither "}offered ${isOn ? "and" : "nor"} honoured`, async (t) => {
		const sandbox = await createSandbox(t, { config: { endOnAnswer } });
		await (await openSession(sandbox, { mode, list: ["A"] })).run(["Done", LAST]);
		assert.deepEqual(sandbox.model.requests.map(offersEnd), isOn ? [true] : [false, false]);
	});
}

for (const flags of [["-p"], ["--mode", "json"]]) {
	test(`[slow] pi ${flags.join(" ")} never ends on a call, and so prints the answer`, async (t) => {
		const sandbox = await createSandbox(t, { config });
		sandbox.model.script(["Done", LAST], "The answer");
		const { stdout } = await node(sandbox, PI_CLI, "-e", ROOT, ...flags, "/todos add A", "go");
		assert.match(stdout, /The answer/);
		assert.deepEqual(sandbox.model.requests.map(offersEnd), [false, false]);
	});
}
