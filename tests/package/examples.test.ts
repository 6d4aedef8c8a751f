// What a host's author gets: the installed tarball, with its types and its examples.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, globSync, mkdirSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { finish, todo } from "../support/model.ts";
import { node } from "../support/rpc.ts";
import { createSandbox, PI_CLI, ROOT, until } from "../support/sandbox.ts";

async function hostProject(t) {
	const sandbox = await createSandbox(t);
	const app = dirname(sandbox.write("app/package.json", { type: "module" }));
	const npm = (cwd, ...args) => execFileSync("npm", args, { cwd, encoding: "utf8", stdio: "pipe" });
	const [{ filename, files }] = JSON.parse(npm(ROOT, "pack", "--json", "--pack-destination", sandbox.home));
	npm(app, "install", "--omit=dev", "--legacy-peer-deps", "--prefer-offline", join(sandbox.home, filename));
	const installed = join(app, "node_modules/rpiv-todo-lean");
	cpSync(join(installed, "examples"), app, { recursive: true });
	for (const name of ["@earendil-works/pi-coding-agent", "@types/node"]) {
		mkdirSync(dirname(join(app, "node_modules", name)), { recursive: true });
		symlinkSync(join(ROOT, "node_modules", name), join(app, "node_modules", name));
	}
	return { sandbox, app, installed, shipped: files.map(({ path }) => path) };
}

test("[slow] in a project that has installed the tarball", async (t) => {
	const { sandbox, app, installed, shipped } = await hostProject(t);

	await t.test("every shipped file can be resolved", () => {
		const { resolve } = createRequire(join(app, "package.json"));
		for (const path of shipped) assert.equal(resolve(`rpiv-todo-lean/${path}`), join(installed, path));
	});

	await t.test("the types and the examples compile under strict settings, and a wrong field does not", () => {
		const names = "Answer, CallEvent, ChangedEvent, ResultDetails, StateEntry, Task, TermsEntry, WorkEntry";
		const wrong = "// @ts-expect-error\nexport const status: Task['status'] = 'waiting';";
		sandbox.write("app/types.ts", `import type { ${names} } from "rpiv-todo-lean/host";\n${wrong}\n`);
		const flags = ["--strict", "--noEmit", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
		const tsc = [join(ROOT, "node_modules/typescript/bin/tsc"), ...flags, ...globSync("*.ts", { cwd: app })];
		assert.equal(execFileSync(process.execPath, tsc, { cwd: app, encoding: "utf8" }), "");
	});

	await t.test("the panel lists, ticks and follows a run", async () => {
		sandbox.write("project/TODO.md", "- [ ] A\n- [ ] B\n- [ ] C\n");
		const args = [join(app, "rpc-client.ts"), "/todos sync", process.execPath, PI_CLI, "-e", installed];
		const panel = spawn(process.execPath, args, { cwd: sandbox.cwd, env: { ...process.env, ...sandbox.env } });
		sandbox.onCleanup(() => panel.kill());
		let screen = "";
		panel.stdout.on("data", (chunk) => {
			screen += chunk;
		});
		const sees = (text) =>
			until(
				() => screen.includes(text),
				() => `${text} in ${screen}`,
			);
		await sees("Tasks 0/3\n○ 1 A\n○ 2 B\n○ 3 C\n");
		panel.stdin.write("2\n");
		await sees("Tasks 1/3\n○ 1 A\n✓ 2 B\n");
		const ask = todo({ id: 3, status: "waiting", reason: "which?" });
		sandbox.model.script(finish(1), () => sees("Tasks 2/3 (run: running)").then(() => ask));
		panel.stdin.end("/todos run\n");
		assert.deepEqual(await once(panel, "close"), [0, null]);
		assert.match(screen, /Tasks 2\/3 \(run: stuck\)\n✓ 1 A\n✓ 2 B\n◷ 3 C\n/);
	});

	await t.test("each of many sessions has its own list", async () => {
		const { stdout } = await node(sandbox, join(app, "many-sessions.ts"), "30");
		assert.equal(stdout, Array.from({ length: 30 }, (_, index) => `#1 Job ${index + 1}: pending\n`).join(""));
	});
});
