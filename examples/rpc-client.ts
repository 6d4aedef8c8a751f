// Sends one prompt to Pi over RPC and prints each frame of the todo overlay.
//   node examples/rpc-client.ts "Plan and fix the failing test" pi [Pi's options]
import { spawn } from "node:child_process";

const [message, command, ...options] = process.argv.slice(2);
if (!command) throw new Error("Usage: rpc-client.ts PROMPT PI_COMMAND [OPTIONS]");

const pi = spawn(command, [...options, "--mode", "rpc"], { stdio: ["pipe", "pipe", "inherit"] });
pi.on("exit", (code) => {
	process.exitCode ||= code ?? 1;
});
pi.stdin.write(`${JSON.stringify({ type: "prompt", message })}\n`);

function handle(line: string): void {
	const event = JSON.parse(line);
	// A frame without lines clears the panel.
	if (event.method === "setWidget" && event.widgetKey === "rpiv-todos" && event.widgetLines) {
		console.log(`${event.widgetLines.join("\n")}\n`);
	}
	if (event.method === "notify") console.log(event.message);
	if (event.success === false || event.type === "extension_error") {
		console.error(event.error);
		process.exitCode = 1;
	}
	// A command such as /todos starts no run, so no agent_settled follows it.
	const startsNoRun = event.type === "response" && event.data?.disposition !== "started";
	if (startsNoRun || event.type === "agent_settled") pi.stdin.end();
}

// Records end at "\n" only. readline would also split at U+2028, which task text may hold.
let partial = "";
for await (const chunk of pi.stdout.setEncoding("utf8")) {
	const lines = (partial + chunk).split("\n");
	partial = lines.pop() ?? "";
	lines.forEach(handle);
}
