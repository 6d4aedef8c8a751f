import assert from "node:assert/strict";
import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { createEventBus } from "@earendil-works/pi-coding-agent";
import { bash, call, finish, todo, work } from "../../support/model.ts";
import { inRepository, promptHeadless } from "../../support/project.ts";
import { startRpc } from "../../support/rpc.ts";
import { ROOT, until } from "../../support/sandbox.ts";
import { source } from "../../support/source.ts";
import { backgroundJobs } from "../support/background-job.ts";

const RUN = "/todos run tasks.md --check true --commit";

/** A run whose model has started a job that is writing the file `a`, has given these replies, and has then stopped. */
async function waiting(t, command = RUN, ...replies) {
	const jobs = backgroundJobs();
	const project = await inRepository(t, "- [ ] A\n", { ui: {}, factories: [jobs.extension] });
	function startJob() {
		jobs.start();
		writeFileSync(project.file("a"), "first half\n");
		return work();
	}
	const running = project.send(command, startJob, ...replies, "Waiting");
	const waits = () => project.host?.notices.filter(({ message }) => message.endsWith("background work: worker")).length;
	await until(waits);
	const outcome = () => project.host.sessionManager.getBranch().findLast(({ data }) => data?.outcome).data.outcome;
	return { project, jobs, running, waits, outcome };
}

test("a stop is waited out, a question is answered, and the job's whole file is committed with its task", async (t) => {
	const ending = [finish(1), todo({ action: "delete", id: 1 }), todo({ id: 1, status: "waiting" })];
	const { project, jobs, running, waits, outcome } = await waiting(t, RUN, ...ending);
	const settles = [];
	project.host.session.subscribe(({ type }) => type === "agent_settled" && settles.push(type));
	assert.deepEqual(
		project.host
			.texts()
			.map((text) => /cannot be completed, dropped or made to wait while a background job/.test(text)),
		[true, true, true],
	);
	project.sandbox.model.script("8080", finish(1), "Done");
	jobs.ask();
	await until(() => waits() === 2);
	appendFileSync(project.file("a"), "second half\n");
	jobs.complete();
	await running;
	assert.deepEqual(
		[outcome().reason, project.git("show", "HEAD:a"), settles.length],
		["done", "first half\nsecond half", 1],
	);
	assert.doesNotMatch(JSON.stringify(project.requests.at(-1)), /Go on with|still under way/);
});

const ENDINGS = {
	aborted: [RUN, (host) => host.session.abort()],
	off: [RUN, (host) => host.type("/todos run off")],
	minutes: [`${RUN} --minutes 0.03`, () => {}],
};
for (const [reason, [command, end]] of Object.entries(ENDINGS)) {
	test(`a wait that ends as ${reason} leaves the tree as it is, and so does the next run`, async (t) => {
		const { project, running, outcome } = await waiting(t, command);
		await project.host.type("/todos wait 1");
		await end(project.host);
		await running;
		assert.equal(outcome().reason, reason);
		await promptHeadless(project.host, "/todos run");
		assert.deepEqual(
			[project.git("stash", "list"), existsSync(project.file("a")), project.requests.length],
			["", true, 2],
		);
	});
}

test("without --commit the last task may be completed, but the closing check waits for the job", async (t) => {
	const { project, jobs, running, outcome } = await waiting(
		t,
		"/todos run tasks.md --check 'test ! -e broken'",
		finish(1),
	);
	writeFileSync(project.file("broken"), "");
	project.sandbox.model.script("Good", todo({ action: "list" }));
	jobs.complete();
	await running;
	assert.deepEqual([outcome().reason, outcome().exitCode], ["unchecked", 2]);
});

test("a wait for a job ends after an hour", async (t) => {
	const { BackgroundJobs } = await source("runner/run/jobs.ts");
	const jobs = new BackgroundJobs({ events: createEventBus() }, {}, () => []);
	t.mock.timers.enable({ apis: ["setTimeout"] });
	const ended = [];
	const waited = jobs.wait(Infinity, new AbortController().signal).then((isWoken) => ended.push(isWoken));
	t.mock.timers.tick(59 * 60_000);
	await new Promise(setImmediate);
	assert.deepEqual(ended, []);
	t.mock.timers.tick(2 * 60_000);
	await waited;
	assert.deepEqual(ended, [false]);
});

for (const mode of ["rpc", "print"]) {
	test(`[slow] a child of the real pi-subagents is waited for in ${mode} mode, and its file lands whole`, async (t) => {
		const project = await inRepository(t, "- [ ] A\n");
		const { sandbox, git } = project;
		const subagents = join(ROOT, "node_modules/pi-subagents");
		const parent = [
			call("subagent", { agent: "delegate", task: "WRITE THE FILE", async: true }),
			finish(1),
			"Waiting",
			finish(1),
		];
		const child = [bash("echo first > a; sleep 4; echo second >> a")];
		const isChild = ({ tools }) => !tools.some((tool) => tool.function.name === "todo");
		sandbox.model.otherwise((request) => (isChild(request) ? child : parent).shift() ?? "Done");
		if (mode === "print") assert.equal((await project.pi(["-e", subagents, RUN])).code, 0);
		else {
			const pi = await startRpc(sandbox, { extensions: [ROOT, subagents] });
			await pi.start(RUN);
			await until(() => pi.notices().some(({ message }) => message.startsWith("Run ended: all tasks are done")));
			assert.equal(pi.events.filter(({ type }) => type === "agent_settled").length, 1);
		}
		assert.match(JSON.stringify(project.requests.at(-1)), /cannot be completed, dropped or made to wait/);
		assert.deepEqual([git("show", "HEAD:a"), git("stash", "list"), project.log()], ["first\nsecond", "", ["A"]]);
	});
}
