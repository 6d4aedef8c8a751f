import { readFileSync } from "node:fs";
import type english from "../../locales/en.json";
import { registerLanguages, tr } from "../upstream/text.ts";

const NAMESPACE = "rpiv-todo-lean";
registerLanguages(NAMESPACE, new URL("../..", import.meta.url).href);

export type StringKey = keyof typeof english;

export type Values = Record<string, string | number>;
export type Translate = (key: StringKey, values?: Values) => string;

/** Placeholders are filled in one pass, so braces and `$` in task text are left alone. */
const fillIn = (text: string, values: Values = {}): string =>
	text.replace(/\{(\w+)\}/g, (slot, name: string) => String(values[name] ?? slot));

/** A string for a person, in the active language. */
export const translate: Translate = (key, values) => fillIn(tr(NAMESPACE, key, key), values);

/** The same string for the model, which always reads English. */
export const inEnglish: Translate = (key, values) =>
	fillIn(JSON.parse(readFileSync(new URL("../../locales/en.json", import.meta.url), "utf8"))[key], values);
