import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Config } from "../settings/config.ts";
import { mayHoldList } from "../store/entries.ts";
import type { TaskDetails } from "../upstream/schema.ts";
import type { Commands, SessionLifetime } from "./command-session.ts";
import { commandsModule, modelModule, sessionModule } from "./lazy-modules.ts";
import type { LoadedSession } from "./loaded-session.ts";
import { isStale, messageOf } from "./stale.ts";

/** A session that costs nothing until it is needed. */
export interface Session extends SessionLifetime {
	loaded?: LoadedSession;
	load(): Promise<LoadedSession>;
	commands(): Promise<Commands>;
	/** Guards a callback that may change the list. When it ends, the host gets every error that the change held back. */
	withErrorReporting<Args extends unknown[]>(callback: (...args: Args) => unknown): (...args: Args) => Promise<void>;
	/** Loads nothing for a session that has never had a list. */
	loadIfListed(ctx: ExtensionContext): Promise<LoadedSession | undefined>;
	/** The details of a call that failed outside the tool. Rejects if the list cannot be read, since none is better than a wrong one. */
	failure(ctx: ExtensionContext, error: string): Promise<TaskDetails>;
}

export function createSession(pi: ExtensionAPI, config: Config): Session {
	let loading: Promise<LoadedSession> | undefined;
	let commands: Promise<Commands> | undefined;
	const deferredErrors: unknown[] = [];

	async function open(): Promise<LoadedSession> {
		const isClosed = (): boolean => session.lifetime.signal.aborted;
		const loaded = (await sessionModule.load()).loadSession(pi, config, isClosed, {
			deferError: (error) => deferredErrors.push(error),
			linkedFile: async () => (await session.commands()).linkedFile,
		});
		if (config.announce) (await modelModule.load()).announceProgress(loaded.store);
		session.loaded = loaded;
		return loaded;
	}

	const session: Session = {
		lifetime: new AbortController(),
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
