import assert from "node:assert/strict";
import { globSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { requestCost } from "../../bench/tokens.ts";
import snapshot from "../fixtures/declaration.json" with { type: "json" };
import { textOf } from "../support/model.ts";
import { createSandbox, ROOT, UPSTREAM } from "../support/sandbox.ts";
import { openSession } from "../support/sdk.ts";

/** The package is a CommonJS bundle that declares itself a module, so it loads only under another name. */
function loadXGrammar(sandbox) {
	const require = createRequire(import.meta.url);
	return require(sandbox.write("xgrammar.cjs", readFileSync(require.resolve("@mlc-ai/web-xgrammar"))));
}

async function firstRequest(sandbox, options) {
	await (await openSession(sandbox, options)).run("ok");
	const { messages, tools } = sandbox.model.requests.at(-1);
	return { system: textOf(messages[0]), tool: tools.find((tool) => tool.function.name === "todo") };
}

test("the declaration goes over the wire as in the snapshot, and the system prompt is bare Pi's", async (t) => {
	const sandbox = await createSandbox(t);
	const { system, tool } = await firstRequest(sandbox);
	assert.equal(JSON.stringify(tool), JSON.stringify(snapshot));
	assert.equal(system, (await firstRequest(sandbox, { extensions: [] })).system);
	assert.doesNotMatch(JSON.stringify(tool), /patternProperties|"const"|anyOf|oneOf|additionalProperties|"type":\[/);
});

test("it keeps upstream's fields, types, enums and required, and adds its own", async (t) => {
	const upstream = (await firstRequest(await createSandbox(t), { extensions: [UPSTREAM] })).tool.function.parameters;
	const { properties, required } = snapshot.function.parameters;
	assert.deepEqual(required, upstream.required);
	const added = Object.keys(properties).filter((name) => !upstream.properties[name]);
	assert.deepEqual(added, ["tasks", "reason", "phase", "before", "next"]);
	upstream.properties.status.enum.push("waiting");
	for (const [name, { description: _prose, patternProperties: _rejected, ...kept }] of Object.entries(
		upstream.properties,
	)) {
		assert.deepEqual(properties[name], kept);
	}
});

test("the minimal schema declares six fields, and never end", async (t) => {
	const { tool } = await firstRequest(await createSandbox(t, { config: { schema: "minimal", endOnAnswer: true } }));
	assert.deepEqual(Object.keys(tool.function.parameters.properties), [
		"action",
		"id",
		"tasks",
		"subject",
		"status",
		"next",
	]);
	assert.doesNotMatch(tool.function.description, /end:|reason/);
});

for (const [schema, budget] of [
	["full", 290],
	["minimal", 175],
]) {
	test(`the ${schema} schema adds at most ${budget} tokens, with endOnAnswer on`, async () => {
		const { tokens } = await requestCost("lean", { config: { schema, endOnAnswer: true } });
		assert.ok(tokens > 100 && tokens <= budget, `${tokens} tokens`);
	});
}

test("a strict decoder can write every example call in the docs, and the tool takes those of the manual", async (t) => {
	const sandbox = await createSandbox(t, { config: { endOnAnswer: true } });
	const { parameters } = (await firstRequest(sandbox)).tool.function;
	const { Grammar, Testings } = loadXGrammar(sandbox);
	const grammar = await Grammar.fromJSONSchema(JSON.stringify(parameters), true, undefined, undefined, true);
	const callsIn = (file) => readFileSync(join(ROOT, file), "utf8").match(/(?<=^|`)\{"action":.*?\}(?=$|`)/gm) ?? [];
	const examples = globSync(["*.md", "docs/*.md"], { cwd: ROOT }).flatMap(callsIn);
	assert.ok(examples.length >= 7);
	for (const example of examples) assert.ok(await Testings.isGrammarAcceptString(grammar, example), example);
	assert.equal(await Testings.isGrammarAcceptString(grammar, '{"action":"update","status":"completed","id":1}'), false);

	const host = await openSession(sandbox);
	const manual = readFileSync(join(ROOT, "docs/tool.md"), "utf8");
	const dialogue = [...manual.matchAll(/^(\{"action":.*)\n((?: {2}.*\n)+)/gm)];
	assert.ok(dialogue.length >= 7);
	for (const [, args, reply] of dialogue) {
		assert.equal((await host.todo(JSON.parse(args))).text, reply.replace(/^ {2}/gm, "").trimEnd());
	}
});

test("permission extensions are told that the tool destroys nothing and stays in the session", async (t) => {
	const { session } = await openSession(await createSandbox(t));
	const { annotations } = session.getAllTools().find(({ name }) => name === "todo");
	assert.deepEqual(annotations, {
		readOnlyHint: false,
		destructiveHint: false,
		idempotentHint: false,
		openWorldHint: false,
	});
});

test("a user's guidance wins", async (t) => {
	const guidance = { description: "My tool", promptSnippet: "My snippet", promptGuidelines: ["My rule"] };
	const { system, tool } = await firstRequest(await createSandbox(t, { config: { guidance } }));
	assert.equal(tool.function.description, "My tool");
	assert.match(system, /- todo: My snippet\n.*- My rule\n/s);
});
