// How a run ended, as data. Hosts read it from the run's last entry, and the report is drawn from it.
import { reasonOf } from "../../list/marks.ts";
import { allTasks, byId, isActive } from "../../list/tasks.ts";
import { checksGuarding } from "../state/terms.ts";
import { emptyWork } from "../state/work.ts";
import type { Ending, RunEnd, RunState } from "./state.ts";
import type { JudgedTask, Outcome, Verdict } from "./verdict.ts";

export interface TaskOutcome {
	id: number;
	subject: string;
	state: Outcome;
	/** Why it waits, or was dropped. */
	reason?: string;
	/** It is done, and has passed a check. */
	checked?: true;
	/** It is open, and this run never worked on it. */
	untried?: true;
	commit?: string;
	filesChanged?: number;
	/** The newest, if it has several. */
	stash?: string;
}

export interface RunOutcome {
	exitCode: number;
	reason: RunEnd;
	tasks: TaskOutcome[];
}

const EXIT = { success: 0, error: 1, unfinished: 2 };
/** The endings for which no task is to blame. */
export const ERRORS: Ending["why"][] = ["error", "overflow", "notRun", "gitFailed", "checkFailsAnyway", "fault"];
/** These are no success whatever the verdict. A failed request may only have been for the model's last words. */
const UNPROVEN: Ending["why"][] = ["notRun", "gitFailed", "checkFailsAnyway", "fault", "handedOver", "off"];

/** Those with a commit come first, in the order of their commits. */
export function taskOutcomes(state: RunState, verdict: Verdict): TaskOutcome[] {
	const { list, work, checked } = state.store.journal;
	const listed = byId(allTasks(list));
	const places = new Map([...work.commits.keys()].map((id, place) => [id, place]));

	function outcomeOf({ task, outcome }: JudgedTask): TaskOutcome {
		const { id, subject } = task;
		const hasPassedClosingCheck = verdict.isSuccess && checksGuarding(task, state.terms()).length > 0;
		// After a clear, a lost task's id may be another task's.
		const { commits, stashes } = (listed.get(id) ?? task) === task ? work : emptyWork();
		return {
			id,
			subject,
			state: outcome,
			reason: reasonOf(task) || undefined,
			checked: (outcome === "done" && (checked.has(id) || hasPassedClosingCheck)) || undefined,
			untried: (outcome === "open" && !isActive(task) && !state.tried.has(id)) || undefined,
			commit: commits.get(id)?.hash,
			filesChanged: commits.get(id)?.filesChanged,
			stash: stashes.get(id)?.at(-1),
		};
	}

	const placeOf = ({ id }: TaskOutcome): number => places.get(id) ?? places.size;
	return verdict.tasks.map(outcomeOf).sort((left, right) => placeOf(left) - placeOf(right));
}

function whatClosingLacks({ commits }: RunState, { dueChecks, uncommitted, hasLooseEnds }: Verdict): RunEnd {
	// Files that change after the closing commit also outdate the checks, but they are the cause.
	if (dueChecks.size > 0 && !commits?.hasClosingCommit()) return "unchecked";
	if (uncommitted.length > 0) return "uncommitted";
	return hasLooseEnds ? "looseEnds" : "unchecked";
}

function reasonFor(state: RunState, { why }: Ending, verdict: Verdict): RunEnd {
	if (verdict.isSuccess && !UNPROVEN.includes(why)) return "done";
	// The file may have changed since the reason to end was found, so only this verdict can make it "done".
	if (why === "done") return "incomplete";
	if (why === "unchecked") return whatClosingLacks(state, verdict);
	if (why === "overflow") return "error";
	return why === "handedOver" ? "prompt" : why;
}

export function outcomeOfRun(state: RunState, ending: Ending, verdict: Verdict): RunOutcome {
	const reason = reasonFor(state, ending, verdict);
	const failureCode = ERRORS.includes(reason) ? EXIT.error : EXIT.unfinished;
	return { exitCode: reason === "done" ? EXIT.success : failureCode, reason, tasks: taskOutcomes(state, verdict) };
}
