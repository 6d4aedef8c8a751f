import type { ToolCall } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { isWorkable } from "../list/tasks.ts";
import type { StoreHooks } from "../store/hooks.ts";
import type { Journal } from "../store/journal.ts";
import { focusOf } from "../store/offered.ts";
import { takesUserAfterTool } from "./declaration.ts";
import { isDirect, todoCallsIn, unseenChanges } from "./other-writers.ts";
import { prepare } from "./repair/prepare.ts";

// A cache. Each call of a message looks at all the others, so without it the work would be quadratic.
const readings = new WeakMap<ToolCall, boolean>();

function asksToEnd(call: ToolCall): boolean {
	if (!readings.has(call)) readings.set(call, "end" in prepare(call.arguments));
	return readings.get(call) === true;
}

/**
 * Whether this call's result should ask Pi to make no further request. Pi stops only if every result of the message
 * asks for it, so the earlier calls always do, and the last call decides.
 */
export function agreesToEnd(
	journal: Journal,
	callId: string | undefined,
	extension: StoreHooks,
	ctx: ExtensionContext,
): boolean {
	const { reply, hasLostListToCompaction, hasStaleList } = journal.model;
	if (!reply?.content.some((part) => part.type === "text" && part.text.trim())) return false;
	const calls = todoCallsIn(journal);
	if (!isDirect(journal, callId) || !calls.some(asksToEnd)) return false;
	if (callId !== calls.at(-1)?.id) return true;
	const isNoteDue = unseenChanges(journal).length > 0 || hasLostListToCompaction || hasStaleList;
	const isWorkLeft = (extension.offer?.(journal.list) ? journal.list : focusOf(journal, extension).list).tasks.some(
		isWorkable,
	);
	// After `end`, the next prompt comes straight after this call's result.
	return !isNoteDue && !isWorkLeft && takesUserAfterTool(reply, ctx.modelRegistry);
}
