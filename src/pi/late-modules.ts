type LocaleGlobals = Record<symbol, { locale?: string } | undefined>;

export interface LateModule<Exports> {
	loaded?: Exports;
	load(): Promise<Exports>;
}

/** What rpiv-i18n publishes once anything in this process has loaded it. */
export const languageState = (): { locale?: string } | undefined =>
	(globalThis as LocaleGlobals)[Symbol.for("rpiv-i18n")];

// jiti, which Pi loads us with, hands out half-made modules while another import of them is under way, and for good
// once one has failed. So imports take turns, and a failure fails all that follow.
let lastImport: Promise<unknown> = Promise.resolve();

function lateModule<Exports>(importModule: () => Promise<Exports>, after?: LateModule<unknown>): LateModule<Exports> {
	let loading: Promise<Exports> | undefined;

	async function importOrExplain(): Promise<Exports> {
		// jiti finds each of upstream's files only after dozens of errors that it catches, whose stacks are most of the cost.
		const { stackTraceLimit } = Error;
		Error.stackTraceLimit = 0;
		try {
			late.loaded = await importModule();
			return late.loaded;
		} catch (cause) {
			throw new Error(`rpiv-todo-lean could not load; run /reload to try again: ${(cause as Error).message}`, {
				cause,
			});
		} finally {
			Error.stackTraceLimit = stackTraceLimit;
		}
	}

	const late: LateModule<Exports> = {
		load() {
			if (loading) return loading;
			// Its failure reaches this load through `lastImport`.
			after?.load().catch(() => {});
			loading = lastImport.then(importOrExplain);
			lastImport = loading;
			return loading;
		},
	};
	return late;
}

/** What it takes to read and show a list. */
export const viewModule = lateModule(async () => {
	// Importing rpiv-i18n detects the language anew, which would undo its own extension's --locale flag.
	const locale = languageState()?.locale;
	const loaded = await import("./view.ts");
	if (locale) loaded.applyLocale(locale);
	return loaded;
});

export const notesModule = lateModule(() => import("../model/notes.ts"), viewModule);

export const toolModule = lateModule(() => import("../model/execute.ts"), viewModule);

export const commandsModule = lateModule(() => import("./command-session.ts"), viewModule);

export const announceModule = lateModule(() => import("../ui/announce.ts"), viewModule);
