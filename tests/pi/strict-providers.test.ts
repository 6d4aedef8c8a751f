import assert from "node:assert/strict";
import { test } from "node:test";
import { finish, textOf, USAGE_LIMIT, work } from "../support/model.ts";
import { promptHeadless } from "../support/project.ts";
import { createSandbox } from "../support/sandbox.ts";
import { openSession } from "../support/sdk.ts";

/** A session whose provider has Mistral's rule, and rejects a user message straight after a tool result. */
async function withMistral(t, replies) {
	const sandbox = await createSandbox(t, { settings: { defaultModel: "devstral" } });
	const provider = {
		baseUrl: sandbox.model.url,
		api: "openai-completions",
		apiKey: "none",
		models: [{ id: "devstral" }],
	};
	sandbox.write("agent/models.json", { providers: { test: provider } });
	const rejected = [];
	sandbox.model.otherwise(({ messages }) => {
		if (!messages.some(({ role }, index) => role === "user" && messages[index - 1]?.role === "tool"))
			return replies.shift() ?? "ok";
		rejected.push(messages);
		return { status: 400, fail: "Unexpected role 'user' after role 'tool'" };
	});
	const resultsSent = () =>
		sandbox.model.requests.at(-1).messages.flatMap((message) => (message.role === "tool" ? textOf(message) : []));
	return { host: await openSession(sandbox, { list: ["A"] }), rejected, resultsSent };
}

test("a note in mid-answer travels in the tool result, once, and later requests work", async (t) => {
	const replies = [];
	const { host, rejected, resultsSent } = await withMistral(t, replies);
	replies.push(host.during("add B", work()), work());
	for (const _ of [1, 2]) await host.run();
	assert.deepEqual(
		[rejected, resultsSent()],
		[[], ["note\nThe user edited the todo list:\nadded #2 B (now pending)", "note"]],
	);
});

test("so do a run's loop warning, and its request to go on after a failure", async (t) => {
	const { host, rejected, resultsSent } = await withMistral(t, [...Array(6).fill(work()), USAGE_LIMIT, finish(1)]);
	await promptHeadless(host, "/todos run --wait 0.001");
	assert.deepEqual([rejected, host.tasks()[0].status], [[], "completed"]);
	assert.match(resultsSent()[5], /only repeated earlier calls.*\nThe last request failed/);
});
