import assert from "node:assert/strict";
import { chmodSync } from "node:fs";
import { test } from "node:test";
import { bash, finish, todo, USAGE_LIMIT } from "../../support/model.ts";
import { inRepository } from "../../support/project.ts";

const RUN = "/todos run tasks.md --commit";

test("a refused tick is an error to the model, which may mend the file", async (t) => {
	const { send, read, history } = await inRepository(t, "- [ ] A\n");
	const { code } = await send(
		RUN,
		[bash("touch a; chmod 444 tasks.md"), finish(1)],
		[bash("chmod 644 tasks.md"), finish(1)],
	);
	assert.deepEqual([code, read(), history()], [0, "- [x] A\n", ["A a tasks.md"]]);
});

const WAITS = {
	"the model asks for": [
		[[todo({ id: 1, status: "waiting", reason: "Which port?" }), bash("chmod 644 tasks.md"), finish(2)]],
		"Which port?",
	],
	"the run imposes": [["Stuck", "Stuck", "Stuck"], "Stuck"],
};
for (const [name, [replies, question]] of Object.entries(WAITS)) {
	test(`a wait that ${name} and the file refuses ends the run with 2, and the report has the question`, async (t) => {
		const { send, log, git } = await inRepository(t);
		const { code, stderr } = await send(RUN, bash("touch a; chmod 444 tasks.md"), ...replies);
		assert.deepEqual([code, log(), git("status", "--porcelain")], [2, [], "?? a"]);
		assert.match(stderr, /\nRun ended: the linked file cannot be written: Cannot write tasks.md.*read-only\n/);
		assert.ok(stderr.includes(`\n#1 A: has to wait, but the file does not say so. The reason: ${question}\n`), stderr);
	});
}

test("a tick that could not be taken back is named, and is cleared once the file allows it", async (t) => {
	const { send, hook, path, read } = await inRepository(t);
	hook("pre-commit", "chmod 444 tasks.md; exit 1");
	const { stderr } = await send(RUN, finish(1), USAGE_LIMIT);
	assert.match(stderr, /\n#1 A: not done, but its box is ticked and could not be cleared/);
	chmodSync(path, 0o644);
	await send("/todos list");
	assert.equal(read(), "- [ ] A\n- [ ] B\n");
});
