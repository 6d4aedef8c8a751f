import type { Task } from "../host.ts";
import { normalize } from "../text.ts";
import { phaseOf } from "./marks.ts";

interface Named {
	subject?: string;
	phase?: string;
}

/**
 * Pairs each item with the first free entry of `others` that has the same subject. Two that are in different phases are
 * never paired.
 */
export function pairBySubject<Item extends Named, Other>(
	items: Item[],
	others: Other[],
	nameOf: (other: Other) => Named,
): Map<Item, Other> {
	const unpaired = Map.groupBy(others, (other) => normalize(nameOf(other).subject ?? ""));
	const pairs = new Map<Item, Other>();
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

export const pairWithTasks = <Item extends Named>(items: Item[], tasks: Task[]): Map<Item, Task> =>
	pairBySubject(items, tasks, (task) => ({ subject: task.subject, phase: phaseOf(task) }));
