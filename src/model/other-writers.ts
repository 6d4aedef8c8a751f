import type { ToolCall } from "@earendil-works/pi-ai";
import { batchOf, blockersIn, type Call, itemsOf, namedIds, renumber } from "../list/call.ts";
import { isWaiting, reasonOf, type State, stateOf } from "../list/marks.ts";
import { allTasks, byId, findTask, idsOf, isOpen, readyTasks } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import type { Change } from "../store/changes.ts";
import type { Author } from "../store/entries.ts";
import type { Journal } from "../store/journal.ts";
import { callsIn } from "../store/knowledge.ts";
import { type Task, TOOL_NAME } from "../upstream/schema.ts";
import { actionSent, prepare } from "./repair/prepare.ts";
import { refuseCall } from "./repair/values.ts";

const AUTHOR_NAMES: Record<Author, string> = {
	user: "The user",
	file: "An edit of the file",
	extension: "Another extension",
	run: "The run",
	model: "You",
};
const authorOf = ({ by }: Change): string => AUTHOR_NAMES[by];

/** The changes that others made after the model's request had left. */
export const unseenChanges = (journal: Journal): Change[] =>
	journal.model.unreportedChanges.filter(({ by }) => by !== "model");

/** Those of the model's last message. */
export const todoCallsIn = ({ model }: Journal): ToolCall[] =>
	callsIn(model.reply).filter(({ name }) => name === TOOL_NAME);

/** False for a call that a script or another tool made. */
export const isDirect = (journal: Journal, callId: string | undefined): boolean =>
	todoCallsIn(journal).some(({ id }) => id === callId);

/** Whether the model's message has cleared the list and created tasks by this call, and so expects ids from 1. */
function expectsRestartedIds(journal: Journal, callId: string): boolean {
	const calls = todoCallsIn(journal);
	const soFar = calls.slice(0, calls.findIndex(({ id }) => id === callId) + 1);
	const clear = soFar.findIndex((call) => actionSent(call.arguments) === "clear");
	return clear >= 0 && soFar.slice(clear).some((call) => actionSent(prepare(call.arguments)) === "create");
}

const movedPast = (id: number, { before, after }: Change): number =>
	id >= before.nextId ? id + after.nextId - before.nextId : id;

/**
 * The model counts on the ids that its new tasks will get. Where others have taken some meanwhile, its numbers move
 * past those. A script may have read the real ids, so its numbers stand, or are refused where they could be either.
 */
export function remapPredictedIds(call: Call, journal: Journal, callId: string): Call {
	const { nextId } = journal.list;
	const unseen = unseenChanges(journal);
	const isScript = !isDirect(journal, callId);
	const idsRestartedUnseen = unseen.some(({ restartsIds }) => restartsIds);
	const idsFailedToRestart =
		(journal.list.link ?? keptByClear(journal)) !== undefined && expectsRestartedIds(journal, callId);
	if (idsRestartedUnseen || idsFailedToRestart) {
		if (isScript || call.action === "list" || namedIds(call).length === 0) return call;
		refuseCall(
			`the list was changed while you wrote, so ids differ. New tasks start at #${nextId}; resend if still needed`,
		);
	}
	if (!isScript) return renumber(call, (id) => unseen.reduce(movedPast, id));

	const isTaken = (id: number): boolean => unseen.some(({ before, after }) => id >= before.nextId && id < after.nextId);
	if (call.action === "create" && batchOf(call)?.flatMap(blockersIn).some(isTaken)) {
		refuseCall(`tasks were added meanwhile, so new tasks start at #${nextId}; resend with those numbers in blockedBy`);
	}
	return call;
}

/** The first unseen change to a value of a task, unless the value is back at what the model saw. */
function unseenEdit(journal: Journal, id: number, valueIn: (task: Task) => unknown): Change | undefined {
	function differ(left: List, right: List): boolean {
		const [was, is] = [findTask(left, id), findTask(right, id)];
		return was !== undefined && is !== undefined && valueIn(was) !== valueIn(is);
	}
	const first = unseenChanges(journal).find(({ ids, before, after }) => ids.includes(id) && differ(before, after));
	return first && differ(first.before, journal.list) ? first : undefined;
}

