import type { TaskStatus } from "../upstream/schema.ts";

export const COMMAND_NAME = "todos";

interface Subcommand {
	takes: string;
	/** The statuses of the tasks that completion offers. */
	fits?: TaskStatus[];
}

export const SUBCOMMANDS = {
	add: { takes: "TEXT" },
	start: { takes: "IDS", fits: ["pending"] },
	done: { takes: "IDS", fits: ["pending", "in_progress"] },
	rm: { takes: "IDS", fits: ["pending", "in_progress", "completed"] },
	reopen: { takes: "IDS", fits: ["completed"] },
	edit: { takes: "ID TEXT", fits: ["pending", "in_progress", "completed"] },
	clear: { takes: "[done]" },
	undo: { takes: "" },
	toggle: { takes: "" },
	help: { takes: "" },
} satisfies Record<string, Subcommand>;

export type SubcommandName = keyof typeof SUBCOMMANDS;
export const SUBCOMMAND_NAMES = Object.keys(SUBCOMMANDS) as SubcommandName[];

/** A word as it was meant, whatever its letter case and character width. */
export const fold = (word: string): string => word.normalize("NFKC").toLowerCase();

export const subcommandNamed = (word: string): SubcommandName | undefined =>
	SUBCOMMAND_NAMES.find((name) => name === fold(word));

export const fittingStatuses = (name: SubcommandName): TaskStatus[] => (SUBCOMMANDS[name] as Subcommand).fits ?? [];

/** The first word, and the rest as it was typed. */
export function splitWord(input: string): [word: string, rest: string] {
	const text = input.trim();
	const end = text.search(/\s|$/);
	return [text.slice(0, end), text.slice(end).trim()];
}
