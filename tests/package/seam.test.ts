import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { finish, todo } from "../support/model.ts";
import { startRpc } from "../support/rpc.ts";
import { createSandbox, ROOT } from "../support/sandbox.ts";

test("[slow] without src/runner and the lines of index.ts that name it, the list type-checks and works", async (t) => {
	const sandbox = await createSandbox(t);
	const folder = join(sandbox.home, "list");
	for (const path of ["package.json", "tsconfig.json", "src", "locales"])
		cpSync(join(ROOT, path), join(folder, path), { recursive: true });
	symlinkSync(join(ROOT, "node_modules"), join(folder, "node_modules"));
	rmSync(join(folder, "src/runner"), { recursive: true });
	writeFileSync(join(folder, "index.ts"), readFileSync(join(ROOT, "index.ts"), "utf8").replace(/.*runner.*\n/gi, ""));
	execFileSync(process.execPath, [join(ROOT, "node_modules/typescript/bin/tsc")], { cwd: folder, stdio: "inherit" });

	const file = sandbox.write("project/TODO.md", "- [ ] A\n- [ ] B\n  check: `true`\n- [ ] C\n");
	const pi = await startRpc(sandbox, { extensions: [folder] });
	await pi.type("/todos sync");
	await pi.run([finish(1), finish(2), todo({ subject: "Own" })]);
	assert.equal(pi.results()[1].details.error, "only the user can complete a task whose check was not run: #2");
	await pi.answer("/todos board", /#3 C/, /tick/);
	assert.equal(readFileSync(file, "utf8"), "- [x] A\n- [ ] B\n  check: `true`\n- [x] C\n");
	assert.equal((await pi.type("/todos done 2")).message, "Completed #2 B");
	assert.deepEqual(pi.frames().at(-1), ["● Todos (3/4)", "├─ ✓ A", "├─ ✓ B", "├─ ✓ C", "└─ ○ Own"]);
	assert.doesNotMatch((await pi.type("/todos help")).message, /\brun\b/);
	assert.deepEqual(pi.errors(), []);
});

test("a session that has had no run and no check loads only the runner's first file and its entries' names", async (t) => {
	const sandbox = await createSandbox(t);
	sandbox.write("project/TODO.md", "- [ ] A\n- [ ] B\n");
	const pi = await startRpc(sandbox, { env: { JITI_DEBUG: "1" } });
	const loaded = () => [...new Set(pi.stderr().match(/(?<=src\/runner\/)[\w/-]+\.ts/g))];
	for (const input of ["add Own", "show 1", "sync", "", "done 1"]) await pi.type(`/todos ${input}`);
	await pi.run(finish(2));
	assert.deepEqual(loaded().sort(), ["index.ts", "state/entries.ts"]);
	await pi.type("/todos check 3 true");
	await pi.run(finish(3));
	assert.ok(loaded().includes("hooks.ts"));
});
