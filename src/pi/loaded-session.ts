import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { onlyMirrorsFile } from "../checklist/link/mirror.ts";
import type { ChangedEvent, Task } from "../host.ts";
import type { ListExtension } from "../seam.ts";
import type { Config } from "../settings/config.ts";
import { type StringKey, translate, type Values } from "../settings/languages.ts";
import { createEarlyCopy, type EarlyCopy, takeOverCopy } from "../store/early-copy.ts";
import { hasOwnList, recordPrompt, replay } from "../store/journal.ts";
import { type Leftovers, leftoversOf } from "../store/leftovers.ts";
import { createStore, type Store, type StoreOptions } from "../store/store.ts";
import { wordsLeftBehind } from "../ui/left-behind.ts";
import { listLines } from "../ui/list-text.ts";
import { notify } from "../ui/notify.ts";
import { createScreen, type Screen } from "../ui/screen.ts";
import { applyLocale, detectLocaleFromConfigAndEnv } from "../upstream/text.ts";
import { guardStale } from "./stale.ts";

export { renderCard, runningCard } from "../ui/cards.ts";
export { applyLocale };

export const detectLocale = (): void => applyLocale(detectLocaleFromConfigAndEnv());

/** One session's store, and the screen that shows it. */
export interface LoadedSession {
	store: Store<ListExtension>;
	screen: Screen;
	earlyCopy: EarlyCopy;
	/** Saves a session that has a list but no file yet, as a clone may. */
	keepUnsavedSession(ctx: ExtensionContext): void;
	takeOverCopy(path: string, ctx: ExtensionContext): void;
	/**
	 * Records a prompt in the journal. Pi saves the prompt only after the last event before its request, which is too
	 * late for the overlay.
	 */
	beginPrompt(ctx: ExtensionContext): void;
	/** Answers a bare `/todos` without the code of the other subcommands. False if the list is empty, which needs them. */
	showList(ctx: ExtensionContext): Promise<boolean>;
	leftovers(ctx: ExtensionContext): Leftovers;
	/** Shows a translated notice, for the code that is loaded before the translations are. */
	tell(ctx: ExtensionContext, level: "info" | "warning" | "error", key: StringKey, values: Values): void;
	tellOfWordsLeftBehind(oldLeafId: string | null, ctx: ExtensionContext): void;
}

export function loadSession(
	pi: ExtensionAPI,
	config: Config,
	isClosed: () => boolean,
	options: Omit<StoreOptions<ListExtension>, "keepFinished">,
): LoadedSession {
	const earlyCopy = createEarlyCopy();
	let hasBegunSession = false;
	function keepUnsavedSession(ctx: ExtensionContext, isNeeded = false): void {
		try {
			hasBegunSession = earlyCopy.update(
				ctx,
				() => isNeeded || (hasOwnList(store.read(ctx)) && !onlyMirrorsFile(store.journal.list)),
			);
		} catch (error) {
			options.deferError(error);
		}
	}
	const store = createStore(pi, { ...options, keepFinished: config.keepFinished, onAppended: keepUnsavedSession });
	const screen = createScreen(store, config, isClosed, guardStale);
	store.subscribe((_change, ctx, said) => {
		if (said && hasBegunSession && !ctx.hasUI) notify(ctx, translate("notice.newSession"));
	});
	store.subscribe(({ after }, ctx) => {
		let copy: Task[] | undefined;
		pi.events.emit("rpiv-todo:changed", {
			sessionId: ctx.sessionManager.getSessionId(),
			// A copy, so that no listener can change the list, and made only if one looks.
			get tasks() {
				copy ??= structuredClone(after.tasks);
				return copy;
			},
		} satisfies ChangedEvent);
	});
	return {
		store,
		screen,
		earlyCopy,
		keepUnsavedSession,
		takeOverCopy: (path, ctx) => takeOverCopy(path, pi, ctx, () => earlyCopy.update(ctx, () => true)),
		beginPrompt(ctx) {
			recordPrompt(store.read(ctx));
			screen.draw(ctx);
		},
		async showList(ctx) {
			// Without a file to follow, the runner need not be loaded.
			const { list } = store.read(ctx).list.link ? await store.refresh(ctx) : store.journal;
			if (list.tasks.length === 0) return false;
			screen.resend();
			notify(ctx, (await listLines(list, ctx)).join("\n"));
			screen.draw(ctx);
			return true;
		},
		leftovers: (ctx) => leftoversOf(ctx.sessionManager, store.read(ctx)),
		tellOfWordsLeftBehind(oldLeafId, ctx) {
			const notice = oldLeafId && wordsLeftBehind(replay(ctx.sessionManager.getBranch(oldLeafId)), store.read(ctx));
			// The terminal wipes a notice that is sent during the event.
			if (notice) setTimeout(guardStale(() => notify(ctx, notice, "warning")));
		},
		tell: (ctx, level, key, values) => notify(ctx, translate(key, values), level),
	};
}
