import type {
	ExtensionAPI,
	ExtensionContext,
	SessionShutdownEvent,
	SessionStartEvent,
} from "@earendil-works/pi-coding-agent";
import type { Config } from "../settings/config.ts";
import { readAlwaysLink } from "../settings/config-file.ts";
import { findAbandonedCopy } from "../store/early-copy-path.ts";
import { mayHoldList } from "../store/entries.ts";
import type { Leftovers } from "../store/leftovers.ts";
import { languageState, modelModule, sessionModule } from "./lazy-modules.ts";
import type { Session } from "./session.ts";
import { guardStale } from "./stale.ts";

/** Loading blocks the event loop, so it is delayed until the model's request has been sent. */
const WARM_UP_DELAY_MS = 250;
const WATCH_INTERVAL_MS = 700;

// A failure is reported by the first real use.
const warmUp = (): unknown => modelModule.load().catch(() => {});

/**
 * The open tasks that `/new` hands to its new session, keyed by that session's file. The map is global, since the two
 * sessions may not share modules.
 */
function handovers(): Map<string | undefined, Leftovers> {
	const globals = globalThis as Record<symbol, Map<string | undefined, Leftovers> | undefined>;
	const key = Symbol.for("rpiv-todo-lean.handovers");
	globals[key] ??= new Map();
	return globals[key];
}

export function followLifecycle(pi: ExtensionAPI, session: Session, config: Config): void {
	const draw = guardStale(async (_event: unknown, ctx: ExtensionContext) => {
		const loaded = await (config.problems.length > 0 ? session.load() : session.loadIfListed(ctx));
		loaded?.screen.draw(ctx);
	});

	const dropEarlyCopy = guardStale((_event: unknown, ctx: ExtensionContext) =>
		session.loaded?.earlyCopy.dropIfSaved(ctx),
	);

	async function takeOverAbandonedCopy(ctx: ExtensionContext): Promise<void> {
		const path = findAbandonedCopy(ctx);
		if (path && !ctx.sessionManager.getEntries().some(mayHoldList)) (await session.load()).takeOverCopy(path, ctx);
	}

	async function offerCarry(ctx: ExtensionContext): Promise<void> {
		const file = ctx.sessionManager.getSessionFile();
		const leftovers = handovers().get(file);
		if (!leftovers) return;
		handovers().delete(file);
		session.leftovers = leftovers;
		(await session.load()).tell(ctx, "info", "notice.carry", { count: leftovers.tasks.length });
	}

	/** `/todos sync --always` is for a person's new session. Hosts, scripts and subagents must stay isolated. */
	async function linkIfChosen({ reason }: SessionStartEvent, ctx: ExtensionContext): Promise<void> {
		if (ctx.mode !== "tui" || process.env.PI_SUBAGENT_CHILD || (reason !== "startup" && reason !== "new")) return;
		const path = readAlwaysLink(ctx.cwd);
		if (!path || ctx.sessionManager.getEntries().some((entry) => entry.type === "message" || mayHoldList(entry)))
			return;
		await (await session.commands()).linkAutomatically(path, ctx);
	}

	/** A timer, since a watcher loses a file that an editor saves by renaming another. */
	function watchLinkedFile(ctx: ExtensionContext): void {
		const { signal } = session.lifetime;
		async function showEdits(): Promise<void> {
			if (signal.aborted) return;
			if (ctx.isIdle() && session.loaded?.store.journal.list.link) await (await session.commands()).showFileEdits(ctx);
			pollLater();
		}
		// An error ends the watching. Unless the session is gone, the next command meets it again and reports it.
		const pollLater = (): unknown => setTimeout(() => showEdits().catch(() => {}), WATCH_INTERVAL_MS).unref();
		pollLater();
	}

	async function shutDown({ reason, targetSessionFile }: SessionShutdownEvent, ctx: ExtensionContext): Promise<void> {
		session.lifetime.abort();
		const leftovers = reason === "new" && targetSessionFile && session.loaded?.leftovers(ctx);
		if (leftovers && leftovers.tasks.length > 0) handovers().set(targetSessionFile, leftovers);
		// While the model is at work, Pi may yet create the file.
		if (reason !== "reload" && ctx.isIdle()) session.loaded?.earlyCopy.rename(ctx, targetSessionFile);
		session.loaded?.screen.dispose();
		// rpiv-i18n keeps its language across a reload, so we detect it again. Its own extension reapplies any --locale
		// flag afterwards.
		if (reason === "reload" && languageState()) (await sessionModule.load().catch(() => undefined))?.detectLocale();
	}

	pi.on(
		"session_start",
		session.withErrorReporting(async (event, ctx) => {
			if (session.lifetime.signal.aborted) session.lifetime = new AbortController();
			await takeOverAbandonedCopy(ctx);
			await draw(event, ctx);
			session.loaded?.keepUnsavedSession(ctx);
			dropEarlyCopy(event, ctx);
			await linkIfChosen(event, ctx);
			await offerCarry(ctx);
			if (ctx.mode === "tui") watchLinkedFile(ctx);
		}),
	);
	// Pi saves the session at the first prompt, or at the reply if a run or an extension started the model.
	pi.on("before_provider_request", dropEarlyCopy);
	pi.on("agent_end", dropEarlyCopy);
	pi.on("session_tree", draw);
	pi.on(
		"session_tree",
		guardStale(({ oldLeafId }, ctx) => session.loaded?.tellOfWordsLeftBehind(oldLeafId, ctx)),
	);
	pi.on("session_shutdown", session.withErrorReporting(shutDown));
	pi.on("agent_start", () => {
		if (!modelModule.loaded) setTimeout(warmUp, WARM_UP_DELAY_MS).unref();
	});
	pi.on(
		"message_end",
		guardStale(async ({ message }, ctx) => {
			if (message.role === "user") (await session.loadIfListed(ctx))?.beginPrompt(ctx);
		}),
	);
}
