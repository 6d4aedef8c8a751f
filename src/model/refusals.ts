import type { State } from "../host.ts";
import { isRecord } from "../json.ts";
import { type Call, itemsOf } from "../list/call.ts";
import { explain } from "../list/explain.ts";
import { LIMITS, type LimitName } from "../list/limits.ts";
import type { Refusal, RefusalReason } from "../list/refusal.ts";
import { isFileBusy } from "../list/refusal.ts";
import { openTasks } from "../list/tasks.ts";
import { inEnglish } from "../settings/languages.ts";
import type { Journal } from "../store/journal.ts";
import { sanitizeLines } from "../upstream/text.ts";
import type { ModelHooks } from "./hooks.ts";
import { explainClosed, whoMayReopen } from "./other-writers.ts";
import { sentAs } from "./repair/fields.ts";
import { actionSent } from "./repair/prepare.ts";
import { toId } from "./repair/values.ts";
import { nameTasks } from "./replies.ts";

const LIMIT_ADVICE: Partial<Record<LimitName, string>> = {
	tasks: `the list holds at most ${LIMITS.tasks} tasks; delete some or plan in larger steps`,
	blockers: `the list holds at most ${LIMITS.blockers} blockers in all; name only the direct ones`,
	boxes: `the list holds at most ${LIMITS.tasks} tasks; plan in larger steps`,
	list: "the list is limited to 1 MB; shorten or delete tasks",
	description: "description is limited to 16 KB; shorten it",
	metadata: "metadata is limited to 16 KB; shorten it",
	nesting: "the checklist is nested too deeply; send tasks as an array",
	depth: `metadata is limited to ${LIMITS.depth} levels deep; flatten it`,
};

function whatIsOpen({ list }: Journal): string {
	const open = openTasks(list);
	return open.length > 0 ? `Open: ${nameTasks(open, 8)}` : "No open tasks; use create";
}

/** What the model can do about a task that is completed or deleted. */
function adviceOnClosed({ id, to }: { id: number; to: State }, journal: Journal, extension: ModelHooks): string {
	if (extension.offer?.(journal.list)?.reopenable.has(id))
		return "Create a new task instead, or make it wait with a reason to take back the tick";
	const reopener = to === "in_progress" || to === "pending" ? whoMayReopen(journal, id, extension) : undefined;
	if (reopener === "user") return `Only the user can reopen it, with /todos reopen ${id}`;
	if (reopener === "model")
		return `Create a new task instead, or if it is not done after all, send {"action":"update","id":${id},"status":"in_progress"}`;
	return explainClosed(journal, id) ? "" : "Create a new task instead";
}

/** The cause of a refusal, with what the model needs to correct its call. */
function explainReason(reason: RefusalReason, journal: Journal, extension: ModelHooks): string {
	switch (reason.code) {
		case "rule":
			return reason.message;
		case "noSubject":
			return `${reason.message}\nSend subject, or tasks for several`;
		case "noTask":
			return `${reason.message}\n${explainClosed(journal, reason.id) ?? whatIsOpen(journal)}`;
		case "closed": {
			const { id, from, to } = reason;
			const advice = explainClosed(journal, id);
			if (from === to) return `#${id} is already deleted${advice ? `\n${advice}` : ""}`;
			const lines = [advice, `illegal transition ${from} → ${to}`, adviceOnClosed(reason, journal, extension)];
			return lines.filter(Boolean).join("\n");
		}
		case "limit":
			return (
				LIMIT_ADVICE[reason.limit] ??
				`${reason.limit} is limited to ${LIMITS[reason.limit]} characters; put detail in description`
			);
		case "fileBusy":
			return `another program is busy with ${reason.source}, so nothing was changed; send the call again`;
		case "file":
			if (isFileBusy(reason.cause)) return explainReason(reason.cause.reason, journal, extension);
			return `${reason.source} cannot take this change, so nothing was changed: ${explain(reason.cause, inEnglish)}\nMend the file if you can and send the call again, or else tell the user`;
		case "blankSubject":
			return "subject cannot be blank; send visible text";
		case "badPlace":
			return `#${reason.id} cannot go before itself; before takes another task's id`;
		case "nextIsChanged":
			return "next must name another task, the one to start";
		case "needlessReason":
			return `reason goes with status waiting or deleted; for notes on #${reason.id} use description`;
		case "unreadable":
			return reason.advice;
	}
}

/** "2nd", which unlike "2" cannot be taken for an id. Intl knows the endings too, but is slow to load them. */
function ordinal(place: number): string {
	const isTeen = Math.floor(place / 10) % 10 === 1;
	return place + (isTeen ? "th" : (["th", "st", "nd", "rd"][place % 10] ?? "th"));
}

export function explainRefusal(
	{ reason, item }: Refusal,
	journal: Journal,
	isBatch: boolean,
	extension: ModelHooks,
): string {
	const place = item ? `${ordinal(item)} item: ` : "";
	return sanitizeLines(
		place + explainReason(reason, journal, extension) + (isBatch || item ? "\nNothing was changed" : ""),
	);
}

/**
 * The id of the task that a refusal is about, if any. `sent` is the raw arguments, for when they could not be read as a
 * call.
 */
export function taskAtFault({ reason, item }: Refusal, call: Call | undefined, sent: unknown): number | undefined {
	if ("id" in reason && reason.id) return reason.id;
	if (call) return call.action === "create" ? undefined : itemsOf(call)[(item ?? 1) - 1]?.id;
	const fields = item && isRecord(sent) && Array.isArray(sent.tasks) ? sent.tasks[item - 1] : sent;
	return isRecord(fields) && actionSent(sent) !== "create" ? toId(sentAs(fields, "id")) : undefined;
}
