import { fileURLToPath } from "node:url";
import type { Jiti } from "jiti";

type LocaleGlobals = Record<symbol, { locale?: string } | undefined>;

export interface LateModule<Exports> {
	loaded?: Exports;
	load(): Promise<Exports>;
}

/**
 * jiti, which Pi loads us with, keeps a module that failed and hands it out half-made from then on. Its `require` is
 * the jiti instance, which can start over with an empty cache.
 */
function importAfresh(path: string): unknown {
	const options = { filename: fileURLToPath(import.meta.url), async: true, cache: {} };
	return (require as unknown as Jiti).evalModule(`export * from "${path}";`, options);
}

let isCacheSpoilt = false;

function lateModule<Exports extends { applyLocale(locale: string): void }>(
	path: string,
	after?: LateModule<unknown>,
): LateModule<Exports> {
	let loading: Promise<Exports> | undefined;

	async function attempt(): Promise<Exports> {
		// jiti also hands out half-made modules while another import of them is under way.
		await after?.load();
		// Importing rpiv-i18n detects the language anew, which would undo its own extension's --locale flag.
		const locale = (globalThis as LocaleGlobals)[Symbol.for("rpiv-i18n")]?.locale;
		try {
			const loaded = (await (isCacheSpoilt ? importAfresh(path) : import(path))) as Exports;
			if (locale) loaded.applyLocale(locale);
			late.loaded = loaded;
			return loaded;
		} catch (cause) {
			isCacheSpoilt = true;
			const reason = (cause as Error).message;
			throw new Error(`rpiv-todo-lean could not load, and will try again when next used: ${reason}`, { cause });
		}
	}

	const late: LateModule<Exports> = {
		load() {
			loading ??= attempt().catch((error: unknown) => {
				loading = undefined;
				throw error;
			});
			return loading;
		},
	};
	return late;
}

/** What it takes to show a list. */
export const viewModule = lateModule<typeof import("./session/view.ts")>("./session/view.ts");

/** What it takes to change one. */
export const engineModule = lateModule<typeof import("./engine.ts")>("./engine.ts", viewModule);
