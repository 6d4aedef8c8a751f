// Measures SDK sessions. Run in a process of its own, so that no contender inherits another's heap or modules.

import { readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { getKeybindings } from "@earendil-works/pi-tui";
import { todo, work } from "../tests/support/model.ts";
import { onDisk, openSession } from "../tests/support/sdk.ts";
import { listOf } from "../tests/support/tasks.ts";
import { EXTENSIONS, inSandbox, median, planOf, planReplies } from "./contenders.ts";

const [measure, contender, count, otherCheckout] = process.argv.slice(2);
const extensions = EXTENSIONS[contender] ?? [otherCheckout];

/** A host that takes lines and also paints components, since upstream sends nothing else. */
function paintingHost() {
	const theme = { fg: (_color, text) => text, strikethrough: (text) => text };
	const host = { lines: [], paintedAt: 0 };
	let widget;
	const paint = () => {
		host.lines = widget?.render?.(100) ?? widget ?? [];
		host.paintedAt = performance.now();
	};
	host.ui = {
		theme,
		setWidget(_key, content) {
			widget = typeof content === "function" ? content({ requestRender: paint }, theme) : content;
			paint();
		},
	};
	return host;
}

async function heapUsed() {
	for (let round = 0; round < 3; round++) {
		await nextTurn();
		globalThis.gc();
	}
	return process.memoryUsage().heapUsed;
}

async function useSession(sandbox, subject, options) {
	const screen = paintingHost();
	const host = await openSession(sandbox, { extensions, ui: screen.ui, ...options });
	await host.run(contender === "bare" ? "ok" : todo({ action: "create", subject }));
	sandbox.model.requests.length = 0;
	return { host, screen };
}

/** A session whose plan is half done, so that no search of the list ends at its first task. */
function seeded(sandbox, tasks, sessionManager = SessionManager.inMemory(sandbox.cwd)) {
	const plan = planOf(tasks).map((subject, index) => ({
		subject,
		status: index < tasks / 2 ? "completed" : "pending",
	}));
	const details = { action: "list", params: {}, ...listOf(plan) };
	sessionManager.appendMessage({ role: "toolResult", toolName: "todo", toolCallId: "seed", content: [], details });
	return sessionManager;
}

const MEASURES = {
	async callTime(sandbox, tasks) {
		const sessionManager = seeded(sandbox, tasks);
		const screen = paintingHost();
		const host = await openSession(sandbox, { extensions, sessionManager, ui: screen.ui });
		let calledAt;
		const times = [];
		host.session.subscribe(({ type, message }) => {
			if (type === "message_end" && message.role === "assistant") calledAt = performance.now();
			if (type === "tool_execution_end") times.push(screen.paintedAt - calledAt);
		});
		// Ten tasks from the middle on. Each is started, relabelled four times and completed.
		const update = (index) => ({
			action: "update",
			id: tasks / 2 + 1 + Math.floor(index / 6),
			...(index % 6 === 5 ? { status: "completed" } : { status: "in_progress", activeForm: `take ${index}` }),
		});
		await host.run(...Array.from({ length: 60 }, (_, index) => todo(update(index))));
		if (times.some((time) => time <= 0)) throw new Error("A call drew no frame");
		return { ms: median(times.slice(20)) };
	},

	async manyPlans(sandbox, plans) {
		const host = await onDisk(sandbox, { extensions, ui: paintingHost().ui });
		let calledAt;
		let times = [];
		host.session.subscribe(({ type, toolName }) => {
			if (type === "tool_execution_start") calledAt = performance.now();
			if (type === "tool_execution_end" && toolName === "todo") times.push(performance.now() - calledAt);
		});
		const [sizes, callTimes] = [[0], [0]];
		for (let plan = 0; plan < plans; plan++) {
			await host.run(...planReplies(contender, 10, plan * 10));
			if (host.tasks().at(-1).id !== (plan + 1) * 10) throw new Error(`Plan ${plan + 1} was refused`);
			sizes.push(statSync(host.session.sessionFile).size);
			callTimes.push(median(times));
			times = [];
			sandbox.model.requests.length = 0;
		}
		const marks = [5, 30, plans];
		return {
			planBytes: marks.map((plan) => sizes[plan] - sizes[plan - 1]),
			planMs: marks.map((plan) => callTimes[plan]),
			thirtyBytes: sizes[30],
		};
	},

	async linkedSteps(sandbox, steps) {
		const description = "Words that say what to do. ".repeat(8).slice(0, 200);
		// Padded, so that every step has as many bytes in the file.
		const boxes = planOf(steps).map((subject) => `- [ ] ${subject.padEnd(30, ".")}\n  ${description}\n`);
		const path = sandbox.write("project/TODO.md", boxes.join(""));
		const host = await onDisk(sandbox, { extensions, ui: paintingHost().ui });
		await host.type("/todos sync");
		let calledAt;
		const [sizes, times] = [[0], []];
		host.session.subscribe(({ type }) => {
			if (type === "tool_execution_start") calledAt = performance.now();
			if (type === "tool_execution_end") times.push(performance.now() - calledAt);
			if (type !== "turn_end") return;
			sizes.push(statSync(host.session.sessionFile).size);
			sandbox.model.requests.length = 0;
		});
		await host.run(...planReplies(contender, steps).slice(1));
		if (readFileSync(path, "utf8") !== boxes.join("").replaceAll("[ ]", "[x]"))
			throw new Error("The file is not as ticked");
		// A tick changes one byte. A note moves the rest of the file, and needs a safety copy.
		const noteTimes = [];
		for (let id = steps / 2; noteTimes.length < 21; id++) {
			const began = performance.now();
			await host.type(`/todos note ${id} Mind the gap`);
			noteTimes.push(performance.now() - began);
		}
		return {
			sessionBytes: sizes.at(-1),
			stepBytes: [100, 900].map((step) => sizes[step] - sizes[step - 1]),
			tickMs: median(times),
			noteMs: median(noteTimes),
		};
	},

	async turnAfterReads(sandbox, reads) {
		const hosts = [];
		// The other session makes as many calls of another tool, since any result costs Pi something.
		for (const earlier of [work(reads), Array(reads).fill(todo({ action: "get", id: 501 }))]) {
			hosts.push(
				await openSession(sandbox, { extensions, sessionManager: seeded(sandbox, 1000), ui: paintingHost().ui }),
			);
			await hosts.at(-1).run(earlier);
		}
		const times = hosts.map(() => []);
		for (let turn = 0; turn < 60; turn++) {
			for (const [index, host] of hosts.entries()) {
				const began = performance.now();
				await host.run("ok");
				times[index].push(performance.now() - began);
			}
		}
		return { afterOthersMs: median(times[0].slice(10)), afterReadsMs: median(times[1].slice(10)) };
	},

	async largeBatch(sandbox, blockers) {
		const host = await openSession(sandbox, { extensions });
		await host.todo({ action: "create", subject: "First" });
		const blockedBy = (index) => Array.from({ length: Math.min(blockers, index + 1) }, (_, back) => index + 1 - back);
		const tasks = planOf(999).map((subject, index) => ({ subject, blockedBy: blockedBy(index) }));
		let [began, ms] = [0, 0];
		host.session.subscribe(({ type }) => {
			if (type === "tool_execution_start") began = performance.now();
			if (type === "tool_execution_end") ms = performance.now() - began;
		});
		const { isError } = await host.todo({ action: "create", tasks });
		return { ms, outcome: isError ? "refused" : "applied" };
	},

	async boardKey(sandbox, tasks) {
		const theme = {
			fg: (_color, text) => `\u001b[36m${text}\u001b[39m`,
			bold: (text) => text,
			strikethrough: (text) => text,
		};
		const { promise: opened, resolve } = Promise.withResolvers();
		const tui = { terminal: { rows: 50 }, requestRender() {} };
		const custom = (factory) => new Promise((done) => resolve(factory(tui, theme, getKeybindings(), done)));
		const sessionManager = seeded(sandbox, tasks, SessionManager.create(sandbox.cwd, sandbox.home));
		const host = await openSession(sandbox, { extensions, sessionManager, mode: "tui", ui: { theme, custom } });
		await host.run("ok");
		host.type("/todos board");
		const board = await opened;
		async function press(key) {
			const times = [];
			for (let round = 0; round < 60; round++) {
				const before = board.render(100).join();
				const began = performance.now();
				board.handleInput(key);
				await nextTurn();
				const lines = board.render(100);
				times.push(performance.now() - began);
				if (lines.join() === before) throw new Error("A key changed nothing");
			}
			return median(times.slice(10));
		}
		return { arrowMs: await press("\u001b[B"), tickMs: await press(" ") };
	},

	async manySessions(sandbox, sessions) {
		const subject = (index) => `Job ${index}.`;
		const open = [await useSession(sandbox, subject(0))];
		const before = await heapUsed();
		while (open.length < sessions) open.push(await useSession(sandbox, subject(open.length)));
		const kilobytes = ((await heapUsed()) - before) / (sessions - 1) / 1000;
		const isRight = ({ screen }, index) => screen.lines.filter(Boolean).slice(1).join() === `└─ ○ ${subject(index)}`;
		return { overlays: open.filter(isRight).length, kilobytes };
	},

	async newFolder(sandbox, folders) {
		const times = [];
		for (let index = 0; index <= folders; index++) {
			const cwd = dirname(sandbox.write(`folder-${index}/note.txt`, ""));
			const began = process.cpuUsage();
			const { host } = await useSession(Object.assign(sandbox, { cwd }), "Ship");
			if (contender !== "bare" && !(await host.type("/todos")).message.includes("Ship")) throw new Error("No list");
			const { user, system } = process.cpuUsage(began);
			times.push((user + system) / 1000);
		}
		return { cpuMs: median(times.slice(1)) };
	},

	async retainedLists(sandbox, sessions) {
		async function useAndDispose(index) {
			const { host } = await useSession(sandbox, `Job ${index}`, { unowned: true });
			const task = new WeakRef(host.results()[0].details.tasks[0]);
			if (index % 2) await host.shutDown();
			host.session.dispose();
			return task;
		}
		const tasks = [];
		while (tasks.length < sessions) tasks.push(await useAndDispose(tasks.length));
		await heapUsed();
		return { retained: tasks.filter((task) => task.deref()).length };
	},
};

console.log(JSON.stringify(await inSandbox({}, (sandbox) => MEASURES[measure](sandbox, Number(count)))));
