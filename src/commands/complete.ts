import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { stateOf } from "../list/marks.ts";
import { findTask } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { normalize, truncate } from "../text.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { helpFor } from "./help.ts";
import { idWords } from "./ids.ts";
import type { Subcommand, Subcommands } from "./request.ts";
import { splitWord } from "./request.ts";
import { subcommandNamed } from "./subcommands.ts";

/** A command line up to the cursor. */
interface TypedLine {
	/** Everything before the last word. A suggestion replaces only the last word. */
	head: string;
	typed: string;
	/** The arguments ahead of that word. */
	earlier: string[];
}

const isIds = (word: string): boolean => /^\d/.test(word);

function offerSubcommands(all: Subcommands, { typed }: TypedLine): AutocompleteItem[] {
	return Object.keys(all)
		.filter((name) => name.startsWith(typed) && name !== typed)
		.map((name) => ({
			value: all[name].needsInput ? `${name} ` : name,
			label: name,
			description: helpFor(name),
		}));
}

function takesIdNext({ ids, wordsBeforeId = [] }: Subcommand, earlier: string[]): boolean {
	const last = earlier.at(-1);
	if (last === undefined || wordsBeforeId.includes(last)) return true;
	return ids?.several === true && earlier.every(isIds);
}

function offerIds(subcommand: Subcommand, { head, typed, earlier }: TypedLine, { tasks }: List): AutocompleteItem[] {
	const { ids, syntax } = subcommand;
	const digits = typed.replace(/^#/, "");
	if (!ids || !takesIdNext(subcommand, earlier) || tasks.some(({ id }) => String(id) === digits)) return [];
	const isTextNext = !ids.several && syntax?.includes(" ");
	const gap = isTextNext ? " " : "";
	return tasks
		.filter((task) => ids.fits.includes(stateOf(task)))
		.filter(({ id }) => String(id).startsWith(digits) && !earlier.includes(String(id)))
		.map(({ id, subject }) => ({
			value: `${head}${id}${gap}`,
			label: `#${id}`,
			description: truncate(sanitizeTerminalText(subject), 80),
		}));
}

function offerWords(subcommand: Subcommand, { head, typed, earlier }: TypedLine): AutocompleteItem[] {
	const { ids, words = [], wordsBeforeId = [], takesFile } = subcommand;
	const isTheirTurn = ids ? earlier.length > 0 && earlier.every(isIds) : earlier.length === 0;
	if (!isTheirTurn) return [];
	// Such a command works without an argument, so Enter after a space must run it rather than pick a word.
	if (!typed && takesFile) return [];
	return [...words, ...wordsBeforeId]
		.filter((word) => word.startsWith(typed) && word !== typed)
		.map((word) => ({ value: head + word, label: word }));
}

function offerSubject(subcommand: Subcommand, { head, typed, earlier }: TypedLine, list: List): AutocompleteItem[] {
	const task = subcommand.offersSubject && earlier.length === 1 && !typed && findTask(list, Number(earlier[0]));
	if (!task) return [];
	const subject = sanitizeTerminalText(task.subject);
	return [{ value: head + subject, label: truncate(subject, 80) }];
}

/** Whether this input has reached an argument that may be a file's name. */
export function isAtFileName(all: Subcommands, input: string): boolean {
	const name = subcommandNamed(all, /^\s*(\S+) /.exec(input)?.[1] ?? "");
	return name !== undefined && all[name].takesFile === true;
}

/**
 * Suggests completions for the arguments of `/todos`. Each suggestion's value replaces all of `input`. A word that is
 * already complete gets none, because with a menu open Enter would pick from it instead of running the command.
 */
export function completeArguments(all: Subcommands, input: string, list: List): AutocompleteItem[] | null {
	const last = input.split(/[\s,，、]/).at(-1) ?? "";
	const head = input.slice(0, input.length - last.length);
	const [word, rest] = splitWord(head);
	const line = { head, typed: normalize(last), earlier: idWords(rest).map((id) => id.replace("#", "")) };
	const name = subcommandNamed(all, word);
	let items = word ? [] : offerSubcommands(all, line);
	if (name)
		items = [
			...offerWords(all[name], line),
			...offerIds(all[name], line, list),
			...offerSubject(all[name], line, list),
		];
	return items.length > 0 ? items : null;
}
