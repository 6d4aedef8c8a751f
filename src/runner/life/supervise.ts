import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { checksOf } from "../../list/marks.ts";
import { allTasks } from "../../list/tasks.ts";
import { guardStale } from "../../pi/stale.ts";
import { TOOL_NAME } from "../../upstream/schema.ts";
import type { Completer } from "../completion/completer.ts";
import { faultOf } from "../completion/state.ts";
import { asksToComplete, followTools } from "../completion/tool-events.ts";
import type { RunJournal } from "../state/record.ts";

const SKIPPED =
	"Skipped, because a task was not completed earlier in this message, and later work would end up in its commit. " +
	"Deal with that task first.";

function needsOrder({ terms, list }: RunJournal): boolean {
	if (!terms) return false;
	const { commit, checks } = terms.options;
	return commit === true || checks.length > 0 || allTasks(list).some((task) => checksOf(task).length > 0);
}

/** Skips the calls that follow a refused completion in the model's message, where their work would be committed. */
function skipAfterRefusal(pi: ExtensionAPI, completion: Completer): void {
	const completingCallIds = new Set<string>();
	let isRefused = false;
	pi.on("turn_start", () => {
		isRefused = false;
	});
	pi.on("tool_execution_start", ({ toolName, toolCallId, args }) => {
		if (completion.store.journal.terms?.options.commit && toolName === TOOL_NAME && asksToComplete(args))
			completingCallIds.add(toolCallId);
	});
	pi.on("tool_execution_end", ({ toolCallId, isError }) => {
		if (completingCallIds.delete(toolCallId))
			isRefused = isError && (completion.currentRun() !== undefined || completion.hasDeferredToRun);
	});
	// A script that catches the refusal has seen it, and may mend the task.
	pi.on("tool_call", ({ parentToolCallId }) =>
		isRefused && !parentToolCallId ? { block: true, reason: SKIPPED } : undefined,
	);
}

/**
 * Follows the model's tool calls while it works under a run's terms, so that each check and commit sees exactly the
 * work that came before it. Returns the function to call when such work begins. It lasts until the model stops.
 */
export function createSupervisor(completion: Completer): () => void {
	const { pi, store, checks, callOrder } = completion;
	let [hasHandlers, isSupervising] = [false, false];

	const whileSupervising = <Event>(handle: (event: Event, ctx: ExtensionContext) => Promise<void>) =>
		guardStale(async (event: Event, ctx: ExtensionContext) => {
			try {
				if (isSupervising) await handle(event, ctx);
			} catch (error) {
				completion.currentRun()?.stop(faultOf(error));
				throw error;
			}
		});

	async function onStopped(_event: unknown, ctx: ExtensionContext): Promise<void> {
		isSupervising = false;
		callOrder.setSequential(false);
		await store.reverts.undo(ctx);
	}

	function addHandlers(): void {
		const { onStart, onEnd } = followTools(pi, completion);
		store.subscribe(() => isSupervising && callOrder.setSequential(needsOrder(store.journal)));
		pi.on("tool_execution_start", whileSupervising(onStart));
		pi.on("tool_execution_end", whileSupervising(onEnd));
		pi.on("user_bash", checks.onWrite);
		pi.on("agent_settled", whileSupervising(onStopped));
		pi.on("session_shutdown", whileSupervising(onStopped));
		pi.on("input", () => {
			completion.hasDeferredToRun = false;
		});
		skipAfterRefusal(pi, completion);
	}

	return () => {
		if (!hasHandlers) addHandlers();
		[hasHandlers, isSupervising] = [true, true];
		callOrder.setSequential(needsOrder(store.journal));
	};
}
