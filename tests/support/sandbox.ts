import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startModel } from "./model.ts";

export const ROOT = join(import.meta.dirname, "../..");
export const UPSTREAM = join(ROOT, "node_modules/@juicesharp/rpiv-todo");
export const CLI_PATH = "node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js";
export const PI_CLI = join(ROOT, CLI_PATH);

// Pi loads an extension's modules once for each working folder, so a later sandbox takes over an earlier one's path.
const freeHomes = [];

/** A home, a project folder and a scripted model, all gone when `t` ends. */
export async function createSandbox(t, { settings = {}, config } = {}) {
	const home = freeHomes.pop() ?? mkdtempSync(join(tmpdir(), "rpiv-todo-lean-"));
	const model = await startModel();
	const cleanups = [];
	const write = (path, content) => {
		const file = join(home, path);
		mkdirSync(dirname(file), { recursive: true });
		writeFileSync(file, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
		return file;
	};
	const models = [{ id: "scripted", contextWindow: 1_000_000 }];
	write("agent/models.json", {
		providers: { test: { baseUrl: model.url, api: "openai-completions", apiKey: "none", models } },
	});
	write("agent/settings.json", {
		defaultProvider: "test",
		defaultModel: "scripted",
		quietStartup: true,
		compaction: { keepRecentTokens: 1 },
		retry: { baseDelayMs: 1 },
		...settings,
	});
	const writeConfig = (content) => write(".config/rpiv-todo/config.json", content);
	if (config) writeConfig(config);
	t.after(async () => {
		for (const cleanup of cleanups.reverse()) await cleanup();
		model.close();
		rmSync(home, { recursive: true, force: true, maxRetries: 3 });
		freeHomes.push(home);
	});
	const agentDir = join(home, "agent");
	return {
		home,
		agentDir,
		cwd: dirname(write("project/note.txt", "note")),
		model,
		write,
		writeConfig,
		onCleanup: (cleanup) => cleanups.push(cleanup),
		env: {
			HOME: home,
			XDG_CONFIG_HOME: "",
			PI_CODING_AGENT_DIR: agentDir,
			PI_CODING_AGENT_SESSION_DIR: "",
			PI_OFFLINE: "1",
			LANG: "C.UTF-8",
			LC_ALL: "C.UTF-8",
			NO_PROXY: "127.0.0.1",
		},
	};
}

/** Polls until `check` returns something. The deadline only keeps a broken test from hanging. */
export async function until(check, describe = () => String(check)) {
	const deadline = Date.now() + 60_000;
	while (Date.now() < deadline) {
		const result = await check();
		if (result) return result;
		await sleep(50);
	}
	throw new Error(`Gave up waiting for: ${describe()}`);
}

export const readEntries = (file) =>
	readFileSync(file, "utf8")
		.trim()
		.split("\n")
		.map((line) => JSON.parse(line));

export const stateEntries = (entries) => entries.filter((entry) => entry.customType === "rpiv-todo-state");
