// `commands/` is `/todos`. Start here: the table in this file names every subcommand, and gives its syntax, its
// completions and its handler. `dispatch.ts` runs one, and `complete.ts` suggests arguments.

import type { State } from "../list/marks.ts";
import { report } from "../runner/commands/last-run.ts";
import { run } from "../runner/commands/run.ts";
import { translate } from "../settings/languages.ts";
import { normalize } from "../text.ts";
import { note, rename, undo } from "../ui/edits.ts";
import { notify } from "../ui/notify.ts";
import { carryCommand } from "./carry.ts";
import * as changes from "./changes.ts";
import { copy, exportFile, importFile } from "./files.ts";
import type { CommandRequest } from "./request.ts";
import { sync } from "./sync.ts";
import * as views from "./views.ts";

export interface Subcommand {
	/** Its arguments, as the help shows them. Without any, it accepts none. */
	syntax?: string;
	/** It is of no use without arguments, so completion adds a space. */
	needsInput?: true;
	/** The ids that completion offers first: those of tasks in these states, one or several. */
	ids?: { fits: State[]; several?: true };
	/** The words that completion offers, after the ids if it takes any. Another id follows those in `wordsBeforeId`. */
	words?: string[];
	wordsBeforeId?: string[];
	/** Its first argument may be a file, whose name Pi completes. */
	takesFile?: true;
	/** After the id, completion offers the task's subject. */
	offersSubject?: true;
	/** It also runs when its name is left out: for a bare `/todos`, or for `/todos 3`. */
	isDefaultFor?: "nothing" | "id";
	/** `boardKey` opens it too, so the help names that key. */
	hasShortcut?: true;
	run(request: CommandRequest): Promise<void> | void;
}

const OPEN: State[] = ["pending", "in_progress", "waiting"];
const LISTED: State[] = [...OPEN, "completed"];

const oneOf = (fits: State[]) => ({ needsInput: true, ids: { fits } }) as const;
const someOf = (fits: State[]) => ({ needsInput: true, ids: { fits, several: true } }) as const;

const TABLE = {
	board: { hasShortcut: true, run: views.board },
	list: { isDefaultFor: "nothing", run: views.list },
	show: { syntax: "ID", ...oneOf([...LISTED, "deleted"]), isDefaultFor: "id", run: views.show },
	add: { syntax: "TEXT", needsInput: true, run: changes.addCommand },
	start: { syntax: "IDS", ...someOf(["pending", "waiting"]), run: changes.setStateCommand("start") },
	done: { syntax: "IDS", ...someOf(OPEN), run: changes.setStateCommand("done") },
	rm: { syntax: "IDS", ...someOf(LISTED), run: changes.setStateCommand("rm") },
	reopen: { syntax: "IDS", ...someOf(["in_progress", "waiting", "completed", "deleted"]), run: changes.reopenCommand },
	edit: { syntax: "ID TEXT", ...oneOf(LISTED), offersSubject: true, run: changes.withText(rename) },
	note: { syntax: "ID TEXT", ...oneOf(LISTED), run: changes.withText(note) },
	wait: { syntax: "IDS [REASON]", ...oneOf(OPEN), run: changes.waitCommand },
	answer: { syntax: "ID TEXT", ...oneOf(["waiting"]), run: changes.answerCommand },
	check: { syntax: "ID [COMMAND]", ...oneOf(OPEN), run: changes.checkCommand },
	move: {
		syntax: "IDS top|bottom|before ID|after ID",
		...someOf(LISTED),
		words: ["top", "bottom"],
		wordsBeforeId: ["before", "after"],
		run: changes.moveCommand,
	},
	clear: { syntax: "[done]", words: ["done"], run: changes.clearCommand },
	undo: { run: (request) => changes.saveFromCommand(request, undo) },
	sync: { syntax: "[FILE|off]", words: ["off"], takesFile: true, run: sync },
	import: { syntax: "[FILE]", takesFile: true, run: importFile },
	export: { syntax: "[FILE]", takesFile: true, run: exportFile },
	copy: { run: copy },
	carry: { run: carryCommand },
	run: {
		syntax: "[FILE|off] [--only IDS|PHASE] [--check COMMAND] [--commit] [--minutes N] [--cost N] [--wait MINUTES]",
		words: ["off"],
		takesFile: true,
		run,
	},
	report: { run: report },
	toggle: { run: views.toggle },
	help: { run: ({ ctx, boardKey }): void => notify(ctx, usage(boardKey)) },
} satisfies Record<string, Subcommand>;

export type SubcommandName = keyof typeof TABLE;
export const SUBCOMMANDS: Record<SubcommandName, Subcommand> = TABLE;
export const SUBCOMMAND_NAMES = Object.keys(TABLE) as SubcommandName[];

export const subcommandNamed = (word: string): SubcommandName | undefined =>
	SUBCOMMAND_NAMES.find((name) => name === normalize(word));

export const defaultSubcommandFor = (input: Subcommand["isDefaultFor"]): SubcommandName | undefined =>
	SUBCOMMAND_NAMES.find((name) => SUBCOMMANDS[name].isDefaultFor === input);

export const syntaxOf = (name: SubcommandName): string => `/todos ${name} ${SUBCOMMANDS[name].syntax ?? ""}`.trim();

export function usage(boardKey: string | undefined): string {
	const column = 25;
	const padded = (syntax: string): string =>
		syntax.length < column ? syntax.padEnd(column) : `${syntax}\n${" ".repeat(column)}`;
	const line = (name: SubcommandName): string =>
		padded(syntaxOf(name)) +
		translate(`help.${name}`) +
		(SUBCOMMANDS[name].hasShortcut && boardKey ? ` (${boardKey})` : "");
	const table = ["", ...SUBCOMMAND_NAMES.map(line), "IDS: 3 | #3 | 1 2 | 1, 2 | 2-4"];
	return translate("error.usage", { usage: table.join("\n") });
}
