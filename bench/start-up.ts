import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { todo } from "../tests/support/model.ts";
import { startRpc } from "../tests/support/rpc.ts";
import { until } from "../tests/support/sandbox.ts";
import { EXTENSIONS, inSandbox, planOf } from "./contenders.ts";

/** A session as upstream saves it, with a 20-task result in every tenth entry. Each result changes the list. */
function sessionFile(cwd, entries) {
	const timestamp = new Date(0).toISOString();
	const tasks = planOf(20).map((subject, index) => ({ id: index + 1, subject, status: "pending" }));
	const usage = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0, totalTokens: 2, cost: { total: 0 } };
	const assistant = { role: "assistant", api: "openai-completions", provider: "test", model: "scripted", usage };
	const content = [{ type: "text", text: "Some words of a conversation." }];
	const messageAt = (index) => {
		const toolCall = {
			type: "toolCall",
			id: `call_${Math.floor(index / 10)}`,
			name: "todo",
			arguments: { action: "list" },
		};
		const id = (Math.floor(index / 10) % 20) + 1;
		const started = tasks.with(id - 1, { ...tasks[id - 1], status: "in_progress" });
		const details = { action: "update", params: { id, status: "in_progress" }, tasks: started, nextId: 21 };
		if (index % 10 === 7) return { ...assistant, content: [toolCall], stopReason: "toolUse" };
		if (index % 10 === 8) return { role: "toolResult", toolName: "todo", toolCallId: toolCall.id, content, details };
		return index % 2 ? { ...assistant, content, stopReason: "stop" } : { role: "user", content };
	};
	const lines = Array.from({ length: entries }, (_, index) => {
		const message = { ...messageAt(index), timestamp: 0 };
		return { type: "message", id: `e${index}`, parentId: index ? `e${index - 1}` : null, timestamp, message };
	});
	return [{ type: "session", version: 3, id: "bench", timestamp, cwd }, ...lines]
		.map((line) => `${JSON.stringify(line)}\n`)
		.join("");
}

const resuming = (sandbox, entries) =>
	entries ? ["--session", sandbox.write("session.jsonl", sessionFile(sandbox.cwd, entries))] : [];

/** Milliseconds from spawning Pi to its first answer, which comes after session_start. */
export function startTime(contender, { entries = 0, env } = {}) {
	return inSandbox({}, async (sandbox) => {
		const args = resuming(sandbox, entries);
		const began = performance.now();
		const pi = await startRpc(sandbox, { extensions: EXTENSIONS[contender], args, env });
		const elapsed = performance.now() - began;
		if (entries && contender === "lean" && pi.frames().length !== 1) throw new Error("The resumed list was not drawn");
		return elapsed;
	});
}

/** Milliseconds from spawning Pi on a saved session to its answer to a bare `/todos`. Bare Pi is asked for its state. */
export function firstListTime(extensions) {
	return inSandbox({}, async (sandbox) => {
		const args = resuming(sandbox, 2000);
		const began = performance.now();
		const pi = await startRpc(sandbox, { extensions, args });
		const answer = await (extensions.length > 0 ? pi.type("/todos") : pi.send("get_state"));
		if (extensions.length > 0 && !answer.message.includes("#20")) throw new Error("The list was not shown");
		return performance.now() - began;
	});
}

const BEFORE = `export default (pi) => {
	globalThis.began = performance.now();
	pi.on("session_start", () => { globalThis.began = performance.now(); });
};`;
const AFTER = `export default (pi) => {
	const loading = performance.now() - globalThis.began;
	pi.on("session_start", () => console.error(loading + performance.now() - globalThis.began));
};`;

/** Milliseconds in a contender's load and session_start, as extensions on either side of it see them. */
export function ownStartTime(extensions, { entries = 0, env, config } = {}) {
	return inSandbox({ config }, async (sandbox) => {
		const timers = [sandbox.write("before.js", BEFORE), ...extensions, sandbox.write("after.js", AFTER)];
		const pi = await startRpc(sandbox, { extensions: timers, args: resuming(sandbox, entries), env });
		return Number(await until(pi.stderr));
	});
}

/** Milliseconds from the model's first reply to the end of its todo call. */
export function firstCallTime(extensions, replyMs) {
	return inSandbox({}, async (sandbox) => {
		const pi = await startRpc(sandbox, { extensions });
		const ended = once(pi.stream, "tool_execution_end").then(() => performance.now());
		let replied;
		await pi.run(async () => {
			await sleep(replyMs);
			replied = performance.now();
			return todo({ action: "create", subject: "Ship" });
		});
		return (await ended) - replied;
	});
}
