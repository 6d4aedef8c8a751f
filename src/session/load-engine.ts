import { fileURLToPath } from "node:url";
import type { Jiti } from "jiti";

type Engine = typeof import("./todo-session.ts");
type LocaleGlobals = Record<symbol, { locale?: string } | undefined>;

const ENGINE = "./todo-session.ts";
let loading: Promise<Engine> | undefined;
let hasFailed = false;

/**
 * jiti, which Pi loads us with, keeps a module that failed and hands it out half-made from then on. Its `require` is
 * the jiti instance, which can start over with an empty cache.
 */
async function importAfresh(): Promise<Engine> {
	const filename = fileURLToPath(import.meta.url);
	const source = `export * from "${ENGINE}";`;
	return (await (require as unknown as Jiti).evalModule(source, { filename, async: true, cache: {} })) as Engine;
}

async function importEngine(): Promise<Engine> {
	// Importing rpiv-i18n detects the language anew, which would undo its own extension's --locale flag.
	const locale = (globalThis as LocaleGlobals)[Symbol.for("rpiv-i18n")]?.locale;
	const engine: Engine = await (hasFailed ? importAfresh() : import(ENGINE));
	if (locale) engine.applyLocale(locale);
	return engine;
}

/** Loads upstream and all of our code that needs it, once for all sessions that share this module. */
export function loadEngine(): Promise<Engine> {
	loading ??= importEngine().catch((cause: Error) => {
		loading = undefined;
		hasFailed = true;
		throw new Error(`rpiv-todo-lean could not load, and will try again when next used: ${cause.message}`, { cause });
	});
	return loading;
}
