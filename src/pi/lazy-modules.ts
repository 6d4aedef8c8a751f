import { createQueue } from "../queue.ts";

type LocaleGlobals = Record<symbol, { locale?: string } | undefined>;

export interface LazyModule<Exports> {
	loading?: Promise<Exports>;
	loaded?: Exports;
	load(): Promise<Exports>;
}

/** What rpiv-i18n publishes once anything in this process has loaded it. */
export const languageState = (): { locale?: string } | undefined =>
	(globalThis as LocaleGlobals)[Symbol.for("rpiv-i18n")];

// jiti returns half-initialised modules while another import is under way.
const importInTurn = createQueue();

/**
 * A module that is imported on first use. It waits for the `earlier` stage.
 */
export function lazyModule<Exports>(
	importModule: () => Promise<Exports>,
	earlier?: LazyModule<unknown>,
): LazyModule<Exports> {
	async function importOrExplain(): Promise<Exports> {
		await earlier?.load();
		try {
			lazy.loaded = await importInTurn(importModule);
			return lazy.loaded;
		} catch (cause) {
			const message = `rpiv-todo-lean could not load; run /reload to try again: ${(cause as Error).message}`;
			throw new Error(message, { cause });
		}
	}

	const lazy: LazyModule<Exports> = {
		load() {
			lazy.loading ??= importOrExplain();
			return lazy.loading;
		},
	};
	return lazy;
}

/** The first stage: what is needed to read and show a list. */
export const sessionModule = lazyModule(async () => {
	// Importing rpiv-i18n detects the language anew, which would undo its own extension's --locale flag.
	const locale = languageState()?.locale;
	const loaded = await import("./loaded-session.ts");
	if (locale) loaded.applyLocale(locale);
	return loaded;
});

/** The second stage: the tool itself. Showing a list does not need it. */
export const modelModule = lazyModule(() => import("./model-side.ts"), sessionModule);

export const commandsModule = lazyModule(() => import("./command-session.ts"), modelModule);
