import type { TaskAction } from "../upstream/schema.ts";
import { ACTIONS, refuse } from "./call.ts";
import { type Draft, EDITS, hasAny, itemObject, sentAs } from "./fields.ts";
import { quote } from "./values.ts";
import { actionNamed } from "./vocabulary.ts";

const USAGE = `use ${ACTIONS.join(", ")}: create takes subject or tasks, update takes id and a field such as status`;

function inferAction(draft: Draft): TaskAction {
	if (draft.tasks) return draft.tasks.some((item) => sentAs(itemObject(item), "id")) ? "update" : "create";
	if (draft.id) return hasAny(draft, [...EDITS, "next"]) ? "update" : "get";
	if (draft.subject) return "create";
	return refuse(`action is missing; ${USAGE}`);
}

/** Settles the action, and moves what a verb such as "complete" implies into the draft. */
export function settleAction(draft: Draft): TaskAction {
	const action = actionNamed(draft.action);
	if (draft.action !== undefined && !action) refuse(`unknown action ${quote(draft.action)}; ${USAGE}`);
	if (draft.todos && (!action || action === "write" || action === "update")) {
		const onlyEdits = action === "update" && !draft.todos.some((item) => sentAs(itemObject(item), "subject"));
		return onlyEdits ? "update" : "create";
	}
	if (action === "write") refuse(`unknown action ${quote(draft.action)}; ${USAGE}`);
	if (action === "read") return draft.id ? "get" : "list";
	if (action !== "start" && action !== "complete") return action ?? inferAction(draft);
	const status = action === "start" ? "in_progress" : "completed";
	if ((draft.status ?? status) !== status) refuse(`action ${action} contradicts status; use update with one status`);
	draft.status = status;
	return "update";
}
