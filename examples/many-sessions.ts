// Opens many SDK sessions in one process, gives each a task, reads each list back, and disposes of them all.
//   node many-sessions.ts [COUNT]
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import {
	createAgentSession,
	DefaultResourceLoader,
	type ExtensionUIContext,
	getAgentDir,
	SessionManager,
} from "@earendil-works/pi-coding-agent";
import type { Answer } from "rpiv-todo-lean/host";

const extension = dirname(fileURLToPath(import.meta.resolve("rpiv-todo-lean/package.json")));
const cwd = process.cwd();

async function openSession() {
	// Pi binds a loader's extensions to one session at a time, so each session needs its own.
	const resourceLoader = new DefaultResourceLoader({
		cwd,
		agentDir: getAgentDir(),
		noExtensions: true,
		additionalExtensionPaths: [extension],
	});
	await resourceLoader.reload();
	const { session } = await createAgentSession({ cwd, resourceLoader, sessionManager: SessionManager.inMemory(cwd) });

	const notices: string[] = [];
	// This is all that the list uses of a UI, unless you open the board or start a run under --commit.
	const ui: Partial<ExtensionUIContext> = { notify: (message) => notices.push(message), setWidget() {} };
	await session.bindExtensions({
		uiContext: ui as ExtensionUIContext,
		onError({ error }) {
			console.error(error);
			process.exitCode = 1;
		},
	});

	async function todos(subcommand = ""): Promise<Answer> {
		const id = crypto.randomUUID();
		await session.prompt(`/todos --json=${id} ${subcommand}`);
		const answer: Answer = JSON.parse(notices.splice(0).find((notice) => notice.includes(id)) ?? "{}");
		if (!answer.ok) throw new Error(answer.message ?? "/todos did not answer");
		return answer;
	}

	return { todos, dispose: () => session.dispose() };
}

const sessions = [];
for (let count = Number(process.argv[2] ?? 20); count > 0; count--) sessions.push(await openSession());
await Promise.all(sessions.map(({ todos }, index) => todos(`add Job ${index + 1}`)));
for (const { todos, dispose } of sessions) {
	const { tasks } = await todos();
	console.log(tasks.map(({ id, subject, state }) => `#${id} ${subject}: ${state}`).join(", "));
	dispose();
}
