import { headingLineIn } from "../list/headings.ts";
import { checksOf, isOptional } from "../list/marks.ts";
import type { List } from "../list/types.ts";
import { withBacklog } from "../list/views.ts";
import type { ActiveRun } from "../store/active-run.ts";
import type { Task } from "../upstream/schema.ts";
import { sanitizeLines } from "../upstream/text.ts";

/**
 * The list with only the tasks that the model should work on in `tasks`. That includes a long file's backlog, and
 * excludes whatever a run leaves out.
 */
export function offeredList(list: List, run: Pick<ActiveRun, "offeredIn"> | undefined): List {
	const whole = withBacklog(list);
	if (!run) return whole;
	const isOffered = run.offeredIn(whole);
	const { inside = [], outside = [] } = Object.groupBy(whole.tasks, (task) =>
		isOffered(task.id) ? "inside" : "outside",
	);
	return { ...whole, tasks: inside, unlisted: [...whole.unlisted, ...outside] };
}

/** What the model needs to know of a task beside its subject. Empty if there is nothing. */
export function detailsForModel(task: Task | undefined, list: List): string[] {
	if (!task) return [];
	const checks = checksOf(task).map((command) => `check: ${command}`);
	const optional = isOptional(task) ? "optional: do it if you can, else leave it open" : [];
	const heading = headingLineIn(list)(task);
	const details = sanitizeLines(
		[heading ? `heading: ${heading}` : [], optional, task.description ?? [], checks].flat().join("\n"),
	);
	return details ? [`Details of #${task.id}:`, details] : [];
}
