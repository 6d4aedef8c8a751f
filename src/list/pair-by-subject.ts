import { normalize } from "../text.ts";
import type { Task } from "../upstream/schema.ts";
import { phaseOf } from "./marks.ts";

interface Named {
	subject?: string;
	phase?: string;
}

/** Pairs items, in order, with others of the same subject. Two that are in different phases are no pair. */
export function pairBySubject<ChecklistItem extends Named, Other>(
	items: ChecklistItem[],
	others: Other[],
	nameOf: (other: Other) => Named,
): Map<ChecklistItem, Other> {
	const unpaired = Map.groupBy(others, (other) => normalize(nameOf(other).subject ?? ""));
	const pairs = new Map<ChecklistItem, Other>();
	function pairWhere(fits: (left: string | undefined, right: string | undefined) => boolean): void {
		for (const item of items.filter((each) => !pairs.has(each))) {
			const namesakes = unpaired.get(normalize(item.subject ?? "")) ?? [];
			const place = namesakes.findIndex((other) => fits(item.phase, nameOf(other).phase));
			if (place >= 0) pairs.set(item, namesakes.splice(place, 1)[0]);
		}
	}
	pairWhere((left, right) => left === right);
	pairWhere((left, right) => !left || !right);
	return pairs;
}

export const pairWithTasks = <ChecklistItem extends Named>(
	items: ChecklistItem[],
	tasks: Task[],
): Map<ChecklistItem, Task> => pairBySubject(items, tasks, (task) => ({ subject: task.subject, phase: phaseOf(task) }));
