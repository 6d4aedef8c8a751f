import type { Task } from "../host.ts";
import { sameJson } from "../json.ts";
import { stateOf } from "../list/marks.ts";
import { restore } from "../list/operations.ts";
import { allTasks, byId, shortName } from "../list/tasks.ts";
import { translate } from "../settings/languages.ts";
import { refuseCommand } from "../settings/user-error.ts";
import { type Change, touchedIds } from "../store/changes.ts";
import type { Journal } from "../store/journal.ts";
import { nameFirst } from "../text.ts";
import type { PersonEdit } from "./hooks.ts";
import { namesOf, stateLabel } from "./task-text.ts";

function effectOn(now: Task | undefined, restored: Task | undefined): string {
	if (!restored) return translate("undo.removed");
	if (!now) return translate("undo.restored");
	if (stateOf(now) !== stateOf(restored)) return `${stateLabel(stateOf(now))} → ${stateLabel(stateOf(restored))}`;
	if (now.subject !== restored.subject) return translate("undo.subject");
	return translate(sameJson(now, restored) ? "undo.place" : "undo.details");
}

function tasksOf(change: Change): Task[] {
	const known = byId([...allTasks(change.after), ...allTasks(change.before)]);
	return touchedIds(change).flatMap((id) => known.get(id) ?? []);
}

/** What taking the change back does to each of its tasks, as in `#1 Parse (completed → in progress)`. */
export function effectsOfUndoing(change: Change): string {
	const [now, restored] = [byId(allTasks(change.after)), byId(allTasks(change.before))];
	return nameFirst(
		tasksOf(change),
		5,
		(task) => `${shortName(task)} (${effectOn(now.get(task.id), restored.get(task.id))})`,
	);
}

export function undo({ list, undoable }: Journal): PersonEdit {
	const change = undoable ?? refuseCommand("error.nothingToUndo");
	const { before, by, op } = change;
	// A person knows their own change by its subcommand.
	const tasks = by === "user" ? namesOf(tasksOf(change)) : effectsOfUndoing(change);
	return {
		op: "undo",
		call: { action: "update" },
		list: restore(list, before),
		moved: touchedIds(change),
		said: translate(`did.undo.${by}`, { op, tasks }),
	};
}
