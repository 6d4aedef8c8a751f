import type { Task } from "../../host.ts";
import { sameJson } from "../../json.ts";
import { isWaiting } from "../../list/marks.ts";
import { byId, dropTasks, idsOf, isActive, isOpen } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";
import { fileIds, withBacklog, withWholeFile } from "../../list/views.ts";

const OPEN_IN_LIST = 50;
/** A file of up to this many tasks stays in the list whole, so that hosts which draw the list show all of it. */
const SHORT_FILE = 70;
/** Applies even with `keepFinished: "all"`, because the list has a limit on its size. */
const MAX_FINISHED = 500;

/**
 * Every change saves all of `tasks`, which would be costly for a long linked file. So only the file's next open tasks
 * and its newest finished ones stay there. The rest move to `unlisted`, where a task is saved only when it changes.
 */
export function unlistSurplus(before: List, edited: List, keepFinished: number, placed: number[] = []): List {
	if (!edited.link) return edited;
	if (edited.link.syncedTasks.length <= SHORT_FILE) return withWholeFile(edited);
	const list = withBacklog(edited);
	if (placed.length === 0) return withoutSurplus(before, list, keepFinished, new Set());
	// The backlog follows the file's order, so a task that was put elsewhere needs its neighbour listed too.
	const [order, isPlaced] = [idsOf(list.tasks), new Set(placed)];
	const beside = order.filter((id, index) => isPlaced.has(id) || isPlaced.has(order[index - 1]));
	const shortest = withoutSurplus(before, list, keepFinished, new Set(beside));
	const openIds = ({ tasks }: List): number[] => idsOf(tasks.filter(isOpen));
	if (beside.length === 0 || sameJson(openIds(withBacklog(shortest)), openIds(list))) return shortest;
	// One that was moved down needs all that is now ahead of it.
	return withoutSurplus(
		before,
		list,
		keepFinished,
		new Set(order.slice(0, order.indexOf(beside[beside.length - 1]) + 1)),
	);
}

function withoutSurplus(before: List, list: List, keepFinished: number, kept: Set<number>): List {
	const [ids, listed] = [fileIds(list), byId(before.tasks)];
	const { open = [], finished = [] } = Object.groupBy(
		list.tasks.filter(({ id }) => ids.has(id)),
		(task) => (isOpen(task) ? "open" : "finished"),
	);

	const leaving = new Set<Task>();
	let room = OPEN_IN_LIST;
	for (const task of open) {
		if (room <= 0 && !listed.has(task.id) && !isActive(task) && !kept.has(task.id)) leaving.add(task);
		else if (!isWaiting(task)) room--;
	}
	const { old = [], fresh = [] } = Object.groupBy(finished, (task) => (listed.get(task.id) === task ? "old" : "fresh"));
	const surplus = Math.max(0, finished.length - Math.min(keepFinished, MAX_FINISHED));
	for (const task of [...old, ...fresh].slice(0, surplus)) leaving.add(task);
	return { ...list, tasks: list.tasks.filter((task) => !leaving.has(task)), unlisted: [...list.unlisted, ...leaving] };
}

/** The list without its link. A long file's backlog is removed too, since those tasks are still in the file. */
export function unlinked(list: List): List {
	const backlog = new Set(list.unlisted.filter(isOpen));
	return { ...dropTasks(list, (task) => backlog.has(task)), link: undefined };
}
