import { fold } from "../text.ts";
import { applyCall } from "./apply.ts";
import type { Call, Fields } from "./call.ts";
import { phaseOf } from "./marks.ts";
import { allTasks, type List, subjectKey } from "./tasks.ts";

/**
 * Adds the items that the list does not have yet. Each listed task stands for one item with its subject, unless the two
 * are in different phases. An item's `blockedBy` names other items by their `id`, and any other blocker is dropped.
 */
export async function mergeTasks(list: List, items: Fields[]): Promise<{ list: List; call: Call; ids: number[] }> {
	const unmatched = Map.groupBy(allTasks(list), subjectKey);
	const realIds = new Map<number | undefined, number>();
	const fresh: Fields[] = [];
	for (const item of items) {
		const namesakes = unmatched.get(fold(item.subject ?? "")) ?? [];
		const place = namesakes.findIndex((task) => !item.phase || (phaseOf(task) ?? item.phase) === item.phase);
		const [listed] = place < 0 ? [] : namesakes.splice(place, 1);
		if (listed?.status !== "deleted") realIds.set(item.id, listed?.id ?? list.nextId + fresh.length);
		if (!listed) fresh.push(item);
	}
	const tasks = fresh.map(({ id: _label, blockedBy, ...fields }) => {
		const blockers = blockedBy?.flatMap((id) => realIds.get(id) ?? []);
		return blockers?.length ? { ...fields, blockedBy: blockers } : fields;
	});
	const call: Call = { action: "create", tasks };
	return { ...(await applyCall(list, call)), call };
}
