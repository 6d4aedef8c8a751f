import { join } from "node:path";
import {
	createAgentSession,
	createCodemodeExtension,
	DefaultResourceLoader,
	ModelRuntime,
	SessionManager,
} from "@earendil-works/pi-coding-agent";
import { todo } from "./model.ts";
import { ROOT, stateEntries } from "./sandbox.ts";
import { listOf } from "./tasks.ts";

/** An SDK session in this process. As in some real hosts, it binds a UI and no mode. `ui: false` binds no UI. */
export async function openSession(sandbox, options = {}) {
	const { extensions = [ROOT], factories = [], ui = {}, mode, list, bind = true, codemode } = options;
	const { cwd, agentDir } = sandbox;
	Object.assign(process.env, sandbox.env);
	const sessionManager = options.sessionManager ?? SessionManager.inMemory(cwd);
	if (list) sessionManager.appendCustomEntry("rpiv-todo-state", { action: "create", params: {}, ...listOf(list) });
	const resourceLoader = new DefaultResourceLoader({
		cwd,
		agentDir,
		eventBus: options.eventBus,
		additionalExtensionPaths: extensions,
		extensionFactories: [...factories, ...(codemode ? [createCodemodeExtension({ mode: "on" })] : [])],
	});
	await resourceLoader.reload();
	const [failure] = resourceLoader.getExtensions().errors;
	if (failure) throw new Error(failure.error);
	sandbox.modelRuntime ??= await ModelRuntime.create({
		authPath: join(agentDir, "auth.json"),
		modelsPath: join(agentDir, "models.json"),
	});
	const { modelRuntime } = sandbox;
	const { session } = await createAgentSession({ cwd, agentDir, resourceLoader, sessionManager, modelRuntime });
	if (codemode) session.setActiveToolsByName([...session.getActiveToolNames(), "codemode"]);

	const frames = [];
	const notices = [];
	const errors = [];
	const uiContext = ui && {
		setWidget: (_key, content) => frames.push(content),
		notify: (message, level) => notices.push({ message, level }),
		...ui,
	};
	const onError = ({ error }) => errors.push(error);
	if (bind) await session.bindExtensions({ uiContext: uiContext || undefined, mode, onError });
	if (!options.unowned) sandbox.onCleanup(() => session.dispose());

	const host = {
		session,
		sessionManager,
		frames,
		notices,
		errors,
		entries: () => stateEntries(sessionManager.getBranch()).map((entry) => entry.data),
		tasks: () => host.entries().at(-1)?.tasks ?? [],
		results: (name = "todo") =>
			sessionManager.getBranch().flatMap((entry) => (entry.message?.toolName === name ? entry.message : [])),
		/** A reply that the model finishes only after the person has typed these commands. */
		during: (commands, reply) => async () => {
			for (const command of [commands].flat()) await host.type(`/todos ${command}`);
			return reply;
		},
		texts: () => host.results().map((result) => result.content[0].text),
		shutDown: (reason = "quit") => session.extensionRunner.emit({ type: "session_shutdown", reason }),
		run(...replies) {
			sandbox.model.script(...replies);
			return session.prompt("go");
		},
		async todo(args) {
			await host.run(todo(args));
			const result = host.results().at(-1);
			return { ...result, text: result.content[0].text };
		},
		async type(command) {
			const seen = notices.length;
			await session.prompt(command);
			return notices.slice(seen).at(-1);
		},
	};
	return host;
}

export const onDisk = (sandbox, options) =>
	openSession(sandbox, { ...options, sessionManager: SessionManager.create(sandbox.cwd, sandbox.home) });

export const reopen = (sandbox, host, options) =>
	openSession(sandbox, { ...options, sessionManager: SessionManager.open(host.session.sessionFile) });
