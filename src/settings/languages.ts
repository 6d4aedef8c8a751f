import type english from "../../locales/en.json";
import { registerLanguages, tr } from "../upstream/text.ts";

const NAMESPACE = "rpiv-todo-lean";
registerLanguages(NAMESPACE, new URL("../..", import.meta.url).href);

export type StringKey = keyof typeof english;

/**
 * A string for a person, in the active language. Placeholders are filled in one pass, so braces and `$` in task text
 * are left alone.
 */
export function translate(key: StringKey, values: Record<string, string | number> = {}): string {
	return tr(NAMESPACE, key, key).replace(/\{(\w+)\}/g, (slot, name: string) => String(values[name] ?? slot));
}
