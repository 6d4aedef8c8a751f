import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { translate } from "../i18n.ts";
import { clip } from "../tool/call.ts";
import type { Task } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { idWords } from "./ids.ts";
import {
	fittingStatuses,
	fold,
	SUBCOMMAND_NAMES,
	SUBCOMMANDS,
	type SubcommandName,
	splitWord,
	subcommandNamed,
} from "./subcommands.ts";

function offerSubcommands(typed: string): AutocompleteItem[] {
	return SUBCOMMAND_NAMES.filter((name) => name.startsWith(typed) && name !== typed).map((name) => ({
		value: /^[A-Z]/.test(SUBCOMMANDS[name].takes) ? `${name} ` : name,
		label: name,
		description: translate(`help.${name}`),
	}));
}

function offerIds(name: SubcommandName, head: string, typed: string, tasks: Task[]): AutocompleteItem[] {
	const earlier = idWords(splitWord(head)[1]).map((word) => word.replace("#", ""));
	if ((name === "edit" && earlier.length > 0) || tasks.some((task) => String(task.id) === typed)) return [];
	return tasks
		.filter(({ status }) => fittingStatuses(name).includes(status))
		.filter(({ id }) => String(id).startsWith(typed) && !earlier.includes(String(id)))
		.map(({ id, subject }) => ({
			value: `${head}${id}${name === "edit" ? " " : ""}`,
			label: `#${id}`,
			description: clip(sanitizeTerminalText(subject), 80),
		}));
}

/**
 * Each value replaces all of `input`. A word that is already whole gets no offers, because with a menu open Enter
 * would pick from it and not run the command.
 */
export function completeArguments(input: string, tasks: Task[]): AutocompleteItem[] | null {
	const last = input.split(/[\s,，、]/).at(-1) ?? "";
	const head = input.slice(0, input.length - last.length);
	const typed = fold(last);
	const [word, rest] = splitWord(head);
	const name = subcommandNamed(word);
	let items: AutocompleteItem[] = [];
	if (!word) items = offerSubcommands(typed);
	else if (name === "clear" && !rest && typed !== "done" && "done".startsWith(typed)) {
		items = [{ value: `${head}done`, label: "done", description: translate("help.clearDone") }];
	} else if (name) items = offerIds(name, head, typed.replace(/^#/, ""), tasks);
	return items.length > 0 ? items : null;
}
