import type { ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import type { List } from "../list/types.ts";
import { withBacklog } from "../list/views.ts";
import type { Task } from "../upstream/schema.ts";

/** What a call did beside changing the list. It is saved in the result's details, for the call's card and for hosts. */
export interface SideEffects {
	checks?: { command: string; passed: boolean }[];
	commits?: string[];
	setAside?: { stash: string; files: string[]; count: number };
}

/** What one call of the tool lends for as long as it lasts. Only then can a command be run through Pi's `bash`. */
export interface CallContext {
	ctx: ExtensionToolContext;
	callId: string;
	signal?: AbortSignal;
	timeoutSeconds: number;
	/** Filled in as the call goes on. */
	sideEffects: SideEffects;
	/**
	 * Resolves when the other tool calls of the model's message have ended. They may be doing the very work that is to be
	 * checked.
	 */
	otherToolsEnded(): Promise<void>;
	/** The model does not see the reply to a call that a codemode script made. For such a call, this sends a message. */
	tellIfScripted(text: string): void;
	tellPerson(warning: string): void;
}

/** What is added to the reply to a call. */
export interface Remarks {
	lines: string[];
	hasClosingCheckFailed?: boolean;
}

/** What the tool has to ask of a run. */
export interface ActiveRun {
	/** Returns a function that tells whether the model should work on a task of this list. */
	offeredIn(list: List): (id: number) => boolean;
	/** The tasks whose wait only the person may end, and those nested in them. */
	heldIn(list: List): ReadonlySet<number>;
	/** The model completed this task during the run, and it has stayed so. */
	wasCompletedByModel(id: number): boolean;
	/**
	 * A task's description, checks and headings, unless the model has been sent them already. Calling this marks them as
	 * sent.
	 */
	takeTaskDetails(task: Task | undefined): string[];
	/** The whole plan is being sent again. Returns the run's rules, if the model needs those again too. */
	onPlanRestated(): string[];
}

/**
 * The list with only the tasks that the model should work on in `tasks`. That includes a long file's backlog, and
 * excludes whatever a run leaves out.
 */
export function offeredList(list: List, run: Pick<ActiveRun, "offeredIn"> | undefined): List {
	const whole = withBacklog(list);
	if (!run) return whole;
	const isOffered = run.offeredIn(whole);
	const { inside = [], outside = [] } = Object.groupBy(whole.tasks, (task) =>
		isOffered(task.id) ? "inside" : "outside",
	);
	return { ...whole, tasks: inside, unlisted: [...whole.unlisted, ...outside] };
}
