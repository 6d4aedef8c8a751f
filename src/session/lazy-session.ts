import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Config } from "../config.ts";
import { loadEngine } from "./load-engine.ts";
import type { TodoSession } from "./todo-session.ts";

/** A session that costs nothing until it is needed. */
export interface LazySession {
	loaded?: TodoSession;
	/** Set by session_shutdown. Pi invalidates contexts only later, and by then the UI may be another session's. */
	closed: boolean;
	load(): Promise<TodoSession>;
}

export function createLazySession(pi: ExtensionAPI, config: Config): LazySession {
	const session: LazySession = {
		closed: false,
		async load() {
			const { createTodoSession } = await loadEngine();
			session.loaded ??= createTodoSession(pi, config, () => session.closed);
			return session.loaded;
		},
	};
	return session;
}
