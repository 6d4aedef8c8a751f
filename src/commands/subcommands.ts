import type { State } from "../list/marks.ts";
import { translate } from "../settings/languages.ts";
import { fold } from "../text.ts";
import { note, rename, undo } from "../ui/edits.ts";
import { notify } from "../ui/notify.ts";
import { carry } from "./carry.ts";
import * as changes from "./changes.ts";
import { copy, exportFile, importFile } from "./files.ts";
import type { Request } from "./request.ts";
import * as views from "./views.ts";

export interface Subcommand {
	/** Its arguments, as the help shows them. Without any, it accepts none. */
	takes?: string;
	/** The states of the tasks that completion offers. */
	fits?: State[];
	/** The words that completion offers: after the ids, if it takes any. */
	words?: string[];
	run(request: Request): Promise<void> | void;
}

const OPEN: State[] = ["pending", "in_progress", "waiting"];
const LISTED: State[] = [...OPEN, "completed"];

function runList({ input, runner, ctx, refuseUsage }: Request): Promise<void> | void {
	if (!input) return runner.start(ctx);
	return fold(input) === "off" ? runner.stop(ctx) : refuseUsage();
}

const TABLE = {
	board: { run: views.board },
	list: { run: views.list },
	show: { takes: "ID", fits: [...LISTED, "deleted"], run: views.show },
	add: { takes: "TEXT", run: changes.add },
	start: { takes: "IDS", fits: ["pending", "waiting"], run: changes.setState("start") },
	done: { takes: "IDS", fits: OPEN, run: changes.setState("done") },
	rm: { takes: "IDS", fits: LISTED, run: changes.setState("rm") },
	reopen: { takes: "IDS", fits: ["in_progress", "waiting", "completed", "deleted"], run: changes.reopen },
	edit: { takes: "ID TEXT", fits: LISTED, run: changes.withText(rename) },
	note: { takes: "ID TEXT", fits: LISTED, run: changes.withText(note) },
	wait: { takes: "ID [REASON]", fits: OPEN, run: changes.wait },
	move: {
		takes: "IDS top|bottom|before ID|after ID",
		fits: LISTED,
		words: ["top", "bottom", "before", "after"],
		run: changes.move,
	},
	clear: { takes: "[done]", words: ["done"], run: changes.clear },
	undo: { run: (request) => changes.change(request, undo) },
	import: { takes: "[FILE]", run: importFile },
	export: { takes: "[FILE]", run: exportFile },
	copy: { run: copy },
	carry: { run: carry },
	run: { takes: "[off]", words: ["off"], run: runList },
	toggle: { run: views.toggle },
	help: { run: ({ ctx }): void => notify(ctx, usage()) },
} satisfies Record<string, Subcommand>;

export type SubcommandName = keyof typeof TABLE;
export const SUBCOMMANDS: Record<SubcommandName, Subcommand> = TABLE;
export const SUBCOMMAND_NAMES = Object.keys(TABLE) as SubcommandName[];

export const subcommandNamed = (word: string): SubcommandName | undefined =>
	SUBCOMMAND_NAMES.find((name) => name === fold(word));

export const syntaxOf = (name: SubcommandName): string => `/todos ${name} ${SUBCOMMANDS[name].takes ?? ""}`.trim();

export function usage(): string {
	const column = 25;
	const padded = (syntax: string): string =>
		syntax.length < column ? syntax.padEnd(column) : `${syntax}\n${" ".repeat(column)}`;
	const line = (name: SubcommandName): string => padded(syntaxOf(name)) + translate(`help.${name}`);
	const table = ["", ...SUBCOMMAND_NAMES.map(line), "IDS: 3 | #3 | 1 2 | 1, 2 | 2-4"];
	return translate("error.usage", { usage: table.join("\n") });
}
