import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { bash, finish, textOf, todo, write } from "../support/model.ts";
import { inProject, inRepository } from "../support/project.ts";

const RUN = "/todos run tasks.md --commit --check 'test ! -f broken'";

test("two tasks in one message are two commits and one request, and the declaration stays the same", async (t) => {
	const project = await inRepository(t);
	await project.print("Hello");
	const { code } = await project.print(RUN, [write("a"), finish(1), write("b"), finish(2)]);
	assert.deepEqual([code, project.history()], [0, ["A a tasks.md", "B b tasks.md"]]);
	const [plain, ...ofRun] = project.requests.map(({ tools, messages }) => [tools, messages[0]]);
	assert.deepEqual(ofRun, [plain, plain]);
});

test("a task's check does not see the next task's work, and after the run calls are parallel again", async (t) => {
	const project = await inProject(t, "- [ ] A\n  check: `test ! -f b || test -f closing`\n- [ ] B\n");
	const { code } = await project.send("/todos run tasks.md", [finish(1), write("b"), write("closing"), finish(2)]);
	assert.deepEqual([code, project.requests.length], [0, 2]);

	await project.host.run([
		bash("timeout 20 sh -c 'until test -f go; do sleep 0.05; done'"),
		todo({ action: "list" }),
		write("go"),
	]);
	assert.equal(project.host.results("bash").at(-1).isError, false);
});

const blockFirstTodo = (pi) =>
	pi.on("tool_call", ({ toolCallId }) => (toolCallId === "call_2" ? { block: true } : undefined));
const REFUSALS = {
	"fails its check": [[write("broken"), finish(1)]],
	"names no task": [[write("a"), finish(9)]],
	"is blocked by another extension": [[write("a"), finish(1)], { factories: [blockFirstTodo] }],
};
for (const [how, [calls, options]] of Object.entries(REFUSALS)) {
	test(`[slow] under --commit, the rest of a message is skipped after a completion that ${how}`, async (t) => {
		const project = await inRepository(t, undefined, options);
		let hadB;
		const mend = () => {
			hadB = existsSync(project.file("b"));
			return [bash("rm -f broken; touch a"), finish(1), write("b"), finish(2)];
		};
		const { code } = await project.send(RUN, [...calls, write("b"), finish(2)], mend);
		const skipped = project.requests[1].messages
			.map(textOf)
			.filter((text) => text.startsWith("Skipped, because a task"));
		assert.deepEqual([skipped.length, hadB], [2, false]);
		assert.deepEqual([code, project.history()], [0, ["A a tasks.md", "B b tasks.md"]]);
	});
}

test("without --commit nothing is skipped", async (t) => {
	const project = await inProject(t, "- [ ] A\n");
	const { code } = await project.send("/todos run tasks.md --check 'test -f a'", [finish(1), write("a"), finish(1)]);
	assert.deepEqual([code, project.requests.length], [0, 2]);
});
