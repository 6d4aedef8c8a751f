import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { bash, finish, todo, USAGE_LIMIT } from "../../support/model.ts";
import { inProject } from "../../support/project.ts";
import { startRpc } from "../../support/rpc.ts";
import { until } from "../../support/sandbox.ts";
import { onDisk } from "../../support/sdk.ts";
import { needsTmux, startTerminal } from "../../support/terminal.ts";

const waitOn = (id) => todo({ id, status: "waiting", reason: "Which port?" });

/** A night after which #2 waits. The next command comes from a new session. */
async function afterNight(t, options) {
	const project = await inProject(t, undefined, options);
	await project.send("/todos run tasks.md", [finish(1), waitOn(2)]);
	const night = project.host;
	project.host = undefined;
	const id = night.session.sessionId;
	return { project, night, id, pi: `pi --session-dir "${project.sandbox.home}" --session ${id}` };
}

test("a new session shows the folder's last report, says whose it is, and changes nothing", async (t) => {
	const { project, night, id, pi } = await afterNight(t);
	const saved = readFileSync(night.session.sessionFile, "utf8");
	const { code, stderr } = await project.send("/todos report");
	assert.match(
		stderr,
		new RegExp(`^The last report in this folder is from the session .* \\(${id}\\)\\.\\nRun ended: only`),
	);
	assert.deepEqual(stderr.match(/pi --session.*/g), [
		`${pi} -p "/todos answer 2 TEXT" "/todos run"`,
		`${pi} -p "/todos run"`,
	]);
	assert.deepEqual([code, project.host.tasks(), readFileSync(night.session.sessionFile, "utf8")], [0, [], saved]);
});

test("the report of a run that had a UI gets its shell commands when it is read from elsewhere", async (t) => {
	const { project, night, pi } = await afterNight(t, { ui: {} });
	assert.doesNotMatch(night.notices.at(-1).message, /pi --session/);
	await project.send("/todos report");
	assert.ok(project.host.notices[0].message.includes(`${pi} -p "/todos answer 2 TEXT" "/todos run"\n`));
});

const REFUSED = {
	"answer 2 port 80": '"/todos answer 2 port 80"',
	"answer 2 it's $PORT!": String.raw`'/todos answer 2 it'\''s $PORT!'`,
	run: '"/todos run"',
	"run --check 'npm test'": `"/todos run --check 'npm test'"`,
	"show 2": '"/todos show 2"',
};
test("answer, show and a run without a file are refused with the whole command that would work", async (t) => {
	const { project, pi } = await afterNight(t);
	for (const [typed, argument] of Object.entries(REFUSED)) {
		project.host = undefined;
		const { code, stderr } = await project.send(`/todos ${typed}`);
		assert.deepEqual([code, stderr.split("so use: ")[1]], [1, `${pi} -p ${argument}\n`]);
	}
});

