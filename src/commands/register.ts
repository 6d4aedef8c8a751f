import type { ExtensionAPI, ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteProvider, KeyId } from "@earendil-works/pi-tui";
import type { Config } from "../config.ts";
import { engineModule } from "../late-modules.ts";
import type { LazySession } from "../session/lazy-session.ts";
import { guard } from "../session/stale.ts";
import { COMMAND_NAME, SUBCOMMAND_NAMES } from "./subcommands.ts";

/** After a space Pi's Tab completes file names, even in a command that offers its own arguments. */
function completeOnTab(provider: AutocompleteProvider): AutocompleteProvider {
	const isOurs = (line = ""): boolean => line.trimStart().startsWith(`/${COMMAND_NAME} `);
	return {
		triggerCharacters: provider.triggerCharacters,
		getSuggestions: (lines, row, column, options) =>
			provider.getSuggestions(lines, row, column, isOurs(lines[row]) ? { ...options, force: false } : options),
		applyCompletion: (...args) => provider.applyCompletion(...args),
		shouldTriggerFileCompletion: (lines, row, column) =>
			isOurs(lines[row]) || (provider.shouldTriggerFileCompletion?.(lines, row, column) ?? true),
	};
}

// The descriptions are command words alone: Pi wants them before the translations are loaded.
export function registerCommands(pi: ExtensionAPI, session: LazySession, { collapseKey }: Config): void {
	pi.registerCommand(COMMAND_NAME, {
		description: `[${SUBCOMMAND_NAMES.join("|")}]`,
		async getArgumentCompletions(input) {
			// Pi does not catch a rejection here. Running the command reports a failed load.
			const engine = await engineModule.load().catch(() => undefined);
			return engine?.completeArguments(input, session.view?.store.list.tasks ?? []) ?? null;
		},
		handler: guard(async (input: string, ctx: ExtensionCommandContext) => {
			const { runCommand } = await engineModule.load();
			const view = await session.load();
			await runCommand(input, ctx, view);
			view.draw(ctx);
		}),
	});

	if (collapseKey) {
		pi.registerShortcut(collapseKey as KeyId, {
			description: `/${COMMAND_NAME} toggle`,
			handler: guard(() => void session.view?.overlay.toggle()),
		});
	}

	pi.on(
		"session_start",
		guard((_event, ctx) => {
			if (ctx.mode === "tui") ctx.ui.addAutocompleteProvider?.(completeOnTab);
		}),
	);
}
