import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, statSync } from "node:fs";
import { test } from "node:test";
import { inProject } from "../support/project.ts";
import { PI_CLI, ROOT } from "../support/sandbox.ts";

const canMount = spawnSync("unshare", ["-rm", "mount", "-t", "tmpfs", "none", "/mnt"]).status === 0;
const needsMount = { skip: canMount ? false : "a tmpfs cannot be mounted here" };

/** Ends 10 bytes short of a disk block, so that a tick fits in the space that it has, and a label does not. */
const PLAN = "- [ ] A\n- [ ] B\n\n---\n".padEnd(3 * 4096 - 10, "Some prose.\n");

test(
	"[slow] on a full disk a file is written whole or not at all, with hard links and in an export too",
	needsMount,
	async (t) => {
		const { sandbox, file } = await inProject(t, PLAN);
		mkdirSync(file("disk"));
		const script = `
		mount -t tmpfs -o size=64k none disk
		cp tasks.md disk/plain.md; cp tasks.md disk/linked.md; ln disk/linked.md disk/twin.md
		cat /dev/zero > disk/filler
		"$@"
		rm disk/filler; cp -r disk after`;
		const commands = [
			...["sync disk/plain.md", "done 1", "wait 2 a reason", "sync off", "wait 2 a reason"],
			...["export disk/linked.md", "export disk/new.md"],
		].map((command) => `/todos ${command}`);
		const { stderr } = spawnSync(
			"unshare",
			["-rm", "sh", "-c", script, "sh", process.execPath, PI_CLI, "-e", ROOT, "-p", ...commands],
			{
				cwd: sandbox.cwd,
				env: { ...process.env, ...sandbox.env },
				encoding: "utf8",
			},
		);
		assert.deepEqual(stderr.match(/(?<=Cannot write disk\/)\w+(?=.md, which is unchanged: ENOSPC)/g), [
			"plain",
			"linked",
			"new",
		]);
		const contents = Object.fromEntries(
			readdirSync(file("after")).map((name) => [name, readFileSync(file(`after/${name}`), "utf8")]),
		);
		assert.deepEqual(contents, { "plain.md": PLAN.replace("[ ]", "[x]"), "linked.md": PLAN, "twin.md": PLAN });
	},
);

test("the file stays the same file, so it keeps its owner, and nothing is left beside it", async (t) => {
	const { sandbox, send, path, read } = await inProject(t, "- [ ] A *(waiting: a long reason)*\n");
	await send("hello");
	const identity = () => [statSync(path).ino, readdirSync(sandbox.cwd)];
	const before = identity();
	for (const command of ["/todos sync tasks.md", "/todos done 1"]) await send(command);
	assert.deepEqual([identity(), read()], [before, "- [x] A\n"]);
});
