import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

/** Cache marks move from request to request, and are no part of the input. */
function signatureOf(messages) {
	const blocksOf = ({ content }) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
	const text = JSON.stringify(messages.map(blocksOf), (key, value) => (key === "cache_control" ? undefined : value));
	return createHash("sha256").update(text).digest("hex");
}

const hasEditedInput = ({ messages }) =>
	messages.some(({ content }, index) => {
		const thinking = Array.isArray(content) && content.find(({ type }) => type === "thinking");
		return thinking && thinking.signature !== signatureOf(messages.slice(0, index));
	});

function eventsFor(reply, { messages }) {
	const isText = typeof reply === "string";
	const block = isText
		? { type: "text", text: "" }
		: { type: "tool_use", id: `call_${messages.length}`, name: reply.name, input: {} };
	const delta = isText
		? { type: "text_delta", text: reply }
		: { type: "input_json_delta", partial_json: JSON.stringify(reply.args) };
	return [
		{
			type: "message_start",
			message: { id: "message", role: "assistant", content: [], usage: { input_tokens: 10, output_tokens: 0 } },
		},
		{ type: "content_block_start", index: 0, content_block: { type: "thinking", thinking: "" } },
		{ type: "content_block_delta", index: 0, delta: { type: "thinking_delta", thinking: "Let me see." } },
		{ type: "content_block_delta", index: 0, delta: { type: "signature_delta", signature: signatureOf(messages) } },
		{ type: "content_block_stop", index: 0 },
		{ type: "content_block_start", index: 1, content_block: block },
		{ type: "content_block_delta", index: 1, delta },
		{ type: "content_block_stop", index: 1 },
		{ type: "message_delta", delta: { stop_reason: isText ? "end_turn" : "tool_use" }, usage: { output_tokens: 1 } },
		{ type: "message_stop" },
	];
}

/**
 * An Anthropic-style endpoint on loopback, with the rule of Claude's newest models: a thinking block is tied to the
 * input before it, and a request that has edited that input is rejected unless it asks for `drop_block`.
 */
export async function startAnthropic(t, replies) {
	const requests = [];
	const server = createServer(async (request, response) => {
		const body = await json(request);
		requests.push(body);
		if (hasEditedInput(body) && body.thinking?.block_binding?.prefix_mismatch_behavior !== "drop_block") {
			const error = { type: "invalid_request_error", message: "The input before a thinking block was edited" };
			return void response.writeHead(400).end(JSON.stringify({ type: "error", error }));
		}
		const events = eventsFor(replies.shift() ?? "ok", body);
		response.writeHead(200, { "content-type": "text/event-stream" });
		response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
	});
	await once(server.listen(0, "127.0.0.1"), "listening");
	t.after(() => {
		server.closeAllConnections();
		server.close();
	});
	return { url: `http://127.0.0.1:${server.address().port}`, requests };
}
