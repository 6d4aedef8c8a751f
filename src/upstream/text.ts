import { registerLocalesFromDir } from "@juicesharp/rpiv-i18n/loader";
import { I18N_NAMESPACE } from "@juicesharp/rpiv-todo/state/i18n-bridge.ts";
import { sanitizeTerminalText } from "@juicesharp/rpiv-todo/tool/sanitize.ts";

export { formatStatusLabel, t as upstreamString } from "@juicesharp/rpiv-todo/state/i18n-bridge.ts";
export { sanitizeTerminalText };

export const sanitizeLines = (text: string): string => text.split("\n").map(sanitizeTerminalText).join("\n");

// Upstream does this in its entry point, which we never load.
registerLocalesFromDir(I18N_NAMESPACE, import.meta.resolve("@juicesharp/rpiv-todo/package.json"));
