import type { Translate } from "../settings/languages.ts";
import { translate } from "../settings/languages.ts";
import { UserError } from "../settings/user-error.ts";
import { sanitizeLines, sanitizeTerminalText } from "../upstream/text.ts";
import { LIMITS } from "./limits.ts";
import { isFileBusy, Refusal, type RefusalReason } from "./refusal.ts";

function wordReason(reason: RefusalReason, word: Translate): string {
	if (reason.code === "blankSubject") return word("error.blank");
	if (reason.code === "fileBusy") return word("error.fileBusy", reason);
	if (reason.code === "file" && isFileBusy(reason.cause)) return explain(reason.cause, word);
	if (reason.code === "file")
		return word("error.fileRefuses", { source: reason.source, cause: explain(reason.cause, word) });
	if (reason.code === "badPlace") return word("error.badPlace", reason);
	if (reason.code === "closed") {
		return word(reason.from === "completed" ? "error.completed" : "error.deleted", reason);
	}
	if (reason.code !== "limit")
		return word("error.refused", { cause: "message" in reason ? reason.message : reason.code });
	const { limit } = reason;
	if (limit === "nesting") return word("limit.nesting", { max: LIMITS.nesting });
	if (limit === "subject" || limit === "tasks" || limit === "list" || limit === "description" || limit === "boxes")
		return word(`limit.${limit}`);
	if (limit === "reason" || limit === "check" || limit === "phase") return word("limit.line");
	return word("limit.other", { field: limit, max: LIMITS[limit] });
}

/** The message for a person about a refusal. Any other error is rethrown. */
export function explain(error: unknown, word: Translate = translate): string {
	if (error instanceof Refusal) {
		const cause = sanitizeTerminalText(wordReason(error.reason, word));
		return error.line ? word("limit.atLine", { line: error.line, cause }) : cause;
	}
	// It may hold a command to paste, whose lines have to stay apart.
	if (error instanceof UserError) return sanitizeLines(word(error.key, error.values));
	throw error;
}
