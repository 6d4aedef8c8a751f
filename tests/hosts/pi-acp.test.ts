import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { todo } from "../support/model.ts";
import { createSandbox, PI_CLI, ROOT, until } from "../support/sandbox.ts";

const ADAPTER = join(import.meta.dirname, "pi-acp/node_modules/pi-acp/dist/index.js");

/** The chat text that an ACP editor gets for one prompt. */
async function chatText(sandbox) {
	const pi = sandbox.write("pi.sh", `#!/bin/sh\nexec "${process.execPath}" "${PI_CLI}" "$@"\n`);
	chmodSync(pi, 0o755);
	// Offline, because the adapter asks npm for Pi's newest version.
	const env = { ...process.env, ...sandbox.env, PI_ACP_PI_COMMAND: pi, npm_config_offline: "true" };
	const adapter = spawn(process.execPath, [ADAPTER], {
		cwd: sandbox.cwd,
		env,
		stdio: ["pipe", "pipe", "inherit"],
		detached: true,
	});
	sandbox.onCleanup(() => process.kill(-adapter.pid, "SIGKILL"));
	const messages = [];
	createInterface(adapter.stdout).on("line", (line) => messages.push(JSON.parse(line)));
	async function request(method, params) {
		adapter.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: method, method, params })}\n`);
		const { result, error } = await until(() => messages.find(({ id }) => id === method));
		assert.equal(error, undefined);
		return result;
	}

	await request("initialize", { protocolVersion: 1, clientCapabilities: {} });
	const { sessionId } = await request("session/new", { cwd: sandbox.cwd, mcpServers: [] });
	await request("session/prompt", { sessionId, prompt: [{ type: "text", text: "go" }] });
	const updates = messages.flatMap(({ params }) => params?.update ?? []);
	return updates
		.flatMap(({ sessionUpdate, content }) => (sessionUpdate === "agent_message_chunk" ? content.text : []))
		.join("");
}

for (const announce of [true, false]) {
	test(`through pi-acp the checklist is ${announce ? "chat text with" : "invisible without"} announce`, async (t) => {
		const sandbox = await createSandbox(t, { settings: { extensions: [ROOT] }, config: { announce } });
		sandbox.model.script(
			todo({ tasks: ["A", "B"], status: "in_progress" }),
			todo({ id: 1, status: "done" }),
			"Finished",
		);
		const notices =
			"\n\n● Todos (0/2)\n\n- [ ] A *(in progress)*\n- [ ] B\n\n\n\n● Todos (1/2)\n\n- [x] A\n- [ ] B\n\n";
		assert.equal(await chatText(sandbox), `${announce ? notices : ""}Finished`);
	});
}
