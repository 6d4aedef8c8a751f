import type { Author, State, Task } from "../host.ts";
import { sameJson } from "../json.ts";
import { checksOf, phaseOf, reasonOf, stateOf } from "../list/marks.ts";
import { allTasks, byId, formatIds, fullName, idsOf, isOpen } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { type Change, isAutomaticLink, touchedIds } from "../store/changes.ts";
import { AUTHORS } from "../store/entries.ts";
import { truncateBytes } from "../text.ts";
import { FOOTER_BYTES, section, truncateTaskText } from "./note-text.ts";

const NOTE_BYTES = 8 * 1024;
const ORDER_BYTES = 500;
const REMOVAL = "Removed tasks are no longer wanted: do not do them or add them again.";

const HEADINGS: Record<Author, string> = {
	user: "The user edited the todo list:",
	file: "The linked file changed, and the todo list with it:",
	extension: "Another extension edited the todo list:",
	run: "These tasks were set aside for the user; go on with others:",
	model: "Your last todo calls were saved, though you got no result. Do not repeat them:",
};
const EMPTIED: Partial<Record<Author, string>> = {
	user: "The user emptied the todo list.",
	extension: "Another extension emptied the todo list.",
	model: "Your todo clear was saved, though you got no result.",
};
const STATE_VERBS: Record<State, string> = {
	pending: "reopened",
	in_progress: "started",
	waiting: "parked",
	completed: "completed",
	deleted: "removed",
};

/**
 * The net effect of one author's changes on a task: `old` is from before their first change, and `task` from after
 * their last.
 */
interface TaskEdit {
	old?: Task;
	task?: Task;
	isMoved: boolean;
	/** The task was still open when it was deleted or removed. */
	isRemoved: boolean;
}

function editsIn(changes: Change[]): Map<number, TaskEdit> {
	const edits = new Map<number, TaskEdit>();
	const undone = new Set(changes.map(({ undid }) => undid));
	for (const change of changes) {
		const [was, is] = [byId(allTasks(change.before)), byId(allTasks(change.after))];
		for (const id of touchedIds(change)) {
			const [old, task] = [was.get(id), is.get(id)];
			const edit: TaskEdit = edits.get(id) ?? { old, isMoved: false, isRemoved: false };
			edit.task = task;
			if ((change.op === "move" || (change.by === "file" && sameJson(old, task))) && !undone.has(change))
				edit.isMoved = true;
			if (task && task.status !== "deleted") edit.isRemoved = false;
			else if (old && isOpen(old)) edit.isRemoved = true;
			edits.set(id, edit);
		}
	}
	return edits;
}

/** What was added to the description, or all of it if it was replaced. */
function newWords({ old, task }: TaskEdit): { label: string; words: string } {
	const [was, is] = [old?.description ?? "", task?.description ?? ""];
	return old && is.startsWith(was)
		? { label: "note", words: is.slice(was.length).trim() }
		: { label: "description", words: is };
}

const isSameState = (left: Task, right: Task): boolean =>
	stateOf(left) === stateOf(right) && reasonOf(left) === reasonOf(right);

function verbsFor(edit: TaskEdit): string[] {
	const { old, task } = edit;
	if (!old) return task ? ["added"] : ["added and removed"];
	if (!task) return [edit.isRemoved ? "removed" : "cleared away"];
	const verbs: string[] = [];
	if (!isSameState(old, task)) verbs.push(STATE_VERBS[stateOf(task)]);
	if (old.subject !== task.subject) verbs.push("renamed");
	if (old.description !== task.description) verbs.push(newWords(edit).label === "note" ? "noted" : "rewrote");
	if (edit.isMoved) verbs.push("moved");
	if (verbs.length > 0) return verbs;
	return [sameJson(old, task) ? "left unchanged" : "edited"];
}

/**
 * One line on what an author did to a task, with any text that they wrote. If they or anyone since has changed its
 * state, it also gives the state `now`.
 */
function editLine(id: number, edit: TaskEdit, now: Task | undefined): string {
	const verbs = verbsFor(edit).join(", ");
	const reason = now && reasonOf(now);
	const state = ` (now ${now ? stateOf(now) : "gone"}${reason ? `: ${reason}` : ""})`;
	const { old, task } = edit;
	if (!task) return `${verbs} #${id}${state}`;
	const isAsBefore = old && now && isSameState(old, task) && isSameState(old, now);
	const parts = [`${verbs} ${fullName(task)}${isAsBefore ? "" : state}`];
	const [phase, { label, words }] = [phaseOf(task), newWords(edit)];
	if (phase && phase !== (old && phaseOf(old))) parts.push(`phase: ${phase}`);
	if (!sameJson(checksOf(task), old ? checksOf(old) : [])) parts.push(`check: ${checksOf(task).join("; ") || "none"}`);
	if (words) parts.push(`${label}: ${words}`);
	return truncateTaskText(parts.join(" | "), NOTE_BYTES - 3 * FOOTER_BYTES, task);
}

function isReordered({ before, after, ids }: Change): boolean {
	const was = new Set(idsOf(before.tasks));
	// Tasks also enter the list from a long file's backlog, which is not a reordering.
	const involved = was.union(new Set(ids));
	const is = new Set(idsOf(after.tasks).filter((id) => involved.has(id)));
	const ifOnlyAppended = [...was].filter((id) => is.has(id)).concat([...is.difference(was)]);
	return [...is].some((id, index) => id !== ifOnlyAppended[index]);
}

/**
 * Describes the changes that the model has not been told of, grouped by author. The person's come first, since the note
 * has a size limit. If the whole plan follows in the same note, tasks that were only added are left out.
 */
export function describeChanges(unreportedChanges: Change[], list: List, isPlanFollowing: boolean): string[] {
	const parts: string[] = [];
	const present = byId(allTasks(list));
	let hasRemoval = false;
	for (const by of AUTHORS) {
		// Unlinking a long file removes its backlog from the list, which must not be reported as work that is no longer
		// wanted.
		const all = unreportedChanges.filter(
			(change) => change.by === by && change.op !== "sync off" && !isAutomaticLink(change),
		);
		const emptied = all.findLastIndex(({ restartsIds, after }) => restartsIds && after.tasks.length === 0);
		if (emptied >= 0) parts.push(EMPTIED[by] ?? "The todo list was emptied.");
		const changes = all.slice(emptied + 1);
		const edits = [...editsIn(changes)]
			.filter(([, { old }]) => old || !isPlanFollowing)
			.sort(([left], [right]) => left - right);
		if (edits.length === 0) continue;
		// What the model can still act on comes first, since the end may be cut.
		const ordered = [...edits.filter(([, { task }]) => task), ...edits.filter(([, { task }]) => !task)];
		const lines = ordered.map(([id, edit]) => editLine(id, edit, present.get(id)));
		if (!isPlanFollowing && changes.some(isReordered)) {
			const order = `Open tasks are now in this order: ${formatIds(idsOf(list.tasks.filter(isOpen)))}`;
			lines.push(truncateBytes(order, ORDER_BYTES, "…; use todo list"));
		}
		const room = NOTE_BYTES - Buffer.byteLength(parts.join("\n"));
		const hasReopened = by === "run" && changes.some(({ op }) => op === "reopen");
		parts.push(
			section(
				hasReopened ? "The run changed these tasks:" : HEADINGS[by],
				lines,
				room,
				"use todo list, and get for details",
			),
		);
		if (by !== "model" && edits.some(([, edit]) => edit.isRemoved)) hasRemoval = true;
	}
	return hasRemoval ? [...parts, REMOVAL] : parts;
}
