// The description of a linked file's task has two parts: the text under its box, and then what the model or the board
// has added in this session. The link remembers the first part, so the two can always be separated.

import type { Task } from "../../host.ts";
import { changedIds, findTasks } from "../../list/tasks.ts";
import type { List, TaskContent } from "../../list/types.ts";
import { boxesById } from "../../list/views.ts";

/** What a description adds to the text under its task's box. */
export function sessionText({ description = "" }: Partial<Task>, box: Partial<TaskContent> | undefined): string {
	const fileText = box?.description;
	return fileText && `${description}\n`.startsWith(`${fileText}\n`)
		? description.slice(fileText.length + 1)
		: description;
}

export function withDescription(task: Task, box: Partial<TaskContent>, addedText: string): Task {
	const description = [box.description, addedText].filter(Boolean).join("\n");
	if (description === (task.description ?? "")) return task;
	const { description: _old, ...undescribed } = task;
	return description ? { ...undescribed, description } : undescribed;
}

/**
 * After an edit, puts the file's text back at the start of each changed description. A note is left out, since it is
 * about to be written to the file and read from there.
 */
export function withFileText(before: List, after: List, notedId: number | undefined): List {
	const old = findTasks(before, changedIds(before, after));
	const boxes = boxesById(before);
	function described(task: Task): Task {
		const [was, box] = [old.get(task.id), boxes.get(task.id)];
		if (!was || !box || was.description === task.description) return task;
		return withDescription(task, box, sessionText(task.id === notedId ? was : task, box));
	}
	return { ...after, tasks: after.tasks.map(described) };
}