const waitOf = (task: Task): string | undefined => (isWaiting(task) ? (reasonOf(task) ?? "") : undefined);

/** Refuses to replace words or a wait that someone else has just set, and that the model has yet to read. */
export function refuseOverwrites(call: Call, journal: Journal): void {
	function refuseIfEdited(id: number, valueIn: (task: Task) => unknown, whatTheyDid: string): void {
		const edit = unseenEdit(journal, id, valueIn);
		if (edit) refuseCall(`${authorOf(edit).toLowerCase()} just ${whatTheyDid}; read that, then resend if still needed`);
	}
	if (call.action !== "update" && call.action !== "delete") return;
	for (const { id = 0, ...fields } of itemsOf(call)) {
		for (const name of ["subject", "description"] as const) {
			if (fields[name] !== undefined) refuseIfEdited(id, (task) => task[name], `changed the ${name} of #${id}`);
		}
		const setsState = fields.status || fields.reason || call.action === "delete";
		if (setsState && stateIn(journal.list, id) === "waiting") refuseIfEdited(id, waitOf, `made #${id} wait`);
	}
}

/** The tasks that the model's clear must leave: those that others added, reworded or reopened unseen, if any. */
export function keptByClear(journal: Journal): { tasks: Task[]; authors: string } | undefined {
	const spared = new Map<number, string>();
	for (const change of unseenChanges(journal)) {
		const [was, is] = [byId(allTasks(change.before)), byId(change.after.tasks)];
		for (const id of change.ids) {
			const [old, task] = [was.get(id), is.get(id)];
			const isReworded = old?.subject !== task?.subject || old?.description !== task?.description;
			if (task && (!old || isReworded || (isOpen(task) && !isOpen(old)))) spared.set(id, authorOf(change));
		}
	}
	const tasks = journal.list.tasks.filter(({ id, status }) => spared.has(id) && status !== "deleted");
	const authors = [...new Set(tasks.map(({ id }) => spared.get(id)))].join(" and ").toLowerCase();
	return tasks.length > 0 ? { tasks, authors } : undefined;
}

/** The last change to a task that `counts`, if someone other than the model made it. */
export function lastEditByOthers(
	{ changes }: Journal,
	id: number,
	counts: (change: Change) => boolean,
): Change | undefined {
	// Before a clear the id was another task's.
	const last = changes.findLast((change) => change.restartsIds || (change.ids.includes(id) && counts(change)));
	return last?.by !== "model" && last?.ids.includes(id) ? last : undefined;
}

function stateIn(list: List, id: number): State {
	const task = findTask(list, id);
	return task ? stateOf(task) : "deleted";
}

/** Says so if it was someone else who put a task out of the model's reach. */
export function explainClosed(journal: Journal, id = 0): string | undefined {
	const state = stateIn(journal.list, id);
	if (state === "pending" || state === "in_progress") return undefined;
	const edit = lastEditByOthers(journal, id, ({ before, after }) => stateIn(before, id) !== stateIn(after, id));
	if (!edit || stateIn(edit.after, id) !== state) return undefined;
	const author = authorOf(edit);
	if (state === "waiting")
		return journal.model.unreportedChanges.includes(edit) ? `${author} made #${id} wait` : undefined;
	return state === "completed" ? `${author} finished #${id}` : `${author} removed #${id}; do not add it again`;
}

function idsAheadOf(next: number, { tasks }: List): Set<number> {
	const place = tasks.findIndex(({ id }) => id === next);
	return new Set(idsOf(place < 0 ? tasks : tasks.slice(0, place)));
}

/** The ready tasks ahead of `next` that were behind it until the person moved one of the two. */
export function skippedTasks({ changes, list }: Journal, next: number): Task[] {
	const sinceClear = changes.slice(changes.findLastIndex(({ restartsIds }) => restartsIds) + 1);
	const putAhead = sinceClear
		.filter(({ by, op }) => by === "user" && op === "move")
		.flatMap(({ before, after }) => [...idsAheadOf(next, after).difference(idsAheadOf(next, before))]);
	if (putAhead.length === 0) return [];
	const stillAhead = idsAheadOf(next, list).intersection(new Set(putAhead));
	return readyTasks(list).filter(({ id }) => stillAhead.has(id));
}
