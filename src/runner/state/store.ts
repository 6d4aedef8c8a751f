import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { WorkEntry } from "../../host.ts";
import { applyCall } from "../../list/apply.ts";
import type { Call } from "../../list/call.ts";
import { findTask, isOpen } from "../../list/tasks.ts";
import type { ListExtension } from "../../seam.ts";
import { saveChange } from "../../store/save-change.ts";
import type { Store } from "../../store/store.ts";
import { truncate } from "../../text.ts";
import { sanitizeTerminalText } from "../../upstream/text.ts";
import { TERMS_ENTRY, WORK_ENTRY } from "./entries.ts";
import { type RunJournal, withRunRecord } from "./record.ts";
import { followReverts, type Reverts } from "./reverts.ts";
import { type RunEnding, type Terms, termsEntry } from "./terms.ts";

/** The list's store, as the runner uses it. */
export interface RunStore extends Store<ListExtension> {
	readonly journal: RunJournal;
	read(ctx: ExtensionContext): RunJournal;
	refresh(ctx: ExtensionContext): Promise<RunJournal>;
	/** Undefined ends the terms. */
	saveTerms(ctx: ExtensionContext, terms: Terms | undefined, ending?: RunEnding): void;
	saveWork(ctx: ExtensionContext, work: WorkEntry): void;
	reverts: Reverts;
}

export const createRunStore = (store: Store<ListExtension>): RunStore => ({
	...store,
	get journal() {
		return withRunRecord(store.journal);
	},
	read: (ctx) => withRunRecord(store.read(ctx)),
	refresh: async (ctx) => withRunRecord(await store.refresh(ctx)),
	saveTerms(ctx, terms, ending) {
		store.saveEntry(ctx, TERMS_ENTRY, { ...termsEntry(terms, store.read(ctx).list), ...ending }, true);
	},
	saveWork: (ctx, work) => store.saveEntry(ctx, WORK_ENTRY, work),
	reverts: followReverts(store),
});

const MAX_REASON_LENGTH = 300;

/**
 * "Parks" tasks: makes them wait because the model is getting nowhere with them. `callId` is the tool call whose reply
 * tells the model so, if there is one.
 */
export async function park(
	store: Store,
	ctx: ExtensionContext,
	ids: number[],
	why: string,
	callId?: string,
): Promise<void> {
	const reason = truncate(sanitizeTerminalText(why).trim(), MAX_REASON_LENGTH);
	await saveChange(store, ctx, "run", async ({ list }) => {
		const open = ids.flatMap((id) => findTask(list, id) ?? []).filter(isOpen);
		const call: Call = { action: "update", tasks: open.map(({ id }) => ({ id, status: "waiting", reason })) };
		return { op: "park", call, callId, list: (await applyCall(list, call)).list };
	});
}
