// Whatever throws, a run is no success, the cause is shown, and the session can run again.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { bash, finish, todo, write } from "../../support/model.ts";
import { inRepository, promptHeadless } from "../../support/project.ts";
import { node } from "../../support/rpc.ts";
import { PI_CLI, ROOT, until } from "../../support/sandbox.ts";
import { onDisk } from "../../support/sdk.ts";

const RUN = "/todos run tasks.md --commit";

/** Runs one task with whatever `breakIt` has broken, and then again with that mended. False if it was never reached. */
async function runBroken(name, breakIt) {
	const cleanups = [];
	const project = await inRepository({ after: (cleanup) => cleanups.push(cleanup) }, "- [ ] A\n");
	try {
		const host = await onDisk(project.sandbox, { ui: false });
		const attempt = async () => {
			project.sandbox.model.script(finish(1));
			return { ...(await promptHeadless(host, RUN, { mayFail: true })), errors: host.errors.splice(0) };
		};
		const mend = breakIt(project, host);
		const broken = await attempt();
		if (!mend()) return false;
		assert.notEqual(broken.code, 0, `${name}: ${broken.stderr}`);
		assert.match(broken.stderr + broken.errors, /Broken/, name);
		const again = await attempt();
		assert.deepEqual([again.code, again.errors, project.log()], [0, [], ["A"]], `${name}: ${again.stderr}`);
		return true;
	} finally {
		for (const cleanup of cleanups) await cleanup();
	}
}

test("[slow] each step of a run that uses the session throws in turn", async () => {
	const broken = new Set();
	function breakNextStep(_project, { sessionManager }) {
		let isDue = true;
		let hasThrown = false;
		for (const method of ["getLeafEntry", "getEntries", "getSessionFile", "getSessionId", "appendCustomEntry"]) {
			const real = sessionManager[method];
			sessionManager[method] = (...args) => {
				const step =
					isDue &&
					/src\/runner\/(?:run|hooks|checks|commits|complete|around-call)[\w/-]*\.ts:\d+/.exec(new Error().stack)?.[0];
				// What Pi's own `bash` throws is a command that failed.
				if (!step || step.includes("bash.ts") || broken.has(step)) return real.apply(sessionManager, args);
				broken.add(step);
				[isDue, hasThrown] = [false, true];
				throw new Error(`Broken at ${step}`);
			};
		}
		return () => {
			isDue = false;
			return hasThrown;
		};
	}
	while (await runBroken(`step ${broken.size}`, breakNextStep));
	assert.ok(broken.size >= 12, [...broken].join());
});

test("[slow] each git command of a run fails in turn", async (t) => {
	const { PATH } = process.env;
	t.after(() => Object.assign(process.env, { PATH }));
	const realGit = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
	let failed = "";
	function breakNextCommand({ sandbox, file }) {
		// A stash that cannot be listed is only not named.
		const shim = sandbox.write(
			"bin/git",
			`#!/bin/sh
verb=$(for word; do case $word in -*|*=*) ;; *) echo $word; break;; esac; done)
case "stash ${failed} " in *"$verb "*) ;; *) mkdir ../once 2>/dev/null && echo $verb > ../verb && echo fatal: Broken >&2 && exit 128;; esac
exec ${realGit} "$@"`,
		);
		chmodSync(shim, 0o755);
		process.env.PATH = `${dirname(shim)}:${PATH}`;
		return () => {
			process.env.PATH = PATH;
			if (existsSync(file("../verb"))) failed += ` ${readFileSync(file("../verb"), "utf8").trim()}`;
			return existsSync(file("../verb"));
		};
	}
	while (await runBroken(`git after${failed}`, breakNextCommand));
	assert.match(failed, /status.* add.* commit/);
});

test("[slow] a set-aside in an empty subfolder has its report and exit code 2", async (t) => {
	const project = await inRepository(t, "- [ ] A\n- [ ] B\n");
	project.sandbox.cwd = project.file("empty");
	mkdirSync(project.sandbox.cwd);
	const replies = [
		[write("a"), todo({ id: 1, status: "waiting" })],
		[bash("touch b"), finish(2)],
	];
	const { code, stderr } = await project.pi("/todos run ../tasks.md --commit", ...replies);
	assert.deepEqual([code, project.history()], [2, ["B empty/b tasks.md"]], stderr);
});

test("[slow] two Ctrl+C in a moment count as one, and the report comes", async (t) => {
	const { sandbox, file } = await inRepository(t);
	sandbox.model.script(bash("touch ../begun; sleep 600"));
	const running = node(sandbox, PI_CLI, "-e", ROOT, "-p", RUN);
	await until(() => existsSync(file("../begun")));
	running.child.kill("SIGINT");
	await sleep(10);
	running.child.kill("SIGINT");
	const { code, stderr } = await running.catch((failure) => failure);
	assert.deepEqual([code, /Run ended: it was aborted/.test(stderr)], [130, true]);
});

test("[slow] dispose() in mid-run frees the work tree for another process, and the session for the garbage collector", async (t) => {
	const project = await inRepository(t, "- [ ] A\n");
	async function startAndDispose() {
		const { session, sessionManager } = await onDisk(project.sandbox, { unowned: true });
		const asked = Promise.withResolvers();
		project.sandbox.model.script(() => new Promise(() => asked.resolve()));
		await session.prompt(RUN);
		await asked.promise;
		session.dispose();
		return new WeakRef(sessionManager);
	}
	const disposed = await startAndDispose();
	assert.equal((await project.pi(RUN, finish(1))).code, 0);
	setFlagsFromString("--expose-gc");
	await until(() => {
		runInNewContext("gc")();
		return !disposed.deref();
	});
});
