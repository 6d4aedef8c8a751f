import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { translate } from "../../settings/languages.ts";
import type { Store } from "../../store/store.ts";
import { commitEdit, type MakeEdit } from "../edits.ts";
import { explain } from "../errors.ts";
import type { Screen } from "../screen.ts";
import { createBoard } from "./board.ts";
import { runDialogs } from "./dialogs.ts";

/** Resolves when the person closes the board, or when `closing` says that the session has ended. */
export async function openBoard(
	ctx: ExtensionContext,
	store: Store,
	screen: Screen,
	closing: AbortSignal,
): Promise<void> {
	async function commit(makeEdit: MakeEdit): Promise<string | undefined> {
		try {
			const { isSaved } = await commitEdit(store, ctx, makeEdit);
			return isSaved ? undefined : translate("did.nothing");
		} catch (error) {
			return explain(error);
		}
	}

	store.read(ctx);
	const host = { journal: () => store.journal, commit };
	if (ctx.mode !== "tui") return runDialogs(host, ctx, closing);

	// Pi's own promise stays pending if it takes the board down itself.
	const { promise: closed, resolve, reject } = Promise.withResolvers<void>();
	let close: () => void = resolve;
	const onClosing = (): void => close();
	closing.addEventListener("abort", onClosing);
	await screen.withoutOverlay(ctx, async () => {
		const shown = ctx.ui.custom<void>((tui, theme, keybindings, done) => {
			close = () => done();
			// A key's commit has no caller to throw to, so a fault ends the board and reaches the command.
			const commitKey = (makeEdit: MakeEdit): Promise<string | undefined> =>
				commit(makeEdit).catch((error: unknown) => {
					reject(error);
					close();
					return undefined;
				});
			const unsubscribe = store.subscribe(() => tui.requestRender());
			const board = createBoard({ ...host, commit: commitKey, close }, tui, theme, keybindings);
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
