import assert from "node:assert/strict";
import { test } from "node:test";
import { finish, textOf, USAGE_LIMIT, work } from "../../support/model.ts";
import { inProject } from "../../support/project.ts";
import { createSandbox, until } from "../../support/sandbox.ts";
import { openSession } from "../../support/sdk.ts";
import { source } from "../../support/source.ts";

test("[slow] --wait outlasts a usage limit, and says why it pauses", async (t) => {
	const { pi } = await inProject(t);
	const replies = [USAGE_LIMIT, finish(1), USAGE_LIMIT, USAGE_LIMIT, finish(2), "The answer"];
	const { code, stdout, stderr } = await pi("/todos run tasks.md --wait 0.05", ...replies);
	assert.deepEqual([code, stdout], [0, "The answer\n"]);
	assert.equal(stderr.match(/^The request failed: .*usage limit.* · Trying again in /gm).length, 3);
});

test("a limit that outlasts --wait ends the run with 1", async (t) => {
	const { sandbox, send } = await inProject(t);
	sandbox.model.otherwise(USAGE_LIMIT);
	const { code, stderr } = await send("/todos run tasks.md --wait 0.01");
	assert.deepEqual([code, /Trying again.*Run ended: the model's request failed/s.test(stderr)], [1, true]);
});

test("--wait does not wait after a refusal of the key", async (t) => {
	const { send, requests } = await inProject(t);
	const { code, stderr } = await send("/todos run tasks.md --wait 0.05", { status: 401, fail: "Wrong key" });
	assert.deepEqual([code, stderr.includes("Trying again"), requests.length], [1, false, 1]);
});

const IS_KEY_REFUSED = {
	'401 {"type":"error","error":{"type":"authentication_error","message":"invalid x-api-key"}}': true,
	"OpenAI API error (401): Incorrect API key provided": true,
	'{"error":{"code":400,"details":[{"reason":"API_KEY_INVALID"}]}}': true,
	"No API key for provider: anthropic": true,
	"Provider is not configured: anthropic": true,
	"API key auth failed for provider openai": true,
	'OAuth refresh failed for anthropic: 400 {"error":"invalid_grant"}': true,
	"OAuth refresh failed for google: your session has expired, sign in again": true,
	"OAuth refresh failed for anthropic: fetch failed": false,
	"400 You have reached your usage limit": false,
	"403 The quota of this API key is used up": false,
	"429 Try again in 401 seconds (401)": false,
	"4010 tokens are over the limit": false,
};
test("only a refusal of the key is taken for one", async () => {
	const { isKeyRefused } = await source("runner/run/retries.ts");
	for (const [error, expected] of Object.entries(IS_KEY_REFUSED)) assert.equal(isKeyRefused(error), expected, error);
});

test("each pause is longer than the last, and the last try is at the deadline", async (t) => {
	const retries = (await source("runner/run/retries.ts")).createRetries();
	t.mock.timers.enable({ apis: ["Date"] });
	const minutes = [];
	for (let ms = retries.planPause(12); ms !== undefined; ms = retries.planPause(12)) {
		minutes.push(ms / 60_000);
		t.mock.timers.tick(ms);
	}
	retries.onSuccess();
	assert.deepEqual([minutes, retries.planPause(12)], [[1, 2, 3, 4, 2], 60_000]);
});

const NO_FURTHER_REQUEST = /^The user asks you to work through/;
/** For each ending: an option, what the person does, and the last message that the model is then sent. */
const INTERRUPTIONS = {
	"it was aborted": ["", (host) => host.session.abort(), NO_FURTHER_REQUEST],
	"you turned it off": ["", (host) => host.type("/todos run off"), NO_FURTHER_REQUEST],
	"its time (--minutes) is up": ["--minutes 0.03", () => {}, NO_FURTHER_REQUEST],
	"you sent a prompt": ["", (host) => host.session.prompt("Hello", { streamingBehavior: "steer" }), /^Hello$/],
};

for (const [why, [option, interrupt, lastMessage]] of Object.entries(INTERRUPTIONS)) {
	test(`a pause ends at once if ${why}`, { timeout: 50_000 }, async (t) => {
		const sandbox = await createSandbox(t);
		const host = await openSession(sandbox, { list: ["A"] });
		const { requests } = sandbox.model;
		sandbox.model.script(USAGE_LIMIT);
		await host.type(`/todos run --wait 600 ${option}`);
		await until(() => host.notices.at(-1).message.endsWith("Trying again in 1m 0s."));
		await interrupt(host);
		await host.session.waitForIdle();
		assert.ok(host.notices.at(-1).message.startsWith(`Run ended: ${why}`), host.notices.at(-1).message);
		assert.match(textOf(requests.at(-1).messages.at(-1)), lastMessage);
		assert.deepEqual(host.errors, []);
	});
}

test("--wait still covers the requests after a prompt", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, { list: ["A"] });
	const hint = () => host.session.prompt("Hello", { streamingBehavior: "steer" }).then(() => work());
	sandbox.model.script(hint, USAGE_LIMIT, finish(1));
	await host.type("/todos run --wait 0.01");
	await host.session.waitForIdle();
	assert.match(host.notices.at(-1).message, /^Run ended: all tasks are done/);
});

test("an overflow that Pi cannot compact ends the run with that cause, and is not waited for", async (t) => {
	const refuseSummary = (pi) => pi.on("session_before_compact", () => ({ cancel: true }));
	const { sandbox, send, requests } = await inProject(t, undefined, { factories: [refuseSummary] });
	sandbox.model.otherwise({ status: 400, fail: "prompt is too long: 9 tokens > 8 maximum" });
	const { code, stderr } = await send("/todos run tasks.md --wait 0.05", work());
	assert.deepEqual([code, requests.length], [1, 2]);
	assert.match(stderr, /Run ended: the model's context is full.*prompt is too long/);
});
