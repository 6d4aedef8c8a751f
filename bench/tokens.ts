import { statSync } from "node:fs";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { textOf } from "../tests/support/model.ts";
import { startRpc } from "../tests/support/rpc.ts";
import { EXTENSIONS, inSandbox, planReplies, roundReplies } from "./contenders.ts";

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

/** Requests whose reply held only todo calls, over two rounds of five steps. */
export function requestsSpent(contender) {
	return inSandbox({ config: { endOnAnswer: true } }, async (sandbox) => {
		const pi = await startRpc(sandbox, { extensions: EXTENSIONS[contender] });
		for (const round of [0, 1]) await pi.run(...roundReplies(contender, round, 5));
		const { messages } = await pi.send("get_messages");
		const isIdle = ({ role, content }) => role === "assistant" && content.every(({ name }) => name === "todo");
		// A reply that Pi asked for and the script did not have is a request wasted too.
		const isExtra = ({ role, content }) => role === "assistant" && content[0].text === "ok";
		return {
			requests: sandbox.model.requests.length,
			listAlone: messages.filter((message) => isIdle(message) || isExtra(message)).length,
		};
	});
}
