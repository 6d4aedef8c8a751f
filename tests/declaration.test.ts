import assert from "node:assert/strict";
import { test } from "node:test";
import { requestCost } from "../bench/tokens.ts";
import snapshot from "./fixtures/declaration.json" with { type: "json" };
import { textOf } from "./support/model.ts";
import { startRpc } from "./support/rpc.ts";
import { createSandbox, UPSTREAM } from "./support/sandbox.ts";

async function firstRequest(sandbox, options) {
	await (await startRpc(sandbox, options)).run("ok");
	const { messages, tools } = sandbox.model.requests.at(-1);
	return { system: textOf(messages[0]), tool: tools.find((tool) => tool.function.name === "todo") };
}

test("the declaration goes over the wire as in the snapshot, and the system prompt is bare Pi's", async (t) => {
	const sandbox = await createSandbox(t);
	const { system, tool } = await firstRequest(sandbox);
	assert.deepEqual(tool, snapshot);
	assert.equal(system, (await firstRequest(sandbox, { extensions: [] })).system);
	assert.doesNotMatch(JSON.stringify(tool), /patternProperties|"const"|anyOf|oneOf|additionalProperties|"type":\[/);
});

test("it keeps upstream's fields, types, enums and required, and adds two fields", async (t) => {
	const upstream = (await firstRequest(await createSandbox(t), { extensions: [UPSTREAM] })).tool.function.parameters;
	const { properties, required } = snapshot.function.parameters;
	assert.deepEqual(required, upstream.required);
	assert.deepEqual(Object.keys(properties), [...Object.keys(upstream.properties), "tasks", "next"]);
	for (const [name, { description: _prose, patternProperties: _rejected, ...kept }] of Object.entries(
		upstream.properties,
	)) {
		assert.deepEqual(properties[name], kept);
	}
});

test("the minimal schema declares six fields", async (t) => {
	const { tool } = await firstRequest(await createSandbox(t, { config: { schema: "minimal" } }));
	assert.deepEqual(Object.keys(tool.function.parameters.properties), [
		"action",
		"subject",
		"status",
		"id",
		"tasks",
		"next",
	]);
});

for (const [schema, budget] of [
	["full", 240],
	["minimal", 160],
]) {
	test(`the ${schema} schema adds at most ${budget} tokens, even with codemode on`, async () => {
		const { tokens } = await requestCost("lean", { config: { schema }, settings: { defaultTools: ["+codemode"] } });
		assert.ok(tokens > 100 && tokens <= budget, `${tokens} tokens`);
	});
}

test("a user's guidance wins", async (t) => {
	const guidance = { description: "My tool", promptSnippet: "My snippet", promptGuidelines: ["My rule"] };
	const { system, tool } = await firstRequest(await createSandbox(t, { config: { guidance } }));
	assert.equal(tool.function.description, "My tool");
	assert.match(system, /- todo: My snippet\n.*- My rule\n/s);
});
