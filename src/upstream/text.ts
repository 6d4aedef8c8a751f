import { existsSync, readFileSync } from "node:fs";
import { upstream } from "./engine.ts";

const { registerStrings, SUPPORTED_LOCALES } = upstream.i18n;
export const { applyLocale, detectLocaleFromConfigAndEnv, tr } = upstream.i18n;
export const { formatStatusLabel, t: upstreamString } = upstream.strings;
export const { sanitizeTerminalText } = upstream.sanitize;

export const sanitizeLines = (text: string): string => text.split("\n").map(sanitizeTerminalText).join("\n");

/**
 * Registers a package's translations. rpiv-i18n has a loader for this, but importing it would slow a resume more than a
 * dozen of our own files do.
 */
export function registerLanguages(namespace: string, packageUrl: string): void {
	const fileOf = (code: string): URL => new URL(`locales/${code}.json`, packageUrl);
	// A language that is newer than the package falls back on English.
	const codes = SUPPORTED_LOCALES.map(({ code }) => code).filter((code) => existsSync(fileOf(code)));
	const read = (code: string) => JSON.parse(readFileSync(fileOf(code), "utf8"));
	registerStrings(namespace, Object.fromEntries(codes.map((code) => [code, read(code)])));
}

// Upstream does this in its entry point, which we never load.
registerLanguages(upstream.strings.I18N_NAMESPACE, import.meta.resolve("@juicesharp/rpiv-todo/package.json"));
