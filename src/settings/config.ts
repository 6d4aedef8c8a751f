// `settings/` holds the user's configuration and language. Start here: this file lists the settings, with their
// defaults and how each is validated. `config-file.ts` finds and parses the file, and `languages.ts` translates text
// for a person.

import { isRecord } from "../json.ts";
import { COLLAPSE_KEY_OFF, DEFAULT_COLLAPSE_KEY, isValidCollapseKeySpec } from "../upstream/settings.ts";

const DEFAULT_BOARD_KEY = "alt+l";

export type ConfigProblem = { cause: string } | { key: string; value: string; expected: string };

export interface Config {
	schema: "full" | "minimal";
	remindAfter: number;
	/** If undefined, the overlay's height depends on the terminal's. 0 turns it off. */
	maxWidgetLines: number | undefined;
	/** A key is undefined when its shortcut is off. */
	collapseKey: string | undefined;
	boardKey: string | undefined;
	/** If undefined, it is on in the terminal and off elsewhere. */
	endOnAnswer: boolean | undefined;
	keepFinished: number;
	announce: boolean;
	checkSeconds: number;
	trimAfter: number;
	guidance: { description?: string; promptSnippet?: string; promptGuidelines?: string[] };
	problems: ConfigProblem[];
}

/**
 * How to read one setting. `expected` lists example values rather than describing them, because it is shown in every
 * language.
 */
interface Rule<T> {
	expected: string;
	read(value: unknown): T | undefined;
}

const countFrom = (min: number): Rule<number> => ({
	expected: `${min}, ${min + 1}, ${min + 2}, …`,
	read(value) {
		const count = typeof value === "string" && value.trim() ? Number(value.normalize("NFKC")) : value;
		return typeof count === "number" && Number.isInteger(count) && count >= min ? count : undefined;
	},
});

const plainWord = (value: unknown): string =>
	typeof value === "object" ? "" : String(value).normalize("NFKC").toLowerCase().replace(/\s/g, "");

const word = (expected: string, isValid: (word: string) => boolean): Rule<string> => ({
	expected,
	read: (value) => (typeof value === "string" && isValid(plainWord(value)) ? plainWord(value) : undefined),
});

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";
const TEXT: Rule<string> = { expected: '"…"', read: (value) => (isText(value) ? value : undefined) };
const TEXTS: Rule<string[]> = {
	expected: '["…"]',
	read(value) {
		const texts: unknown[] = [value].flat();
		return texts.length > 0 && texts.every(isText) ? texts : undefined;
	},
};
const OBJECT: Rule<object> = { expected: "{…}", read: (value) => (isRecord(value) ? value : undefined) };
const SWITCH: Rule<boolean> = {
	expected: "true, false",
	read: (value) => (/^(true|on|false|off)$/.test(plainWord(value)) ? /true|on/.test(plainWord(value)) : undefined),
};
const KEEP: Rule<number> = {
	expected: `${countFrom(0).expected}, "all"`,
	read: (value) => (plainWord(value) === "all" ? Infinity : countFrom(0).read(value)),
};
const LINES: Rule<number> = {
	expected: `0, ${countFrom(3).expected}`,
	read: (value) => (countFrom(0).read(value) === 0 ? 0 : countFrom(3).read(value)),
};
const SCHEMA = word('"full", "minimal"', (name) => name === "full" || name === "minimal");
const SHORTCUT = word(
	'"ctrl+shift+t", "alt+o", "off", …',
	(key) => key === COLLAPSE_KEY_OFF || isValidCollapseKeySpec(key),
);

/** The settings in a parsed file. Whatever is wrong goes into `problems`, and its default applies. */
export function configFrom(parsed?: unknown): Config {
	const problems: ConfigProblem[] = [];

	function validate<T>(key: string, value: unknown, rule: Rule<T>): T | undefined {
		if (value === undefined || value === null || value === "") return undefined;
		const accepted = rule.read(value);
		if (accepted === undefined) problems.push({ key, value: JSON.stringify(value), expected: rule.expected });
		return accepted;
	}

	function setting<T>(from: object | undefined, key: string, rule: Rule<T>): T | undefined {
		const found = Object.entries(from ?? {}).find(([name]) => name.trim().toLowerCase() === key.toLowerCase());
		return validate(key, found?.[1], rule);
	}

	const file = validate("JSON", parsed, OBJECT);
	const guidance = setting(file, "guidance", OBJECT);
	const collapseKey = setting(file, "collapseKey", SHORTCUT) ?? DEFAULT_COLLAPSE_KEY;
	const isFree = (key: string): boolean => key === COLLAPSE_KEY_OFF || key !== collapseKey;
	const freeShortcut = word(`${SHORTCUT.expected} ≠ collapseKey`, (key) => isFree(key) && !!SHORTCUT.read(key));
	const boardKey = setting(file, "boardKey", freeShortcut) ?? DEFAULT_BOARD_KEY;
	return {
		schema: setting(file, "schema", SCHEMA) === "minimal" ? "minimal" : "full",
		remindAfter: setting(file, "remindAfter", countFrom(0)) ?? 25,
		maxWidgetLines: setting(file, "maxWidgetLines", LINES),
		collapseKey: collapseKey === COLLAPSE_KEY_OFF ? undefined : collapseKey,
		boardKey: boardKey === COLLAPSE_KEY_OFF || !isFree(boardKey) ? undefined : boardKey,
		endOnAnswer: setting(file, "endOnAnswer", SWITCH),
		keepFinished: setting(file, "keepFinished", KEEP) ?? 20,
		announce: setting(file, "announce", SWITCH) ?? false,
		checkSeconds: setting(file, "checkSeconds", countFrom(1)) ?? 600,
		trimAfter: setting(file, "trimAfter", countFrom(0)) ?? 20_000,
		guidance: {
			description: setting(guidance, "description", TEXT),
			promptSnippet: setting(guidance, "promptSnippet", TEXT),
			promptGuidelines: setting(guidance, "promptGuidelines", TEXTS),
		},
		problems,
	};
}
