import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { homedir } from "node:os";
import { isAbsolute, join } from "node:path";
import { getAgentDir } from "@earendil-works/pi-coding-agent";
import type { ParseError } from "jsonc-parser";
import { type Config, configFrom } from "./config.ts";

// Used for the two libraries below. They are loaded only if there is a config file, and natively, which is quicker than
// through jiti.
const load = createRequire(import.meta.url);

export function decodeText(bytes: Uint8Array): string {
	const encoding: typeof import("@exodus/bytes/encoding-lite.js") = load("@exodus/bytes/encoding-lite.js");
	return encoding.legacyHookDecode(bytes);
}

export function parseConfig(bytes: Uint8Array): Config {
	const { parse, printParseErrorCode }: typeof import("jsonc-parser") = load("jsonc-parser");
	const text = decodeText(bytes);
	const errors: ParseError[] = [];
	const parsed: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
	if (errors.length === 0) return configFrom(parsed);
	const [{ error, offset }] = errors;
	return unreadable(`${printParseErrorCode(error)}, line ${text.slice(0, offset).split("\n").length}`);
}

const unreadable = (cause: string): Config => ({ ...configFrom(), problems: [{ cause }] });

/** The file that rpiv-todo reads: the one under XDG_CONFIG_HOME if it exists, else the one under ~/.config. */
function findFile(): string | undefined {
	const xdgHome = process.env.XDG_CONFIG_HOME?.trim().replace(/^~(?=\/|$)/, homedir) ?? "";
	return [xdgHome, join(homedir(), ".config")]
		.filter((folder) => isAbsolute(folder))
		.map((folder) => join(folder, "rpiv-todo", "config.json"))
		.find((path) => existsSync(path));
}

export function readConfig(): Config & { path: string } {
	const path = findFile() ?? "";
	try {
		return { ...(path ? parseConfig(readFileSync(path)) : configFrom()), path };
	} catch (error) {
		return { ...unreadable((error as Error).message), path };
	}
}

/**
 * The file that names the checklist which `/todos sync --always` has chosen for a folder. It is in Pi's agent folder, so
 * that a cloned repository cannot make that choice.
 */
export const alwaysLinkFile = (cwd: string): string =>
	join(getAgentDir(), "rpiv-todo-lean", "always", createHash("sha256").update(cwd).digest("hex"));

export const readAlwaysLink = (cwd: string): string | undefined =>
	existsSync(alwaysLinkFile(cwd)) ? readFileSync(alwaysLinkFile(cwd), "utf8") : undefined;
