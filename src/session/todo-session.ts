import type {
	AgentToolResult,
	ExtensionAPI,
	ExtensionCommandContext,
	ExtensionContext,
	SessionManager,
} from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { completeArguments } from "../commands/complete.ts";
import { runCommand } from "../commands/run.ts";
import { type Config, readConfig } from "../config.ts";
import { createOverlay, type Overlay } from "../overlay/overlay.ts";
import { type Cards, createCards } from "../tool/cards.ts";
import { executeCall } from "../tool/execute.ts";
import { dueNote, NOTE_TYPE } from "../tool/notes.ts";
import { upstreamTool } from "../upstream/intercept.ts";
import { createListStore } from "./list-store.ts";
import { reportOnce } from "./notify.ts";

export { applyLocale } from "@juicesharp/rpiv-i18n";

export interface TodoSession {
	overlay: Overlay;
	cards: Cards;
	prepareAsUpstream(args: unknown): unknown;
	execute(args: unknown, signal: AbortSignal | undefined, ctx: ExtensionContext): Promise<AgentToolResult<unknown>>;
	runCommand(input: string, ctx: ExtensionCommandContext): Promise<void>;
	complete(input: string): AutocompleteItem[] | null;
	draw(ctx: ExtensionContext): void;
	/** Shows the list of the branch that the session is now on. */
	restore(ctx: ExtensionContext): void;
	beginRun(ctx: ExtensionContext): void;
	/** Puts what the model has yet to be told into the request that is about to leave. */
	brief(ctx: ExtensionContext): void;
}

export function createTodoSession(pi: ExtensionAPI, config: Config, isClosed: () => boolean): TodoSession {
	const store = createListStore(pi);
	const overlay = createOverlay(() => store.list, config.collapseKey);

	function draw(ctx: ExtensionContext): void {
		if (isClosed()) return;
		overlay.draw(ctx);
		reportOnce(ctx, readConfig().problems);
	}

	return {
		overlay,
		draw,
		cards: createCards(() => store.list),
		prepareAsUpstream: (args) => upstreamTool.prepareArguments?.(args) ?? args,
		execute: (args, signal, ctx) => executeCall(store, args, signal, ctx),
		complete: (input) => completeArguments(input, store.list),
		async runCommand(input, ctx) {
			await runCommand(input, ctx, store, overlay);
			draw(ctx);
		},
		restore(ctx) {
			store.read(ctx);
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
