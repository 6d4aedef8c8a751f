import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Config } from "../config.ts";
import { engineModule } from "../late-modules.ts";
import { snapshots } from "./history.ts";
import type { LazySession } from "./lazy-session.ts";
import { guard } from "./stale.ts";
import type { SessionView } from "./view.ts";

/** Loading blocks the event loop, so the request gets time to leave first. */
const WARM_UP_DELAY_MS = 250;

// A failure is reported by the first real use, which tries again.
const warmUp = (): unknown => engineModule.load().catch(() => {});

export function followLifecycle(pi: ExtensionAPI, session: LazySession, config: Config): void {
	/** The session's view, unless there has never been anything to show. */
	async function inUse(ctx: ExtensionContext): Promise<SessionView | undefined> {
		if (session.view) return session.view;
		const [saved] = snapshots(ctx.sessionManager.getBranch());
		return saved || config.problems.length > 0 ? session.load() : undefined;
	}

	const restore = guard(async (_event: unknown, ctx: ExtensionContext) => (await inUse(ctx))?.restore(ctx));
	const brief = guard(async (_event: unknown, ctx: ExtensionContext) => (await inUse(ctx))?.brief(ctx));

	pi.on("session_start", (event, ctx) => {
		session.closed = false;
		return restore(event, ctx);
	});
	pi.on("session_tree", restore);
	pi.on("session_compact", restore);
	pi.on(
		"session_shutdown",
		guard(() => {
			session.closed = true;
			session.view?.overlay.dispose();
		}),
	);
	pi.on(
		"agent_start",
		guard(async (_event, ctx) => {
			if (!engineModule.loaded) setTimeout(warmUp, WARM_UP_DELAY_MS).unref();
			(await inUse(ctx))?.beginRun(ctx);
		}),
	);
	pi.on("turn_start", brief);
	// A session's first turn starts before its system message is stored, and nothing may go ahead of that.
	pi.on("message_start", (event, ctx) => (event.message.role === "user" ? brief(event, ctx) : undefined));
}
