// `pi/` connects the rest of the code to Pi: it registers the tool (`tool.ts`) and the command (`todos.ts`), and
// handles Pi's events. Start here: this file is the object that the tool, the command and the handlers share for one
// session. Most of the code is imported only when it is first needed (`lazy-modules.ts`).

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { TaskDetails } from "../host.ts";
import type { ListExtension } from "../seam.ts";
import type { Config } from "../settings/config.ts";
import { mayHoldList } from "../store/entries.ts";
import { type CallOrder, createCallOrder } from "./call-order.ts";
import type { Commands, SessionState } from "./command-session.ts";
import { commandsModule, modelModule, sessionModule } from "./lazy-modules.ts";
import type { LoadedSession } from "./loaded-session.ts";
import { failIfHeadless, isStale, messageOf } from "./stale.ts";

/** One Pi session. Its code is loaded on first use, so that it adds almost nothing to Pi's start. */
export interface Session extends SessionState {
	/** What joins the list at the seam. It is set, if at all, before Pi sends any event. */
	extension: ListExtension;
	callOrder: CallOrder;
	loaded?: LoadedSession;
	load(): Promise<LoadedSession>;
	commands(): Promise<Commands>;
	/**
	 * Wraps a callback that may change the list. Errors that were deferred during it, such as a failure to draw, are
	 * thrown to the host when it ends.
	 */
	withErrorReporting<Args extends unknown[]>(callback: (...args: Args) => unknown): (...args: Args) => Promise<void>;
	/** Like `load`, but loads nothing for a session that has never had a list. */
	loadIfListed(ctx: ExtensionContext): Promise<LoadedSession | undefined>;
	/**
	 * The result `details` for a call that failed before it reached the tool. It rejects if the list cannot be read,
	 * since no list is better than a wrong one.
	 */
	failure(ctx: ExtensionContext, error: string): Promise<TaskDetails>;
}

export function createSession(pi: ExtensionAPI, config: Config): Session {
	let loading: Promise<LoadedSession> | undefined;
	let commands: Promise<Commands> | undefined;
	const deferredErrors: unknown[] = [];

	async function open(): Promise<LoadedSession> {
		const isClosed = (): boolean => session.lifetime.signal.aborted;
		const loaded = (await sessionModule.load()).loadSession(pi, config, isClosed, {
			extension: session.extension,
			deferError: (error) => deferredErrors.push(error),
			linkedFile: async () => (await session.commands()).linkedFile,
		});
		if (config.announce) (await modelModule.load()).announceProgress(loaded.store);
		session.loaded = loaded;
		return loaded;
	}

	const session: Session = {
		lifetime: new AbortController(),
		extension: {},
		callOrder: createCallOrder(pi),
		load() {
			loading ??= open();
			return loading;
		},
		commands() {
			commands ??= commandsModule
				.load()
				.then(async ({ createCommands }) => createCommands(pi, session, await session.load(), config));
			return commands;
		},
		withErrorReporting:
			(callback) =>
			async (...args) => {
				try {
					await callback(...args);
				} catch (error) {
					deferredErrors.push(error);
				}
				const errors = deferredErrors.splice(0).filter((error) => !isStale(error));
				if (errors.length > 0) failIfHeadless(args);
				if (errors.length === 1) throw errors[0];
				if (errors.length > 1) throw new AggregateError(errors, [...new Set(errors.map(messageOf))].join("\n"));
			},
		async loadIfListed(ctx) {
			return session.loaded ?? (ctx.sessionManager.getEntries().some(mayHoldList) ? session.load() : undefined);
		},
		async failure(ctx, error) {
			const { tasks = [], nextId = 1 } = (await session.loadIfListed(ctx))?.store.read(ctx).list ?? {};
			return { action: "list", params: {}, tasks, nextId, error };
		},
	};
	return session;
}
