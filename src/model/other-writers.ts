import type { ToolCall } from "@earendil-works/pi-ai";
import type { Author, State, Task } from "../host.ts";
import { batchOf, blockersIn, type Call, itemsOf, namedIds, renumber } from "../list/call.ts";
import { isWaiting, reasonOf, stateOf } from "../list/marks.ts";
import { allTasks, byId, findTask, idsOf, isOpen, readyTasks } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import type { Change } from "../store/changes.ts";
import type { Journal } from "../store/journal.ts";
import { callsIn } from "../store/knowledge.ts";
import { TOOL_NAME } from "../upstream/schema.ts";
import type { ModelHooks } from "./hooks.ts";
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

/** The changes that others have made since the model's request was sent, which it therefore cannot know of. */
export const unseenChanges = (journal: Journal): Change[] =>
	journal.model.unreportedChanges.filter(({ by }) => by !== "model");

/** The `todo` calls in the model's last message. */
export const todoCallsIn = ({ model }: Journal): ToolCall[] =>
	callsIn(model.reply).filter(({ name }) => name === TOOL_NAME);

/** Whether the model made this call itself, rather than through a codemode script or another tool. */
export const isDirect = (journal: Journal, callId: string | undefined): boolean =>
	todoCallsIn(journal).some(({ id }) => id === callId);

/**
 * Whether the model's message, up to and including this call, has cleared the list and then created tasks. It then
 * expects their ids to start at 1.
 */
function expectsRestartedIds(journal: Journal, callId: string): boolean {
	const calls = todoCallsIn(journal);
	const soFar = calls.slice(0, calls.findIndex(({ id }) => id === callId) + 1);
	const clear = soFar.findIndex((call) => actionSent(call.arguments) === "clear");
	return clear >= 0 && soFar.slice(clear).some((call) => actionSent(prepare(call.arguments)) === "create");
}

const movedPast = (id: number, { before, after }: Change): number =>
	id >= before.nextId ? id + after.nextId - before.nextId : id;

/**
 * The model predicts the ids that its new tasks will get, and uses them in `blockedBy` and `next`. If others have added
 * tasks meanwhile, those predictions are too low, so they are shifted. A codemode script may have read the real ids, so
 * its ids are left alone, or refused if they could mean either task.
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

/**
 * The first change to one of a task's values that the model has not seen. Undefined if the value is back at what the
 * model last saw.
 */
function unseenEdit(journal: Journal, id: number, valueIn: (task: Task) => unknown): Change | undefined {
	function differ(left: List, right: List): boolean {
		const [was, is] = [findTask(left, id), findTask(right, id)];
		return was !== undefined && is !== undefined && valueIn(was) !== valueIn(is);
	}
	const first = unseenChanges(journal).find(({ ids, before, after }) => ids.includes(id) && differ(before, after));
	return first && differ(first.before, journal.list) ? first : undefined;
}

const waitOf = (task: Task): string | undefined => (isWaiting(task) ? (reasonOf(task) ?? "") : undefined);

/**
 * Refuses a call that would overwrite a subject, a description or a wait that someone else has just set and the model
 * has not yet seen.
 */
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

/**
 * The tasks that the model's `clear` must keep: those that others have added, reworded or reopened without its knowing.
 * Undefined if there are none.
 */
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

/**
 * Takes the last change to a task for which `counts` is true, and returns it if someone other than the model made it.
 */
export function lastEditByOthers(
	{ changes }: Journal,
	id: number,
	counts: (change: Change) => boolean,
): Change | undefined {
	// The search stops at a clear, because before that the id belonged to another task.
	const last = changes.findLast((change) => change.restartsIds || (change.ids.includes(id) && counts(change)));
	return last?.by !== "model" && last?.ids.includes(id) ? last : undefined;
}

function stateIn(list: List, id: number): State {
	const task = findTask(list, id);
	return task ? stateOf(task) : "deleted";
}

/** If someone else has completed or removed a task, or made it wait, returns a sentence that tells the model so. */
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

/** The ready tasks that the person has moved ahead of `next`, and that the model would skip by starting `next`. */
export function skippedTasks({ changes, list }: Journal, next: number): Task[] {
	const sinceClear = changes.slice(changes.findLastIndex(({ restartsIds }) => restartsIds) + 1);
	const putAhead = sinceClear
		.filter(({ by, op }) => by === "user" && op === "move")
		.flatMap(({ before, after }) => [...idsAheadOf(next, after).difference(idsAheadOf(next, before))]);
	if (putAhead.length === 0) return [];
	const stillAhead = idsAheadOf(next, list).intersection(new Set(putAhead));
	return readyTasks(list).filter(({ id }) => stillAhead.has(id));
}

/**
 * Who may reopen a completed task. We ask the model to send a tick along with the work, so it has to be able to take one
 * back when that work fails. Undefined if the task is not completed, or a run's own rules apply.
 */
export function whoMayReopen(
	{ list, changes }: Journal,
	id: number,
	extension: ModelHooks,
): "model" | "user" | undefined {
	const task = findTask(list, id);
	if (task?.status !== "completed") return undefined;
	const tick = changes.findLast(({ before, after }) => stateIn(before, id) !== stateIn(after, id));
	const claim = extension.claimOn?.(task);
	if (tick?.by !== "model" || tick.checked.includes(id) || claim === "committed") return "user";
	return claim ? undefined : "model";
}
