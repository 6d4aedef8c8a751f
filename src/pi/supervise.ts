import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import type { Completion } from "../completion/state.ts";
import { followTools } from "../completion/tool-events.ts";
import { checksOf } from "../list/marks.ts";
import { allTasks } from "../list/tasks.ts";
import { asksToComplete } from "../model/repair/prepare.ts";
import type { Journal } from "../store/journal.ts";
import { TOOL_NAME } from "../upstream/schema.ts";
import { guardStale } from "./stale.ts";

const SKIPPED =
	"Skipped, because a task was not completed earlier in this message, and later work would end up in its commit. " +
	"Deal with that task first.";

/** In older versions of Pi, `pi.on` returns no function to unsubscribe with. */
export type Unsubscribe = (() => void) | undefined;

function needsOrder({ terms, list }: Journal): boolean {
	if (!terms) return false;
	const { commit, checks } = terms.options;
	return commit === true || checks.length > 0 || allTasks(list).some((task) => checksOf(task).length > 0);
}

/** Under `--commit`, skips the calls that follow a refused completion in the model's message. */
function skipAfterRefusal(pi: ExtensionAPI, completion: Completion): Unsubscribe[] {
	const completingCallIds = new Set<string>();
	let isRefused = false;
	return [
		pi.on("turn_start", () => {
			isRefused = false;
		}),
		pi.on("tool_execution_start", ({ toolName, toolCallId, args }) => {
			if (completion.commits && toolName === TOOL_NAME && asksToComplete(args)) completingCallIds.add(toolCallId);
		}),
		pi.on("tool_execution_end", ({ toolCallId, isError }) => {
			if (completingCallIds.delete(toolCallId)) isRefused = isError;
		}),
		// A script that catches the refusal has seen it, and may mend the task.
		pi.on("tool_call", ({ parentToolCallId }) =>
			isRefused && !parentToolCallId ? { block: true, reason: SKIPPED } : undefined,
		),
	];
}

/**
 * Follows the model's tool calls while it works under a run's terms, so that each check and commit sees exactly the
 * work that came before it.
 */
export interface Supervisor {
	begin(): void;
	/** Does nothing while a run is on. */
	end(): void;
}

export function createSupervisor(
	pi: ExtensionAPI,
	completion: Completion,
	orderCalls: (isOrdered: boolean) => void,
): Supervisor {
	const { store, checks } = completion;
	const unsubscribers: Unsubscribe[] = [];
	return {
		begin() {
			orderCalls(needsOrder(store.journal));
			if (unsubscribers.length > 0) return;
			const { onStart, onEnd } = followTools(pi, completion);
			unsubscribers.push(
				store.subscribe(() => orderCalls(needsOrder(store.journal))),
				pi.on("tool_execution_start", guardStale(onStart)),
				pi.on("tool_execution_end", guardStale(onEnd)),
				pi.on("user_bash", checks.onWrite),
				...skipAfterRefusal(pi, completion),
			);
		},
		end() {
			if (store.run) return;
			for (const unsubscribe of unsubscribers.splice(0)) unsubscribe?.();
			orderCalls(false);
		},
	};
}
