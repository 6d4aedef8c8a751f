import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { call, textOf, todo } from "../../support/model.ts";
import { createSandbox } from "../../support/sandbox.ts";
import { onDisk, reopen } from "../../support/sdk.ts";

const read = (name) => call("read", { path: `${name}.txt` });
const finish = (id, next) => todo({ action: "update", id, status: "completed", next });
const FILLER = "words of a file\n".repeat(250);

/** The files that a request shows, with "trimmed" for each that was. Every call must still have its result. */
function shown({ messages }) {
	const results = messages.filter(({ role }) => role === "tool");
	assert.deepEqual(
		results.map((result) => result.tool_call_id),
		messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id)),
	);
	return results.flatMap(
		(result) => /^FILE (\w+)/.exec(textOf(result))?.[1] ?? /trimmed/.exec(textOf(result))?.[0] ?? [],
	);
}

async function project(t, { trimAfter = 1500, settings, factories } = {}) {
	const sandbox = await createSandbox(t, { config: { trimAfter }, settings });
	for (const name of "abcdef") sandbox.write(`project/${name}.txt`, `FILE ${name}\n${FILLER}`);
	sandbox.write("project/small.txt", "FILE small");
	sandbox.write("project/TODO.md", `FILE checklist\n${FILLER}\n- [ ] One\n- [ ] Two\n- [ ] Three\n- [ ] Four\n`);
	const host = await onDisk(sandbox, { factories });
	const { requests } = sandbox.model;
	async function run(...replies) {
		sandbox.model.script(...replies, host.during("run off", "stop"));
		await host.type("/todos run TODO.md");
		await host.session.waitForIdle();
		assert.deepEqual(host.errors, []);
		return requests.map(shown);
	}
	return { sandbox, host, run, last: () => shown(requests.at(-1)) };
}

test("output is trimmed when a task has finished and enough has gathered, and the session keeps it", async (t) => {
	const { host, run } = await project(t);
	const contexts = await run(read("a"), finish(1, 2), read("b"), [finish(2, 3), read("c")], read("d"));
	assert.deepEqual(contexts, [
		[],
		["a"],
		["a"],
		["a", "b"],
		["trimmed", "trimmed", "c"],
		["trimmed", "trimmed", "c", "d"],
	]);
	assert.match(host.notices.at(-1).message, /\nAbout 19\d\d tokens .* were trimmed/);
	assert.equal(readFileSync(host.session.sessionFile, "utf8").match(/FILE [ab]\b/g).length, 2);
	assert.deepEqual(
		host.results("read").map(({ content }) => content[0].text.split("\n")[0]),
		["FILE a", "FILE b", "FILE c", "FILE d"],
	);
});

test("what came before the run, small results, the linked file and an unfinished task's output stay", async (t) => {
	const { host, run } = await project(t, { trimAfter: 1 });
	await host.run(read("a"), "ok");
	const start = (id) => todo({ id, status: "in_progress" });
	const contexts = await run(
		...[start(1), [read("b"), read("small"), call("read", { path: "./TODO.md" })], start(2), read("c"), finish(1)],
		...[todo({ id: 2, status: "waiting", next: 3 }), read("d"), finish(3)],
	);
	assert.deepEqual(contexts.at(-1), ["a", "trimmed", "small", "checklist", "c", "trimmed"]);
});

test("what the model had to fetch again keeps its newest copy", async (t) => {
	const { run } = await project(t, { trimAfter: 1 });
	const again = call("read", { path: "./a.txt" });
	const contexts = await run(read("a"), finish(1), [again, read("b")], finish(2), read("a"), finish(3));
	assert.deepEqual(
		[contexts[2], contexts[4], contexts[6]],
		[["trimmed"], ["trimmed", "a", "trimmed"], ["trimmed", "trimmed", "trimmed", "a"]],
	);
});

test("nothing is trimmed with trimAfter 0, outside a run, or after the last task", async (t) => {
	const never = await project(t, { trimAfter: 0 });
	assert.deepEqual((await never.run(read("a"), read("b"), finish(1))).at(-1), ["a", "b"]);
	const { host, run, last } = await project(t, { trimAfter: 1 });
	await host.type("/todos sync");
	await host.run(read("a"), finish(1), finish(2), finish(3), "ok");
	await run(read("b"), finish(4));
	assert.deepEqual(last(), ["a", "b"]);
	assert.doesNotMatch(host.notices.map(({ message }) => message).join(), /trimmed/);
});

test("a trim outlasts a resume, and /tree to before it brings the output back", async (t) => {
	const { sandbox, host, run, last } = await project(t, { trimAfter: 1 });
	await run(read("a"), finish(1), read("b"));
	const later = await reopen(sandbox, host);
	await later.run("ok");
	assert.deepEqual(last(), ["trimmed", "b"]);
	await later.session.navigateTree(
		later.sessionManager.getBranch().find(({ message }) => message?.toolName === "read").id,
	);
	await later.run("ok");
	assert.deepEqual(last(), ["a"]);
});

test("a compaction in mid-run leaves nothing to count twice, and trimming goes on after it", async (t) => {
	const { host, run } = await project(t, { trimAfter: 1, settings: { compaction: { keepRecentTokens: 5 } } });
	const contexts = await run(
		read("a"),
		read("b"),
		{ reply: read("small"), tokens: 999_000 },
		read("c"),
		finish(1),
		read("d"),
	);
	assert.ok(host.sessionManager.getBranch().some(({ type }) => type === "compaction"));
	const edits = host.sessionManager.getBranch().filter(({ type }) => type === "context_edit");
	assert.deepEqual(contexts.at(-1).slice(-2), ["trimmed", "d"]);
	assert.equal(edits.length, contexts.at(-1).filter((name) => name === "trimmed").length);
	assert.ok(edits.length < 3);
});

test("a skill, a file that an open task names, and another extension's result stay", async (t) => {
	const parameters = { type: "object", properties: {} };
	const execute = async () => ({ content: [{ type: "text", text: `FILE report\n${FILLER}` }] });
	const subAgent = (pi) => pi.registerTool({ name: "ask", label: "Ask", description: "Asks", parameters, execute });
	const { sandbox, run } = await project(t, { trimAfter: 1, factories: [subAgent] });
	sandbox.write("project/skills/lint/SKILL.md", `FILE skill\n${FILLER}`);
	sandbox.write("project/TODO.md", "- [ ] One\n- [ ] Mend `src/b.txt`\n- [ ] Three\n  As in c.txt.\n- [ ] Four\n");
	const calls = [
		read("a"),
		read("b"),
		call("bash", { command: "cat c.txt" }),
		call("read", { path: "skills/lint/SKILL.md" }),
		call("ask", {}),
	];
	const contexts = await run(calls, finish(1), finish(2), finish(3));
	assert.deepEqual(contexts.slice(2), [
		["trimmed", "b", "c", "skill", "report"],
		["trimmed", "trimmed", "c", "skill", "report"],
		["trimmed", "trimmed", "trimmed", "skill", "report"],
	]);
});
