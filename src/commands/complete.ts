import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { stateOf } from "../list/marks.ts";
import { findTask, type List } from "../list/tasks.ts";
import { translate } from "../settings/languages.ts";
import { clip, fold } from "../text.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { idWords } from "./ids.ts";
import { splitWord } from "./request.ts";
import { SUBCOMMAND_NAMES, SUBCOMMANDS, type Subcommand, subcommandNamed } from "./subcommands.ts";

function offerSubcommands(typed: string): AutocompleteItem[] {
	return SUBCOMMAND_NAMES.filter((name) => name.startsWith(typed) && name !== typed).map((name) => ({
		value: /^[A-Z]/.test(SUBCOMMANDS[name].takes ?? "") ? `${name} ` : name,
		label: name,
		description: translate(`help.${name}`),
	}));
}

function offerIds(
	{ takes = "", fits = [] }: Subcommand,
	head: string,
	typed: string,
	earlier: string[],
	{ tasks }: List,
): AutocompleteItem[] {
	const isDone = takes.startsWith("IDS")
		? !/^(\d.*|before|after|)$/.test(earlier.at(-1) ?? "") || /before|after/.test(earlier.at(-2) ?? "")
		: earlier.length > 0;
	if (isDone || tasks.some((task) => String(task.id) === typed)) return [];
	return tasks
		.filter((task) => fits.includes(stateOf(task)))
		.filter(({ id }) => String(id).startsWith(typed) && !earlier.includes(String(id)))
		.map(({ id, subject }) => ({
			value: `${head}${id}${takes.startsWith("ID ") ? " " : ""}`,
			label: `#${id}`,
			description: clip(sanitizeTerminalText(subject), 80),
		}));
}

function offerWords(
	{ words = [], fits }: Subcommand,
	head: string,
	typed: string,
	earlier: string[],
): AutocompleteItem[] {
	const isTheirTurn = fits ? earlier.length > 0 && earlier.every((word) => /^\d/.test(word)) : earlier.length === 0;
	// After `run` and a space, Enter must run the list and not pick `off`.
	const offered = isTheirTurn && (typed || fits || !words.includes("off")) ? words : [];
	return offered
		.filter((word) => word.startsWith(typed) && word !== typed)
		.map((word) => ({ value: head + word, label: word }));
}

function offerSubject(input: string, list: List): AutocompleteItem[] {
	const task = findTask(list, Number(/^edit #?(\d+)$/.exec(fold(input))?.[1]));
	const subject = task && /\s$/.test(input) && sanitizeTerminalText(task.subject);
	return subject ? [{ value: input + subject, label: clip(subject, 80) }] : [];
}

/**
 * Each value replaces all of `input`. A word that is already whole gets no offers, because with a menu open Enter
 * would pick from it and not run the command.
 */
export function completeArguments(input: string, list: List): AutocompleteItem[] | null {
	const last = input.split(/[\s,，、]/).at(-1) ?? "";
	const head = input.slice(0, input.length - last.length);
	const typed = fold(last);
	const [word, rest] = splitWord(head);
	const name = subcommandNamed(word);
	const earlier = idWords(rest).map((id) => id.replace("#", ""));
	let items = word ? [] : offerSubcommands(typed);
	if (name) {
		items = [
			...offerWords(SUBCOMMANDS[name], head, typed, earlier),
			...offerIds(SUBCOMMANDS[name], head, typed.replace(/^#/, ""), earlier, list),
			...offerSubject(input, list),
		];
	}
	return items.length > 0 ? items : null;
}
