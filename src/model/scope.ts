import { unfolded } from "../list/link/link.ts";
import { checksOf } from "../list/marks.ts";
import { currentTask, isOpen, type List } from "../list/tasks.ts";
import type { Running } from "../store/store.ts";
import type { Task } from "../upstream/schema.ts";
import { sanitizeLines } from "../upstream/text.ts";

/** The list as far as the model should work on it: with a linked file's backlog, and without what a run leaves out. */
export function inScope(list: List, run: Running | undefined): List {
	const whole = unfolded(list, isOpen);
	if (!run) return whole;
	const { inside = [], outside = [] } = Object.groupBy(whole.tasks, (task) =>
		run.isInScope(task) ? "inside" : "outside",
	);
	return { ...whole, tasks: inside, archive: [...whole.archive, ...outside] };
}

/** In a run, the description and the checks of the task that work is on, unless the model has had them. */
export function introduceCurrent(list: List, run: Running | undefined, started?: Task): string[] {
	const task = run && (started ?? currentTask(list));
	if (!task) return [];
	const checks = checksOf(task).map((command) => `check: ${command}`);
	const details = sanitizeLines([task.description ?? [], checks].flat().join("\n"));
	if (!details || run.introduced.get(task.id) === details) return [];
	run.introduced.set(task.id, details);
	return [`Details of #${task.id}:`, details];
}
