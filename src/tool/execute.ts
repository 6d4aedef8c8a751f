import type { AgentToolResult, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { ListStore } from "../session/list-store.ts";
import type { TaskDetails } from "../upstream/schema.ts";
import { sanitizeLines } from "../upstream/text.ts";
import { applyCall } from "./apply.ts";
import { Refusal } from "./call.ts";
import { repair } from "./repair.ts";
import { reply } from "./replies.ts";

type Result = AgentToolResult<TaskDetails>;

export function executeCall(
	store: ListStore,
	args: unknown,
	signal: AbortSignal | undefined,
	ctx: ExtensionContext,
): Promise<Result> {
	// Again, because another extension may change the arguments after Pi has validated them.
	const call = repair(args);
	return store.transact(ctx, async (before, save): Promise<Result> => {
		signal?.throwIfAborted();
		try {
			const applied = await applyCall(before, call);
			const details = { action: call.action, params: call, ...applied.list };
			const text = reply(call, before, applied);
			save(details);
			const structuredContent = { tasks: applied.list.tasks } as unknown as Result["structuredContent"];
			return { content: [{ type: "text", text }], details, structuredContent };
		} catch (error) {
			if (!(error instanceof Refusal)) throw error;
			const message = sanitizeLines(error.message);
			// No params, since they may be what was too large. No structuredContent, so that a script's call rejects.
			const details = { action: call.action, params: {}, ...before, error: message };
			return { content: [{ type: "text", text: `Error: ${message}` }], details, isError: true };
		}
	});
}
