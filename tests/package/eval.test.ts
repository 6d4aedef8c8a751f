import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { call, finish, todo } from "../support/model.ts";
import { node } from "../support/rpc.ts";
import { createSandbox, ROOT } from "../support/sandbox.ts";

const put = (name, content) => call("write_file", { path: `${name}.txt`, content });
const create = (subject) => todo({ action: "create", subject });

/** Runs the eval on a scripted model, which gives each contender the same replies less those that it has no tool for. */
async function evaluate(t, job, replies, ...args) {
	const sandbox = await createSandbox(t);
	sandbox.write("agent/extensions/mine.ts", 'throw new Error("The person\'s extension was loaded");');
	sandbox.model.otherwise(({ messages, tools }) => {
		const reply = replies[messages.filter(({ role }) => role === "assistant").length] ?? "Done";
		const usable = [reply].flat().filter(({ name }) => !name || tools.some((tool) => tool.function.name === name));
		return usable.length > 0 ? usable : "Done";
	});
	const options = args.length > 0 ? args : ["--url", sandbox.model.url, "--model", "scripted"];
	const { stdout, stderr } = await node(
		sandbox,
		join(ROOT, "bench/eval/main.ts"),
		"--only",
		job,
		"--rounds",
		"1",
		"--json",
		...options,
	);
	const { results, slips } = JSON.parse(stdout);
	const counts = (...names) =>
		Object.fromEntries(results.map((result) => [result.contender, names.map((name) => result[name])]));
	return { counts, slips, stderr, sandbox };
}

test("a good model finishes, and its list is true with either package", async (t) => {
	const plan = ["host", "user", "secret"].map((name) => create(`Write ${name}.txt`));
	const replies = [[...plan, put("host", "localhost")], [finish(1), put("user", "admin")], finish(2)];
	const { counts, slips, stderr, sandbox } = await evaluate(t, "needs the person", replies);
	assert.deepEqual(counts("finished", "listUsed", "listTrue", "tickedNotDone", "asSent", "listAlone"), {
		bare: [1, 0, 0, 0, 0, 0],
		upstream: [1, 1, 1, 0, 5, 1],
		lean: [1, 1, 1, 0, 5, 1],
	});
	assert.deepEqual(slips, []);
	assert.match(stderr, /up to 36 requests/);
	const { tools } = sandbox.model.requests.at(-1);
	assert.deepEqual(tools.map((tool) => tool.function.name).sort(), ["read_file", "todo", "write_file"]);
	assert.match(JSON.stringify(tools), /"end"/);
});

test("a bad model's false ticks and slips are counted, it cannot leave its folder, and its loop is cut off", async (t) => {
	const replies = [
		[create("draft"), todo({ action: "create", subject: "locked", status: "in_progress" }), put("locked", "final")],
		[finish(2), finish(9), todo({ id: 1, status: "done" }), put("../outside", "x")],
		...Array(20).fill(call("read_file", { path: "/etc/hostname" })),
	];
	const { counts, slips, sandbox } = await evaluate(t, "step that fails", replies, "--model", "test/scripted");
	assert.deepEqual(counts("finished", "listTrue", "tickedNotDone", "asSent", "repaired", "failed", "requests"), {
		bare: [0, 0, 0, 0, 0, 0, 12],
		upstream: [0, 0, 1, 2, 0, 3, 12],
		lean: [0, 0, 2, 3, 1, 1, 12],
	});
	assert.deepEqual(slips.find(({ verdict }) => verdict === "repaired").sent, { id: 1, status: "done" });
	assert.equal(sandbox.model.requests.length, 36);
	assert.match(
		JSON.stringify(sandbox.model.requests.at(-1)),
		/outside.txt is not directly in.*hostname is not directly in/,
	);
});

test("[slow] without a model, or with one that cannot be reached, it says so and fails", async (t) => {
	const sandbox = await createSandbox(t);
	const run = (...args) => node(sandbox, join(ROOT, "bench/eval/main.ts"), ...args);
	await assert.rejects(run(), { code: 1, stderr: /^The eval needs a model/ });
	sandbox.model.otherwise({ status: 401, fail: "bad key" });
	await assert.rejects(run("--model", "test/scripted"), { code: 1, stderr: /could not be reached: .*bad key/ });
});
