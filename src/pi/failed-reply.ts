// If a session's last message is a reply that failed, print mode prints that error and exits with 1, whatever exit code
// we have set. Where the failure no longer matters, a short hidden message is put after it.
import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { hiddenMessage } from "../store/entries.ts";

const FAILURES = ["error", "aborted", "length"];

/** `before` is a time in ms. A later failure is left to count. */
export function dismissFailedReply(
	pi: ExtensionAPI,
	ctx: ExtensionContext,
	before = Infinity,
	text = "That request failed.",
): void {
	if (ctx.mode !== "print") return;
	const last = ctx.sessionManager.getBranch().findLast(({ type }) => type === "message" || type === "custom_message");
	const reply = last?.type === "message" && last.message.role === "assistant" ? last.message : undefined;
	if (reply && FAILURES.includes(reply.stopReason) && reply.timestamp < before)
		pi.sendMessage(hiddenMessage(text), { triggerTurn: false });
}
