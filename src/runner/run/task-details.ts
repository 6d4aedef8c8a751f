import type { Task } from "../../host.ts";
import { headingLineIn } from "../../list/headings.ts";
import { checksOf, isOptional } from "../../list/marks.ts";
import type { List } from "../../list/types.ts";
import { fileIds, withWholeFile } from "../../list/views.ts";
import { sanitizeLines } from "../../upstream/text.ts";
import type { RunJournal } from "../state/record.ts";

/** A heading that every task has says nothing. The steps that the model adds have none, and do not count. */
function tellingHeading(task: Task, list: List): string | undefined {
	const [headingOf, ofFile] = [headingLineIn(list), fileIds(list)];
	const tasks = withWholeFile(list).tasks.filter((each) => ofFile.has(each.id) || headingOf(each));
	return new Set(tasks.map(headingOf)).size > 1 ? headingOf(task) : undefined;
}

/** What the model needs to know of a task beside its subject. Empty if there is nothing. */
export function detailsForModel(task: Task | undefined, { list, work }: RunJournal, hasHeading = true): string[] {
	if (!task) return [];
	const checks = checksOf(task).map((command) => `check: ${command}`);
	const optional = isOptional(task) ? "optional: do it if you can, else leave it open" : [];
	const stashes = (work.stashes.get(task.id) ?? []).map((name) => `earlier work on it: git stash apply ${name}`);
	const heading = hasHeading && tellingHeading(task, list);
	const details = sanitizeLines(
		[heading ? `heading: ${heading}` : [], optional, task.description ?? [], checks, stashes].flat().join("\n"),
	);
	return details ? [`Details of #${task.id}:`, details] : [];
}
