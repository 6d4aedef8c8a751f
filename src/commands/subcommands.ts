// `commands/` is `/todos`. Start here: the table in this file names every subcommand, and gives its syntax, its
// completions and its handler. `dispatch.ts` runs one, and `complete.ts` suggests arguments.

import type { State } from "../list/marks.ts";
import type { ListExtension } from "../seam.ts";
import { type StringKey, translate } from "../settings/languages.ts";
import { normalize } from "../text.ts";
import { note, rename } from "../ui/edits.ts";
import { notify } from "../ui/notify.ts";
import { undo } from "../ui/undo.ts";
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

const OWN: Subcommands = {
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
};

export type Subcommands = Record<string, Subcommand>;

export function subcommandsWith({ subcommands }: ListExtension): Subcommands {
	const all: Subcommands = {
		...OWN,
		...subcommands,
		toggle: { run: views.toggle },
		help: { run: ({ ctx, boardKey }) => notify(ctx, usage(all, boardKey)) },
	};
	return all;
}

export const subcommandNamed = (all: Subcommands, word: string): string | undefined =>
	Object.keys(all).find((name) => name === normalize(word));

export const defaultSubcommandFor = (all: Subcommands, input: Subcommand["isDefaultFor"]): string | undefined =>
	Object.keys(all).find((name) => all[name].isDefaultFor === input);

export const syntaxOf = (all: Subcommands, name: string): string => `/todos ${name} ${all[name].syntax ?? ""}`.trim();

/** Each subcommand has its line of help in `locales/`, which a test makes sure of. */
export const helpFor = (name: string): string => translate(`help.${name}` as StringKey);

export function usage(all: Subcommands, boardKey: string | undefined): string {
	const column = 25;
	const padded = (syntax: string): string =>
		syntax.length < column ? syntax.padEnd(column) : `${syntax}\n${" ".repeat(column)}`;
	const line = (name: string): string =>
		padded(syntaxOf(all, name)) + helpFor(name) + (all[name].hasShortcut && boardKey ? ` (${boardKey})` : "");
	const table = ["", ...Object.keys(all).map(line), "IDS: 3 | #3 | 1 2 | 1, 2 | 2-4"];
	return translate("error.usage", { usage: table.join("\n") });
}
