// `ui/` is everything that a person sees and does. Start here: this file redraws the overlay (`overlay.ts`) and
// confirms each change. `cards.ts` draws the model's calls, `edits.ts` holds the edits that a person can make, and
// `board/` is the interactive board.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Task, ViewEntry } from "../host.ts";
import { isRecord } from "../json.ts";
import { groupsOf, wholePlan, withOpenTasks } from "../list/plans.ts";
import { isOpen } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import type { Config } from "../settings/config.ts";
import { readConfig } from "../settings/config-file.ts";
import { translate } from "../settings/languages.ts";
import { VIEW_ENTRY } from "../store/entries.ts";
import type { Journal } from "../store/journal.ts";
import type { Store } from "../store/store.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import type { UiHooks } from "./hooks.ts";
import { notify, readsEntries, reportConfigProblems } from "./notify.ts";
import { createOverlay, type OverlayView, type PaintGuard } from "./overlay.ts";

/** What one session shows without being asked: the overlay, confirmations and warnings. */
export interface Screen {
	/** Shows the list of the branch that the session is now on. */
	draw(ctx: ExtensionContext): void;
	/** Shows this list in place of the saved one, until that changes. Undefined goes back to the saved list. */
	showUnsaved(ctx: ExtensionContext, list: List | undefined): void;
	/** False if there is nothing to collapse. */
	toggle(ctx: ExtensionContext): boolean;
	/** Sends a host the overlay's lines again, as one that has reconnected needs. */
	resend(): void;
	/** Takes the overlay away while `work` runs. */
	withoutOverlay(ctx: ExtensionContext, work: () => Promise<void>): Promise<void>;
	dispose(): void;
}

export const shownTasks = ({ plan, list }: Journal): Task[] =>
	wholePlan(plan, list).filter((task) => task.status !== "deleted");

function wasCollapsed({ sessionManager }: ExtensionContext): boolean {
	const saved = sessionManager
		.getEntries()
		.findLast((entry) => entry.type === "custom" && entry.customType === VIEW_ENTRY);
	return saved?.type === "custom" && isRecord(saved.data) && saved.data.collapsed === true;
}

/** The group that does not lead, if it has an open task. An extension's offer has its own order. */
function otherGroup(plan: Task[], { journal, extension }: Store): OverlayView["other"] {
	const { other } = groupsOf(journal.plan, plan);
	if (!other.some(isOpen) || extension.offer?.(journal.list)) return undefined;
	return { tasks: other, label: translate(other[0].id < journal.plan.firstId ? "overlay.older" : "overlay.newer") };
}

export function createScreen(
	store: Store<UiHooks>,
	config: Config,
	isClosed: () => boolean,
	guardStale: PaintGuard,
): Screen {
	const overlay = createOverlay(config.collapseKey, guardStale, () => lastCtx && toggle(lastCtx));
	let lastCtx: ExtensionContext | undefined;
	/** It belongs to the whole session, and not to a branch. Undefined until the session has been searched for it. */
	let isCollapsed: boolean | undefined;
	let isHidden = false;
	let unsaved: { list: List; savedList: List } | undefined;
	let reportedDamage: string | undefined;

	function draw(ctx: ExtensionContext): void {
		if (isClosed()) return;
		const journal = store.read(ctx);
		// Read anew, so that maxWidgetLines needs no reload.
		const current = readConfig();
		const list = unsaved?.savedList === journal.list ? unsaved.list : undefined;
		const shown = list ? { ...journal, list, plan: withOpenTasks(journal.plan, list) } : journal;
		const plan = isHidden || current.maxWidgetLines === 0 ? [] : shownTasks(shown);
		lastCtx = ctx;
		isCollapsed ??= wasCollapsed(ctx);
		const activity = store.extension.activity?.();
		overlay.draw(ctx, {
			plan,
			other: otherGroup(plan, store),
			maxLines: current.maxWidgetLines,
			activity,
			isCollapsed,
		});
		reportConfigProblems(ctx, current);
		const { damage } = journal;
		if (!damage || damage.entryId === reportedDamage) return;
		const { entryId, path } = damage;
		notify(ctx, sanitizeTerminalText(translate("notice.damaged", { entryId, path })), "warning");
		reportedDamage = entryId;
	}

	function toggle(ctx: ExtensionContext): boolean {
		if (!overlay.isShown()) return false;
		store.saveEntry(ctx, VIEW_ENTRY, { collapsed: !isCollapsed } satisfies ViewEntry);
		isCollapsed = !isCollapsed;
		draw(ctx);
		return true;
	}

	store.subscribe((_change, ctx, said) => {
		if (said && !readsEntries(ctx)) notify(ctx, said);
	});
	store.subscribe((_change, ctx) => draw(ctx));

	return {
		draw,
		showUnsaved(ctx, list) {
			if (!list && !unsaved) return;
			unsaved = list && { list, savedList: store.journal.list };
			draw(ctx);
		},
		toggle,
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
