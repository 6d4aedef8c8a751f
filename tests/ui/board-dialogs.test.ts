import assert from "node:assert/strict";
import { test } from "node:test";
import { startRpc } from "../support/rpc.ts";
import { createSandbox, readEntries, stateEntries } from "../support/sandbox.ts";
import { openSession } from "../support/sdk.ts";
import { subjects } from "../support/tasks.ts";

const notices = (pi) => pi.notices().map(({ message }) => message);

test("over RPC the board is dialogs, and each choice is one commit", async (t) => {
	const pi = await startRpc(await createSandbox(t));
	await pi.todo({ tasks: [{ subject: "写解析器", description: "Why", phase: "Build" }, "B\u001b[2J"] });
	const dialogs = await pi.answer(
		"/todos board",
		...[/#1/, /start/, /#1/, /edit/, "Parse", /#1/, /note/, "Two\nlines", /#2/, /wait/, "owner", /#2/, /up/],
		...[/#1/, /tick/, /#1/, /reopen/, /add/, "C", /#3/, /drop/, /undo/, /filter/, "LINES"],
	);
	assert.deepEqual(dialogs[0].options, ["⊕ add", "/ filter", "↶ undo", "○ #1 写解析器 · Build", "○ #2 B · No phase"]);
	assert.equal(dialogs[1].title, "#1 写解析器 (pending)\n  Why\n  Phase: Build");
	assert.deepEqual([dialogs[4].method, dialogs[4].prefill], ["editor", "写解析器"]);
	assert.deepEqual(dialogs.at(-1).options.slice(3), ["○ #1 Parse · Build"]);
	const ops = stateEntries(readEntries(await pi.sessionFile())).map(({ data }) => data.op);
	assert.deepEqual(ops, ["create", "start", "edit", "note", "wait", "move", "done", "reopen", "add", "rm", "undo"]);
	assert.deepEqual(pi.frames().at(-1).slice(1), ["├─ ○ B (waiting: owner)", "├─ ○ Parse", "└─ ○ C"]);
});

test("[slow] a cancelled dialog changes nothing, and 1,000 tasks and the archive are all offered", async (t) => {
	const pi = await startRpc(await createSandbox(t, { config: { keepFinished: 0 } }));
	await pi.todo({ subject: "Old", status: "done" });
	await pi.todo({ tasks: subjects(1000) });
	const cancelled = [
		/#2/,
		undefined,
		/add/,
		undefined,
		...[/edit/, /note/, /wait/].flatMap((action) => [/#2/, action, undefined]),
	];
	const dialogs = await pi.answer("/todos board", ...cancelled);
	assert.deepEqual([dialogs.length, notices(pi)], [cancelled.length + 1, []]);
	assert.deepEqual(dialogs[0].options.slice(1002), ["○ #1001 Task 1000", "✓ #1 Old · Earlier plans"]);
	await pi.answer("/todos board", /#1 Old/, /reopen/);
	assert.match(notices(pi)[0], /at most 1,000 tasks/);
});

test("[slow] a choice about a task whose id has meanwhile gone to another is refused", async (t) => {
	const pi = await startRpc(await createSandbox(t));
	await pi.todo({ subject: "Seen" });
	await pi.answer("/todos board", /#1/, async () => {
		await pi.todo({ action: "clear" });
		await pi.todo({ subject: "Unseen" });
		return /drop/;
	});
	assert.deepEqual(
		[notices(pi), pi.frames().at(-1)[1]],
		[["There is no task #1. /todos shows the list."], "└─ ○ Unseen"],
	);
});

test("[slow] the dialogs end when their session is replaced", async (t) => {
	const pi = await startRpc(await createSandbox(t));
	await pi.todo({ subject: "A" });
	const sessionPath = await pi.sessionFile();
	for (const before of [[], [/#1/, /edit/]]) {
		let switching;
		const neverAnswered = () => {
			switching = pi.send("switch_session", { sessionPath });
			return new Promise(() => {});
		};
		assert.equal((await pi.answer("/todos board", ...before, neverAnswered)).length, before.length + 1);
		await switching;
	}
	assert.deepEqual([pi.errors(), stateEntries(readEntries(sessionPath)).length], [[], 1]);
});

const CHANGED = "The list changed while you were choosing, so nothing was done. Look at it and choose again.";
const finish = (host) => host.todo({ id: 1, status: "done" });
const STALE_CHOICES = {
	"tick, on a task finished meanwhile": ["tick", finish, CHANGED],
	"reopen, on a task finished meanwhile": ["reopen", finish, CHANGED],
	"edit, on a task renamed meanwhile": ["edit", (host) => host.todo({ id: 1, subject: "Theirs" }), CHANGED],
	"undo, after another change": ["↶ undo", finish, CHANGED],
	"drop, after /tree": [
		"drop",
		async (host, fork) => {
			await host.session.navigateTree(fork);
			await host.todo({ subject: "Unseen" });
		},
		"There is no task #1. /todos shows the list.",
	],
};
for (const [name, [choice, meanwhile, refusal]] of Object.entries(STALE_CHOICES)) {
	test(`a stale choice changes nothing: ${name}`, async (t) => {
		let tasks;
		async function select(_title, options) {
			if (tasks) return undefined;
			if (!options.includes(choice)) return options.at(-1);
			await meanwhile(host, fork);
			tasks = host.tasks();
			return choice;
		}
		const host = await openSession(await createSandbox(t), { ui: { select, editor: async () => "Mine" } });
		await host.run("hello");
		const fork = host.sessionManager.getLeafId();
		await host.todo({ subject: "Seen" });
		assert.equal((await host.type("/todos board")).message, refusal);
		assert.deepEqual(host.tasks(), tasks);
	});
}
