import { isWaiting } from "../../list/marks.ts";
import { findTasks, idsOf, isWorkable } from "../../list/tasks.ts";
import type { Change } from "../../store/changes.ts";
import type { Task } from "../../upstream/schema.ts";
import type { RunStore } from "../state/store.ts";
import type { CommandResult } from "./bash.ts";

export interface Failure extends CommandResult {
	command: string;
	/** The tasks that needed it to pass. */
	ids: number[];
	/** What else the model can do about it. */
	advice?: string;
}

/** Remembers the checks that have failed in a run, for its report and to tell which task is to blame. */
export interface FailureLog {
	/** Records the result of a check, whether it passed or failed. */
	onResult(failureOrPass: Failure): void;
	/** The last failure of a task, unless that command has passed for it since. */
	lastOf(id: number): Failure | undefined;
	/** The `--check` that has failed so often that the run made this task wait. */
	runCheckThatParked(id: number): string | undefined;
	/** The last failure of the closing check that was no task's own. */
	lastOfClosing(): Failure | undefined;
	/** The first task that was made to wait with a `--check` failing, unless that check has passed since. */
	firstToBreakCheck(): { task: Task; command: string } | undefined;
	clear(): void;
}

export function createFailureLog(store: RunStore): FailureLog {
	const lastFailures = new Map<number, Failure>();
	const parkedByCheck = new Set<number>();
	let lastOfClosing: Failure | undefined;
	let firstToBreakCheck: { task: Task; command: string } | undefined;

	function failingRunCheck(id: number): string | undefined {
		const command = lastFailures.get(id)?.command;
		return store.journal.terms?.options.checks.find((check) => check === command);
	}

	store.subscribe((change) => {
		if (lastFailures.size === 0) return;
		// Only a failed check makes a task wait during a call.
		const isByCheck = change.op === "park" && change.callId !== undefined;
		for (const task of madeToWait(change)) {
			if (isByCheck) parkedByCheck.add(task.id);
			else parkedByCheck.delete(task.id);
			const command = failingRunCheck(task.id);
			if (command) firstToBreakCheck ??= { task, command };
		}
	});

	return {
		onResult(result) {
			if (result.status === "failed" && result.ids.length === 0) lastOfClosing = result;
			if (result.status === "passed" && result.command === firstToBreakCheck?.command) firstToBreakCheck = undefined;
			for (const id of result.ids) {
				if (result.status === "failed") lastFailures.set(id, result);
				else if (lastFailures.get(id)?.command === result.command) lastFailures.delete(id);
			}
		},
		lastOfClosing: () => lastOfClosing,
		firstToBreakCheck: () => firstToBreakCheck,
		lastOf: (id) => lastFailures.get(id),
		runCheckThatParked: (id) => (parkedByCheck.has(id) ? failingRunCheck(id) : undefined),
		clear() {
			lastFailures.clear();
			parkedByCheck.clear();
			lastOfClosing = undefined;
			firstToBreakCheck = undefined;
		},
	};
}

/** The tasks that were open and not waiting before a change, and are waiting after it. They are given as they were. */
function madeToWait({ ids, before, after }: Change): Task[] {
	const waiting = idsOf([...findTasks(after, ids).values()].filter(isWaiting));
	return waiting.length > 0 ? [...findTasks(before, waiting).values()].filter(isWorkable) : [];
}
