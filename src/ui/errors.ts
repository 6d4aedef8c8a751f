import { LIMITS } from "../list/limits.ts";
import { Refusal, type RefusalReason } from "../list/refusal.ts";
import { translate } from "../settings/languages.ts";
import { UserError } from "../settings/user-error.ts";
import { sanitizeLines, sanitizeTerminalText } from "../upstream/text.ts";

function translateReason(reason: RefusalReason): string {
	if (reason.code === "blankSubject") return translate("error.blank");
	if (reason.code === "fileBusy") return translate("error.fileBusy", reason);
	if (reason.code === "badPlace") return translate("error.badPlace", reason);
	if (reason.code === "closed") {
		return translate(reason.from === "completed" ? "error.completed" : "error.deleted", reason);
	}
	if (reason.code !== "limit")
		return translate("error.refused", { cause: "message" in reason ? reason.message : reason.code });
	const { limit } = reason;
	if (limit === "nesting") return translate("limit.nesting", { max: LIMITS.nesting });
	if (limit === "subject" || limit === "tasks" || limit === "list" || limit === "description" || limit === "boxes")
		return translate(`limit.${limit}`);
	if (limit === "reason" || limit === "check" || limit === "phase") return translate("limit.line");
	return translate("limit.other", { field: limit, max: LIMITS[limit] });
}

/** The message for a person about a refusal. Any other error is rethrown. */
export function explain(error: unknown): string {
	if (error instanceof Refusal) {
		const cause = sanitizeTerminalText(translateReason(error.reason));
		return error.line ? translate("limit.atLine", { line: error.line, cause }) : cause;
	}
	// It may hold a command to paste, whose lines have to stay apart.
	if (error instanceof UserError) return sanitizeLines(error.message);
	throw error;
}
