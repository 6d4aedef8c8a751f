import { execFile, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { promisify } from "node:util";
import { todo } from "./model.ts";
import { PI_CLI, ROOT } from "./sandbox.ts";

/** A `pi --mode rpc` process, ready for commands. Any stdout line that is not JSON fails the test. */
export async function startRpc(sandbox, { extensions = [ROOT], args = [], env = {}, cli = PI_CLI } = {}) {
	const child = spawn(
		process.execPath,
		[cli, "--mode", "rpc", ...extensions.flatMap((path) => ["-e", path]), ...args],
		{
			cwd: sandbox.cwd,
			env: { ...process.env, ...sandbox.env, ...env },
		},
	);
	const events = [];
	const stream = new EventEmitter();
	let stderr = "";
	let partial = "";
	let requestCount = 0;
	const closed = once(child, "close");
	child.stdin.on("error", () => {});
	child.stderr.on("data", (chunk) => {
		stderr += chunk;
	});
	child.stdout.setEncoding("utf8").on("data", (chunk) => {
		const lines = (partial + chunk).split("\n");
		partial = lines.pop();
		for (const line of lines) {
			const event = JSON.parse(line);
			events.push(event);
			stream.emit(event.type === "response" ? `response ${event.id}` : event.type, event);
		}
	});
	const next = async (name) => {
		const [event] = await Promise.race([once(stream, name), closed.then(() => [])]);
		if (!event) throw new Error(`Pi exited: ${stderr}`);
		return event;
	};
	const stop = (signal) => {
		if (signal) child.kill(signal);
		else child.stdin.end();
		return closed;
	};
	sandbox.onCleanup(() => stop("SIGKILL"));

	const pi = {
		events,
		stream,
		stop,
		stderr: () => stderr,
		errors: () => events.filter((event) => event.type === "extension_error").map((event) => event.error),
		notices: () => events.filter((event) => event.method === "notify"),
		frames: (key = "rpiv-todos") => events.filter((event) => event.widgetKey === key).map((event) => event.widgetLines),
		results: () =>
			events.filter((event) => event.type === "message_end" && event.message.toolName === "todo").map((e) => e.message),
		async send(type, fields = {}) {
			const id = String(++requestCount);
			child.stdin.write(`${JSON.stringify({ id, type, ...fields })}\n`);
			const response = await next(`response ${id}`);
			if (!response.success) throw new Error(response.error);
			return response.data;
		},
		/** Prompts, with the model giving these replies, and waits until the run has settled. */
		run: (...replies) => pi.start("go", ...replies),
		async todo(args) {
			await pi.run(todo(args));
			return pi.results().at(-1);
		},
		/** Types a command and returns the notice that it caused, if any. */
		async type(message) {
			const seen = pi.notices().length;
			await pi.send("prompt", { message });
			return pi.notices().slice(seen).at(-1);
		},
		/** Answers dialogs in turn: a pattern picks an option, a string is typed, and undefined cancels. */
		async answer(command, ...answers) {
			const dialogs = [];
			function respond(request) {
				if (!["select", "input", "editor"].includes(request.method)) return;
				dialogs.push(request);
				const step = answers.shift();
				Promise.resolve(typeof step === "function" ? step() : step).then((answer) => {
					const value = answer instanceof RegExp ? request.options.find((option) => answer.test(option)) : answer;
					const response = value === undefined ? { cancelled: true } : { value };
					child.stdin.write(`${JSON.stringify({ type: "extension_ui_response", id: request.id, ...response })}\n`);
				});
			}
			stream.on("extension_ui_request", respond);
			await (typeof command === "function" ? command() : pi.send("prompt", { message: command }));
			stream.off("extension_ui_request", respond);
			return dialogs;
		},
		/** Sends any message that starts a run, and waits until that has settled. */
		async start(message, ...replies) {
			sandbox.model.script(...replies);
			await Promise.all([next("agent_settled"), pi.send("prompt", { message })]);
		},
		sessionFile: async () => (await pi.send("get_state")).sessionFile,
	};
	await pi.send("get_state");
	return pi;
}

/** Runs Node to its end in the sandbox, as for `pi -p`, with `sandbox.stdin` piped in. */
export function node(sandbox, ...args) {
	const running = promisify(execFile)(process.execPath, args, {
		cwd: sandbox.cwd,
		env: { ...process.env, ...sandbox.env },
	});
	running.child.stdin.end(sandbox.stdin);
	return running;
}
