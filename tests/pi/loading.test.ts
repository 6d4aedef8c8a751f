import assert from "node:assert/strict";
import { cpSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { todo } from "../support/model.ts";
import { startRpc } from "../support/rpc.ts";
import { createSandbox, ROOT, readEntries, stateEntries, until } from "../support/sandbox.ts";

// jiti then names on stderr each file that it loads.
const env = { JITI_DEBUG: "1" };
const upstreamFiles = (pi) => [...new Set(pi.stderr().match(/(?<=@juicesharp\/)[\w/-]+\.ts/g))];

/** An install of the test's own, which it may damage. */
function copyInstall(sandbox) {
	const folder = join(sandbox.home, "install");
	for (const path of ["package.json", "index.ts", "src", "locales", "node_modules/@juicesharp", "node_modules/jiti"]) {
		cpSync(join(ROOT, path), join(folder, path), { recursive: true });
	}
	return { extensions: [folder], upstream: (file) => join(folder, "node_modules/@juicesharp/rpiv-todo", file) };
}

test("an empty session loads only upstream's schema, and the rest while the model is replying", async (t) => {
	const pi = await startRpc(await createSandbox(t), { env });
	await until(() => upstreamFiles(pi).length > 0);
	assert.deepEqual(upstreamFiles(pi), ["rpiv-todo/tool/types.ts"]);
	assert.doesNotMatch(pi.stderr(), /src\/(list|ui|commands)\//);
	await pi.run(() => until(() => upstreamFiles(pi).includes("rpiv-todo/todo.ts")).then(() => "ok"));
	assert.ok(!upstreamFiles(pi).includes("rpiv-todo/index.ts"));
});

for (const file of ["state/selectors.ts", "state/invariants.ts"]) {
	test(`[slow] a load that fails for want of ${file} is reported, and works after a reload once the file is back`, async (t) => {
		const sandbox = await createSandbox(t);
		const { extensions, upstream } = copyInstall(sandbox);
		renameSync(upstream(file), upstream("away"));
		const reloader = sandbox.write(
			"reload.ts",
			'export default (pi) => pi.registerCommand("again", { handler: (_, ctx) => ctx.reload() });',
		);
		const pi = await startRpc(sandbox, { extensions: [...extensions, reloader] });
		const failed = await pi.todo({ subject: "A" });
		assert.ok(failed.isError);
		assert.match(failed.content[0].text, /could not load; run \/reload.*Cannot find module/);
		assert.deepEqual(failed.details.tasks, []);
		await pi.type("/todos");
		assert.match(pi.errors().at(-1), /could not load/);

		renameSync(upstream("away"), upstream(file));
		await pi.type("/again");
		await pi.run(todo({ subject: "A" }), todo({ id: 1, status: "done" }));
		assert.deepEqual(pi.frames().at(-1), ["○ Todos (1/1)", "└─ ✓ A"]);
		assert.match((await pi.type("/todos")).message, /✓ #1 A/);
	});
}

test("[slow] an upstream that has its own prepareArguments goes first, from the very first call", async (t) => {
	const sandbox = await createSandbox(t);
	const { extensions, upstream } = copyInstall(sandbox);
	const hook = "name: TOOL_NAME, prepareArguments: ({ headline }) => ({ subject: headline }),";
	writeFileSync(upstream("todo.ts"), readFileSync(upstream("todo.ts"), "utf8").replace("name: TOOL_NAME,", hook));
	const pi = await startRpc(sandbox, { extensions });
	assert.equal((await pi.todo({ headline: "A" })).content[0].text, "Created #1: A (pending)");
});

test("[slow] a later upstream, which saves its own entries and knows another language, works as it is", async (t) => {
	const sandbox = await createSandbox(t);
	const { extensions, upstream } = copyInstall(sandbox);
	function patch(file, from, to) {
		const source = readFileSync(upstream(file), "utf8");
		assert.ok(source.includes(from));
		writeFileSync(upstream(file), source.replace(from, to));
	}
	patch("todo.ts", "return buildToolResult(", 'pi.appendEntry("rpiv-todo-state", result.state); $&');
	patch("../rpiv-i18n/i18n.ts", '{ code: "de"', '{ code: "ja", label: "日本語" }, $&');
	const pi = await startRpc(sandbox, { extensions, env: { LANG: "ja_JP.UTF-8" } });
	assert.equal((await pi.todo({ tasks: ["A", "B"] })).content[0].text, "Created #1-#2");
	assert.equal(stateEntries(readEntries(await pi.sessionFile())).length, 1);
	assert.equal((await pi.type("/todos done 1")).message, "Completed #1 A");
});

test("[slow] without a config file, the libraries that read one stay unloaded", async (t) => {
	const sandbox = await createSandbox(t);
	// The copy has none of them, so loading one would be reported.
	const pi = await startRpc(sandbox, copyInstall(sandbox));
	await pi.todo({ subject: "A" });
	assert.deepEqual([pi.notices(), pi.errors(), pi.frames().length], [[], [], 1]);
	sandbox.writeConfig({});
	assert.match((await pi.type("/todos toggle")).message, /Cannot find module 'jsonc-parser'/);
});

test("[slow] a resumed list is shown without the tool, the subcommands or the runner, and no file is loaded twice", async (t) => {
	const sandbox = await createSandbox(t, { config: { collapseKey: "alt+t" } });
	const first = await startRpc(sandbox);
	await first.todo({ tasks: ["A", "B"] });
	await first.start("/todos run --only 1", todo({ id: 1, status: "done" }));
	const pi = await startRpc(sandbox, { env, args: ["--session", await first.sessionFile()] });
	const loaded = () => pi.stderr().match(/(?<=\[transpile\].* )\S+\.ts/g);
	assert.match((await pi.type("/todos")).message, /#2 B/);
	assert.doesNotMatch(loaded().join(), /src\/(commands|model\/repair|runner\/(git|run))\//);
	await pi.start("/todos run", todo({ id: 2, status: "done" }));
	assert.ok(loaded().some((file) => file.endsWith("runner/runner.ts")));
	assert.deepEqual(loaded(), [...new Set(loaded())]);
});
