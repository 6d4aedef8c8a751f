import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { sameJson } from "../json.ts";
import type { TaskDetails, TaskState } from "../upstream/schema.ts";
import { emptyList, replay, STATE_ENTRY } from "./history.ts";

export interface StateEntry extends TaskDetails {
	/** Present on a person's change: the ids that it touched. */
	edited?: number[];
	undo?: true;
}

export interface ListStore {
	/** The list as last read or saved, for renderers, which get no ctx. */
	readonly list: TaskState;
	read(ctx: ExtensionContext): TaskState;
	/** Runs `work` after all earlier work. `save` writes an entry only if the list differs. */
	transact<T>(
		ctx: ExtensionContext,
		work: (list: TaskState, save: (entry: StateEntry) => void) => Promise<T>,
	): Promise<T>;
}

/** The branch is the only record of a session's list, so what is live cannot differ from what a restart finds. */
export function createListStore(pi: ExtensionAPI): ListStore {
	let list = emptyList();
	let queue: Promise<unknown> = Promise.resolve();

	function read(ctx: ExtensionContext): TaskState {
		list = replay(ctx.sessionManager.getBranch());
		return list;
	}

	function save(entry: StateEntry): void {
		const saved = { tasks: entry.tasks, nextId: entry.nextId };
		if (sameJson(list, saved)) return;
		pi.appendEntry(STATE_ENTRY, entry);
		list = saved;
	}

	return {
		get list() {
			return list;
		},
		read,
		transact(ctx, work) {
			const result = queue.then(() => work(read(ctx), save));
			queue = result.catch(() => {});
			return result;
		},
	};
}
