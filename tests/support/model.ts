import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const call = (name, args) => ({ name, args });
export const todo = (args) => call("todo", args);

export const finish = (id, more) => todo({ action: "update", id, status: "completed", ...more });
export const bash = (command) => call("bash", { command });
export const write = (path, content = path) => call("write", { path, content });
/** A request that fails, and that Pi does not retry. */
export const USAGE_LIMIT = { status: 400, fail: "usage limit" };

function toDelta(reply, nextCallId) {
	if (typeof reply === "string") return { content: reply };
	const parts = [reply].flat();
	const content = parts.find((part) => typeof part === "string");
	const tool_calls = parts
		.filter((part) => part !== content)
		.map(({ name, args }, index) => ({
			index,
			id: nextCallId(),
			type: "function",
			function: { name, arguments: JSON.stringify(args) },
		}));
	return { content, tool_calls };
}

/**
 * An OpenAI-style endpoint on loopback, so that Pi's own provider code runs and requests are recorded as they go over
 * the wire. A reply is text, a call, an array of calls and text, `{ fail }`, `{ reply, tokens }`, or a function returning one.
 */
export async function startModel() {
	const replies = [];
	const requests = [];
	let callCount = 0;
	let fallback = "ok";
	const server = createServer(async (request, response) => {
		const body = await json(request);
		// Only Pi's summary requests come without tools.
		if (body.tools) requests.push(body);
		let step = body.tools ? (replies.shift() ?? fallback) : "summary";
		while (typeof step === "function") step = await step(body);
		if (step.fail) return void response.writeHead(step.status).end(JSON.stringify({ error: { message: step.fail } }));
		const delta = toDelta(step.reply ?? step, () => `call_${++callCount}`);
		const chunk = {
			choices: [{ index: 0, delta, finish_reason: delta.tool_calls ? "tool_calls" : "stop" }],
			usage: { prompt_tokens: step.tokens ?? 10, completion_tokens: 1 },
		};
		response.writeHead(200, { "content-type": "text/event-stream" });
		response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
	});
	await once(server.listen(0, "127.0.0.1"), "listening");
	return {
		url: `http://127.0.0.1:${server.address().port}/v1`,
		requests,
		script: (...steps) => replies.push(...steps),
		/** Sets the reply for when the script has run out. */
		otherwise(reply) {
			fallback = reply;
		},
		close() {
			server.closeAllConnections();
			server.close();
		},
	};
}

export const textOf = ({ content }) =>
	typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("");

export const work = (count = 1) => Array(count).fill(call("read", { path: "note.txt" }));

const NOTE =
	/^(Open todo tasks|There are no open todo|The user (edited|emptied)|These tasks|The linked file|The todo list|Another extension|Your (last )?todo)/;

/** The messages of a request that this package added. */
export const notesIn = ({ messages }) =>
	messages.flatMap((message) => (message.role === "user" && NOTE.test(textOf(message)) ? textOf(message) : []));

/** What a prompt carries if the model's last answer ended with these tasks in progress. */
export const promptReminder = (tasks) =>
	`Todo reminder: left in progress: ${tasks}. If that is out of date, correct it when you next call tools, never in a message of its own.`;
