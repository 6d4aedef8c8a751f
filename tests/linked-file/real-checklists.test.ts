// Checklists in the shapes that people keep for agents, and what their other tools do to them.
import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { test } from "node:test";
import { linked } from "../support/linked.ts";
import { bash, finish, textOf, todo } from "../support/model.ts";
import { inProject } from "../support/project.ts";
import { onDisk } from "../support/sdk.ts";

test("a box that is replaced while the model works is not ticked in the old one's stead", async (t) => {
	const { host, read, edit } = await linked(t, "- [ ] Sand the door\n- [ ] Sweep up\n");
	await host.run(() => {
		edit("Sand the door", "Order new hinges");
		return finish(1);
	});
	assert.equal(read(), "- [ ] Order new hinges\n- [ ] Sweep up\n");
	assert.match(host.texts()[0], /^Error: #1 not found\nAn edit of the file removed #1/);
});

test("labels that a formatter or Obsidian has touched keep their meaning and their spelling", async (t) => {
	const text = [
		"- [ ] Empty the bucket _(waiting: ask the owner)_",
		"- [x] ~~Port it~~ _(dropped: too slow)_",
		"- [ ] Renew the domain *(waiting: card expired)* 📅 2027-02-01 ^dom",
	].join("\n");
	const { confirmation, read, said } = await linked(t, text);
	assert.deepEqual([confirmation, read()], ["Linked to TODO.md. Tasks: 3 (2 waiting, 1 deleted)", text]);
	await said("edit 1 Empty the bin");
	await said("done 3");
	assert.equal(read(), text.replace("bucket", "bin").replace(/\[ \] (Renew the domain) \*.*\*/, "[x] $1"));
});

test("the model completes a parent only with, or after, the boxes nested in it", async (t) => {
	const { host, read } = await linked(t, "- [ ] Basket\n  - [x] Add\n    - [ ] Test adding\n- [ ] Pay\n");
	await host.run(todo({ action: "update", id: 1, blockedBy: [] }), finish(1));
	assert.match(host.texts()[1], /^Error: #1 cannot be completed while nested tasks are open: #3 Test adding\n/);
	assert.match(read(), /^- \[ \] Basket/);
	await host.run(todo({ action: "update", tasks: [1, 3].map((id) => ({ id, status: "completed" })) }));
	assert.equal(read(), "- [x] Basket\n  - [x] Add\n    - [x] Test adding\n- [ ] Pay\n");
});

test("a number that begins a reason is not taken for the end of a range", async (t) => {
	const { said } = await linked(t, "- [ ] A\n- [ ] B\n- [ ] C\n");
	assert.equal(await said("wait 1 ~3 days"), "Waiting: #1 A (~3 days)");
	assert.equal(await said("wait 2 -3 degrees"), "Waiting: #2 B (-3 degrees)");
	assert.equal(await said("wait 1~3 days"), "Waiting: #1 A, #2 B, #3 C (days)");
	assert.equal(await said("wait 1 ~2: later"), "Waiting: #1 A, #2 B (later)");
});

test("a run that is refused has not linked its file", async (t) => {
	const { sandbox, host, said } = await linked(t, "- [ ] A\n");
	sandbox.write("project/other.md", "## Build\n- [ ] B\n  check: `true`\n");
	const saved = host.entries().length;
	assert.match(await said("run other.md --only typo"), /^"typo" does not name exactly one phase/);
	assert.match(await said("run other.md --only 7"), /^There is no task #7/);
	host.session.setActiveToolsByName(["todo"]);
	assert.match(await said("run other.md"), /while the bash tool is off/);
	assert.equal(host.entries().length, saved);
	assert.equal(await said("sync off"), "Unlinked TODO.md, which stays as it is.");
});

test("carry brings the link, with the file's later edits and the session's notes", async (t) => {
	const { sandbox, host, said, read, edit } = await linked(t, "- [x] Sand\n- [ ] Paint\n- [ ] Sweep\n");
	await said("note 2 two coats");
	await host.run("ok");
	edit(/Paint(.*)\[ \] Sweep/s, "Paint blue$1[x] Sweep");
	const next = await onDisk(sandbox);
	assert.match(
		(await next.type("/todos carry")).message,
		/ · Linked to TODO.md. Tasks: 3 \(2 completed, 1 pending\) · .* #2 Sweep \(completed\)$/,
	);
	assert.equal((await next.type("/todos show 1")).message, "#1 Paint blue (pending)\n  two coats");
	await next.type("/todos done 1");
	assert.equal(read(), "- [x] Sand\n- [x] Paint blue\n  two coats\n- [x] Sweep\n");
});

test("carry says so if the link cannot come along", async (t) => {
	const { sandbox, host, path } = await linked(t, "- [ ] Paint\n");
	await host.run("ok");
	rmSync(path);
	const { message } = await (await onDisk(sandbox)).type("/todos carry");
	assert.match(message, /^Added 1 from .* · The link to TODO.md was not carried over: There is no file /);
});

test("a legend of marks is no work, and the confirmation names its lines", async (t) => {
	const legend = "How to read the marks:\n\n- [ ] not begun\n- [~] being worked on\n- [!] stuck\n- [x] complete\n";
	const { print, read } = await inProject(t, `${legend}\n## Garden\n- [ ] Weed the beds\n`);
	const { code, stderr } = await print("/todos run tasks.md", finish(1));
	assert.match(stderr, /^Linked to tasks.md. Tasks: 1 \(1 pending\) · Lines read as a legend .*: 3, 4, 5, 6\n/);
	assert.deepEqual([code, read()], [0, `${legend}\n## Garden\n- [x] Weed the beds\n`]);
});

test("a box and a section for the same step are one task, and the tick goes to the box", async (t) => {
	const text =
		"- [x] Step 1: Parser\n- [ ] Step 2: Printer\n\n## Step 1: Parser\nRead one line at a time.\n## Step 2: Printer\nKeep the comments.\n";
	const { confirmation, said, read } = await linked(t, text);
	assert.match(confirmation, /Tasks: 2 \(1 completed, 1 pending\) · Headings read as the description .*: 4, 6$/);
	await said("edit 2 Formatter");
	await said("done 2");
	assert.equal(read(), text.replaceAll("Step 2: Printer", "Formatter").replace("[ ]", "[x]"));
	assert.equal(await said("show 2"), "#2 Formatter (completed)\n  Keep the comments.");
});

const BASKET = "- [ ] 2. Basket\n  - [ ] 2.1 Add an item\n  - [ ]* 2.2 Property tests\n";

test("an optional task is shown as such and offered once, and left undone it fails nothing", async (t) => {
	const project = await inProject(t, BASKET);
	const { code, stderr } = await project.print("/todos run tasks.md --check true", finish(2), finish(1), "Done", "No");
	assert.equal(code, 0);
	assert.match(stderr, /all required tasks are done.\n2 of 2 done.*\n#3 2.2 Property tests: optional, left out\n$/);
	assert.equal(project.read(), "- [x] 2. Basket\n  - [x] 2.1 Add an item\n  - [ ]* 2.2 Property tests\n");
	const told = project.requests.map(({ messages }) => textOf(messages.at(-1)));
	assert.match(told[0], /#1 2. Basket \(after #2\)\n#2 2.1 Add an item\n#3 2.2 Property tests \(optional\)/);
	assert.match(told[3], /^Go on with #3/);
	assert.equal(told.length, 4);
});

test("the person sees that a task is optional, and an export keeps it so", async (t) => {
	const { host, said } = await linked(t, BASKET);
	assert.match(host.frames.at(-1).at(-1), /2.2 Property tests \(optional\)$/);
	assert.equal(await said("show 3"), "#3 2.2 Property tests (optional, pending)");
	assert.match(await said("copy"), /\n- \[ \]\* 2\\.2 Property tests$/);
});

test("a star that is added during a run is no way out of the task", async (t) => {
	const { send } = await inProject(t, "- [ ] Easy\n- [ ] Hard\n- [ ]* Spare\n");
	const { code, stderr } = await send("/todos run tasks.md", finish(1), bash("sed -i 's/] Hard/]* Hard/' tasks.md"));
	assert.equal(code, 2);
	assert.match(
		stderr,
		/remain: #2 Hard\n.*#2 Hard: made optional in the file during the run, so it is still required/s,
	);
});

const SPEC_KIT = [
	"# Tasks: Shop\n\n---",
	"## Phase 3: Checkout",
	"### Tests\n- [ ] T019 Cover the empty basket\n\n---",
	"### Implementation\n- [ ] T020 Take the payment",
	"## Not in this release\n- [ ] T021 Remove the old tables\n",
].join("\n");

test("the model sees the headings above a task, in the plan and when the task becomes current", async (t) => {
	const { send, requests } = await inProject(t, SPEC_KIT);
	await send("/todos run tasks.md", finish(1), finish(2), finish(3));
	const told = requests.map(({ messages }) => textOf(messages.at(-1)));
	assert.match(told[0], /tasks:\nPhase 3: Checkout › Tests:\n#1 T019 .*\nNot in this release:\n#3 T021 /s);
	assert.match(told[2], /\nDetails of #3:\nheading: Not in this release$/);
});

test("--only finds a heading that a lesser one hides", async (t) => {
	const { send, read } = await inProject(t, SPEC_KIT);
	const { code } = await send("/todos run tasks.md --only 'Phase 3'", finish(1), finish(2));
	assert.deepEqual([code, read()], [0, SPEC_KIT.replace(/\[ \](?= T0(19|20))/g, "[x]")]);
});

test("commands take the file's own ids, where they cannot be mistaken for ours", async (t) => {
	const steps = [
		"T019 Cover",
		"**T020** Pay",
		"2.1 Add",
		"AUTH-7: Log in",
		"AUTH-8: Log out",
		"9. Ship",
		"v2 A",
		"v2 B",
	];
	const { said, read } = await linked(t, steps.map((step) => `- [ ] ${step}\n`).join(""));
	assert.equal(await said("done T020"), "Completed #2 T020 Pay");
	assert.match(read(), /\[x\] \*\*T020/);
	assert.match(await said("start auth-7-AUTH-8"), /^Started #4 AUTH-7: Log in, #5 AUTH-8: Log out · /);
	assert.equal(await said("wait T019, 2.1 no card"), "Waiting: #1 T019 Cover, #3 2.1 Add (no card)");
	assert.match(await said("wait T019 AUTH-7 is first"), /^Is AUTH-7 a task or part of the reason\?/);
	await said("note 2.1 T019 needs this");
	assert.equal(await said("2.1"), "#3 2.1 Add (waiting: no card)\n  T019 needs this");
	assert.match(await said("done 9"), /^There is no task #9/);
	assert.match(await said("done T021"), /^"t021" is not a task id/);
	assert.match(await said("done v2"), /^"v2" begins several tasks: #7 v2 A, #8 v2 B/);
});

test("stops on an optional task do not count against the task after it", async (t) => {
	const { send, read } = await inProject(t, "- [ ]* Spare\n- [ ] Needed\n");
	const { code, stderr } = await send("/todos run tasks.md", "Skipping it", "Still skipping", "Thinking", finish(2));
	assert.deepEqual([code, read()], [0, "- [ ]* Spare\n- [x] Needed\n"]);
	assert.doesNotMatch(stderr, /waiting \(/);
});
