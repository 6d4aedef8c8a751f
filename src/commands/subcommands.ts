// `commands/` is `/todos`. Start here: the table in this file names every subcommand, and gives its syntax, its
// completions and its handler. `dispatch.ts` runs one, and `complete.ts` suggests arguments.

import type { State } from "../host.ts";
import { normalize } from "../text.ts";
import { note, rename } from "../ui/edits.ts";
import { notify } from "../ui/notify.ts";
import { undo } from "../ui/undo.ts";
import { carryCommand } from "./carry.ts";
import * as changes from "./changes.ts";
import { copy, exportFile, importFile } from "./files.ts";
import { helpOn, overview, refuseUnknownWord } from "./help.ts";
import type { CommandHooks, CommandRequest, Subcommand, Subcommands } from "./request.ts";
import { sync } from "./sync.ts";
import * as views from "./views.ts";

const OPEN: State[] = ["pending", "in_progress", "waiting"];
const LISTED: State[] = [...OPEN, "completed"];

const oneOf = (fits: State[]) => ({ needsInput: true, ids: { fits } }) as const;
const someOf = (fits: State[]) => ({ needsInput: true, ids: { fits, several: true } }) as const;

const OWN: Subcommands = {
	board: { group: "everyday", hasShortcut: true, run: views.board },
	list: { group: "everyday", isDefaultFor: "nothing", run: views.list },
	show: { group: "everyday", syntax: "ID", ...oneOf([...LISTED, "deleted"]), isDefaultFor: "id", run: views.show },
	add: { group: "everyday", syntax: "TEXT", needsInput: true, run: changes.addCommand },
	start: { group: "tasks", syntax: "IDS", ...someOf(["pending", "waiting"]), run: changes.setStateCommand("start") },
	done: { group: "everyday", syntax: "IDS", ...someOf(OPEN), run: changes.setStateCommand("done") },
	rm: {
		group: "everyday",
		aliases: ["drop", "delete", "remove"],
		syntax: "IDS",
		...someOf(LISTED),
		run: changes.setStateCommand("rm"),
	},
	reopen: {
		group: "tasks",
		syntax: "IDS",
		...someOf(["in_progress", "waiting", "completed", "deleted"]),
		run: changes.reopenCommand,
	},
	edit: { group: "tasks", syntax: "ID TEXT", ...oneOf(LISTED), offersSubject: true, run: changes.withText(rename) },
	note: { group: "tasks", syntax: "ID TEXT", ...oneOf(LISTED), run: changes.withText(note) },
	wait: { group: "tasks", syntax: "IDS [REASON]", ...oneOf(OPEN), run: changes.waitCommand },
	answer: { group: "tasks", syntax: "ID TEXT", ...oneOf(["waiting"]), run: changes.answerCommand },
	check: { group: "runs", syntax: "ID [COMMAND]", ...oneOf(OPEN), run: changes.checkCommand },
	move: {
		group: "tasks",
		syntax: "IDS top|bottom|before ID|after ID",
		...someOf(LISTED),
		words: ["top", "bottom"],
		wordsBeforeId: ["before", "after"],
		run: changes.moveCommand,
	},
	clear: { group: "tasks", syntax: "[done]", words: ["done"], run: changes.clearCommand },
	undo: { group: "everyday", run: (request) => changes.saveFromCommand(request, undo) },
	sync: {
		group: "files",
		syntax: "[--always] [FILE|off]",
		argumentHelp: { "--always": "option.always" },
		words: ["off", "--always"],
		takesFile: true,
		run: sync,
	},
	import: { group: "files", syntax: "[FILE]", takesFile: true, run: importFile },
	export: { group: "files", syntax: "[FILE]", takesFile: true, run: exportFile },
	copy: { group: "files", run: copy },
	carry: { group: "files", run: carryCommand },
};

export function subcommandsWith({ subcommands }: CommandHooks): Subcommands {
	const all: Subcommands = {
		...OWN,
		...subcommands,
		toggle: { group: "tasks", run: views.toggle },
		help: { syntax: "[NAME]", run: (request) => help(all, request) },
	};
	return all;
}

function help(all: Subcommands, { ctx, input, boardKey }: CommandRequest): void {
	const name = input && (subcommandNamed(all, input) ?? refuseUnknownWord(all, input));
	notify(ctx, name ? helpOn(all, name) : overview(all, boardKey));
}

export const subcommandNamed = (all: Subcommands, word: string): string | undefined =>
	Object.keys(all).find((name) => [name, all[name].aliases ?? []].flat().includes(normalize(word)));

export const defaultSubcommandFor = (all: Subcommands, input: Subcommand["isDefaultFor"]): string | undefined =>
	Object.keys(all).find((name) => all[name].isDefaultFor === input);
