import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { isWaiting } from "../list/marks.ts";
import { isOpen } from "../list/tasks.ts";
import type { Journal } from "../store/journal.ts";
import type { Reply } from "../store/knowledge.ts";
import { unseenChanges } from "./other-writers.ts";

/** After `end`, the next prompt follows a tool result directly. Mistral's servers and chat templates reject that. */
function takesUserAfterTool({ api, provider, model }: Reply, ctx: ExtensionContext): boolean {
	const compat = ctx.modelRegistry.find(provider, model)?.compat;
	if (compat && "requiresAssistantAfterToolResult" in compat && compat.requiresAssistantAfterToolResult) return false;
	return !/(mis|mix|minis|magis|codes|devs|pix)tral/i.test(`${api} ${provider} ${model}`);
}

/** Whether a successful call with `end` may spare the request that would follow it. */
export function canEnd(journal: Journal, ctx: ExtensionContext): boolean {
	const { reply, hasForgotten, isAhead } = journal.model;
	if (!reply?.content.some((part) => part.type === "text" && part.text.trim())) return false;
	const isNoteDue = unseenChanges(journal).length > 0 || hasForgotten || isAhead;
	const isWorkLeft = journal.list.tasks.some((task) => isOpen(task) && !isWaiting(task));
	return !isNoteDue && !isWorkLeft && takesUserAfterTool(reply, ctx);
}
