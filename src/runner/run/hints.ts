// A hint is a prompt that the person sends during a run. What the model does next may be for them, and not for a task.
import { findTask, isWorkable } from "../../list/tasks.ts";
import type { RunState } from "./state.ts";

export interface Hints {
	onAccepted(): void;
	/** The model has been given a prompt, which may have waited in Pi's queue. */
	onDelivered(): void;
	/** The model has been sent the run's first message, so any answer that it was giving is over. */
	onRunBegun(): void;
	/** For `/todos run` after a hint. False if there has been none since the last time. */
	goOn(): boolean;
	/** The run is to end when the model next stops. */
	endsAtNextStop(): boolean;
	mayBeWorkingForPerson(): boolean;
	mayHaveLeftFiles(): boolean;
}

/** A run that starts while the model `isAnswering` counts as having had a hint, until its first message. */
export function followHints({ store, currentTask }: RunState, isAnswering: boolean): Hints {
	let isInEarlierAnswer = isAnswering;
	let hasHadHint = false;
	let endsAtNextStop = false;
	/** The task that was in hand when the person last spoke. */
	let hintedId: number | undefined;
	return {
		onAccepted() {
			hasHadHint = true;
			endsAtNextStop = true;
		},
		onDelivered() {
			if (hasHadHint) hintedId = currentTask()?.id;
		},
		onRunBegun() {
			isInEarlierAnswer = false;
		},
		goOn() {
			if (!endsAtNextStop) return false;
			endsAtNextStop = false;
			hintedId = currentTask()?.id;
			return true;
		},
		endsAtNextStop: () => endsAtNextStop,
		mayBeWorkingForPerson() {
			const hinted = findTask(store.journal.list, hintedId);
			return isInEarlierAnswer || endsAtNextStop || (hinted !== undefined && isWorkable(hinted));
		},
		mayHaveLeftFiles: () => isInEarlierAnswer || hasHadHint,
	};
}
