import { ACTIONS, type TaskAction } from "../../upstream/schema.ts";
import { type Draft, EDITS, hasAny, type Sent, sentAs } from "./fields.ts";
import { quote, refuseCall, toId } from "./values.ts";
import { actionNamed } from "./vocabulary.ts";

const USAGE = `use ${ACTIONS.join(", ")}: create takes subject or tasks, update takes id and a field such as status`;

function inferAction(draft: Draft): TaskAction {
	if (draft.tasks) {
		const isTitledLabel = (item: Sent): boolean => !toId(sentAs(item, "id")) && !!sentAs(item, "subject");
		return draft.tasks.some((item) => sentAs(item, "id") && !isTitledLabel(item)) ? "update" : "create";
	}
	if (draft.id) return hasAny(draft, [...EDITS, "next"]) ? "update" : "get";
	if (draft.subject) return "create";
	return draft.next ? "update" : refuseCall(`action is missing; ${USAGE}`);
}

/** Other tools send both a new list and a patch under one name. */
function actionOfWholeList(items: Sent[], saysUpdate: boolean): TaskAction {
	const isTitled = (item: Sent): unknown => sentAs(item, "subject") ?? (!saysUpdate && sentAs(item, "description"));
	if (!items.some(isTitled)) return "update";
	return saysUpdate && items.every((item) => toId(sentAs(item, "id"))) ? "update" : "create";
}

/** Settles the action, and moves what a verb such as "complete" implies into the draft. */
export function settleAction(draft: Draft, saysUpdate: boolean): TaskAction {
	const action = actionNamed(draft.action);
	if (draft.action !== undefined && !action) refuseCall(`unknown action ${quote(draft.action)}; ${USAGE}`);
	if (draft.todos && (!action || action === "write" || action === "update")) {
		return actionOfWholeList(draft.todos, saysUpdate);
	}
	if (action === "write") refuseCall(`unknown action ${quote(draft.action)}; ${USAGE}`);
	if (action === "read") return draft.id ? "get" : "list";
	if (action !== "start" && action !== "complete") return action ?? inferAction(draft);
	const status = action === "start" ? "in_progress" : "completed";
	if ((draft.status ?? status) !== status)
		refuseCall(`action ${action} contradicts status; use update with one status`);
	draft.status = status;
	return "update";
}
