// `ui/` is everything that a person sees and does. Start here: this file redraws the overlay (`overlay.ts`) and
// confirms each change. `cards.ts` draws the model's calls, `edits.ts` holds the edits that a person can make, and
// `board/` is the interactive board.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { wholePlan } from "../list/plans.ts";
import type { Config } from "../settings/config.ts";
import { readConfig } from "../settings/config-file.ts";
import { translate } from "../settings/languages.ts";
import type { Journal } from "../store/journal.ts";
import type { Store } from "../store/store.ts";
import type { Task } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { notify, reportConfigProblems } from "./notify.ts";
import { createOverlay, type PaintGuard } from "./overlay.ts";

/** What one session shows without being asked: the overlay, confirmations and warnings. */
export interface Screen {
	/** Shows the list of the branch that the session is now on. */
	draw(ctx: ExtensionContext): void;
	/** False if there is nothing to collapse. */
	toggle(): boolean;
	/** Sends a host the overlay's lines again, as one that has reconnected needs. */
	resend(): void;
	/** Takes the overlay away while `work` runs. */
	withoutOverlay(ctx: ExtensionContext, work: () => Promise<void>): Promise<void>;
	dispose(): void;
}

export const shownTasks = ({ plan, list }: Journal): Task[] =>
	wholePlan(plan, list).filter((task) => task.status !== "deleted");

export function createScreen(store: Store, config: Config, isClosed: () => boolean, guardStale: PaintGuard): Screen {
	const overlay = createOverlay(config.collapseKey, guardStale);
	let isHidden = false;
	let reportedDamage: string | undefined;

	function draw(ctx: ExtensionContext): void {
		if (isClosed()) return;
		const journal = store.read(ctx);
		// Read anew, so that maxWidgetLines needs no reload.
		const current = readConfig();
		overlay.draw(ctx, isHidden ? [] : shownTasks(journal), current.maxWidgetLines, store.extension.lines?.heading());
		reportConfigProblems(ctx, current);
		const { damage } = journal;
		if (!damage || damage.entryId === reportedDamage) return;
		const { entryId, path } = damage;
		notify(ctx, sanitizeTerminalText(translate("notice.damaged", { entryId, path })), "warning");
		reportedDamage = entryId;
	}

	store.subscribe((_change, ctx, said) => {
		// The terminal draws the entry itself, as a line of the transcript.
		if (said && ctx.mode !== "tui") notify(ctx, said);
	});
	store.subscribe((_change, ctx) => draw(ctx));

	return {
		draw,
		toggle: overlay.toggle,
		resend: overlay.resend,
		async withoutOverlay(ctx, work) {
			isHidden = true;
			try {
				draw(ctx);
				await work();
			} finally {
				isHidden = false;
				draw(ctx);
			}
		},
		dispose: overlay.dispose,
	};
}
