import assert from "node:assert/strict";
import { test } from "node:test";
import { bash, finish, textOf, todo, USAGE_LIMIT, work, write } from "../../support/model.ts";
import { inRepository } from "../../support/project.ts";

const RUN = "/todos run tasks.md --check true --commit";
const commit = (name) => bash(`echo ${name} > ${name}; git add ${name}; git commit -qm ${name}`);

async function withUi(t, options) {
	const questions = [];
	const select = async (title) => void questions.push(title);
	const project = await inRepository(t, "- [ ] A\n- [ ] B\n", { ui: { select }, ...options });
	const ends = () => project.host.sessionManager.getBranch().flatMap(({ data }) => data?.outcome?.reason ?? []);
	/** A reply that the model gives once the person has typed these. */
	const after = (typed, reply) => async () => {
		for (const text of [typed].flat()) await project.host.session.prompt(text, { streamingBehavior: "steer" });
		return reply;
	};
	return Object.assign(project, {
		ends,
		after,
		questions,
		said: () => project.host.notices.map(({ message }) => message),
	});
}

test("a hint steers the run, which keeps its commits and its timeout, and ends once, when the model stops", async (t) => {
	const project = await withUi(t, { config: { checkSeconds: 1 } });
	await project.send(RUN, project.after("be brief", work()), [write("a"), finish(1)], bash("sleep 60"), "Stopped");
	assert.deepEqual([project.ends(), project.history(), project.requests.length], [["prompt"], ["A a tasks.md"], 4]);
	assert.match(textOf(project.host.results("bash")[0]), /timed out/);
	assert.match(project.said().at(-2), /^The run ends when the model next stops\. To keep it going/);
});

test("a run that succeeds after a hint is done", async (t) => {
	const project = await withUi(t);
	await project.send(RUN, project.after("be brief", work()), [finish(1), finish(2)]);
	assert.deepEqual(project.ends(), ["done"]);
});

test("[slow] /todos run after a hint lets the run go on, and after that task git is the model's again", async (t) => {
	const project = await withUi(t);
	await project.send(
		RUN,
		project.after(["be brief", "/todos run"], work()),
		"Paused",
		finish(1),
		commit("b"),
		finish(2),
	);
	assert.deepEqual([project.ends(), project.history()], [["done"], ["A tasks.md", "b b tasks.md"]]);
});

test("[slow] a prompt that Pi or another extension does not accept is no hint", async (t) => {
	const swallow = (pi) => pi.on("input", ({ text }) => (text === "mine" ? { action: "handled" } : undefined));
	const project = await withUi(t, { factories: [swallow] });
	const unqueued = () => assert.rejects(project.host.session.prompt("no behaviour")).then(() => "Paused");
	await project.send(RUN, project.after("mine", "Paused"), work(), unqueued, [finish(1), finish(2)]);
	assert.deepEqual(project.ends(), ["done"]);
});

const MOVES = {
	commits: commit("asked"),
	"changes branch": bash("git switch -qc asked"),
	"commits by a script": bash("sh ../commit"),
	"begins a merge": bash("git merge --no-ff --no-commit other"),
	"commits and pulls in the message that completes the task": [
		bash("git merge -q other; git commit --allow-empty -qm x"),
		finish(1),
	],
};
for (const [name, move] of Object.entries(MOVES)) {
	for (const typed of [["do this"], ["do this", "/todos run"]]) {
		test(`[slow] if the model ${name} after ${typed.join(" and ")}, the run ends there and the model goes on`, async (t) => {
			const project = await withUi(t);
			project.sandbox.write("commit", "git commit --allow-empty -m script");
			project.git("branch", "other", project.git("commit-tree", "-p", "HEAD", "-m", "Other", "HEAD^{tree}"));
			const state = () => ["status", "stash list", "log --all"].map((command) => project.git(...command.split(" ")));
			let left;
			function goOn() {
				left = state();
				return todo({ id: 1, status: "waiting" });
			}
			await project.send(RUN, project.after(typed, write("a")), move, goOn, "Done");
			project.git("checkout", "tasks.md");
			assert.deepEqual([project.ends(), project.requests.length, state()], [["prompt"], 4, left]);
			assert.match(
				project.said().join("\n"),
				/moved HEAD or began a merge.*cut short, with these files uncommitted: a/s,
			);
		});
	}
}

test("a commit in the message that completes a task gives its title, after a hint too", async (t) => {
	const project = await withUi(t);
	await project.send(RUN, project.after("be brief", work()), [commit("a"), finish(1)], finish(2));
	assert.deepEqual([project.ends(), project.history()[0]], [["done"], "a a tasks.md"]);
});

test("a hint and then Esc is aborted, and the next run asks about the files", async (t) => {
	const project = await withUi(t);
	const pressEscape = () => project.host.session.abort().then(() => "too late");
	await project.send(RUN, project.after("and fix the tap", write("tap")), pressEscape);
	assert.deepEqual(project.ends(), ["aborted"]);
	await project.send("/todos run");
	assert.match(project.questions.join(), /#1 A.*: tap$/);
});

test("a run that starts while the model is answering leaves that answer's commit alone", async (t) => {
	const project = await withUi(t);
	await project.send("commit my fix", project.after(RUN, commit("fix")), "Done");
	assert.deepEqual([project.ends(), project.history()], [["prompt"], ["fix fix"]]);
});

test("[slow] once such a run has sent its first message, the model's commits are its tasks'", async (t) => {
	const project = await withUi(t);
	await project.send("hello", project.after(RUN, "Hello"), commit("a"), [finish(1), write("b")], USAGE_LIMIT);
	await project.send("/todos run", finish(2));
	assert.deepEqual([project.questions, project.history()], [[], ["a a tasks.md", "B b tasks.md"]]);
});

test("/todos run off stops the model", async (t) => {
	const project = await withUi(t);
	await project.send(RUN, write("a"), project.after("/todos run off", [finish(1), finish(2)]));
	assert.deepEqual([project.ends(), project.log(), project.requests.length], [["off"], [], 2]);
	assert.doesNotMatch(project.read(), /\[x\]/);
});

test("[slow] compaction restates the run's rules, and files that are read again are then no loop", async (t) => {
	const project = await withUi(t);
	const reads = Array.from({ length: 11 }, (_, index) => bash(`echo ${index}`));
	await project.send(RUN, ...reads, { reply: work(), tokens: 999_000 }, ...reads, [finish(1), finish(2)]);
	const told = project.requests.at(-1).messages.map(textOf).join("\n");
	assert.ok(project.host.sessionManager.getBranch().some(({ type }) => type === "compaction"));
	assert.doesNotMatch(told, /only repeated earlier calls/);
	assert.match(
		told,
		/work through the open todo tasks.*Completing a task runs `true`.*Recent titles.*Open todo tasks/s,
	);
	assert.deepEqual(project.ends(), ["done"]);
});
