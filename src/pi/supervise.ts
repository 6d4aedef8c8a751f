import type { BoundaryResult, ExtensionAPI, ExtensionContext, TurnEndEvent } from "@earendil-works/pi-coding-agent";
import type { Completion } from "../completion/state.ts";
import { followTools } from "../completion/tool-events.ts";
import { checksOf } from "../list/marks.ts";
import { allTasks } from "../list/tasks.ts";
import { asksToComplete } from "../model/repair/prepare.ts";
import { closeCommits, resumeCommits, setAsideBetweenTurns } from "../run/commits-after-run.ts";
import type { Journal } from "../store/journal.ts";
import { undoRevert } from "../store/save-change.ts";
import { owesOpenTasks } from "../store/terms.ts";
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
	/** The model is about to work. If that is under the terms of a run that has ended, they apply again. */
	resume(ctx: ExtensionContext): Promise<void>;
	/** The model has stopped. Does nothing while a run is on. */
	end(ctx: ExtensionContext): Promise<void>;
}

export function createSupervisor(
	pi: ExtensionAPI,
	completion: Completion,
	orderCalls: (isOrdered: boolean) => void,
): Supervisor {
	const { store, checks } = completion;
	const unsubscribers: Unsubscribe[] = [];
	/** A prompt may come while the commits are still being closed. */
	let ending: Promise<void> | undefined;

	async function afterTurn(
		{ outcome, entries }: TurnEndEvent,
		ctx: ExtensionContext,
	): Promise<BoundaryResult | undefined> {
		const added = store.run || outcome !== "completed" ? [] : await setAsideBetweenTurns(completion, ctx);
		return added.length > 0 ? { entries: [...entries, ...added] } : undefined;
	}

	function begin(): void {
		orderCalls(needsOrder(store.journal));
		if (unsubscribers.length > 0) return;
		const { onStart, onEnd } = followTools(pi, completion);
		unsubscribers.push(
			store.subscribe(() => orderCalls(needsOrder(store.journal))),
			pi.on("tool_execution_start", guardStale(onStart)),
			pi.on("tool_execution_end", guardStale(onEnd)),
			pi.on("user_bash", checks.onWrite),
			pi.on("turn_end", guardStale(afterTurn)),
			pi.on(
				"agent_settled",
				guardStale((_event, ctx) => end(ctx)),
			),
			pi.on(
				"session_shutdown",
				guardStale((_event, ctx) => end(ctx)),
			),
			...skipAfterRefusal(pi, completion),
		);
	}

	async function resume(ctx: ExtensionContext): Promise<void> {
		await ending;
		const { terms, list } = await store.refresh(ctx);
		if (store.run || !terms || !owesOpenTasks(terms, list)) return;
		if (terms.options.commit && !terms.areCommitsOff && !completion.commits) await resumeCommits(pi, completion, ctx);
		begin();
	}

	async function endOnce(ctx: ExtensionContext): Promise<void> {
		for (const unsubscribe of unsubscribers.splice(0)) unsubscribe?.();
		orderCalls(false);
		await undoRevert(store, ctx).finally(() => closeCommits(completion, ctx));
	}

	async function end(ctx: ExtensionContext): Promise<void> {
		if (store.run || unsubscribers.length === 0) return ending;
		ending = endOnce(ctx).finally(() => {
			ending = undefined;
		});
		return ending;
	}

	return { begin, resume, end };
}
