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
	/** The task belongs in the file, and has yet to be written there. */
	isUnwritten?: true;
	/** The file changed or removed a check while the model was at work, and the task has kept its own. */
	hasIgnoredChecks?: true;
	/** The person's notes and answers that have yet to be written under the box, or to be taken out again. */
	dueNotes?: DueNote[];
	/** The person has changed the task's checks, and the box's check lines have yet to follow. */
	areChecksDue?: true;
}

export interface DueNote {
	text: string;
	isUndone: boolean;
}

export interface Link {
	/** Relative to the session's folder, if it lies in it. */
	path: string;
	/** In the file's order. */
	syncedTasks: SyncedTask[];
}
