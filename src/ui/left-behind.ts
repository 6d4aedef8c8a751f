// `/tree` takes the list back along with the conversation. Tasks and notes that the person typed since would vanish
// unnoticed, so a notice names them.

import type { Operation } from "../host.ts";
import { findTasks } from "../list/tasks.ts";
import { fileIds } from "../list/views.ts";
import { type StringKey, translate } from "../settings/languages.ts";
import type { Journal } from "../store/journal.ts";
import { namesOf } from "./task-text.ts";

const ADDING: Operation[] = ["add", "import", "carry"];
const NOTING: Operation[] = ["note", "answer", "describe"];

/** Names the person's tasks and notes that the branch `left` had and `now` lacks. A linked file keeps its own. */
export function wordsLeftBehind(left: Journal, now: Journal): string | undefined {
	const shared = new Set(now.changes.map(({ entryId }) => entryId));
	const sinceClear = left.changes.slice(left.changes.findLastIndex(({ restartsIds }) => restartsIds) + 1);
	const undone = new Set(sinceClear.map(({ undid }) => undid));
	const lost = sinceClear.filter(
		(change) => change.by === "user" && !shared.has(change.entryId) && !undone.has(change),
	);
	const ofFile = fileIds(left.list);
	function namesFor(key: StringKey, ops: Operation[]): string[] {
		const ids = lost.flatMap(({ op, ids }) => (ops.includes(op) ? ids : []));
		const tasks = [...findTasks(left.list, ids).values()].filter(
			({ id, status }) => status !== "deleted" && !ofFile.has(id),
		);
		return tasks.length > 0 ? [translate(key, { tasks: namesOf(tasks, 10) })] : [];
	}
	const parts = [...namesFor("notice.leftTasks", ADDING), ...namesFor("notice.leftNotes", NOTING)];
	return parts.length > 0 ? translate("notice.leftBehind", { words: parts.join("; ") }) : undefined;
}
