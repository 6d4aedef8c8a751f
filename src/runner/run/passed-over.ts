// Marks that we may read otherwise than the file's author meant, and that would let a run succeed with work undone.

import { labelIn } from "../../checklist/label.ts";
import type { Checklist } from "../../checklist/parse.ts";
import { isMarkedDone, type TaskLine } from "../../checklist/task-line.ts";
import { checklistIn, readEditable } from "../../linked-file/files.ts";
import { linkedFileOf } from "../../linked-file/linked-file.ts";
import { isFinished } from "../../list/marks.ts";
import { Refusal } from "../../list/refusal.ts";
import type { List, SyncedTask } from "../../list/types.ts";
import { refuseCommand, UserError } from "../../settings/user-error.ts";
import { nameFirst } from "../../text.ts";
import { namesOf } from "../../ui/task-text.ts";
import type { Remark } from "../state/outcome.ts";
import { scopeTest } from "../state/scope.ts";
import type { Terms } from "../state/terms.ts";

/** Undefined if there is no linked file, or it cannot be read, which a run reports by other means. */
function checklistOf({ link }: List, cwd: string): Checklist | undefined {
	if (!link) return undefined;
	const file = linkedFileOf(link, cwd);
	try {
		return checklistIn(
			readEditable(file),
			file,
			link.syncedTasks.map(({ subject }) => subject),
		);
	} catch (error) {
		if (error instanceof UserError || error instanceof Refusal) return undefined;
		throw error;
	}
}

const lineNumbers = (lines: number[]): string => nameFirst(lines, 10, String);

export function refuseIfOnlyUnreadSteps(list: List, cwd: string): void {
	const { items = [], unreadSteps = [] } = checklistOf(list, cwd) ?? {};
	if (unreadSteps.length > 0 && items.every(({ status }) => isFinished(status)))
		refuseCommand("run.onlyUnread", { lines: lineNumbers(unreadSteps) });
}

/** The tasks in scope that are finished only by `[-]` or a heading's ✅, and the steps that were not read as tasks. */
export function passedOverRemarks(list: List, { options, owed }: Terms, cwd: string): Remark[] {
	const checklist = checklistOf(list, cwd);
	if (!checklist) return [];
	const { items, lines, unreadSteps } = checklist;
	const isInScope = scopeTest(list, options);
	const boxes = list.link?.syncedTasks ?? [];
	function namesWhere(test: (line: TaskLine, box: SyncedTask) => boolean): string {
		const isMeant = (box: SyncedTask, index: number): boolean =>
			items[index]?.subject === box.subject && isInScope(box.id) && test(lines[items[index].place.line].parts, box);
		return namesOf(boxes.filter(isMeant));
	}
	const remarks: Remark[] = [
		// A task that was dropped during the run has its own line in the report.
		{
			code: "markedDropped",
			name: namesWhere((line, { id, status }) => status === "deleted" && !labelIn(line.title) && !owed.has(id)),
		},
		{ code: "markedDone", name: namesWhere(isMarkedDone) },
		{ code: "unreadSteps", name: lineNumbers(unreadSteps) },
	];
	return remarks.filter(({ name }) => name);
}
