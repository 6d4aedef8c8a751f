import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { readConfig } from "../settings/config-file.ts";
import { translate } from "../settings/languages.ts";
import type { Store } from "../store/store.ts";
import { truncate } from "../text.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";

/** Pi gives each command a ctx of its own, which ties a notice to the command that caused it. */
const collected = new WeakMap<ExtensionContext, string[]>();

/** Holds back the notices that are sent with this ctx, until the returned function takes them. */
export function collectNotices(ctx: ExtensionContext): () => string[] {
	const notices: string[] = [];
	collected.set(ctx, notices);
	return () => {
		collected.delete(ctx);
		return notices;
	};
}

/** Whether the person reads our entries in the transcript, so that a notice would only repeat them. */
export const readsEntries = (ctx: ExtensionContext): boolean => ctx.mode === "tui" && !collected.has(ctx);

/** Tells the person. Without a UI it goes to stderr, since stdout belongs to Pi. */
export function notify(ctx: ExtensionContext, message: string, level: "info" | "warning" | "error" = "info"): void {
	if (collected.has(ctx)) collected.get(ctx)?.push(message);
	else if (ctx.hasUI) ctx.ui.notify(message, level);
	else console.error(message);
}

// Shared by the sessions of a process, so that a child session does not repeat its parent's warning.
const reported = new Set<string>();

export function reportConfigProblems(ctx: ExtensionContext, { path, problems }: ReturnType<typeof readConfig>): void {
	for (const problem of problems) {
		const identity = JSON.stringify([path, problem]);
		if (reported.has(identity)) continue;
		const message =
			"cause" in problem
				? translate("config.unreadable", { ...problem, path })
				: translate("config.badValue", { ...problem, path, value: truncate(problem.value, 40) });
		notify(ctx, sanitizeTerminalText(message), "warning");
		reported.add(identity);
	}
}

/** A host that cannot show the warning must not fail the change that is being saved. */
export function warnDuringChange(store: Store, ctx: ExtensionContext, message: string): void {
	try {
		notify(ctx, message, "warning");
	} catch (error) {
		store.deferError(error);
	}
}
