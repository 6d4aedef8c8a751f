import assert from "node:assert/strict";
import { appendFileSync, globSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { call, finish, write } from "../support/model.ts";
import { inProject } from "../support/project.ts";
import { needsTmux, startTerminal } from "../support/terminal.ts";

test(
	"[slow] a backlog lives through three days, with hand edits, a pull and a switch of branch",
	needsTmux,
	async (t) => {
		const project = await inProject(t, "# Backlog\n\n- [ ] Parse JSON\n- [ ] Print tables\n");
		const { sandbox, git, read, path } = project;
		project.initGit();
		git("clone", ".", "../colleague");
		git("branch", "old");
		const terminal = await startTerminal(sandbox, { columns: 80, rows: 24 });
		const savedSessions = () =>
			globSync(join(sandbox.agentDir, "sessions/*/*")).map((file) => readFileSync(file, "utf8"));
		async function enter(text, pattern, ...replies) {
			sandbox.model.script(...replies);
			terminal.enter(text);
			await terminal.sees(pattern);
		}
		async function nextDay(pattern) {
			terminal.enter("/quit");
			await terminal.exits();
			terminal.tmux("respawn-pane");
			await terminal.sees(pattern);
		}

		await enter("/todos sync --always tasks.md", /Every new terminal session/);
		const addYaml = call("edit", {
			path: "tasks.md",
			edits: [{ oldText: "tables\n", newText: "tables\n- [ ] Parse YAML\n" }],
		});
		await enter("add YAML support to my backlog", /Added it.*Todos \(0\/3\)/s, addYaml, "Added it");
		git("commit", "-am", "YAML");

		await nextDay(/Todos \(0\/3\)/);
		await enter("do the first", /Did it.*Todos \(1\/3\)/s, [write("json.js"), finish(1)], "Did it");
		const saved = savedSessions();
		// An editor empties the file, and then saves by renaming another.
		const text = read().replace("[ ] Print", "[x] Print");
		writeFileSync(path, "");
		await sleep(1000);
		renameSync(sandbox.write("project/swap", text), path);
		await terminal.sees(/Todos \(2\/3\)/);
		assert.doesNotMatch(terminal.screen(), /Warning/);
		git("commit", "-am", "Ticks");
		git("-C", "../colleague", "pull");
		appendFileSync(join(sandbox.home, "colleague/tasks.md"), "- [ ] Lint\n  check: `make lint`\n");
		git("-C", "../colleague", "commit", "-am", "Lint");
		git("pull", "../colleague", "main");
		await terminal.sees(/#4 `make lint`.*Todos \(2\/4\)/s);
		assert.deepEqual(savedSessions(), saved);
		await enter("/todos undo", /Nothing was undone/);

		await nextDay(/Todos \(2\/4\)/);
		git("switch", "old");
		await terminal.sees(/Todos \(0\/2\)/);
		git("switch", "main");
		await enter("/todos done 3", /Todos \(3\/4\)/);
		assert.equal(
			read(),
			"# Backlog\n\n- [x] Parse JSON\n- [x] Print tables\n- [x] Parse YAML\n- [ ] Lint\n  check: `make lint`\n",
		);
		assert.equal(git("status", "--porcelain"), " M tasks.md\n?? json.js");
	},
);
