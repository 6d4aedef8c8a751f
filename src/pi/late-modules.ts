type LocaleGlobals = Record<symbol, { locale?: string } | undefined>;

export interface LateModule<Exports> {
	loaded?: Exports;
	load(): Promise<Exports>;
}

/** What rpiv-i18n publishes once anything in this process has loaded it. */
export const languageState = (): { locale?: string } | undefined =>
	(globalThis as LocaleGlobals)[Symbol.for("rpiv-i18n")];

/** Each waits for the stage before it, since jiti hands out half-made modules while another import is under way. */
function lateModule<Exports>(importModule: () => Promise<Exports>, earlier?: LateModule<unknown>): LateModule<Exports> {
	let loading: Promise<Exports> | undefined;

	async function importOrExplain(): Promise<Exports> {
		await earlier?.load();
		try {
			late.loaded = await importModule();
			return late.loaded;
		} catch (cause) {
			const message = `rpiv-todo-lean could not load; run /reload to try again: ${(cause as Error).message}`;
			throw new Error(message, { cause });
		}
	}

	const late: LateModule<Exports> = {
		load() {
			loading ??= importOrExplain();
			return loading;
		},
	};
	return late;
}

/** What it takes to read and show a list. */
export const sessionModule = lateModule(async () => {
	// Importing rpiv-i18n detects the language anew, which would undo its own extension's --locale flag.
	const locale = languageState()?.locale;
	const loaded = await import("./loaded-session.ts");
	if (locale) loaded.applyLocale(locale);
	return loaded;
});

/** Upstream's tool is most of its cost, and a resume does not need that. */
export const modelModule = lateModule(() => import("./model-side.ts"), sessionModule);

export const commandsModule = lateModule(() => import("./command-session.ts"), modelModule);
