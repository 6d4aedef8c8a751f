import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { bash, finish, textOf, write } from "../support/model.ts";
import { inRepository, promptHeadless } from "../support/project.ts";
import { until } from "../support/sandbox.ts";
import { onDisk } from "../support/sdk.ts";
import { needsTmux, startTerminal } from "../support/terminal.ts";

const RUN = "/todos run tasks.md --check true --commit";

/** A session in which Esc has stopped a run during task 2, whose file `b` is uncommitted. `answers` pick options. */
async function paused(t, answers, { mode = "tui", ...options } = {}) {
	const questions = [];
	async function select(title, choices) {
		questions.push([title, ...choices]);
		const answer = answers.shift();
		return answer && choices.find((choice) => choice.startsWith(answer));
	}
	const project = await inRepository(t, "- [ ] A\n- [ ] B\n- [ ] C\n");
	const host = await onDisk(project.sandbox, { mode, ui: { select, onTerminalInput: () => () => {} }, ...options });
	async function send(prompt, ...replies) {
		project.sandbox.model.script(...replies);
		await promptHeadless(host, prompt);
	}
	const pressEsc = () => host.session.abort().then(() => "too late");
	const ends = () => host.sessionManager.getBranch().flatMap(({ data }) => data?.outcome?.reason ?? []);
	await send(RUN, [write("a"), finish(1)], write("b"), pressEsc);
	return { ...project, host, send, pressEsc, ends, questions };
}

test("after Esc, Yes goes on with the correction last and asks nothing about the run's files, also a second time", async (t) => {
	const { host, send, pressEsc, ends, questions, history, requests } = await paused(t, ["Yes", "Yes"]);
	assert.equal(
		host.notices.at(-1).message,
		"Run paused at #2 B. Type a correction, or /todos run to go on without one.",
	);
	await send("use tabs", write("tabs"), pressEsc);
	const [start, correction] = requests.at(-2).messages.slice(-2).map(textOf);
	assert.match(start, /^The user asks you to work through.*Go on from these files: b\n/s);
	assert.equal(correction, "use tabs");
	await send("and be brief", "Will do", finish(2), [write("c"), finish(3)]);
	const question = [
		"Go on with the run at #2 B, with your message?",
		"Yes, and what the model writes is committed with #2",
		"No, send it as chat",
	];
	assert.deepEqual(
		[questions, ends()],
		[
			[question, question],
			["aborted", "aborted", "done"],
		],
	);
	assert.deepEqual(history(), ["A a tasks.md", "B b tabs tasks.md", "C c tasks.md"]);
});

for (const answer of ["No", undefined]) {
	test(`${answer ?? "dismissing the question"} sends the prompt as chat, and ends the pause`, async (t) => {
		const { send, ends, questions, log, requests } = await paused(t, [answer]);
		await send("what is b?", finish(2), "A file");
		await send("thanks");
		assert.deepEqual([questions.length, ends(), log()], [1, ["aborted"], ["A"]]);
		assert.ok(requests.at(-1).messages.some((message) => textOf(message) === "what is b?"));
	});
}

test("a file that changed during the pause is asked about, and if the run is refused the prompt is chat", async (t) => {
	const { host, send, file, ends, questions, requests } = await paused(t, ["Yes", "No"]);
	writeFileSync(file("mine"), "mine");
	await send("use tabs");
	assert.match(questions[1][0], /work on #2 B.*: mine$/);
	assert.match(host.notices.at(-1).message, /needs a clean tree/);
	assert.deepEqual([ends(), textOf(requests.at(-1).messages.at(-1))], [["aborted"], "use tabs"]);
});

test("after Yes, the model's git may be the person's wish, and ends the run", async (t) => {
	const { send, ends, log } = await paused(t, ["Yes"]);
	await send("commit that", bash("git add b; git commit -qm Mine"), "Done");
	assert.deepEqual(
		[ends(), log()],
		[
			["aborted", "prompt"],
			["A", "Mine"],
		],
	);
});

test("a host is asked nothing, and neither is a person who has turned the run off", async (t) => {
	const host = await paused(t, ["Yes"], { mode: "rpc" });
	await host.send("use tabs");
	const person = await paused(t, ["Yes"]);
	for (const prompt of ["/todos run off", "use tabs"]) await person.send(prompt);
	assert.deepEqual([host.questions, person.questions], [[], []]);
	assert.doesNotMatch(JSON.stringify(host.host.notices), /paused/);
});

test("a prompt that the model never received is no hint", async (t) => {
	const { host, send, pressEsc, questions, log } = await paused(t, []);
	async function typeAndTakeBack() {
		await host.session.prompt("never mind", { streamingBehavior: "steer" });
		await until(() => host.notices.at(-1).message.includes("when the model next stops"));
		host.session.clearQueue();
		return pressEsc();
	}
	await send("/todos run", typeAndTakeBack);
	await send("/todos run", [finish(2), finish(3)]);
	assert.deepEqual([questions, log()], [[], ["A", "B", "C"]]);
});

test("[slow] if another extension takes the correction, the run is paused again", async (t) => {
	const swallow = (pi) => pi.on("input", ({ text }) => (text === "mine" ? { action: "handled" } : undefined));
	const { send, ends } = await paused(t, ["Yes"], { factories: [swallow] });
	await send("mine");
	await until(() => ends().length === 2);
	assert.deepEqual(ends(), ["aborted", "aborted"]);
});

test(
	"[slow] at 80×24 a correction is Esc, the text, Enter and Enter, and a key dismisses the question",
	needsTmux,
	async (t) => {
		const { sandbox, history, requests } = await inRepository(t);
		const terminal = await startTerminal(sandbox, { columns: 80, rows: 24 });
		async function pauseAfter(prompt, count) {
			await until(() => requests.length === count);
			terminal.press("Escape");
			await terminal.sees(/Run paused at #\d \w\. Type a correction(?!.*(Working|running))/s);
			assert.doesNotMatch(terminal.screen(), /Run ended/);
			terminal.enter(prompt);
			await terminal.sees(/→ Yes, and what the model writes is committed with #\d/);
		}
		const hang = () => new Promise(() => {});
		sandbox.model.script(write("a"), hang, [write("tabs"), finish(1)], hang, "Chatting");
		terminal.enter(RUN);
		await pauseAfter("use tabs", 2);
		terminal.press("Enter");
		await pauseAfter("what now?", 4);
		terminal.type("just typing");
		await terminal.sees(/Chatting.*\n\s*just typing/s);
		assert.deepEqual(history(), ["A a tabs tasks.md"]);
	},
);
