import assert from "node:assert/strict";
import { test } from "node:test";
import { finish, write } from "../../support/model.ts";
import { inRepository } from "../../support/project.ts";
import { PI_CLI, ROOT } from "../../support/sandbox.ts";
import { needsTmux, startTerminal } from "../../support/terminal.ts";

test(
	"[slow] at 80×24 a slow check shows its command and its time, and the cards say how it went",
	needsTmux,
	async (t) => {
		const { sandbox, git } = await inRepository(t);
		const terminal = await startTerminal(sandbox, { columns: 80, rows: 24 });
		const seen = Promise.withResolvers();
		const failures = [finish(2), finish(2)];
		sandbox.model.script(
			[write("a"), finish(1)],
			() => seen.promise.then(() => [write("bad"), finish(2)]),
			...failures,
			() => new Promise(() => {}),
		);
		sandbox.write("check", "until test -e ../go; do sleep 0.1; done; test ! -e bad");
		terminal.enter("/todos run tasks.md --commit --check 'sh ../check'");
		await terminal.sees(/todo running for 0m [1-9]\d?s: `sh ..\/check`/);
		sandbox.write("go", "");
		await terminal.sees(/todo ✓ #1 A\n +Commit: \w{7} · passed `sh ..\/check`\n/);
		assert.ok(terminal.screen().includes(git("rev-parse", "--short=7", "HEAD")));
		seen.resolve();
		await terminal.sees(
			/todo ✗ #2 B: the check `sh ..\/check` did not pass.*\n +Moved to git stash todo-2-g\w+ \(1\): bad\n/,
		);
	},
);

test("[slow] a report stays in the transcript, after a later notice and after a resume", needsTmux, async (t) => {
	const { sandbox } = await inRepository(t);
	const terminal = await startTerminal(sandbox);
	sandbox.model.script([write("a"), finish(1), finish(2)]);
	terminal.enter("/todos run tasks.md --commit");
	await terminal.sees(/Run ended: all tasks are done/);
	terminal.enter("/todos show 1");
	await terminal.sees(/Run ended: all tasks are done.*#1 A \(completed\)/s);
	terminal.tmux("respawn-pane", "-k", "-c", sandbox.cwd, process.execPath, PI_CLI, "-e", ROOT, "-c");
	await terminal.loses(/#1 A \(completed\)/);
	await terminal.sees(/todo ✓ #1 A\n +Commit: \w{7}.*Run ended: all tasks are done/s);
});
