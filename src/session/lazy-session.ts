import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Config } from "../config.ts";
import { viewModule } from "../late-modules.ts";
import type { SessionView } from "./view.ts";

/** A session that costs nothing until it is needed. */
export interface LazySession {
	view?: SessionView;
	/** Set by session_shutdown. Pi invalidates contexts only later, and by then the UI may be another session's. */
	closed: boolean;
	load(): Promise<SessionView>;
}

export function createLazySession(pi: ExtensionAPI, config: Config): LazySession {
	const session: LazySession = {
		closed: false,
		async load() {
			const { createSessionView } = await viewModule.load();
			session.view ??= createSessionView(pi, config, () => session.closed);
			return session.view;
		},
	};
	return session;
}
