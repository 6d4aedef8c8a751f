import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, existsSync, globSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { startRpc } from "../support/rpc.ts";
import { createSandbox, PI_CLI, ROOT } from "../support/sandbox.ts";

const run = (cwd, command, args, env) =>
	execFileSync(command, args, { cwd, encoding: "utf8", stdio: "pipe", env: { ...process.env, ...env } });

/** A git repository of the working tree, so that what is tested need not be committed. */
function repositoryIn(sandbox) {
	const folder = join(sandbox.home, "repository");
	const isSource = (path) => !/[\\/](node_modules|\.node|\.git)$/.test(path);
	cpSync(ROOT, folder, { recursive: true, filter: isSource });
	const identity = ["-c", "user.name=test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=false"];
	for (const args of [["init"], ["add", "."], [...identity, "commit", "-m", "test"]]) run(folder, "git", args);
	return pathToFileURL(folder).href;
}

const pack = (sandbox) => JSON.parse(run(ROOT, "npm", ["pack", "--json", "--pack-destination", sandbox.home]))[0];

async function assertOverlayShows(sandbox, extensions) {
	const pi = await startRpc(sandbox, { extensions, env: { LANG: "de_DE.UTF-8" } });
	await pi.todo({ subject: "A" });
	assert.deepEqual(pi.frames(), [["● Todos (0/1)", "└─ ○ A"]]);
	assert.equal((await pi.type("/todos done 1")).message, "Erledigt: #1 A");
	assert.match((await pi.type("/todos")).message, /── Erledigt ──/);
	assert.match((await pi.type("/todos export")).message, /in TODO.md geschrieben/);
	assert.match((await pi.type("/todos import")).message, /1 übersprungen/);
	assert.deepEqual(globSync("**/node_modules/{@earendil-works/*,@biomejs/*}", { cwd: sandbox.home }), []);
}

test("[slow] the tarball holds what runs, the docs and the licence, and nothing else", async (t) => {
	const shipped = ["index.ts", "package.json", "LICENSE", "*.md", "src/**/*.ts", "locales/*", "docs/*", "examples/*"];
	const { files } = pack(await createSandbox(t));
	assert.deepEqual(files.map((file) => file.path).sort(), globSync(shipped, { cwd: ROOT }).sort());
});

const SOURCES = {
	"the tarball": (sandbox) => join(sandbox.home, pack(sandbox).filename),
	"a git URL": (sandbox) => `git+${repositoryIn(sandbox)}`,
};
for (const [name, sourceIn] of Object.entries(SOURCES)) {
	test(`[slow] npm installs ${name} without peers or dev dependencies, and Pi shows the overlay`, async (t) => {
		const sandbox = await createSandbox(t);
		const folder = join(sandbox.write("app/package.json", {}), "..");
		run(folder, "npm", ["install", "--omit=dev", "--legacy-peer-deps", "--prefer-offline", sourceIn(sandbox)]);
		assert.ok(existsSync(join(folder, "node_modules/@juicesharp/rpiv-todo")));
		await assertOverlayShows(sandbox, [join(folder, "node_modules/rpiv-todo-lean")]);
	});
}

test("[slow] pi install takes a git URL", async (t) => {
	const sandbox = await createSandbox(t);
	// Pi wants a URL with a host, so git is told to read this one from the local repository.
	const url = "https://git.invalid/owner/rpiv-todo-lean";
	run(sandbox.cwd, process.execPath, [PI_CLI, "install", url], {
		...sandbox.env,
		HOME: homedir(),
		PI_OFFLINE: "",
		GIT_CONFIG_COUNT: "1",
		GIT_CONFIG_KEY_0: `url.${repositoryIn(sandbox)}.insteadOf`,
		GIT_CONFIG_VALUE_0: url,
	});
	await assertOverlayShows(sandbox, []);
});

test("[slow] pi install takes a checkout", async (t) => {
	const sandbox = await createSandbox(t);
	run(sandbox.home, "git", ["clone", repositoryIn(sandbox), "checkout"]);
	const checkout = join(sandbox.home, "checkout");
	run(checkout, "npm", ["ci", "--omit=dev", "--legacy-peer-deps", "--prefer-offline"]);
	run(checkout, process.execPath, [PI_CLI, "install", "."], sandbox.env);
	await assertOverlayShows(sandbox, []);
});
