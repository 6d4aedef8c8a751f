import { type Checklist, looksLikePastedList, parseChecklist } from "../checklist/parse.ts";
import type { Operation, Task } from "../host.ts";
import { CHECKLIST_BYTES } from "../linked-file/files.ts";
import { findTask, isActive, isOpen, isVisibleText } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { translate } from "../settings/languages.ts";
import { refuseCommand } from "../settings/user-error.ts";
import { normalize } from "../text.ts";
import * as edits from "../ui/edits.ts";
import type { MakeEdit, PersonEdit } from "../ui/hooks.ts";
import { notify } from "../ui/notify.ts";
import { tasksWithFileId } from "./file-ids.ts";
import { isOnlyIds, isOnlyOurIds, namedTasks, splitIds } from "./ids.ts";
import { type CommandRequest, splitWord } from "./request.ts";

/**
 * Saves a person's edit. A saved change is confirmed by the store's subscribers, so this only reports an edit that
 * changed nothing.
 */
export async function saveFromCommand({ store, ctx }: CommandRequest, makeEdit: MakeEdit): Promise<void> {
	const { isSaved, call, said } = await edits.savePersonEdit(store, ctx, makeEdit);
	// An import that adds nothing still says what it skipped.
	if (!isSaved) notify(ctx, call.action === "create" ? said : translate("did.nothing"));
}

export function someTasks(request: CommandRequest, ids: string, list: List, includesDeleted = false): Task[] {
	const tasks = namedTasks(ids, list, includesDeleted);
	return tasks.length > 0 ? tasks : request.refuseUsage();
}

function oneTask(request: CommandRequest, id: string, list: List): Task {
	const tasks = someTasks(request, id, list);
	return tasks.length === 1 ? tasks[0] : request.refuseUsage();
}

export function addChecklist(
	request: CommandRequest,
	op: Operation,
	checklist: Checklist,
	source: string,
): Promise<void> {
	if (checklist.items.length === 0) refuseCommand("error.noTasksIn", { source });
	return saveFromCommand(request, ({ list }) => edits.mergeChecklist(op, list, checklist, source));
}

export function addCommand(request: CommandRequest): Promise<void> {
	const { input, rawInput, refuseUsage } = request;
	if (!isVisibleText(input)) refuseUsage();
	const source = translate("source.paste");
	if (Buffer.byteLength(input) > CHECKLIST_BYTES) refuseCommand("error.tooLarge", { source });
	if (looksLikePastedList(input)) return addChecklist(request, "add", parseChecklist(rawInput), source);
	return saveFromCommand(request, ({ list }) => edits.add(list, input));
}

export const setStateCommand =
	(op: "start" | "done" | "rm") =>
	(request: CommandRequest): Promise<void> =>
		saveFromCommand(request, ({ list }) => {
			if (op === "rm" && ["all", "*", "done"].includes(normalize(request.input))) refuseCommand("error.rmAll");
			const active = op === "done" && !request.input ? list.tasks.filter(isActive) : [];
			return edits.setState(op, list, active.length === 1 ? active : someTasks(request, request.input, list));
		});

export const reopenCommand = (request: CommandRequest): Promise<void> =>
	saveFromCommand(request, ({ list }) => edits.reopen(list, someTasks(request, request.input, list, true)));

export const withText =
	(edit: typeof edits.rename) =>
	(request: CommandRequest): Promise<void> =>
		saveFromCommand(request, ({ list }) => {
			const [id, text] = splitIds(request.input);
			const task = oneTask(request, id, list);
			return isVisibleText(text) ? edit(list, task, text) : request.refuseUsage();
		});

export function answerCommand(request: CommandRequest): Promise<void> {
	const { ctx, store } = request;
	async function answerAndAdvise(list: List, task: Task, text: string): Promise<PersonEdit> {
		const edit = await edits.answer(list, task, text);
		const isTakenUp = !ctx.isIdle() || store.extension.offer?.(list);
		return isTakenUp ? edit : { ...edit, said: `${edit.said} · ${translate("notice.notStarted")}` };
	}
	return withText(answerAndAdvise)(request);
}

export const checkCommand = (request: CommandRequest): Promise<void> =>
	saveFromCommand(request, ({ list }) => {
		const [id, typed] = splitIds(request.input);
		if (typed.includes("\n")) request.refuseUsage();
		const [, _quote, quoted] = /^(['"`])((?:(?!\1).)*)\1$/.exec(typed) ?? [];
		return edits.setCheck(list, oneTask(request, id, list), (quoted ?? typed).trim());
	});

export const waitCommand = (request: CommandRequest): Promise<void> =>
	saveFromCommand(request, ({ list }) => {
		const { input } = request;
		const [ids, reason] = isOnlyIds(input, list) ? [input, ""] : splitIds(input);
		// In `2 3 days`, the 3 could be a task or part of the reason.
		const word = splitWord(reason)[0].normalize("NFKC").replace(/^#|,$/g, "");
		const other = findTask(list, Number(word)) ?? (isOnlyOurIds(ids) ? undefined : tasksWithFileId(word, list)[0]);
		const hasColon = /[:：]/.test(input.slice(0, input.length - reason.length));
		if (other && isOpen(other) && !hasColon) refuseCommand("error.idOrReason", { ids, id: word });
		return edits.setState("wait", list, someTasks(request, ids, list), reason);
	});

export const moveCommand = (request: CommandRequest): Promise<void> =>
	saveFromCommand(request, ({ list }) => {
		const [, ids, end, side, anchor] =
			/^(.+) (?:(top|bottom)|(before|after) (\S+))$/.exec(normalize(request.input)) ?? request.refuseUsage();
		const tasks = someTasks(request, ids, list);
		if (end) return edits.move(list, tasks, end === "top" ? "before" : "after");
		return edits.move(list, tasks, side === "before" ? "before" : "after", oneTask(request, anchor, list));
	});

export function clearCommand(request: CommandRequest): Promise<void> {
	const { input, refuseUsage } = request;
	if (input && normalize(input) !== "done") refuseUsage();
	return saveFromCommand(request, ({ list }) => (input ? edits.clearDone(list) : edits.clear(list)));
}
