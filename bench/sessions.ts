// Measures SDK sessions. Run in a process of its own, so that no contender inherits another's heap or modules.
import { setImmediate as nextTurn } from "node:timers/promises";
import { SessionManager } from "@earendil-works/pi-coding-agent";
import { todo } from "../tests/support/model.ts";
import { listOf, openSession } from "../tests/support/sdk.ts";
import { EXTENSIONS, inSandbox, median, planOf } from "./contenders.ts";

const [measure, contender, count] = process.argv.slice(2);
const extensions = EXTENSIONS[contender];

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

const MEASURES = {
	async callTime(sandbox, tasks) {
		const sessionManager = SessionManager.inMemory(sandbox.cwd);
		const details = { action: "list", params: {}, ...listOf(planOf(tasks)) };
		sessionManager.appendMessage({ role: "toolResult", toolName: "todo", toolCallId: "seed", content: [], details });
		const screen = paintingHost();
		const host = await openSession(sandbox, { extensions, sessionManager, ui: screen.ui });
		let calledAt;
		const times = [];
		host.session.subscribe(({ type, message }) => {
			if (type === "message_end" && message.role === "assistant") calledAt = performance.now();
			if (type === "tool_execution_end") times.push(screen.paintedAt - calledAt);
		});
		await host.run(
			...Array.from({ length: 60 }, (_, index) => todo({ action: "update", id: 1, subject: `Take ${index}` })),
		);
		if (times.some((time) => time <= 0)) throw new Error("A call drew no frame");
		return { ms: median(times.slice(20)) };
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
