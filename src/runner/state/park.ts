import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { applyCall } from "../../list/apply.ts";
import type { Call } from "../../list/call.ts";
import { findTask, isOpen } from "../../list/tasks.ts";
import { saveChange } from "../../store/save-change.ts";
import type { Store } from "../../store/store.ts";
import { truncate } from "../../text.ts";
import { sanitizeTerminalText } from "../../upstream/text.ts";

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
