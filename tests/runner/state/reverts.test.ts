// The model's git is not the person's edit.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { test } from "node:test";
import { bash, finish, notesIn, todo, USAGE_LIMIT } from "../../support/model.ts";
import { inRepository } from "../../support/project.ts";

const RUN = "/todos run tasks.md";
const EDITED = "- [ ] A\n  Answer: yes\n- [ ] B *(waiting: my approval)*\n- [ ] C\n\nSome notes.\n";
const ticked = (text) => text.replace("[ ] A", "[x] A").replace("[ ] C", "[x] C");

/** The person has edited the committed plan, and has not committed that. */
async function withEditedPlan(t) {
	const project = await inRepository(t);
	project.edit(/.*/s, EDITED);
	return project;
}

for (const option of ["", "--commit"]) {
	for (const command of ["git checkout .", "git reset --hard", "git stash"]) {
		test(`[slow] waits, answers and tasks stand after ${command} ${option}, and the next tick brings them back`, async (t) => {
			const project = await withEditedPlan(t);
			let reverted;
			const goOn = () => {
				reverted = project.read();
				return finish(2);
			};
			const { code } = await project.send(`${RUN} ${option}`, bash(command), goOn, finish(1), finish(3));
			assert.match(project.host.texts()[0], /^Error: #2 waits for the user/);
			assert.deepEqual([code, reverted, project.read()], [2, "- [ ] A\n- [ ] B\n", ticked(EDITED)]);
			assert.deepEqual(notesIn(project.requests.at(-1)), []);
		});
	}
}

test("git stash pop still works, requests later", async (t) => {
	const project = await withEditedPlan(t);
	await project.send(
		`${RUN} --commit`,
		bash("echo more >> note.txt; git stash"),
		todo({ id: 1, status: "in_progress" }),
		bash("git stash pop"),
		finish(1),
		finish(3),
	);
	assert.deepEqual(
		project.host.results("bash").map(({ isError }) => isError),
		[false, false],
	);
	assert.deepEqual([project.read(), project.history()[0]], [ticked(EDITED), "A note.txt tasks.md"]);
});

test("[slow] the file gets them back when the run ends, and after kill -9", async (t) => {
	const ended = await withEditedPlan(t);
	await ended.send(RUN, bash("git checkout ."), USAGE_LIMIT);
	assert.equal(ended.read(), EDITED);

	const killed = await withEditedPlan(t);
	await killed.pi(RUN, bash("git checkout ."), bash("kill -9 $PPID"));
	await killed.pi(["-c", "/todos"]);
	assert.equal(killed.read(), EDITED);
});

test("an edit of the reverted file is kept too", async (t) => {
	const project = await withEditedPlan(t);
	const personTicksA = () => {
		project.edit("[ ] A", "[x] A");
		return finish(3);
	};
	await project.send(RUN, bash("git checkout ."), personTicksA);
	assert.equal(project.read(), ticked(EDITED));
});

test("the person's own checkout, and an edit that the model commits, are edits", async (t) => {
	const project = await withEditedPlan(t);
	const checkOut = () => project.git("checkout", ".") || bash("echo '- [ ] D' >> tasks.md; git commit -am D");
	await project.send(RUN, checkOut, USAGE_LIMIT);
	assert.equal(project.read(), "- [ ] A\n- [ ] B\n- [ ] D\n");
});

test("under --commit, a plan that git clean deletes is written back whole", async (t) => {
	const project = await inRepository(t);
	const path = project.sandbox.write("project/plans/new.md", EDITED);
	const afterClean = () => (existsSync(path) ? "Not deleted" : finish(1));
	const { stderr } = await project.send(
		"/todos run plans/new.md --commit",
		bash("git clean -fd"),
		afterClean,
		finish(3),
	);
	assert.deepEqual([readFileSync(path, "utf8"), project.log()], [ticked(EDITED), ["A", "C"]]);
	assert.doesNotMatch(stderr, /no file plans/);
});
