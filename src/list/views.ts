import type { Task } from "../host.ts";
import { byId, isOpen } from "./tasks.ts";
import type { List, SyncedTask } from "./types.ts";

export const fileIds = ({ link }: Pick<List, "link">): Set<number> => new Set(link?.syncedTasks.map(({ id }) => id));

/** The list with every open task in `tasks`, a long file's backlog included. It is what there is to work on. */
export const withBacklog = (list: List): List => withFileTasks(list, isOpen);

/** The list with every task of the linked file in `tasks`, finished ones too. It is what a person expects to see. */
export const withWholeFile = (list: List): List => withFileTasks(list, () => true);

/**
 * Moves the file's wanted tasks from `unlisted` to `tasks`, each after the listed tasks that precede it in the file.
 */
function withFileTasks(list: List, isWanted: (task: Task) => boolean): List {
	const { link, tasks, unlisted } = list;
	if (!link || unlisted.length === 0) return list;
	const joining = byId(unlisted.filter(isWanted));
	if (joining.size === 0) return list;
	const places = new Map(tasks.map(({ id }, index) => [id, index]));
	const ids = fileIds(list);
	const firstOfFile = tasks.findIndex(({ id }) => ids.has(id));
	const ahead: Task[][] = Array.from({ length: tasks.length + 1 }, () => []);
	let place = firstOfFile < 0 ? tasks.length : firstOfFile;
	for (const { id } of link.syncedTasks) {
		const task = joining.get(id);
		if (task) ahead[place].push(task);
		else place = Math.max(place, (places.get(id) ?? -1) + 1);
	}
	return {
		...list,
		tasks: ahead.flatMap((entering, index) => entering.concat(tasks[index] ?? [])),
		unlisted: unlisted.filter(({ id }) => !(joining.has(id) && ids.has(id))),
	};
}

/** What the linked file last said of each of its tasks. */
export const boxesById = ({ link }: List): Map<number, SyncedTask> =>
	new Map(link?.syncedTasks.map((box) => [box.id, box]));
