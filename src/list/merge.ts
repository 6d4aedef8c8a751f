import { type Applied, applyCall } from "./apply.ts";
import type { Call, TaskFields } from "./call.ts";
import { pairWithTasks } from "./pair-by-subject.ts";
import { allTasks } from "./tasks.ts";
import type { List } from "./types.ts";

export interface Merged extends Applied {
	call: Call;
	/** For each item's `id`, that of the task which now stands for it. */
	realIds: Map<number | undefined, number>;
}

/**
 * Adds the items that the list does not have yet. An existing task matches at most one item: one with the same subject,
 * unless the two are in different phases. An item's `blockedBy` names other items by their `id`, and any other blocker
 * is dropped.
 */
export async function mergeTasks(list: List, items: TaskFields[]): Promise<Merged> {
	const listed = pairWithTasks(items, allTasks(list));
	const realIds = new Map<number | undefined, number>();
	const fresh: TaskFields[] = [];
	for (const item of items) {
		const task = listed.get(item);
		if ((task ?? item).status !== "deleted") realIds.set(item.id, task?.id ?? list.nextId + fresh.length);
		if (!task) fresh.push(item);
	}
	const tasks = fresh.map(({ id: _label, blockedBy, ...fields }) => {
		const blockers = blockedBy?.flatMap((id) => realIds.get(id) ?? []);
		return blockers?.length ? { ...fields, blockedBy: blockers } : fields;
	});
	const call: Call = { action: "create", tasks };
	return { ...(await applyCall(list, call)), call, realIds };
}
