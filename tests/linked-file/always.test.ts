import assert from "node:assert/strict";
import { appendFileSync, readdirSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { countTokens } from "gpt-tokenizer/encoding/o200k_base";
import { finish, textOf, todo, USAGE_LIMIT, work } from "../support/model.ts";
import { promptHeadless } from "../support/project.ts";
import { createSandbox } from "../support/sandbox.ts";
import { onDisk, openSession, reopen } from "../support/sdk.ts";

const BACKLOG = "- [ ] Parse YAML\n- [ ] Print tables\n";

/** A folder in which yesterday's session chose `TODO.md`, and a way to open a new session there. */
async function chosen(t, config) {
	const sandbox = await createSandbox(t, { config });
	const path = sandbox.write("project/TODO.md", BACKLOG);
	const first = await openSession(sandbox);
	assert.match((await first.type("/todos sync --always")).message, /^Every new terminal session .* link TODO.md/);
	const open = (mode = "tui") => onDisk(sandbox, { mode, ui: mode !== "print" && {} });
	return { sandbox, path, first, open };
}
const subjectsIn = (host) => host.tasks().map(({ subject }) => subject);

test("only a new terminal session in that folder links the file, until the choice is forgotten", async (t) => {
	const { sandbox, path, first, open } = await chosen(t);
	const host = await open();
	assert.deepEqual(subjectsIn(host), ["Parse YAML", "Print tables"]);
	for (const mode of ["rpc", "print"]) assert.deepEqual((await open(mode)).entries(), []);
	const clone = dirname(sandbox.write("clone/TODO.md", BACKLOG));
	assert.deepEqual((await openSession({ ...sandbox, cwd: clone }, { mode: "tui" })).entries(), []);

	await host.type("/todos sync off");
	assert.match(host.entries().at(-1).said, /until you type \/todos sync --always off\.$/);
	await host.run("ok");
	assert.doesNotMatch(JSON.stringify(sandbox.model.requests), /YAML/);
	assert.deepEqual(subjectsIn(await reopen(sandbox, host, { mode: "tui" })), []);

	renameSync(path, `${path}.away`);
	const withoutFile = await open();
	assert.deepEqual([withoutFile.entries(), withoutFile.notices], [[], []]);
	renameSync(`${path}.away`, path);
	await first.type("/todos sync --always off");
	assert.deepEqual((await open()).entries(), []);
});

test("the model gets one line, and no task is offered or holds up its answer until one is touched", async (t) => {
	const { sandbox, path, open } = await chosen(t, { remindAfter: 1 });
	const { requests } = sandbox.model;
	const host = await open();
	await host.run([todo({ subject: "Own", status: "in_progress" }), ...work()], ["Done", finish(3, { end: true })]);
	const line = textOf(requests[0].messages.at(-1));
	assert.match(line, /^The user's backlog is TODO.md\. todo list shows its tasks; do them only when asked\.[^\n]*$/);
	assert.ok(countTokens(line) <= 60);
	assert.deepEqual([requests.length, host.texts()[1].split("\n").at(-1)], [2, "All done in this plan"]);

	appendFileSync(path, "- [ ] Read TOML\n");
	await host.run(work(2), "ok");
	await host.session.compact();
	await host.run("ok");
	assert.doesNotMatch(JSON.stringify(requests), /YAML|TOML/);
	assert.match((await host.todo({ action: "list" })).text, /#1 Parse YAML.*#4 Read TOML/s);
	assert.match((await host.todo({ id: 1, status: "done" })).text, /\nNext: #2 Print tables/);
});

test("a session that was only linked is not saved, and report and carry look past it", async (t) => {
	const { sandbox, open } = await chosen(t);
	const night = await open("print");
	sandbox.model.script(USAGE_LIMIT);
	for (const prompt of ["/todos add Left over", "/todos run"]) await promptHeadless(night, prompt);
	await (await open()).run("Only a chat");
	const sessions = () => readdirSync(sandbox.home).filter((name) => name.endsWith(".jsonl"));
	const host = await open();
	await host.type("/todos report");
	assert.match(host.sessionManager.getBranch().at(-1).data.text, /^The last report in this folder is from/);
	assert.equal(sessions().length, 2);
	await host.type("/todos carry");
	assert.deepEqual(subjectsIn(host), ["Parse YAML", "Print tables", "Left over"]);
});
