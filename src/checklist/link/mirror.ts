import { sameJson } from "../../json.ts";
import { contentOfTask, idsOf } from "../../list/tasks.ts";
import type { List, TaskContent } from "../../list/types.ts";
import { withWholeFile } from "../../list/views.ts";

const comparable = ({ subject, status, reason, description, checks, phase }: TaskContent): unknown[] => [
	subject,
	status,
	reason,
	description,
	checks,
	phase,
];

/** Whether linking the file anew would give the same tasks in the same order, so that the list adds nothing to it. */
export function onlyMirrorsFile(list: List): boolean {
	const { tasks, unlisted } = withWholeFile(list);
	const boxes = list.link?.syncedTasks ?? [];
	if (
		unlisted.length > 0 ||
		!sameJson(
			idsOf(tasks),
			boxes.map(({ id }) => id),
		)
	)
		return false;
	return tasks.every(
		(task, index) => !task.owner && sameJson(comparable(contentOfTask(task)), comparable(boxes[index])),
	);
}
