import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { CheckProtection } from "../../checklist/link/pull.ts";
import type { Task } from "../../host.ts";
import { isRecord } from "../../json.ts";
import { STATE_ENTRY } from "../../store/entries.ts";
import { mayBeModelsEdit } from "../state/follow-terms.ts";
import type { RunJournal } from "../state/record.ts";
import { checksGuarding, isToBeCommitted, scopeTest } from "../state/terms.ts";

/**
 * Looks at every branch of the session, so that going back with `/tree` does not clear the ticks of work that was
 * finished later.
 */
function wasEverCompleted({ id, subject }: Task, { sessionManager }: ExtensionContext): boolean {
	const isIt = (task: unknown): boolean =>
		isRecord(task) && task.id === id && task.subject === subject && task.status === "completed";
	return sessionManager.getEntries().some((entry) => {
		const data = entry.type === "custom" && entry.customType === STATE_ENTRY && entry.data;
		return isRecord(data) && [data.tasks, data.archived].flat().some(isIt);
	});
}

/** The linked file is overruled only to protect a check or a commit, and only if the model may have made the edit. */
export function checkProtection(
	{ terms, list, model }: RunJournal,
	ctx: ExtensionContext,
	onIgnored: (ids: number[]) => void,
): CheckProtection | undefined {
	if (!terms || !mayBeModelsEdit(terms, model.pendingCallIds.length > 0)) return undefined;
	const isInScope = scopeTest(list, terms.options);
	const isGuarded = (task: Task): boolean => checksGuarding(task, terms).length > 0 || isToBeCommitted(task, terms);
	return { mayTick: (task) => !isInScope(task.id) || !isGuarded(task) || wasEverCompleted(task, ctx), onIgnored };
}
