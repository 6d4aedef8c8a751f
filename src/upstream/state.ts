import { upstream } from "./engine.ts";
import type { TaskState } from "./schema.ts";

const { clearActiveRenderSession, evictSession, replaceState, setActiveRenderSession } = upstream.store;

const SLOT = "rpiv-todo-lean";

/** Stands in for `ctx.sessionManager`, so that upstream looks for the list in our slot of its store. */
export const standInSessionManager = { getSessionId: (): string => SLOT };

/**
 * Puts a session's list in upstream's global store while `use` runs. Upstream works synchronously, so no other
 * session can see the list, and the store keeps nothing alive afterwards.
 */
export function withUpstreamState<T>(list: TaskState, use: () => T): T {
	replaceState(SLOT, list);
	setActiveRenderSession(SLOT);
	try {
		return use();
	} finally {
		evictSession(SLOT);
		clearActiveRenderSession();
	}
}
