import type { ExtensionAPI, ExtensionContext, SessionManager } from "@earendil-works/pi-coding-agent";
import { type Config, readConfig } from "../config.ts";
import { createOverlay, type Overlay } from "../overlay/overlay.ts";
import { type Cards, createCards } from "../tool/cards.ts";
import { dueNote, NOTE_TYPE } from "../tool/notes.ts";
import { createListStore, type ListStore } from "./list-store.ts";
import { reportOnce } from "./notify.ts";

export { applyLocale } from "@juicesharp/rpiv-i18n";

/** One session's list, and all that shows it to the person and the model. */
export interface SessionView {
	store: ListStore;
	overlay: Overlay;
	cards: Cards;
	/** Shows the list of the branch that the session is now on. */
	draw(ctx: ExtensionContext): void;
	/** Draws with no completed row hidden. */
	restore(ctx: ExtensionContext): void;
	beginRun(ctx: ExtensionContext): void;
	/** Puts what the model has yet to be told into the request that is about to leave. */
	brief(ctx: ExtensionContext): void;
}

export function createSessionView(pi: ExtensionAPI, config: Config, isClosed: () => boolean): SessionView {
	const store = createListStore(pi);
	const overlay = createOverlay(() => store.list, config.collapseKey);

	function draw(ctx: ExtensionContext): void {
		if (isClosed()) return;
		store.read(ctx);
		overlay.draw(ctx);
		reportOnce(ctx, readConfig().problems);
	}

	return {
		store,
		overlay,
		draw,
		cards: createCards(() => store.list),
		restore(ctx) {
			overlay.showCompleted();
			draw(ctx);
		},
		beginRun(ctx) {
			overlay.hideCompleted();
			draw(ctx);
		},
		brief(ctx) {
			const branch = ctx.sessionManager.getBranch();
			if (!branch.some((entry) => entry.type === "message")) return;
			const note = dueNote(branch, config.remindAfter);
			// During a run, pi.sendMessage either misses this request or may cause another. Pi builds each request
			// from the session, so an entry appended now is in it, and stays in the same place in every later one.
			const writable = ctx.sessionManager as SessionManager;
			if (note) writable.appendCustomMessageEntry(NOTE_TYPE, note.text, false, note.details);
		},
	};
}
