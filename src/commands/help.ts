import { likeness, wordingOf } from "../checklist/link/likeness.ts";
import { type StringKey, translate } from "../settings/languages.ts";
import { refuseCommand } from "../settings/user-error.ts";
import { normalize, truncate } from "../text.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import type { Subcommand, Subcommands } from "./request.ts";

const NAMED_GROUPS = ["tasks", "files", "runs"] as const;
const COLUMN = 18;
const MIN_TYPO_LIKENESS = 0.5;

export const syntaxOf = (all: Subcommands, name: string): string => `/todos ${name} ${all[name].syntax ?? ""}`.trim();

/** Each subcommand has its line of help in `locales/`, which a test makes sure of. */
export const helpFor = (name: string): string => translate(`help.${name}` as StringKey);

const row = (term: string, meaning: string): string => `${term.padEnd(COLUMN - 1)} ${meaning}`;

/** Only the everyday subcommands get a line each, so that it fits above the overlay on a small screen. */
export function overview(all: Subcommands, boardKey: string | undefined): string {
	const namesIn = (group: Subcommand["group"]): string[] =>
		Object.keys(all).filter((name) => all[name].group === group);
	const keyOf = (name: string): string => (all[name].hasShortcut && boardKey ? ` (${boardKey})` : "");
	return [
		...namesIn("everyday").map((name) => row(syntaxOf(all, name), helpFor(name) + keyOf(name))),
		...NAMED_GROUPS.map((group) => translate(`group.${group}`, { names: namesIn(group).join(", ") })),
		translate("group.footer"),
	].join("\n");
}

export function helpOn(all: Subcommands, name: string): string {
	const rows = Object.entries(all[name].argumentHelp ?? {}).map(([term, key]) => row(term, translate(key)));
	return [syntaxOf(all, name), helpFor(name), ...rows].join("\n");
}

/** Sorted letters are compared too, since a typo often swaps two. */
function typoLikeness(word: string, name: string): number {
	const sorted = (text: string): string => [...text].sort().join("");
	return Math.max(
		likeness(wordingOf(word), wordingOf(name)),
		likeness(wordingOf(sorted(word)), wordingOf(sorted(name))),
	);
}

export function refuseUnknownWord(all: Subcommands, typed: string): never {
	const word = truncate(sanitizeTerminalText(typed), 20);
	const scored = Object.keys(all).map((name) => ({ name, score: typoLikeness(normalize(word), name) }));
	const [{ name, score }] = scored.sort((left, right) => right.score - left.score);
	return refuseCommand(score >= MIN_TYPO_LIKENESS ? "error.nearWord" : "error.unknownWord", { word, name });
}
