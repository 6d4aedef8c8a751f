import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { bash, finish, textOf, todo, USAGE_LIMIT, write } from "../../support/model.ts";
import { inRepository } from "../../support/project.ts";
import { startRpc } from "../../support/rpc.ts";

const PLAN = ["Parse", "Serve", "Print", "Export", "Import", "Document"].map((name) => `- [ ] ${name}\n`).join("");
const CRON = "/todos run tasks.md --check 'test ! -e bad' --commit --minutes 30";
const UNTIL_TIME_IS_UP = bash(": a long hour");
/** An extension that moves the clock on while that command runs. */
const CLOCK = `export default (pi) => pi.on("tool_call", ({ input }) => {
	const { now } = Date;
	if (input.command === ": a long hour") Date.now = () => now() + 3_600_000;
});`;

test("[slow] three days: a night cut short, a new shell, a night from a new session, then a hint and an Esc", async (t) => {
	const project = await inRepository(t, PLAN);
	const { sandbox, requests } = project;
	sandbox.write("agent/extensions/clock.ts", CLOCK);
	const question = todo({ id: 2, status: "waiting", reason: "Which port?" });
	const night = await project.pi(
		CRON,
		[write("parse"), finish(1), write("serve"), question, write("print", "half")],
		UNTIL_TIME_IS_UP,
	);
	assert.equal(night.code, 2);
	assert.match(
		night.stderr,
		/its time \(--minutes\) is up.*#3 Print: cut short, with these files uncommitted: print\n/s,
	);

	const morning = await project.paste('pi -p "/todos report"');
	const [sameInAnySession] = /Run ended.*(?=The check stays on)/s.exec(night.stderr);
	assert.ok(morning.stderr.includes(`${sameInAnySession}The run's options hold only in its own session`));
	const [command] = /pi --session .*answer.*/.exec(morning.stderr);
	function serveFromStash(request) {
		const details = request.messages.findLast((message) => textOf(message).includes("Details of #2"));
		const [, port, apply] = /Answer: (\d+).*(git stash apply \S+)/s.exec(textOf(details));
		return [bash(`${apply} && echo ' on ${port}' >> serve`), finish(2), write("export")];
	}
	const day = await project.paste(
		command.replace("TEXT", "8080"),
		[bash("echo ' and the rest' >> print"), finish(3)],
		serveFromStash,
		USAGE_LIMIT,
	);
	assert.equal(day.code, 1);
	assert.match(day.stderr, /Stashes whose task is now done: todo-2-g\w+ \(#2\)\n/);

	const ownQuestion = todo({ subject: "Publish", status: "waiting", reason: "Which account?" });
	const secondNight = await project.pi(CRON, [finish(4), ownQuestion], USAGE_LIMIT);
	assert.equal(secondNight.code, 1, secondNight.stderr);

	const pi = await startRpc(sandbox, { args: ["--session", /--session (\S+)/.exec(secondNight.stderr)[1]] });
	async function hintThenImport() {
		await pi.send("prompt", { message: "Use tabs", streamingBehavior: "steer" });
		return [write("import"), finish(5), write("document")];
	}
	function pressEscape() {
		pi.send("abort");
		return once(pi.stream, "agent_settled").then(() => "too late");
	}
	await pi.start("/todos run --minutes 60", hintThenImport, pressEscape);
	await pi.start("continue", finish(6));
	await pi.type("/todos answer 7 ours");
	const [asked] = await pi.answer(() => pi.start("/todos run", [finish(6), write("publish"), finish(7)]), /^Yes/);
	assert.match(asked.title, /work on #6 Document\?.*: document$/);

	assert.match(pi.notices().at(-1).message, /^Run ended: all tasks are done/);
	const titles = ["Parse", "Print", "Serve", "Export", "Import", "Document", "Publish"];
	assert.deepEqual(
		project.history(),
		titles.map((title) => `${title} ${title.toLowerCase()} tasks.md`),
	);
	assert.deepEqual(
		["print", "serve"].map((name) => project.git("show", `HEAD:${name}`)),
		["half and the rest", "serve on 8080"],
	);
	assert.match(project.read(), /Which port\?.*Answer: 8080.*\[x\] Publish.*Which account\?.*Answer: ours/s);
	assert.ok(requests.at(-1).messages.some((message) => textOf(message) === "Use tabs"));
	assert.deepEqual([project.git("status", "--short"), pi.errors()], ["", []]);
});
