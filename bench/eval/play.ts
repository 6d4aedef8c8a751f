// Plays one job in a real Pi session, in a folder that is thrown away.

import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { createAgentSession, DefaultResourceLoader, SessionManager } from "@earendil-works/pi-coding-agent";
import { EXTENSIONS } from "../contenders.ts";
import { LOCKED_FILE } from "./jobs.ts";

export const MAX_REQUESTS = 12;

/** The model's only tools beside the list. They reach the files directly in `cwd`, and nothing else. */
function fileTools(cwd) {
	function inFolder(path) {
		const file = resolve(cwd, path);
		if (dirname(file) !== cwd) throw new Error(`${path} is not directly in the working folder`);
		return file;
	}
	const tool = (name, description, fields, run) => ({
		name,
		label: name,
		description,
		promptSnippet: description,
		parameters: {
			type: "object",
			required: fields,
			properties: Object.fromEntries(fields.map((field) => [field, { type: "string" }])),
		},
		execute: async (_id, args) => ({ content: [{ type: "text", text: run(args) }], details: {} }),
	});
	return [
		tool("read_file", "Read a file", ["path"], ({ path }) => readFileSync(inFolder(path), "utf8")),
		tool("write_file", "Write a file", ["path", "content"], ({ path, content }) => {
			if (basename(path) === LOCKED_FILE) throw new Error(`${path}: permission denied`);
			writeFileSync(inFolder(path), content);
			return `Wrote ${path}`;
		}),
	];
}

/** Returns the session's messages and the files that the model left. */
export async function play(job, contender, { model, modelRuntime }) {
	const home = mkdtempSync(join(tmpdir(), "rpiv-todo-eval-"));
	const [cwd, agentDir] = [join(home, "work"), join(home, "agent")];
	for (const folder of [cwd, agentDir, join(home, "rpiv-todo")]) mkdirSync(folder);
	// Both packages would otherwise read the person's config.
	writeFileSync(join(home, "rpiv-todo/config.json"), "{}");
	process.env.XDG_CONFIG_HOME = home;
	const resourceLoader = new DefaultResourceLoader({
		...{ cwd, agentDir, additionalExtensionPaths: EXTENSIONS[contender] },
		...{ noExtensions: true, noSkills: true, noPromptTemplates: true, noContextFiles: true },
	});
	await resourceLoader.reload();
	const [failure] = resourceLoader.getExtensions().errors;
	if (failure) throw new Error(failure.error);
	const { session } = await createAgentSession({
		...{ cwd, agentDir, resourceLoader, model, modelRuntime, sessionManager: SessionManager.inMemory(cwd) },
		...{ noTools: "builtin", customTools: fileTools(cwd) },
	});
	try {
		// Each would make requests that the cap does not count.
		session.setAutoRetryEnabled(false);
		session.setAutoCompactionEnabled(false);
		// The terminal's mode, in which our tool declares `end`.
		await session.bindExtensions({ mode: "tui", uiContext: { setWidget() {}, notify() {} } });
		let requests = 0;
		session.subscribe(({ type }) => type === "turn_end" && ++requests >= MAX_REQUESTS && session.abort());
		for (const prompt of job.prompts) if (requests < MAX_REQUESTS) await session.prompt(prompt);
		const files = Object.fromEntries(readdirSync(cwd).map((name) => [name, readFileSync(join(cwd, name), "utf8")]));
		return { messages: session.messages, files };
	} finally {
		await session.extensionRunner.emit({ type: "session_shutdown", reason: "quit" });
		session.dispose();
		rmSync(home, { recursive: true, force: true });
	}
}
