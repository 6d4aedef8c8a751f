import type { CustomEntry, ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { type AutocompleteProvider, type KeyId, Text } from "@earendil-works/pi-tui";
import { isRecord } from "../json.ts";
import type { Config } from "../settings/config.ts";
import { STATE_ENTRY } from "../store/entries.ts";
import { COMMAND_NAME } from "../upstream/schema.ts";
import type { Session } from "./session.ts";
import { failProcess, guardStale } from "./stale.ts";
import { COMMAND_DESCRIPTION, ownCommandName, refuseStrayCommands } from "./stray-commands.ts";

/** After a space, Pi's Tab completes file names even in a command that offers its own arguments. This stops that. */
function completeOnTab(provider: AutocompleteProvider, session: Session, commandName: string): AutocompleteProvider {
	const argumentsIn = (line = ""): string | undefined => new RegExp(`^\\s*/${commandName} (.*)`, "i").exec(line)?.[1];
	return {
		triggerCharacters: provider.triggerCharacters,
		async getSuggestions(lines, row, column, options) {
			const input = argumentsIn(lines[row]);
			// A failed load is reported when the command is run.
			const commands = input === undefined ? undefined : await session.commands().catch(() => undefined);
			const offersOwnArguments = commands && !commands.isAtFileName(input ?? "");
			return provider.getSuggestions(lines, row, column, offersOwnArguments ? { ...options, force: false } : options);
		},
		applyCompletion: (...args) => provider.applyCompletion(...args),
		shouldTriggerFileCompletion: (lines, row, column) =>
			argumentsIn(lines[row]) !== undefined || (provider.shouldTriggerFileCompletion?.(lines, row, column) ?? true),
	};
}

// The descriptions are not translated: Pi wants them at its start, before the translations are loaded.
export function registerTodos(pi: ExtensionAPI, session: Session, { collapseKey, boardKey }: Config): void {
	pi.registerCommand(COMMAND_NAME, {
		description: COMMAND_DESCRIPTION,
		// Pi does not catch a rejection here. Running the command reports a failed load.
		getArgumentCompletions: (input) =>
			session.commands().then(
				({ complete }) => complete(input),
				() => null,
			),
		handler: session.withErrorReporting(async (input, ctx) => {
			// Without a UI, the exit code is how a script learns of a failure.
			const isHeadless = !ctx.hasUI;
			let isAccepted = false;
			// Print mode exits with 0 if the event loop empties while a command is still waiting, which must count as a
			// failure.
			if (isHeadless) process.once("beforeExit", failProcess);
			try {
				const isShown = ctx.hasUI && !input.trim() && (await (await session.load()).showList(ctx));
				isAccepted = isShown || (await (await session.commands()).run(input, ctx));
			} finally {
				process.off("beforeExit", failProcess);
				if (isHeadless && !isAccepted) failProcess();
			}
		}),
	});
	refuseStrayCommands(pi, session);

	if (collapseKey) {
		pi.registerShortcut(collapseKey as KeyId, {
			description: `/${COMMAND_NAME} toggle`,
			handler: guardStale((ctx) => void session.loaded?.screen.toggle(ctx)),
		});
	}
	if (boardKey) {
		pi.registerShortcut(boardKey as KeyId, {
			description: `/${COMMAND_NAME} board`,
			handler: session.withErrorReporting(async (ctx) => (await session.commands()).openBoard(ctx)),
		});
	}

	// Shows a person's edit as a line of the transcript. The model's edits are shown by their tool calls' cards.
	pi.registerEntryRenderer(STATE_ENTRY, ({ data }: CustomEntry, _options, theme) => {
		if (!isRecord(data) || typeof data.said !== "string") return undefined;
		const said = data.said.replace(/\p{Cc}/gu, " ");
		return new Text(`${theme.fg("toolTitle", theme.bold(`/${COMMAND_NAME}`))} ${theme.fg("muted", said)}`, 1, 0);
	});

	pi.on(
		"session_start",
		guardStale((_event, ctx) => {
			if (ctx.mode === "tui")
				ctx.ui.addAutocompleteProvider?.((provider) => completeOnTab(provider, session, ownCommandName(pi)));
		}),
	);
}
