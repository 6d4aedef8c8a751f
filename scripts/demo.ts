import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const JOB = "Write a greeting script and test it.";

// Pi's settings, the config file and the job's files all live here, and go when the demo ends.
const home = mkdtempSync(join(tmpdir(), "rpiv-todo-lean-demo-"));
const cwd = join(home, "project");
mkdirSync(cwd);
const env = {
	...process.env,
	HOME: home,
	USERPROFILE: home,
	XDG_CONFIG_HOME: home,
	PI_CODING_AGENT_DIR: join(home, "agent"),
};
const pi = [
	join(root, "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js"),
	...["--offline", "--no-session", "--no-extensions", "--no-context-files", "--model", "demo/scripted"],
	...["-e", root, "-e", join(import.meta.dirname, "demo-model.ts")],
];

const hasTerminal = process.stdin.isTTY && process.stdout.isTTY;
console.log(`The model is scripted.${hasTerminal ? "" : " There is no terminal, so the job plays over RPC."}\n`);
const args = hasTerminal ? [...pi, JOB] : [join(root, "examples/rpc-client.ts"), JOB, process.execPath, ...pi];
const { status } = spawnSync(process.execPath, args, {
	cwd,
	env,
	stdio: [hasTerminal ? "inherit" : "ignore", "inherit", "inherit"],
});
rmSync(home, { recursive: true, force: true });
process.exitCode = status ?? 1;
