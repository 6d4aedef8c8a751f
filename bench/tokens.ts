import { statSync } from "node:fs";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { textOf } from "../tests/support/model.ts";
import { startRpc } from "../tests/support/rpc.ts";
import { EXTENSIONS, inSandbox, planReplies } from "./contenders.ts";

const total = (texts, measure) => texts.reduce((sum, text) => sum + measure(text), 0);
const size = (texts) => ({ tokens: total(texts, countTokens), chars: total(texts, (text) => text.length) });

/** What a contender adds to bare Pi's first request: its messages as text, and its tools as JSON. */
export function requestCost(contender, options = {}) {
	return inSandbox(options, async (sandbox) => {
		const sizes = [];
		for (const extensions of [[], EXTENSIONS[contender]]) {
			await (await startRpc(sandbox, { extensions })).run("ok");
			const { messages, tools } = sandbox.model.requests.at(-1);
			sizes.push(size([...messages.map(textOf), ...tools.map((tool) => JSON.stringify(tool))]));
		}
		const [bare, extended] = sizes;
		return { tokens: extended.tokens - bare.tokens, quarterChars: Math.ceil((extended.chars - bare.chars) / 4) };
	});
}

export function planCost(contender, steps) {
	return inSandbox({}, async (sandbox) => {
		const pi = await startRpc(sandbox, { extensions: EXTENSIONS[contender] });
		await pi.run(...planReplies(contender, steps));
		const completed = pi
			.results()
			.at(-1)
			.details.tasks.filter((task) => task.status === "completed");
		if (completed.length !== steps) throw new Error(`${contender} did not finish the plan`);
		const { messages } = sandbox.model.requests.at(-1);
		const calls = messages.flatMap((message) => message.tool_calls ?? []).map((call) => call.function.arguments);
		const { tokens, chars } = size([...calls, ...messages.filter(({ role }) => role === "tool").map(textOf)]);
		const bytes = statSync(await pi.sessionFile()).size;
		return { calls: calls.length, tokens, quarterChars: Math.ceil(chars / 4), bytes };
	});
}
