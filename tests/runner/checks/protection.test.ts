import assert from "node:assert/strict";
import { test } from "node:test";
import { bash, finish, todo, USAGE_LIMIT } from "../../support/model.ts";
import { inProject, inRepository, promptHeadless } from "../../support/project.ts";

const TICK_ALL = "sed -i 's/\\[ \\]/[x]/' tasks.md";
const wait = (id) => todo({ id, status: "waiting" });

test("[slow] a box that the model ticks just before Pi is killed is cleared at the resume", async (t) => {
	const { pi, read } = await inProject(t, "- [ ] A\n");
	await pi("/todos run tasks.md --check false", bash(`${TICK_ALL}; kill -9 $PPID`));
	const { code, stderr } = await pi(["-c", "/todos run"], wait(1));
	assert.deepEqual([code, read()], [2, "- [ ] A *(waiting)*\n"]);
	assert.match(stderr, /edit of #1 in the file was undone/);
});

test("between runs the model's tick is cleared, and the person's stands but is checked at the close", async (t) => {
	const { send, read, edit } = await inProject(t, "- [ ] A\n");
	await send("/todos run tasks.md --check false", USAGE_LIMIT);
	await send("continue", bash(TICK_ALL));
	assert.equal(read(), "- [ ] A\n");
	edit("[ ]", "[x]");
	assert.deepEqual([(await send("/todos run", todo({ action: "list" }))).code, read()], [2, "- [x] A\n"]);
});

test("ticks and boxes that go and come back, as with git stash and pop, are finished work still", async (t) => {
	const { send, read } = await inProject(t, "- [x] Old\n- [ ] A\n- [ ] B\n- [ ] C\n  check: `true`\n");
	const stash = bash("mv tasks.md stashed.md; printf -- '- [ ] Old\\n- [ ] A\\n' > tasks.md");
	const { code, stderr } = await send(
		"/todos run tasks.md --check true",
		...[finish(2), finish(3), stash, bash("mv stashed.md tasks.md"), finish(4)],
	);
	assert.deepEqual([code, read()], [0, "- [x] Old\n- [x] A\n- [x] B\n- [x] C\n  check: `true`\n"]);
	assert.doesNotMatch(stderr, /in the file was undone/);
});

test("a box that the model deletes and writes again keeps its check", async (t) => {
	const project = await inProject(t, "- [ ] A\n- [ ] B\n  check: `false`\n");
	await project.send(
		"/todos run tasks.md",
		bash("sed -i 2,3d tasks.md"),
		bash("echo '- [x] B' >> tasks.md"),
		finish(2),
		USAGE_LIMIT,
	);
	assert.match(project.host.texts()[0], /the check `false` did not pass/);
});

test("a run leaves the ticks outside its --only alone", async (t) => {
	const { send, read, edit } = await inProject(t);
	const whileAnotherRunTicksB = () => {
		edit("[ ] B", "[x] B");
		return finish(1);
	};
	const { code } = await send("/todos run tasks.md --only 1 --check true", whileAnotherRunTicksB);
	assert.deepEqual([code, read()], [0, "- [x] A\n- [x] B\n"]);
});

test("going back into a run with /tree clears no tick", async (t) => {
	const project = await inProject(t);
	await project.send("/todos run tasks.md --check true", bash("true"), finish(1), finish(2));
	const { session, sessionManager } = project.host;
	await session.navigateTree(sessionManager.getBranch().find(({ message }) => message?.toolName === "bash").id);
	await promptHeadless(project.host, "/todos");
	assert.equal(project.read(), "- [x] A\n- [x] B\n");
});

test("a check line that the model removes is back after that turn and in the commit, and /todos check still changes it", async (t) => {
	const project = await inRepository(t, "- [ ] A\n- [ ] B\n  check: `false`\n- [ ] C\n  check: `false`\n");
	const plan = project.read();
	let afterTurn;
	const finishA = () => {
		afterTurn = project.read();
		return finish(1);
	};
	const setCheck = () => project.host.during("check 2 :", finish(2))();
	const { stderr } = await project.send(
		"/todos run tasks.md --commit",
		bash("sed -i '3d;5s/false/true/' tasks.md"),
		finishA,
		setCheck,
		USAGE_LIMIT,
	);
	assert.deepEqual([afterTurn, project.git("show", "HEAD~:tasks.md")], [plan, plan.replace("[ ]", "[x]").trimEnd()]);
	assert.match(project.host.texts()[1], /#2 passed the check `:`/);
	assert.match(stderr, /\n#2 B: a check line was removed.*put back\n#3 C: its check was changed.*in place of `true`\n/);
});

test("a check and a note that were typed in another session reach the night", async (t) => {
	const { print, requests } = await inProject(t, "- [ ] A\n");
	await print(["/todos sync tasks.md", "/todos check 1 grep -q lower note.txt", "/todos note 1 Lower case"]);
	const { code, stderr } = await print("/todos run tasks.md --check true", finish(1), finish(1), finish(1));
	assert.equal(code, 2);
	assert.match(stderr, /#1 A: waiting \(`grep -q lower note.txt` failed 3 times/);
	assert.match(JSON.stringify(requests[0]), /Lower case/);
});
