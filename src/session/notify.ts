import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { ConfigProblem } from "../config.ts";
import { translate } from "../i18n.ts";
import { clip } from "../tool/call.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";

/** Tells the person. Without a UI, trouble goes to stderr, since stdout belongs to Pi. */
export function notify(ctx: ExtensionContext, message: string, level: "info" | "warning" | "error" = "info"): void {
	if (ctx.hasUI) ctx.ui.notify(message, level);
	else if (level !== "info") console.error(message);
}

// Shared by the sessions of a process, so that a child session does not repeat its parent's warning.
const reported = new Set<string>();

export function reportOnce(ctx: ExtensionContext, problems: ConfigProblem[]): void {
	for (const problem of problems) {
		const identity = JSON.stringify(problem);
		if (reported.has(identity)) continue;
		const message =
			"cause" in problem
				? translate("config.unreadable", problem)
				: translate("config.badValue", { ...problem, value: clip(problem.value, 40) });
		notify(ctx, sanitizeTerminalText(message), "warning");
		reported.add(identity);
	}
}
