import type { ExtensionAPI, ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { completeArguments } from "../commands/complete.ts";
import { runCommand } from "../commands/dispatch.ts";
import type { Config } from "../settings/config.ts";
import { openBoard } from "../ui/board/open.ts";
import type { LoadedSession } from "./loaded-session.ts";
import { createRunner } from "./runner.ts";
import type { Session } from "./session.ts";

export interface Commands {
	run(input: string, ctx: ExtensionCommandContext): Promise<void>;
	openBoard(ctx: ExtensionContext): Promise<void>;
	complete(input: string): AutocompleteItem[] | null;
}

export function createCommands(
	pi: ExtensionAPI,
	session: Session,
	{ store, screen }: LoadedSession,
	{ boardKey }: Config,
): Commands {
	const runner = createRunner(pi, store);
	return {
		async run(input, ctx) {
			const { lifetime, leftovers } = session;
			await runCommand(input, ctx, { store, screen, boardKey, runner, leftovers, closing: lifetime.signal });
			screen.draw(ctx);
		},
		openBoard: (ctx) => openBoard(ctx, store, screen, session.lifetime.signal),
		complete: (input) => completeArguments(input, store.journal.list),
	};
}
