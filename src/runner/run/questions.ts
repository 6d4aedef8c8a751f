import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { newBox } from "../../checklist/link/insert.ts";
import type { Task } from "../../host.ts";
import { isWaiting } from "../../list/marks.ts";
import type { Link, List } from "../../list/types.ts";
import { fileIds } from "../../list/views.ts";
import { creatorOf } from "../../store/changes.ts";
import { saveChange } from "../../store/save-change.ts";
import { scopeTest } from "../state/scope.ts";
import type { RunStore } from "../state/store.ts";

/**
 * Gives a box in the linked file to each task that the model created and that waits. Its question would otherwise exist
 * only in this session.
 */
export async function writeQuestionsToFile(store: RunStore, ctx: ExtensionContext): Promise<void> {
	await saveChange(store, ctx, "run", ({ list, changes }) => {
		const { terms } = store.journal;
		const [boxed, isInScope] = [fileIds(list), scopeTest(list, terms?.options ?? {})];
		const questions = list.tasks.filter(
			(task) => isWaiting(task) && !boxed.has(task.id) && isInScope(task.id) && creatorOf(task.id, changes) === "model",
		);
		const withBoxes = list.link && questions.length > 0 ? withBoxesAtEnd(list, list.link, questions) : list;
		return { op: "sync", call: { action: "update" }, list: withBoxes };
	});
}

/** Marks tasks of the list as belonging at the file's end. */
const withBoxesAtEnd = (list: List, link: Link, tasks: Task[]): List => ({
	...list,
	link: { ...link, syncedTasks: [...link.syncedTasks, ...tasks.map((task) => newBox(task, 0))] },
});
