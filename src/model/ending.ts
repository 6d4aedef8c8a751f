import type { ToolCall } from "@earendil-works/pi-ai";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { isWorkable } from "../list/tasks.ts";
import type { Journal } from "../store/journal.ts";
import type { Reply } from "../store/knowledge.ts";
import { isDirect, todoCallsIn, unseenChanges } from "./other-writers.ts";
import { prepare } from "./repair/prepare.ts";

/** After `end`, the next prompt follows a tool result directly. Bedrock, Mistral's servers and its templates reject that. */
function takesUserAfterTool({ api, provider, model }: Reply, ctx: ExtensionContext): boolean {
	const compat = ctx.modelRegistry.find(provider, model)?.compat;
	if (compat && "requiresAssistantAfterToolResult" in compat && compat.requiresAssistantAfterToolResult) return false;
	return !/bedrock|(mis|mix|minis|magis|codes|devs|pix)tral/i.test(`${api} ${provider} ${model}`);
}

// Each call of a message looks at all the others, so each is read once.
const readings = new WeakMap<ToolCall, boolean>();

function asksToEnd(call: ToolCall): boolean {
	if (!readings.has(call)) readings.set(call, "end" in prepare(call.arguments));
	return readings.get(call) === true;
}

/**
 * Whether a successful call's result agrees to end the run. Pi ends it only if every result of the message does, so the
 * earlier calls agree at once, and the last one decides.
 */
export function agreesToEnd(journal: Journal, callId: string | undefined, ctx: ExtensionContext): boolean {
	const { reply, hasLostListToCompaction, hasStaleList } = journal.model;
	if (!reply?.content.some((part) => part.type === "text" && part.text.trim())) return false;
	const calls = todoCallsIn(journal);
	if (!isDirect(journal, callId) || !calls.some(asksToEnd)) return false;
	if (callId !== calls.at(-1)?.id) return true;
	const isNoteDue = unseenChanges(journal).length > 0 || hasLostListToCompaction || hasStaleList;
	const isWorkLeft = journal.list.tasks.some(isWorkable);
	return !isNoteDue && !isWorkLeft && takesUserAfterTool(reply, ctx);
}
