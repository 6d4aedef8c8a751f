import assert from "node:assert/strict";
import { test } from "node:test";
import { startAnthropic } from "../../support/anthropic.ts";
import { call, finish } from "../../support/model.ts";
import { inProject } from "../../support/project.ts";
import { openSession } from "../../support/sdk.ts";
import { source } from "../../support/source.ts";

/** Runs two tasks, each with a large result, through Pi's own adapter for Anthropic. */
async function runOnClaude(t, model) {
	const settings = { defaultModel: model.id, defaultThinkingLevel: "medium" };
	const { sandbox, send } = await inProject(t, undefined, { config: { trimAfter: 1 }, settings });
	sandbox.write("project/big.txt", "words of a file\n".repeat(250));
	const { url, requests } = await startAnthropic(t, [call("read", { path: "big.txt" }), finish(1), finish(2)]);
	const provider = { baseUrl: url, api: "anthropic-messages", apiKey: "none", models: [{ reasoning: true, ...model }] };
	sandbox.write("agent/models.json", { providers: { test: provider } });
	const { code, stderr } = await send("/todos run tasks.md");
	return { code, stderr, isTrimmed: JSON.stringify(requests.at(-1)).includes("trimmed") };
}

test("behind a gateway that cannot drop thinking blocks, nothing is trimmed, and the start says so", async (t) => {
	const { code, stderr, isTrimmed } = await runOnClaude(t, { id: "anthropic/claude-opus-5" });
	assert.deepEqual([code, isTrimmed], [0, false]);
	assert.match(stderr, /\nRunning the list.* Nothing will be trimmed/);
});

test("where Pi asks for such blocks to be dropped, trimming goes on", async (t) => {
	const { code, stderr, isTrimmed } = await runOnClaude(t, {
		id: "claude-opus-5",
		compat: { supportsMidConvoEffort: true },
	});
	assert.deepEqual([code, isTrimmed, stderr.includes("Nothing will be trimmed")], [0, true, false]);
});

test("the server of these tests does reject a trim, as is seen under the name of an older model", async (t) => {
	const { code, isTrimmed } = await runOnClaude(t, { id: "claude-sonnet-4-5" });
	assert.deepEqual([code, isTrimmed], [1, true]);
});

test("nothing is trimmed for a virtual model, though the model that it last chose would accept that", async (t) => {
	const virtual = (pi) =>
		pi.registerVirtualModel({
			provider: "any",
			id: "best",
			name: "Best",
			route: (_request, ctx) => ({
				model: ctx.modelRegistry.getAll().find(({ id }) => id === "scripted"),
				thinkingLevel: "off",
			}),
		});
	const { sandbox, requests } = await inProject(t, undefined, { config: { trimAfter: 1 } });
	sandbox.write("project/big.txt", "words of a file\n".repeat(250));
	const host = await openSession(sandbox, { factories: [virtual], list: ["A", "B"] });
	await host.session.setModel(sandbox.modelRuntime.getModel("any", "best"));
	sandbox.model.script(call("read", { path: "big.txt" }), finish(1), finish(2));
	assert.match((await host.type("/todos run")).message, /Nothing will be trimmed/);
	await host.session.waitForIdle();
	assert.deepEqual([requests.length, JSON.stringify(requests.at(-1)).includes("trimmed")], [4, false]);
});

const MODELS = [
	["anthropic-messages", "claude-sonnet-4-20250514", true],
	["anthropic-messages", "anthropic/claude-opus-4.6", true],
	["anthropic-messages", "claude-3-5-haiku", true],
	["anthropic-messages", "claude-opus-4-7", false],
	["anthropic-messages", "anthropic/claude-opus-4.10", false],
	["anthropic-messages", "our-default", false],
	["openai-completions", "anthropic/claude-sonnet-5", false],
	["openai-responses", "gpt-6", true],
	["bedrock-converse-stream", "us.anthropic.claude-opus-5", false],
	["bedrock-converse-stream", "us-gov.anthropic.claude-opus-5", false],
	["bedrock-converse-stream", "us.anthropic.claude-opus-6", false],
	["bedrock-converse-stream", "us.anthropic.claude-sonnet-4-7", false],
	["bedrock-converse-stream", "arn:aws:bedrock:us-east-1:1:application-inference-profile/a1b2", false],
	["bedrock-converse-stream", "amazon.nova-pro-v1:0", true],
	["openai-completions", "openrouter/auto", false],
	["openai-completions", "openrouter/pareto-code", false],
	["openai-completions", "auto", false],
	["openai-completions", "typesafe/jev-router", false],
	["openai-completions", "accounts/fireworks/routers/kimi-latest", true],
];

for (const [api, id, isTrimmed] of MODELS) {
	test(`${id} through ${api} is ${isTrimmed ? "" : "not "}trimmed`, async () => {
		assert.equal((await source("runner/run/trim.ts")).acceptsContextEdits({ api, id, name: id }), isTrimmed);
	});
}
