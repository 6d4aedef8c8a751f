// A task panel for Pi over RPC. It sends a first message, and draws the list whenever that changes, in a run too.
// Then type a task's number to tick it, or anything else to send it, such as `/todos run`. End with Ctrl+D.
//   node rpc-client.ts "/todos sync" pi [Pi's options]
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";
import type { Answer, State } from "rpiv-todo-lean/host";

const [firstMessage, command, ...options] = process.argv.slice(2);
if (!command) throw new Error("Usage: rpc-client.ts MESSAGE PI_COMMAND [OPTIONS]");

const SIGNS: Record<State, string> = { pending: "○", in_progress: "◐", waiting: "◷", completed: "✓", deleted: "✗" };
const pi = spawn(command, [...options, "--mode", "rpc"], { stdio: ["pipe", "pipe", "inherit"] });
pi.on("exit", (code) => process.exit(process.exitCode || (code ?? 1)));

let unanswered = 0;
let isModelAtWork = false;
let isRunOn = false;
let isInputOver = false;
let lastPanel = "";

const write = (record: object) => pi.stdin.write(`${JSON.stringify(record)}\n`);

function send(message: string): void {
	unanswered++;
	write({ type: "prompt", message, streamingBehavior: "steer" });
}

const askForList = () => send("/todos --json=panel");

function draw({ tasks, plan, run }: Answer): void {
	isRunOn = run?.running === true;
	const shown = tasks.filter(({ id }) => plan.includes(id));
	const done = shown.filter(({ state }) => state === "completed").length;
	const runState = isRunOn ? "running" : run?.outcome?.reason;
	// Task text is as it was sent, and must not steer the terminal.
	const rows = shown.map(({ id, state, subject }) => `${SIGNS[state]} ${id} ${subject.replace(/[\p{Cc}\s]+/gu, " ")}`);
	const panel = [`Tasks ${done}/${shown.length}${runState ? ` (run: ${runState})` : ""}`, ...rows, ""].join("\n");
	if (shown.length > 0 && panel !== lastPanel) console.log(panel);
	lastPanel = panel;
}

/** Closing Pi's stdin would abort its work, so that waits until there is none. */
function quitIfDone(): void {
	if (isInputOver && unanswered === 0 && !isModelAtWork && !isRunOn) pi.stdin.end();
}

function handle(line: string): void {
	const event = JSON.parse(line);
	if (event.method === "notify" && event.message.startsWith('{"id":"panel"')) draw(JSON.parse(event.message));
	else if (event.method === "notify") console.log(event.message);
	if (event.method === "select") write({ type: "extension_ui_response", id: event.id, cancelled: true });
	if (event.type === "entry_appended" && event.entry.customType?.startsWith("rpiv-todo-")) askForList();
	if (event.type === "response") unanswered--;
	if (event.data?.disposition === "started" || event.type === "agent_start") isModelAtWork = true;
	if (event.type === "agent_settled") isModelAtWork = false;
	if (event.success === false || event.type === "extension_error") {
		console.error(event.error);
		process.exitCode = 1;
	}
	quitIfDone();
}

// Records end at "\n" only. readline would also split at U+2028, which task text may hold.
let partial = "";
pi.stdout.setEncoding("utf8").on("data", (chunk: string) => {
	const lines = (partial + chunk).split("\n");
	partial = lines.pop() ?? "";
	lines.forEach(handle);
});

askForList();
send(firstMessage);
for await (const line of createInterface(process.stdin)) send(/^\d+$/.test(line) ? `/todos done ${line}` : line);
isInputOver = true;
quitIfDone();
