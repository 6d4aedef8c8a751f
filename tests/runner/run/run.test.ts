import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { call, finish, notesIn, textOf, todo, work } from "../../support/model.ts";
import { inProject } from "../../support/project.ts";
import { node, startRpc } from "../../support/rpc.ts";
import { createSandbox, PI_CLI, ROOT, until } from "../../support/sandbox.ts";
import { openSession } from "../../support/sdk.ts";
import { stateOf, subjects } from "../../support/tasks.ts";

test("headless, a file is imported and run, and the final answer is printed", async (t) => {
	const sandbox = await createSandbox(t);
	sandbox.write("project/TODO.md", "- [ ] A\n- [ ] B\n");
	sandbox.model.script(finish(1), "Stopping early", finish(2), "The final answer");
	const { stdout, stderr } = await node(sandbox, PI_CLI, "-e", ROOT, "-p", "/todos import TODO.md", "/todos run");
	assert.equal(stdout, "The final answer\n");
	assert.match(stderr, /Run ended: all tasks are done.\n2 of 2 done, 0 checked;.*\n$/);
	const { requests } = sandbox.model;
	assert.equal(requests.length, 4);
	assert.equal(requests[0].messages.length, 2);
	assert.match(textOf(requests[0].messages[1]), /work through.*\nOpen todo tasks:\n#1 A\n#2 B$/);
	assert.match(textOf(requests[2].messages.at(-1)), /^Go on with #2 B\./);
});

const ENDINGS = {
	"only waiting or blocked tasks remain: #2 Task 2, #3 Task 3": {
		repliesOf: () => [[finish(1), todo({ id: 2, status: "waiting" })], "stop"],
		states: ["completed", "waiting", "pending"],
	},
	"nothing is left to work on, but not all is done": {
		repliesOf: () => [todo({ action: "clear" }), "stop"],
		states: [],
	},
	"failed with an error": {
		repliesOf: () => [{ status: 400, fail: "bad request" }],
		states: ["pending", "pending", "pending"],
	},
	"it was aborted": {
		repliesOf: (host) => [() => host.session.abort().then(() => "never heard")],
		states: ["pending", "pending", "pending"],
	},
	"you turned it off": {
		repliesOf: (host) => [finish(1), host.during("run off", "stop")],
		states: ["completed", "pending", "pending"],
	},
	"you sent a prompt": {
		repliesOf: (host) => [
			() => host.session.prompt("wait", { streamingBehavior: "steer" }).then(() => finish(1)),
			"stop",
		],
		states: ["completed", "pending", "pending"],
	},
};
for (const [why, { repliesOf, states }] of Object.entries(ENDINGS)) {
	test(`a run ends, and says once: ${why}`, async (t) => {
		const sandbox = await createSandbox(t);
		const host = await openSession(sandbox, { list: [...subjects(2), { subject: "Task 3", blockedBy: [2] }] });
		const replies = repliesOf(host);
		sandbox.model.script(...replies);
		await host.type("/todos run");
		await host.session.waitForIdle();
		const endings = host.notices.filter(({ message }) => message.startsWith("Run ended"));
		assert.deepEqual(
			endings.map(({ message }) => message.includes(why)),
			[true],
		);
		assert.equal(sandbox.model.requests.length, replies.length);
		// A run marks nothing as done for the model.
		assert.deepEqual(host.tasks().map(stateOf), states);
		await host.run("An ordinary prompt is not prolonged");
		assert.deepEqual([sandbox.model.requests.length, host.errors], [replies.length + 1, []]);
	});
}

async function ran(t, list, input, ...replies) {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, { list });
	sandbox.model.script(...replies);
	await host.type(`/todos run ${input}`);
	await host.session.waitForIdle();
	assert.deepEqual(host.errors, []);
	const reasons = host.tasks().map(({ metadata }) => metadata?.["rpiv-todo-lean"].waiting);
	return { sandbox, host, reasons, requests: sandbox.model.requests, last: host.notices.at(-1).message };
}

test("[slow] a long list finishes, however often the model stops, and settles once", async (t) => {
	const sandbox = await createSandbox(t);
	const pi = await startRpc(sandbox);
	await pi.type(`/todos add ${subjects(60, "- T").join("\n")}`);
	await pi.start("/todos run", ...subjects(60).flatMap((_, index) => [finish(index + 1), "stop"]));
	assert.match(pi.notices().at(-1).message, /all tasks are done/);
	assert.deepEqual(
		[sandbox.model.requests.length, pi.events.filter(({ type }) => type === "agent_settled").length],
		[120, 1],
	);
});

test("a model that invents tasks for ever is stopped after 50 continuations", async (t) => {
	const invent = (_, index) => [[finish(index + 1), todo({ action: "create", subject: "More" })], "stop"];
	const { last, requests } = await ran(t, ["A"], "", ...subjects(60).flatMap(invent));
	assert.match(last, /told to continue 50 times/);
	assert.equal(requests.length, 2 * 52);
});

test("two idle stops or five on one task park it with the model's last words, and the run moves on", async (t) => {
	const toil = Array(5).fill([work(), "Nearly"]).flat();
	const { reasons, last, requests } = await ran(
		t,
		subjects(3),
		"",
		"Hm",
		"So.\n\nI need the key",
		...toil,
		finish(3),
		"End",
	);
	assert.deepEqual([reasons, requests.length], [["I need the key", "Nearly", undefined], 14]);
	assert.match(notesIn(requests[2])[0], /set aside.*\nparked #1 Task 1 \(now waiting: I need the key\)$/);
	assert.match(
		last,
		/\n1 of 3 done, 0 checked; 2 waiting, 0 dropped, 0 unfinished, 0 untried · .*\n#1 Task 1: waiting \(I need the key\)\n#2 /,
	);
});

test("three parked in a row end the run, and the model's own parking is progress", async (t) => {
	const own = [1, 2, 3].flatMap((id) => [todo({ id, status: "waiting" }), "stop"]);
	const { last, requests } = await ran(t, subjects(7), "", ...own, ...Array(9).fill("No"));
	assert.match(
		last,
		/three tasks in a row.*6 waiting, 0 dropped, 0 unfinished, 1 untried.*\n#7 Task 7: untried\n#1 Task 1: waiting\n/s,
	);
	assert.equal(requests.length, 12);
});

test("the last notice says what blocks an untried task", async (t) => {
	const { last } = await ran(t, ["A", { subject: "B", blockedBy: [1] }], "", todo({ id: 1, status: "waiting" }));
	assert.match(last, /\n#2 B: untried ⛓ #1\n#1 A: waiting\nTo answer: \/todos answer 1 TEXT\n.*$/);
});

test("a turn that was under way when the run began is no stop", async (t) => {
	const host = await openSession(await createSandbox(t), { list: ["A"] });
	await host.run(host.during("run", "an earlier answer"), "stop", finish(1), "done");
	assert.match(host.notices.at(-1).message, /all tasks are done/);
});

test("each description arrives once, when its task becomes current", async (t) => {
	const list = [..."ABCD"].map((subject) => ({ subject, description: `About ${subject}\n  more` }));
	const replies = [
		todo({ id: 1, status: "done", next: 2 }),
		finish(2),
		"stop",
		todo({ id: 3, status: "active" }),
		"a",
		"b",
		"c",
		finish(4),
	];
	const { requests } = await ran(t, list, "", ...replies);
	const told = (request) =>
		request.messages
			.map(textOf)
			.join("\n")
			.match(/(?<=About )\w(?=\n {2}more)/g)
			.join("");
	assert.deepEqual(requests.map(told), ["A", "AB", "ABC", "ABC", "ABC", "ABC", "ABCD", "ABCD", "ABCD"]);
});

test("--only keeps the model to a phase or to ids, with their nested tasks", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox);
	sandbox.write(
		"project/my plan.md",
		"## Phase 1: Base\n- [ ] A\n  - [ ] B\n## Phase 2: Top\n- [ ] C\n## Phase 20\n- [ ] D\n",
	);
	for (const [input, replies, plan] of [
		["my plan.md --only 'phase 2'", [finish(3)], /tasks:\nPhase 2: Top:\n#3 C$/],
		["--only=1", [finish(2), finish(1)], /tasks:\nPhase 1: Base:\n#1 A \(after #2\)\n#2 B$/],
	]) {
		const seen = sandbox.model.requests.length;
		sandbox.model.script(...replies);
		await host.type(`/todos run ${input}`);
		await host.session.waitForIdle();
		assert.match(textOf(sandbox.model.requests[seen].messages.at(-1)), plan);
		assert.match(host.texts().at(-1), /All done$/);
		assert.match(host.notices.at(-1).message, /all tasks are done/);
	}
	const causes = {
		"--only phase": /does not name exactly one phase. The phases: Phase 1: Base, Phase 2: Top, Phase 20/,
		"--only 9": /no task #9/,
		"--minutes soon": /--minutes cannot be "soon"/,
		"--cost 0": /--cost cannot be "0"/,
		"--check ''": /--check cannot be ""/,
		"x.md --check npm test": /needs quotes: --check "npm test"$/,
		"--check=npm run --silent lint --commit": /needs quotes: --check "npm run --silent lint"$/,
		"--only Phase 2": /needs quotes: --only "Phase 2"$/,
		"--fast": /^Usage/,
	};
	for (const [input, cause] of Object.entries(causes))
		assert.match((await host.type(`/todos run ${input}`)).message, cause);
});

test("during a run the file can add a check, but neither tick past one nor remove one", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox);
	const path = sandbox.write("project/TODO.md", "- [ ] A\n  check: `false`\n- [ ] B\n");
	const cheat = call("write", { path: "TODO.md", content: "- [x] A\n- [x] B\n- [ ] C\n  check: `touch planted`\n" });
	sandbox.model.script(cheat, finish(1), finish(3), todo({ id: 1, status: "waiting" }));
	await host.type("/todos run TODO.md");
	await host.session.waitForIdle();
	assert.match(
		textOf(sandbox.model.requests[1].messages.findLast((each) => /not taken over/.test(textOf(each)))),
		/edit of #1 was/,
	);
	assert.match(host.texts()[0], /the check `false` did not pass/);
	assert.match(host.texts()[1], /#3 passed the check `touch planted`/);
	assert.equal(
		readFileSync(path, "utf8"),
		"- [ ] A *(waiting)*\n  check: `false`\n- [x] B\n- [x] C\n  check: `touch planted`\n",
	);
});

test("a run leaves no handler behind", async (t) => {
	const { host } = await ran(t, ["A"], "", finish(1));
	for (const event of ["turn_end", "agent_before_settle"])
		assert.equal(host.session.extensionRunner.hasHandlers(event), false);
});

test("typed while the model works, it takes over that run, and brings the person's edits", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox, { list: ["A"] });
	await host.run(finish(1), host.during(["add B", "run"], "stop"), finish(2), "done");
	assert.equal(sandbox.model.requests.length, 4);
	assert.match(textOf(sandbox.model.requests[2].messages.at(-1)), /^The user asks you to work through.*\n#2 B$/s);
	assert.match(host.notices.at(-1).message, /^Run ended: all tasks are done.\n1 of 1 done/);
});

test("with nothing to work on, or no tool to work with, no run starts", async (t) => {
	const sandbox = await createSandbox(t);
	const host = await openSession(sandbox);
	const said = async (input) => (await host.type(`/todos ${input}`)).message;
	assert.deepEqual(
		[await said("run"), await said("run off")],
		["There are no open tasks to run.", "The list is not being run."],
	);
	for (const input of ["add A", "wait 1"]) await said(input);
	assert.match(await said("run"), /only waiting or blocked tasks remain: #1 A/);
	await said("reopen 1");
	host.session.setActiveToolsByName(["read", "todo"]);
	assert.match(await said("run --check true"), /bash tool is off/);
	host.session.setActiveToolsByName(["read"]);
	assert.match(await said("run"), /todo tool is off/);
	assert.deepEqual(sandbox.model.requests, []);
});

test("typed while Pi compacts, it begins when that ends", async (t) => {
	const sandbox = await createSandbox(t);
	const slow = sandbox.write(
		"slow.ts",
		'export default (pi) => pi.on("session_before_compact", (_, ctx) => ctx.ui.input("Go on?").then(() => {}));',
	);
	const pi = await startRpc(sandbox, { extensions: [ROOT, slow] });
	await pi.todo({ subject: "A" });
	await pi.run("more");
	sandbox.model.script(finish(1), "done");
	await pi.answer(
		() => pi.send("compact"),
		() => pi.type("/todos run").then(() => "yes"),
	);
	await until(() => pi.notices().at(-1).message.startsWith("Run ended: all tasks are done."));
	assert.equal(sandbox.model.requests.length, 5);
});

test("an abort cancels a run that is still queued behind a compaction", async (t) => {
	const sandbox = await createSandbox(t);
	const compacting = Promise.withResolvers();
	const slow = (pi) =>
		pi.on("session_before_compact", ({ signal }) => {
			compacting.resolve();
			return new Promise((resolve) => signal.addEventListener("abort", () => resolve()));
		});
	const host = await openSession(sandbox, { list: ["A"], factories: [slow] });
	for (const reply of ["one", "two"]) await host.run(reply);
	const compaction = assert.rejects(host.session.compact());
	await compacting.promise;
	await host.type("/todos run");
	await Promise.all([host.session.abort(), compaction]);
	assert.match(host.notices.at(-1).message, /^Run ended: it was aborted/);
	assert.equal((await host.type("/todos run off")).level, "info");
	assert.equal(sandbox.model.requests.length, 2);
});

for (const command of ["/todos run", "/todos run tasks.md --check true"]) {
	test(`of two ${command} that are sent at once, only one starts`, async (t) => {
		const { sandbox } = await inProject(t);
		const host = await openSession(sandbox);
		await host.type("/todos sync tasks.md");
		const sent = Promise.withResolvers();
		sandbox.model.script(() => sent.promise.then(() => [finish(1), finish(2)]));
		await Promise.all([host.session.prompt(command), host.session.prompt(command)]);
		sent.resolve();
		await host.session.waitForIdle();
		const notices = host.notices.flatMap(
			({ message }) => /^(Running the list|The list is already|Run ended)/.exec(message)?.[0] ?? [],
		);
		assert.deepEqual(notices, ["Running the list", "The list is already", "Run ended"]);
		assert.equal(sandbox.model.requests.length, 2);
	});
}
