import assert from "node:assert/strict";
import { test } from "node:test";
import { finish, write } from "../../support/model.ts";
import { inRepository } from "../../support/project.ts";

const PLAN = "# Phase 1\n- [ ] A\n# Phase 2\n- [ ] B\n- [ ] C\n";
const KEPT = /Kept from the last run: --check `test ! -e bad` --commit\./;

async function afterPhaseOne(t) {
	const project = await inRepository(t, PLAN);
	const command = "/todos run tasks.md --only 'Phase 1' --check 'test ! -e bad' --commit";
	assert.equal((await project.send(command, [write("a"), finish(1)])).code, 0);
	return project;
}

test("after a success the next run keeps all options but --only, and says so", async (t) => {
	const project = await afterPhaseOne(t);
	const { code, stderr } = await project.send("/todos run", [write("b"), finish(2)], [write("bad"), finish(3)]);
	assert.match(stderr, KEPT);
	assert.deepEqual([code, project.history()], [2, ["A a tasks.md", "B b tasks.md"]]);
});

test("between two such runs nothing is checked or committed, and the second needs a clean tree", async (t) => {
	const project = await afterPhaseOne(t);
	await project.send("do B", [write("bad"), finish(2)]);
	assert.deepEqual([project.read().includes("[x] B"), project.log()], [true, ["A"]]);
	assert.match((await project.send("/todos run")).stderr, /needs a clean tree.*: bad/);
});

const BETWEEN = {
	"run off forgets the options": [["run off"], false],
	"the options end with the list's last open task": [["done 2-3", "add D"], false],
	"the options outlast a clear that is undone": [["clear", "undo"], true],
};
for (const [name, [commands, isKept]] of Object.entries(BETWEEN)) {
	test(name, async (t) => {
		const project = await afterPhaseOne(t);
		for (const command of commands) assert.equal((await project.send(`/todos ${command}`)).code, 0);
		const { stderr } = await project.send("/todos run");
		assert.match(stderr, /^Running the list/m);
		assert.equal(KEPT.test(stderr), isKept);
	});
}
