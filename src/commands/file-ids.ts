// Finds a task by the step id that its subject begins with, such as `T008` or `2.1`. A plain number is never read as a
// step id: it is always the task's id in the list.

import type { Task } from "../host.ts";
import { subjectKey } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { withWholeFile } from "../list/views.ts";
import { refuseCommand } from "../settings/user-error.ts";
import { normalize, truncate } from "../text.ts";
import { namesOf } from "../ui/task-text.ts";

/** Letters and digits, or digits with a dot between them, at the start of a subject. */
const OWN_ID = /^[[(`#]*((?:[a-z]+[-_]?\d|\d+\.\d)[a-z\d]*(?:[.-][a-z\d]+)*)[\])`.:]*(?: |$)/;

const ownIdOf = (task: Task): string | undefined => OWN_ID.exec(subjectKey(task))?.[1];

/** The tasks that a file's own id names, or a range such as `T008-T010`. Empty if the word is neither. */
export function tasksWithFileId(word: string, list: List): Task[] {
	const { tasks } = withWholeFile(list);
	const ownIds = tasks.map(ownIdOf);
	const wanted = normalize(word).replace(/^#|[,:]$/g, "");

	function placeOf(id: string): number {
		if (ownIds.indexOf(id) === ownIds.lastIndexOf(id)) return ownIds.indexOf(id);
		const namesakes = tasks.filter((_task, index) => ownIds[index] === id);
		return refuseCommand("error.ambiguousId", { word: truncate(id, 40), tasks: namesOf(namesakes) });
	}

	if (ownIds.includes(wanted)) return [tasks[placeOf(wanted)]];
	// An id may hold a dash itself, as `AUTH-12` does, so a range is split at its middle one.
	const pieces = wanted.split("-");
	const half = pieces.length / 2;
	const [first, last] = [pieces.slice(0, half), pieces.slice(half)].map((end) => placeOf(end.join("-")));
	return first >= 0 && last > first ? tasks.slice(first, last + 1) : [];
}
