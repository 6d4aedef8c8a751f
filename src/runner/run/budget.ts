import type { ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { RunOptions } from "../../host.ts";
import type { Spent } from "../state/outcome.ts";

/** The time and the money that a run has spent, against its `--minutes` and `--cost`. */
export interface Budget {
	spent(ctx: ExtensionContext): Spent;
	/** Infinity without `--minutes`. */
	msLeft(): number;
	isOutOfTime(): boolean;
	exceeded(ctx: ExtensionContext): "minutes" | "cost" | undefined;
}

/**
 * An entry's cost, as Pi counts it: requests, tools that use a model, summaries, and the `usage` entries of sub-agents
 * and cache warming.
 */
function costOf(entry: SessionEntry): number {
	const holder = entry.type === "message" ? entry.message : entry;
	return ("usage" in holder && holder.usage?.cost.total) || 0;
}

export const hasPrice = ({ model }: ExtensionContext): boolean => !!(model?.cost.input || model?.cost.output);

export function createBudget({ minutes = Infinity, cost = Infinity }: RunOptions, startCtx: ExtensionContext): Budget {
	const began = Date.now();
	const earlierEntries = startCtx.sessionManager.getEntries().length;
	const spent = ({ sessionManager }: ExtensionContext): Spent => ({
		ms: Date.now() - began,
		cost: sessionManager
			.getEntries()
			.slice(earlierEntries)
			.reduce((sum, entry) => sum + costOf(entry), 0),
	});
	const msLeft = (): number => began + minutes * 60_000 - Date.now();
	const isOutOfTime = (): boolean => msLeft() <= 0;
	return {
		spent,
		msLeft,
		isOutOfTime,
		exceeded(ctx) {
			if (isOutOfTime()) return "minutes";
			// Adding up the cost reads the whole session, and this is asked after every turn.
			if (cost === Infinity) return undefined;
			return spent(ctx).cost >= cost ? "cost" : undefined;
		},
	};
}
