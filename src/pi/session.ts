import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Config } from "../settings/config.ts";
import { mayHoldList } from "../store/entries.ts";
import type { Leftovers } from "../store/leftovers.ts";
import type { TaskDetails } from "../upstream/schema.ts";
import { announceModule, viewModule } from "./late-modules.ts";
import type { View } from "./view.ts";

/** A session that costs nothing until it is needed. */
export interface Session {
	view?: View;
	/** Aborted by session_shutdown. Pi invalidates contexts only later, and by then the UI may be another session's. */
	lifetime: AbortController;
	/** From the session that `/new` replaced. */
	leftovers?: Leftovers;
	load(): Promise<View>;
	/** The view, unless the session has never had a list. */
	loadIfListed(ctx: ExtensionContext): Promise<View | undefined>;
	/** The details of a call that failed outside the tool. Rejects if the list cannot be read, since none is better than a wrong one. */
	failure(ctx: ExtensionContext, error: string): Promise<TaskDetails>;
}

export function createSession(pi: ExtensionAPI, config: Config): Session {
	let loading: Promise<View> | undefined;

	async function open(): Promise<View> {
		const view = (await viewModule.load()).createView(pi, config, () => session.lifetime.signal.aborted);
		if (config.announce) (await announceModule.load()).announceProgress(view.store);
		session.view = view;
		return view;
	}

	const session: Session = {
		lifetime: new AbortController(),
		load() {
			loading ??= open();
			return loading;
		},
		async loadIfListed(ctx) {
			return session.view ?? (ctx.sessionManager.getEntries().some(mayHoldList) ? session.load() : undefined);
		},
		async failure(ctx, error) {
			const { tasks = [], nextId = 1 } = (await session.loadIfListed(ctx))?.store.read(ctx).list ?? {};
			return { action: "list", params: {}, tasks, nextId, error };
		},
	};
	return session;
}
