import { headingLineIn } from "../list/headings.ts";
import { checksOf, isOptional } from "../list/marks.ts";
import type { Journal } from "../store/journal.ts";
import type { Task } from "../upstream/schema.ts";
import { sanitizeLines } from "../upstream/text.ts";

/** What the model needs to know of a task beside its subject. Empty if there is nothing. */
export function detailsForModel(task: Task | undefined, { list, work }: Journal): string[] {
	if (!task) return [];
	const checks = checksOf(task).map((command) => `check: ${command}`);
	const optional = isOptional(task) ? "optional: do it if you can, else leave it open" : [];
	const stashes = (work.stashes.get(task.id) ?? []).map((name) => `earlier work on it: git stash apply ${name}`);
	const heading = headingLineIn(list)(task);
	const details = sanitizeLines(
		[heading ? `heading: ${heading}` : [], optional, task.description ?? [], checks, stashes].flat().join("\n"),
	);
	return details ? [`Details of #${task.id}:`, details] : [];
}
