import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { type Checklist, fieldsOf, refuseWithLine } from "../checklist/parse.ts";
import type { Operation, State, Task } from "../host.ts";
import { applyCall } from "../list/apply.ts";
import type { Call, TaskFields } from "../list/call.ts";
import { isWaiting, reasonOf, STASH_PHRASE } from "../list/marks.ts";
import { type Merged, mergeTasks } from "../list/merge.ts";
import { dropFinished, joinPhase, reopenTasks } from "../list/operations.ts";
import { moveTasks, type Side } from "../list/order.ts";
import { allTasks, byId, idsOf } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { translate } from "../settings/languages.ts";
import { refuseCommand } from "../settings/user-error.ts";
import { saveChange } from "../store/save-change.ts";
import type { Store } from "../store/store.ts";
import { truncate } from "../text.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import type { MakeEdit, PersonEdit, UiHooks } from "./hooks.ts";
import { commandsOf, countByState, namesOf } from "./task-text.ts";

export async function savePersonEdit(
	store: Store<UiHooks>,
	ctx: ExtensionContext,
	makeEdit: MakeEdit,
): Promise<PersonEdit & { isSaved: boolean }> {
	await store.extension.refuseEdit?.(makeEdit, ctx);
	return saveChange(store, ctx, "user", makeEdit);
}

const shorten = (text: string): string => truncate(sanitizeTerminalText(text).trim(), 80);

async function editBy(op: Operation, list: List, call: Call, said: string): Promise<PersonEdit> {
	return { op, call, said, list: (await applyCall(list, call)).list };
}

export const add = (list: List, subject: string, place?: Pick<TaskFields, "phase" | "before">): Promise<PersonEdit> =>
	editBy(
		"add",
		list,
		{ action: "create", subject, ...place },
		translate("did.add", { id: list.nextId, subject: shorten(subject) }),
	);

export const rename = (list: List, { id }: Task, subject: string): Promise<PersonEdit> =>
	editBy("edit", list, { action: "update", id, subject }, translate("did.edit", { id, subject: shorten(subject) }));

/** Adds lines to a task's description. For a linked file's task they are written under its box. */
async function addLines(
	op: Operation,
	list: List,
	task: Task,
	text: string,
	said: string,
	status?: State,
): Promise<PersonEdit> {
	const description = task.description ? `${task.description}\n${text}` : text;
	const call: Call = { action: "update", id: task.id, ...(status && { status }), description };
	return { ...(await editBy(op, list, call, said)), note: { id: task.id, text } };
}

export const note = (list: List, task: Task, text: string): Promise<PersonEdit> =>
	addLines("note", list, task, text, translate("did.note", { tasks: namesOf([task]) }));

export const describe = (list: List, task: Task, description: string): Promise<PersonEdit> =>
	editBy(
		"describe",
		list,
		{ action: "update", id: task.id, description },
		translate("did.describe", { tasks: namesOf([task]) }),
	);

/**
 * Makes a waiting task ready. The question was the reason for the wait, so it is copied into the description along with
 * the answer.
 */
export function answer(list: List, task: Task, text: string): Promise<PersonEdit> {
	if (!isWaiting(task)) refuseCommand("error.notWaiting", { id: task.id });
	// The description stays in the file, where a stash's name would go stale.
	const question = reasonOf(task)?.replace(new RegExp(`(^|; )${STASH_PHRASE} \\S+$`), "");
	const lines = `${question ? `Question: ${question}\n` : ""}Answer: ${text}`;
	return addLines("answer", list, task, lines, translate("did.answer", { tasks: namesOf([task]) }), "pending");
}

/** An empty command removes the task's checks. */
export function setCheck(list: List, task: Task, command: string): Promise<PersonEdit> {
	const checks = command ? [command] : [];
	const said = translate(command ? "did.check" : "did.noCheck", {
		tasks: namesOf([task]),
		commands: commandsOf(checks),
	});
	return editBy("check", list, { action: "update", id: task.id, checks }, said);
}

const STATES = { start: "in_progress", done: "completed", rm: "deleted", wait: "waiting" } satisfies Record<
	string,
	State
>;

export function setState(op: keyof typeof STATES, list: List, tasks: Task[], reason?: string): Promise<PersonEdit> {
	const call: Call = {
		action: "update",
		tasks: tasks.map(({ id }) => ({ id, status: STATES[op], ...(reason && { reason }) })),
	};
	const said = translate(`did.${op}`, { tasks: namesOf(tasks) }) + (reason ? ` (${shorten(reason)})` : "");
	return editBy(op, list, call, said);
}