test("a session with a list of its own is told of no other", async (t) => {
	const { project } = await afterNight(t);
	const host = await onDisk(project.sandbox, { list: ["Mine"] });
	assert.match((await host.type("/todos report")).message, /^There is no report: this session/);
	assert.match((await host.type("/todos answer 2 yes")).message, /^There is no task #2/);
});

test("the last run counts, and not the session that was last used", async (t) => {
	const { project, night } = await afterNight(t);
	project.edit(/$/, "- [ ] C\n");
	await project.send("/todos run tasks.md", USAGE_LIMIT);
	const { sessionId } = project.host.session;
	project.host = night;
	await project.send("just a chat");
	project.host = undefined;
	assert.ok((await project.send("/todos report")).stderr.split("\n")[0].includes(sessionId));
});

test("[slow] an older report does not pass for that of a run that was killed", async (t) => {
	const project = await inProject(t);
	await project.pi("/todos run tasks.md --only 1", finish(1));
	await project.pi("/todos run tasks.md", bash("kill -9 $PPID"));
	const { code, stderr } = await project.pi("/todos report");
	assert.deepEqual([code, /still on or was killed.*pi --session \S+ -p "\/todos run"/.test(stderr)], [1, true]);
});

test("[slow] the commands name a folder of sessions that was chosen on the command line", async (t) => {
	const project = await inProject(t);
	const folder = `${project.sandbox.home}/nights`;
	const { stderr } = await project.pi(["--session-dir", folder, "/todos run tasks.md"], USAGE_LIMIT);
	assert.ok(stderr.includes(`pi --session-dir "${folder}" --session `), stderr);
});

test("[slow] a run that made no request is saved too, so its commands and its report work", async (t) => {
	const project = await inProject(t, "- [ ] A *(waiting: Which port?)*\n");
	const { stderr } = await project.pi("/todos run tasks.md --check 'test -d .'");
	const [command] = /pi --session .*answer.*/.exec(stderr);
	assert.match((await project.pi("/todos report")).stderr, /#1 A: waiting \(Which port\?\)/);
	const pasted = await project.paste(command.replace("TEXT", "80"), finish(1));
	assert.equal(pasted.code, 0, pasted.stderr);
	assert.match(pasted.stderr, /1 of 1 done, 1 checked/);
});

test("a task that the model created and that waits gets a box and its label, and its other tasks get none", async (t) => {
	const project = await inProject(t, "# Plan\n\n- [ ] A\n  - [ ] A1\n\nNotes.\n");
	const own = todo({ tasks: ["Step", { subject: "Get a key", status: "waiting", reason: "Which account?" }] });
	const first = await project.send("/todos run tasks.md", [own, finish(2), finish(1), finish(3)]);
	const text = "# Plan\n\n- [x] A\n  - [x] A1\n- [ ] Get a key *(waiting: Which account?)*\n\nNotes.\n";
	assert.deepEqual([first.code, project.read()], [2, text]);
	await project.send("/todos run");
	assert.equal(project.read(), text);

	await project.send("/todos answer 4 ours");
	project.host = undefined;
	assert.equal((await project.send("/todos run tasks.md", finish(3))).code, 0);
	assert.match(JSON.stringify(project.requests.at(-1).messages), /Which account\?.*Answer: ours/);
});

test("[slow] a report is worded anew for each reader, in their language", async (t) => {
	const { pi, sandbox } = await inProject(t);
	await pi("/todos run tasks.md", [finish(1), waitOn(2)]);
	sandbox.env.LANG = "de_DE.UTF-8";
	assert.match((await pi(["-c", "/todos report"])).stderr, /^Lauf beendet.*Which port\?.*pi --session/s);
	const { message } = await (await startRpc(sandbox, { args: ["-c"] })).type("/todos report");
	assert.deepEqual([/^Lauf beendet/.test(message), message.includes("pi --session")], [true, false]);
});

test("a report that is shown again says what has changed since, and ends with the model's last words", async (t) => {
	const project = await inProject(t);
	await project.send("Hello", "Words from before the run");
	await project.send("/todos run tasks.md", ["On it", finish(1), waitOn(2)], "Mind:\n\neveryone is logged out once");
	await project.send("/todos answer 2 8080");
	await project.send("What is the time?", "Words from after the run");
	const { stderr } = await project.send("/todos report");
	const end =
		"Changed since this report: #2 B (pending)\nThe model's last words:\n  │ Mind:\n  │ everyone is logged out once\n";
	assert.equal(stderr.slice(-end.length), end);
});

test(
	"[slow] a new session's terminal points to the night, keeps its report, and names /resume",
	needsTmux,
	async (t) => {
		const { sandbox } = await inProject(t);
		const night = await startRpc(sandbox);
		sandbox.model.script([finish(1), waitOn(2)]);
		await night.type("/todos run tasks.md");
		await until(() => night.events.some(({ message }) => message?.startsWith?.("Run ended")));
		await night.stop();
		const terminal = await startTerminal(sandbox, { columns: 160 });
		for (const [input, screen] of [
			["", /last session: 1\. \/todos carry .*\n.*type \/todos report/],
			["report", /first open that session with \/resume.*#2 B: waiting/s],
			["show 1", /Open that session with \/resume/],
			["help", /#2 B: waiting.*More for tasks/s],
		]) {
			terminal.enter(`/todos ${input}`);
			await terminal.sees(screen);
		}
		assert.doesNotMatch(terminal.screen(), /pi --session/);
	},
);

test(
	"[slow] a person who stops a run in the terminal gets two lines, and the rest on request",
	needsTmux,
	async (t) => {
		const project = await inProject(t);
		project.initGit();
		const terminal = await startTerminal(project.sandbox);
		project.sandbox.model.script(bash("touch a; echo begun; sleep 600"));
		terminal.enter("/todos run tasks.md --commit");
		await terminal.sees(/\n begun/);
		terminal.press("Escape");
		await terminal.sees(/ 0 of 2 done.*\s+Run paused at #1 A\. Type a correction/);
		terminal.enter("/todos report");
		await terminal.sees(/#1 A: cut short, with these files uncommitted: a/);
		assert.equal(terminal.screen().match(/#1 A:/g).length, 1);
	},
);

test("[slow] after pi --session FILE, the report's command finds that session", async (t) => {
	const project = await inProject(t);
	const { stderr } = await project.pi(
		["--session", join(project.sandbox.home, "night.jsonl"), "/todos run tasks.md"],
		USAGE_LIMIT,
	);
	assert.equal((await project.paste(/pi --session.*/.exec(stderr)[0], [finish(1), finish(2)])).code, 0);
});

test("a new session is told that the last run's options are not its own, in the report and when it runs without any", async (t) => {
	const { print } = await inProject(t);
	await print("/todos run tasks.md --check true --minutes 5", finish(1), USAGE_LIMIT);
	const { stderr } = await print("/todos report");
	assert.match(stderr, /options hold only in its own session: --check `true` --minutes 5\. /);
	assert.doesNotMatch(stderr, /stays on/);
	const WARNING =
		/This run has no options\. The last run of this file, in another session, had: --check `true` --minutes 5\n/;
	assert.match((await print("/todos run tasks.md", USAGE_LIMIT)).stderr, WARNING);
	assert.doesNotMatch((await print("/todos run tasks.md", USAGE_LIMIT)).stderr, /no options/);
});
