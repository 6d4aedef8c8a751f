import type { Task } from "../../host.ts";
import { findTask, isWorkable } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";

/** A hint is a prompt that the person sends during a run. What the model does next may be for them, and not for a task. */
export class Hints {
	/** The run is to end when the model next stops. */
	endsAtNextStop = false;
	/** The run started while the model was answering a prompt, and has yet to send its first message. */
	isInEarlierAnswer = false;
	/** The run goes on from a pause with the person's prompt, which the model has yet to receive. That does not end it. */
	isCorrectionDue = false;
	/** The person has typed a prompt, which Pi may yet turn down or another extension take. */
	isPromptTyped = false;
	private isHintQueued = false;
	private hasReceivedHint = false;
	/** The task that was current when the person last spoke. */
	private hintedId: number | undefined;

	onAccepted(): void {
		this.isPromptTyped = false;
		this.isHintQueued = true;
		this.endsAtNextStop = true;
	}

	/** The model has been given a prompt, which may have waited in Pi's queue. */
	onDelivered(currentTask: Task | undefined): void {
		if (this.isHintQueued || this.isCorrectionDue) this.hintedId = currentTask?.id;
		this.hasReceivedHint ||= this.isHintQueued;
		this.isCorrectionDue = false;
	}

	/** For `/todos run` after a hint. False if there has been none since the last time. */
	goOn(currentTask: Task | undefined): boolean {
		if (!this.endsAtNextStop) return false;
		this.endsAtNextStop = false;
		this.hintedId = currentTask?.id;
		return true;
	}

	mayBeWorkingForPerson(list: List): boolean {
		const hinted = findTask(list, this.hintedId);
		return this.isInEarlierAnswer || this.endsAtNextStop || (hinted !== undefined && isWorkable(hinted));
	}

	mayHaveLeftFiles(): boolean {
		return this.isInEarlierAnswer || this.hasReceivedHint;
	}
}
