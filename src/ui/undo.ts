import { withLaterFileEdits } from "../checklist/link/undo.ts";
import type { Task } from "../host.ts";
import { sameJson } from "../json.ts";
import { stateOf } from "../list/marks.ts";
import { restore } from "../list/operations.ts";
import { allTasks, byId, shortName } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { fileIds } from "../list/views.ts";
import { translate } from "../settings/languages.ts";
import { refuseCommand } from "../settings/user-error.ts";
import { type Change, touchedIds, undoableAt } from "../store/changes.ts";
import type { Journal } from "../store/journal.ts";
import { nameFirst } from "../text.ts";
import type { PersonEdit } from "./hooks.ts";
import { namesOf, stateLabel } from "./task-text.ts";

function effectOn(now: Task | undefined, restored: Task | undefined, isMoved: boolean): string {
	if (!restored) return translate("undo.removed");
	if (!now) return translate("undo.restored");
	if (stateOf(now) !== stateOf(restored)) return `${stateLabel(stateOf(now))} → ${stateLabel(stateOf(restored))}`;
	if (now.subject !== restored.subject) return translate("undo.subject");
	if (!sameJson(now, restored)) return translate("undo.details");
	return translate(isMoved ? "undo.place" : "did.nothing");
}

function tasksOf(change: Change): Task[] {
	const known = byId([...allTasks(change.after), ...allTasks(change.before)]);
	return touchedIds(change).flatMap((id) => known.get(id) ?? []);
}

/** What an undo does to each task of the change, as in `#1 Parse (completed → in progress)`. */
function effectsOfUndoing(change: Change, present: List, restored: List): string {
	const [now, then] = [byId(allTasks(present)), byId(allTasks(restored))];
	const effectOnTask = ({ id }: Task): string => effectOn(now.get(id), then.get(id), change.movedIds.includes(id));
	return nameFirst(tasksOf(change), 5, (task) => `${shortName(now.get(task.id) ?? task)} (${effectOnTask(task)})`);
}

/** Before format 7 an entry did not say what it wrote. A state or a subject can still be written back, and text cannot. */
function wroteUnknownText({ reversal, op, ids, before, after }: Change): boolean {
	if (reversal || before.link?.path !== after.link?.path) return false;
	const boxed = fileIds(after);
	return (
		boxed.size > fileIds(before).size || (["note", "answer", "check"].includes(op) && ids.some((id) => boxed.has(id)))
	);
}

/** The edit also names the `tasks` that it changes, for the board to ask about. */
export async function undo({ list, newestInEffect }: Journal): Promise<PersonEdit & { tasks: string }> {
	const change = undoableAt(newestInEffect) ?? refuseCommand("error.nothingToUndo");
	const { before, after, by, op, reversal } = change;
	if (wroteUnknownText(change)) refuseCommand("error.undoTooOld", { source: list.link?.path ?? "" });
	// A write is taken back only while the file is as that write left it, so then there are no later edits.
	const restored = restore(list, reversal ? before : await withLaterFileEdits(before, after, list));
	// A person knows their own change by its subcommand.
	const tasks = by === "user" ? namesOf(tasksOf(change)) : effectsOfUndoing(change, list, restored);
	return {
		op: "undo",
		call: { action: "update" },
		list: restored,
		undid: change,
		moved: touchedIds(change),
		tasks,
		said: translate(`did.undo.${by}`, { op, tasks }),
	};
}
