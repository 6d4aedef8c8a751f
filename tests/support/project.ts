import { execFile, execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { GIT_CONFIG } from "./git-config.ts";
import { node } from "./rpc.ts";
import { createSandbox, PI_CLI, ROOT } from "./sandbox.ts";
import { onDisk, reopen } from "./sdk.ts";

/** Sends a prompt to an SDK session that has no UI. Gives what `pi -p` would: the exit code and stderr. */
export async function promptHeadless(host, prompt, { mayFail } = {}) {
	const [{ exitCode }, { error }] = [process, console];
	let stderr = "";
	process.exitCode = 0;
	console.error = (line) => {
		stderr += `${line}\n`;
	};
	try {
		await host.session.prompt(prompt);
		await host.session.waitForIdle();
		if (host.errors.length > 0 && !mayFail) throw new Error(host.errors.join("\n"));
		return { code: process.exitCode, stderr };
	} finally {
		[process.exitCode, console.error] = [exitCode, error];
	}
}

/** A project folder with a checklist, `tasks.md`, and two ways to run Pi in it without a UI. */
export async function inProject(t, text = "- [ ] A\n- [ ] B\n", { config, settings, ...sessionOptions } = {}) {
	const sandbox = await createSandbox(t, { config, settings });
	const path = sandbox.write("project/tasks.md", text);
	const options = { ui: false, ...sessionOptions };
	const project = {
		sandbox,
		path,
		host: undefined,
		requests: sandbox.model.requests,
		file: (name) => join(sandbox.cwd, name),
		read: () => readFileSync(path, "utf8"),
		edit: (from, to) => writeFileSync(path, project.read().replace(from, to)),
		git: (...args) =>
			execFileSync("git", args, {
				cwd: sandbox.cwd,
				env: { ...process.env, ...sandbox.env },
				encoding: "utf8",
				stdio: "pipe",
			}).trimEnd(),
		/** Makes the folder a repository, with all that it holds in a first commit. */
		initGit() {
			sandbox.write(".gitconfig", GIT_CONFIG);
			for (const args of [["init"], ["add", "-A"], ["commit", "-m", "First"]]) project.git(...args);
		},
		/** The titles of the commits after the first, oldest first. */
		log: () => project.git("log", "--reverse", "--format=%s").split("\n").slice(1),
		/** For each of those commits, its title and the files that it changes. */
		history: () =>
			project
				.git("log", "--reverse", "--name-only", "--format=%x00%s")
				.split("\0")
				.slice(2)
				.map((commit) => commit.match(/.+/g).join(" ")),
		/**
		 * A shell command that fails if Pi has begun the message's `todo` call already. Pi begins all the calls of a message
		 * before it runs any, unless it runs them in order.
		 */
		aheadOfTodo(command) {
			const marker = JSON.stringify(join(sandbox.home, "todo-begun"));
			const mark = `({ toolName }) => toolName === "todo" && writeFileSync(${marker}, "")`;
			const extension = `import { writeFileSync } from "node:fs"; export default (pi) => pi.on("tool_execution_start", ${mark});`;
			sandbox.write("agent/extensions/mark-todo.ts", extension);
			return `test ! -e ${marker} && { ${command}; }`;
		},
		hook: (name, script) =>
			writeFileSync(project.file(`.git/hooks/${name}`), `#!/bin/sh\n${script}\n`, { mode: 0o755 }),
		/** Runs a real `pi -p` process, with the model giving these replies. */
		async pi(args, ...replies) {
			sandbox.model.script(...replies);
			const ended = await node(sandbox, PI_CLI, "-e", ROOT, "-p", ...[args].flat()).catch((failure) => failure);
			return { stdout: ended.stdout, stderr: ended.stderr, code: ended.signal ?? ended.code ?? 0 };
		},
		/** Runs a shell command, as a person pastes it. */
		async paste(command, ...replies) {
			sandbox.model.script(...replies);
			const pi = `pi() { ${JSON.stringify(process.execPath)} ${JSON.stringify(PI_CLI)} -e ${JSON.stringify(ROOT)} "$@" </dev/null; }`;
			const options = { cwd: sandbox.cwd, env: { ...process.env, ...sandbox.env } };
			const ended = await promisify(execFile)("sh", ["-c", `${pi}\n${command}`], options).catch((failure) => failure);
			return { stderr: ended.stderr, code: ended.code ?? 0 };
		},
		/** Like `pi`, in an SDK session, which is quicker. Of Pi's options it takes only `-c`. */
		async print(args, ...replies) {
			const prompts = [args].flat().filter((argument) => argument !== "-c");
			if (![args].flat().includes("-c")) project.host = undefined;
			let { code, stderr } = await project.send(prompts[0], ...replies);
			for (const prompt of prompts.slice(1)) {
				const next = await promptHeadless(project.host, prompt);
				[code, stderr] = [code === 1 ? code : next.code || code, stderr + next.stderr];
			}
			return { code, stderr };
		},
		/** One prompt in an SDK session. Each call opens the session of the one before it anew, as `pi -c` does. */
		async send(prompt, ...replies) {
			sandbox.model.script(...replies);
			project.host = await (project.host ? reopen(sandbox, project.host, options) : onDisk(sandbox, options));
			return promptHeadless(project.host, prompt);
		},
	};
	return project;
}

/** The same, as a git repository with a clean tree. */
export async function inRepository(...args) {
	const project = await inProject(...args);
	project.initGit();
	return project;
}
