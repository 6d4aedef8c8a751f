import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import type { Leftovers } from "../store/leftovers.ts";
import type { Store } from "../store/store.ts";
import type { Screen } from "../ui/screen.ts";

export interface CommandSession {
	store: Store;
	screen: Screen;
	boardKey?: string;
	/** Aborts when the session ends. */
	closing: AbortSignal;
	/** The open tasks of the session that `/new` replaced. */
	leftovers?: Leftovers;
	/** Given under `--json`. A subcommand that goes on working calls it once it has begun. */
	answerEarly?(): void;
}

export interface CommandRequest extends CommandSession {
	ctx: ExtensionCommandContext;
	/** What follows the subcommand, trimmed. */
	input: string;
	/** The same, with its indentation. */
	rawInput: string;
	/** Refuses the command with its usage. */
	refuseUsage(): never;
}

/** The first word, and the rest as it was typed. */
export function splitWord(input: string): [word: string, rest: string] {
	const text = input.trim();
	const end = text.search(/\s|$/);
	return [text.slice(0, end), text.slice(end).trim()];
}
