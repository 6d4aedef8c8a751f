import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { isRecord } from "./json.ts";
import {
	COLLAPSE_KEY_OFF,
	DEFAULT_COLLAPSE_KEY,
	DEFAULT_MAX_WIDGET_LINES,
	isValidCollapseKeySpec,
} from "./upstream/settings.ts";

export type ConfigProblem = { path: string } & ({ cause: string } | { key: string; value: string; expected: string });

export interface Config {
	schema: "full" | "minimal";
	remindAfter: number;
	maxWidgetLines: number;
	/** Undefined when the shortcut is off. */
	collapseKey: string | undefined;
	guidance: { description?: string; promptSnippet?: string; promptGuidelines?: string[] };
	problems: ConfigProblem[];
}

/** `expected` is notation and not prose, because it goes into messages in every language. */
interface Rule<T> {
	expected: string;
	read(value: unknown): T | undefined;
}

const countFrom = (least: number): Rule<number> => ({
	expected: `${least}, ${least + 1}, ${least + 2}, …`,
	read(value) {
		const count = typeof value === "string" && value.trim() ? Number(value.normalize("NFKC")) : value;
		return typeof count === "number" && Number.isInteger(count) && count >= least ? count : undefined;
	},
});

const word = (expected: string, isValid: (word: string) => boolean): Rule<string> => ({
	expected,
	read(value) {
		const plain = typeof value === "string" ? value.normalize("NFKC").toLowerCase().replace(/\s/g, "") : "";
		return isValid(plain) ? plain : undefined;
	},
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
const SCHEMA = word('"full", "minimal"', (name) => name === "full" || name === "minimal");
const SHORTCUT = word(
	'"ctrl+shift+t", "alt+o", "off", …',
	(key) => key === COLLAPSE_KEY_OFF || isValidCollapseKeySpec(key),
);

/** The file that rpiv-todo reads: the one under XDG_CONFIG_HOME if it exists, else the one under ~/.config. */
function findFile(): string | undefined {
	const xdgHome = process.env.XDG_CONFIG_HOME?.trim().replace(/^~(?=\/|$)/, homedir) ?? "";
	return [xdgHome, join(homedir(), ".config")]
		.filter((folder) => isAbsolute(folder))
		.map((folder) => join(folder, "rpiv-todo", "config.json"))
		.find((path) => existsSync(path));
}

function parseFile(path: string): unknown {
	const bytes = readFileSync(path);
	// Windows PowerShell writes UTF-16. TextDecoder drops the byte-order mark of either encoding.
	const text = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8").decode(bytes);
	return text.trim() ? JSON.parse(text) : {};
}

/** Never throws: whatever is wrong goes into `problems`, and its default applies. */
export function readConfig(): Config {
	const path = findFile() ?? "";
	const problems: ConfigProblem[] = [];

	function check<T>(key: string, value: unknown, rule: Rule<T>): T | undefined {
		if (value === undefined || value === null || value === "") return undefined;
		const accepted = rule.read(value);
		if (accepted === undefined) problems.push({ path, key, value: JSON.stringify(value), expected: rule.expected });
		return accepted;
	}

	function setting<T>(from: object | undefined, key: string, rule: Rule<T>): T | undefined {
		const found = Object.entries(from ?? {}).find(([name]) => name.trim().toLowerCase() === key.toLowerCase());
		return check(key, found?.[1], rule);
	}

	let file: object | undefined;
	try {
		if (path) file = check("JSON", parseFile(path), OBJECT);
	} catch (error) {
		problems.push({ path, cause: (error as Error).message });
	}
	const guidance = setting(file, "guidance", OBJECT);
	const collapseKey = setting(file, "collapseKey", SHORTCUT) ?? DEFAULT_COLLAPSE_KEY;
	return {
		schema: setting(file, "schema", SCHEMA) === "minimal" ? "minimal" : "full",
		remindAfter: setting(file, "remindAfter", countFrom(0)) ?? 25,
		maxWidgetLines: setting(file, "maxWidgetLines", countFrom(3)) ?? DEFAULT_MAX_WIDGET_LINES,
		collapseKey: collapseKey === COLLAPSE_KEY_OFF ? undefined : collapseKey,
		guidance: {
			description: setting(guidance, "description", TEXT),
			promptSnippet: setting(guidance, "promptSnippet", TEXT),
			promptGuidelines: setting(guidance, "promptGuidelines", TEXTS),
		},
		problems,
	};
}
