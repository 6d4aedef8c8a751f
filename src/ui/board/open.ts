// `ui/board/` is the interactive board of `/todos board`. Start here: this file opens the terminal's board
// (`board.ts`), or a series of dialogs for any other host (`dialogs.ts`). Both offer the actions in `actions.ts`.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { explain } from "../../list/explain.ts";
import { translate } from "../../settings/languages.ts";
import type { Store } from "../../store/store.ts";
import { savePersonEdit } from "../edits.ts";
import type { MakeEdit, UiHooks } from "../hooks.ts";
import type { Screen } from "../screen.ts";
import { type BoardHost, type BoardProblem, createBoard } from "./board.ts";
import { runDialogs } from "./dialogs.ts";

export interface BoardSession {
	store: Store<UiHooks>;
	screen: Screen;
	closing: AbortSignal;
}

const refusal = (error: unknown): BoardProblem => ({ message: explain(error), isRefusal: true });

/** Resolves when the person closes the board, or when `closing` says that the session has ended. */
export async function openBoard(ctx: ExtensionContext, { store, screen, closing }: BoardSession): Promise<void> {
	async function saveEdit(makeEdit: MakeEdit): Promise<BoardProblem | undefined> {
		try {
			const { isSaved } = await savePersonEdit(store, ctx, makeEdit);
			return isSaved ? undefined : { message: translate("did.nothing"), isRefusal: false };
		} catch (error) {
			return refusal(error);
		}
	}

	async function attempt(action: (ctx: ExtensionContext) => Promise<void>): Promise<BoardProblem | undefined> {
		await store.refresh(ctx);
		return action(ctx).then(() => undefined, refusal);
	}
	if (closing.aborted) return;
	const host = { journal: () => store.journal, saveEdit, extension: store.extension };
	if (ctx.mode !== "tui") return runDialogs(host, ctx, closing);

	// The promise from `ctx.ui.custom` never settles if Pi removes the board itself, so we keep one of our own.
	const { promise: closed, resolve, reject } = Promise.withResolvers<void>();
	let close: () => void = resolve;
	const onClosing = (): void => close();
	closing.addEventListener("abort", onClosing);
	await screen.withoutOverlay(ctx, async () => {
		const shown = ctx.ui.custom<void>((tui, theme, keybindings, done) => {
			close = () => done();
			// A key handler has no caller to throw to, so an unexpected error closes the board and is thrown from the
			// command.
			function fail(error: unknown): undefined {
				reject(error);
				close();
			}
			const keyHost: BoardHost = {
				...host,
				saveEdit: (makeEdit) => saveEdit(makeEdit).catch(fail),
				attempt: (action) => attempt(action).catch(fail),
				close,
			};
			const unsubscribe = store.subscribe(() => tui.requestRender());
			const board = createBoard(keyHost, tui, theme, keybindings);
			return Object.assign(board, {
				dispose() {
					unsubscribe();
					resolve();
				},
			});
		});
		await Promise.race([shown, closed]).finally(() => closing.removeEventListener("abort", onClosing));
	});
}
