import type { State, Task } from "../host.ts";
import type { LimitName } from "./limits.ts";

export type RefusalReason =
	/** `message` is upstream's, and `id` the task that the call was about. "rule" is any other of upstream's rules. */
	| { code: "noTask" | "noSubject" | "rule"; message: string; id?: number }
	/** A completed or deleted task cannot go to that state. */
	| { code: "closed"; id: number; from: State; to: State }
	| { code: "limit"; limit: LimitName }
	/** Others have kept a checklist file to themselves, or kept changing it, for as long as we wait. */
	| { code: "fileBusy"; source: string }
	/** The linked file cannot take a change. `tasks` are as the change would have left them. */
	| { code: "file"; source: string; cause: Error; tasks: Task[] }
	| { code: "blankSubject" }
	| { code: "badPlace"; id: number }
	| { code: "nextIsChanged" }
	| { code: "needlessReason"; id: number }
	/**
	 * A call of the tool that is malformed or cannot be applied as meant. No person makes such a call, so the advice is
	 * in English.
	 */
	| { code: "unreadable"; advice: string };

/**
 * Thrown when a rule of the list turns a request down. `model/refusals.ts` words it for the model, and `explain.ts`
 * for a person.
 */
export class Refusal extends Error {
	readonly reason: RefusalReason;
	/** In a batch, which item is at fault, counted from 1. */
	item?: number;
	/** In a checklist, the line of the task that is over a limit, counted from 1. */
	line?: number;

	constructor(reason: RefusalReason) {
		super(reason.code);
		this.reason = reason;
	}
}

export function refuse(reason: RefusalReason): never {
	throw new Refusal(reason);
}

export function refuseItem(error: unknown, index: number): never {
	if (error instanceof Refusal) error.item = index + 1;
	throw error;
}

/** For `catch`: makes a Refusal the result, and lets any other error pass. */
export function keepRefusal(error: unknown): Refusal {
	if (error instanceof Refusal) return error;
	throw error;
}

export const isFileBusy = (error: unknown): error is Refusal =>
	error instanceof Refusal && error.reason.code === "fileBusy";