export const reopen = async (list: List, tasks: Task[]): Promise<PersonEdit> => ({
	op: "reopen",
	call: { action: "update", tasks: tasks.map(({ id }) => ({ id, status: "pending" })) },
	list: await reopenTasks(list, idsOf(tasks)),
	said: translate("did.reopen", { tasks: namesOf(tasks) }),
});

export async function move(list: List, tasks: Task[], side: Side, anchor?: Task): Promise<PersonEdit> {
	const moved = idsOf(tasks);
	const after = await joinPhase(moveTasks(list, moved, side, anchor?.id), moved, side);
	const before = after.tasks[after.tasks.findIndex(({ id }) => id === moved.at(-1)) + 1]?.id;
	const call: Call = { action: "update", tasks: moved.map((id) => ({ id, before })) };
	return { op: "move", call, list: after, moved, said: translate("did.move", { tasks: namesOf(tasks) }) };
}

function removalOf(key: "did.clear" | "did.clearDone", tasks: Task[]): string {
	return tasks.length > 0 ? `${translate(key)} ${translate("did.removed", { tasks: namesOf(tasks) })}` : translate(key);
}

export function clear(list: List): Promise<PersonEdit> {
	const removed = list.tasks.filter((task) => task.status !== "deleted");
	const unlinking = list.link ? ` ${translate("did.unlink", { source: sanitizeTerminalText(list.link.path) })}` : "";
	return editBy("clear", list, { action: "clear" }, removalOf("did.clear", removed) + unlinking);
}

export function clearDone(list: List): PersonEdit {
	const rest = dropFinished(list);
	const kept = byId(allTasks(rest));
	const removed = allTasks(list).filter(({ id }) => !kept.has(id));
	const said = removalOf("did.clearDone", removed);
	return { op: "clear done", call: { action: "delete" }, list: rest, said };
}

function mergeSummary(source: string, count: string | number, added: Task[], skipped: number): string {
	const summary = translate("did.merge", { source: sanitizeTerminalText(source), added: count, skipped });
	return added.length > 0 ? `${summary} ${namesOf(added, 3)}` : summary;
}

const addedTo = (list: List, merged: List): Task[] => merged.tasks.filter(({ id }) => id >= list.nextId);

export async function carry(list: List, items: TaskFields[], source: string): Promise<PersonEdit & Merged> {
	const merged = await mergeTasks(list, items);
	const added = addedTo(list, merged.list);
	return { ...merged, op: "carry", said: mergeSummary(source, added.length, added, items.length - added.length) };
}

/** What a person should know of a checklist beside its tasks. */
export function checklistRemarks({ items, leftOut, unreadChecks, unreadLabels, legend }: Checklist): string {
	const some = (lines: number[]): string => lines.slice(0, 10).join(", ") + (lines.length > 10 ? ", …" : "");
	const commands = commandsOf(items.flatMap(({ checks = [] }) => checks));
	const sections = items.flatMap(({ place }) => (place.section ? place.section.line + 1 : []));
	const remarks = [
		commands && translate("did.checks", { commands }),
		unreadChecks.length > 0 && translate("did.unreadChecks", { lines: some(unreadChecks) }),
		unreadLabels.length > 0 && translate("did.unreadLabels", { lines: some(unreadLabels) }),
		legend.length > 0 && translate("did.legend", { lines: some(legend) }),
		sections.length > 0 && translate("did.sections", { lines: some(sections) }),
		leftOut.length > 0 && translate("did.leftOut", { lines: some(leftOut) }),
	];
	return remarks.map((remark) => (remark ? ` · ${remark}` : "")).join("");
}

/** Adds a checklist's tasks, skipping those that the list already has. */
export async function mergeChecklist(
	op: Operation,
	list: List,
	checklist: Checklist,
	source: string,
): Promise<PersonEdit> {
	const { items, leftOut } = checklist;
	const { call, list: merged } = await mergeTasks(list, fieldsOf(items)).catch((error) => refuseWithLine(error, items));
	const added = addedTo(list, merged);
	const said = mergeSummary(source, countByState(added), added, leftOut.length + items.length - added.length);
	return { op, call, list: merged, said: said + checklistRemarks(checklist) };
}
