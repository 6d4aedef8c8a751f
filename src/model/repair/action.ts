import type { TaskAction } from "../../host.ts";
import { ACTIONS } from "../../upstream/schema.ts";
import { EDITS, hasAny, type ParsedArguments, type RawArguments, sentAs } from "./fields.ts";
import { quote, refuseCall, toId } from "./values.ts";
import { actionNamed } from "./vocabulary.ts";

const USAGE = `use ${ACTIONS.join(", ")}: create takes subject or tasks, update takes id and a field such as status`;

function inferAction(parsed: ParsedArguments): TaskAction {
	if (parsed.tasks) {
		const isTitledLabel = (item: RawArguments): boolean => !toId(sentAs(item, "id")) && !!sentAs(item, "subject");
		return parsed.tasks.some((item) => sentAs(item, "id") && !isTitledLabel(item)) ? "update" : "create";
	}
	if (parsed.id) return hasAny(parsed, [...EDITS, "next"]) ? "update" : "get";
	if (parsed.subject) return "create";
	return parsed.next ? "update" : refuseCall(`action is missing; ${USAGE}`);
}

/**
 * Other todo tools use one field both for a new list and for changes to the old one, so the items decide which is
 * meant.
 */
function actionOfWholeList(items: RawArguments[], saysUpdate: boolean): TaskAction {
	const isTitled = (item: RawArguments): unknown =>
		sentAs(item, "subject") ?? (!saysUpdate && sentAs(item, "description"));
	if (!items.some(isTitled)) return "update";
	return saysUpdate && items.every((item) => toId(sentAs(item, "id"))) ? "update" : "create";
}

/** Decides the call's action. A verb such as "complete" becomes `update`, and its status is set in `parsed`. */
export function resolveAction(parsed: ParsedArguments, saysUpdate: boolean): TaskAction {
	const action = actionNamed(parsed.action);
	if (parsed.action !== undefined && !action) refuseCall(`unknown action ${quote(parsed.action)}; ${USAGE}`);
	if (parsed.todos && (!action || action === "write" || action === "update")) {
		return actionOfWholeList(parsed.todos, saysUpdate);
	}
	if (action === "write") refuseCall(`unknown action ${quote(parsed.action)}; ${USAGE}`);
	if (action === "read") return parsed.id ? "get" : "list";
	if (action !== "start" && action !== "complete") return action ?? inferAction(parsed);
	const status = action === "start" ? "in_progress" : "completed";
	if ((parsed.status ?? status) !== status)
		refuseCall(`action ${action} contradicts status; use update with one status`);
	parsed.status = status;
	return "update";
}
