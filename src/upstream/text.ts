import { existsSync, readFileSync } from "node:fs";
import { registerStrings, SUPPORTED_LOCALES } from "@juicesharp/rpiv-i18n";
import { I18N_NAMESPACE } from "@juicesharp/rpiv-todo/state/i18n-bridge.ts";
import { sanitizeTerminalText } from "@juicesharp/rpiv-todo/tool/sanitize.ts";

export { formatStatusLabel, t as upstreamString } from "@juicesharp/rpiv-todo/state/i18n-bridge.ts";
export { sanitizeTerminalText };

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
registerLanguages(I18N_NAMESPACE, import.meta.resolve("@juicesharp/rpiv-todo/package.json"));
