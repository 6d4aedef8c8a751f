import type { Marks, State, Task } from "../host.ts";
import type { TaskState } from "../upstream/schema.ts";

/**
 * A session's tasks. `tasks` holds the "listed" ones, which every entry saves and hosts draw. `views.ts` combines them
 * with the unlisted ones.
 */
export interface List extends TaskState {
	/**
	 * The tasks that are saved only when they change, to keep the session file small. The finished ones are the archive,
	 * and the open ones are the backlog of a long linked file.
	 */
	unlisted: Task[];
	link?: Link;
}

export interface StateAndReason {
	status: State;
	reason?: string;
}

/** What a checklist says of one task. */
export interface TaskContent extends StateAndReason, Marks {
	subject: string;
	description?: string;
}

/**
 * What the linked file said of a task when it was last read. Comparing with this shows what the file has changed since,
 * and what the list has.
 */
export interface SyncedTask extends TaskContent {
	id: number;
	/** The headings above it, outermost first, if there are several. */
	headings?: string[];
	/** How the box was spelt before we changed it, if that was unusual. */
	formerBox?: string;
	/** The model changed or removed a check line, which the task has kept and the file has yet to get back. */
	hasIgnoredChecks?: true;
}

export interface Link {
	/** Relative to the session's folder, if it lies in it. */
	path: string;
	/** In the file's order. */
	syncedTasks: SyncedTask[];
}
