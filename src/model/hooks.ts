import type { ExtensionContext, ExtensionToolContext } from "@earendil-works/pi-coding-agent";
import type { SideEffects, Task } from "../host.ts";
import type { Applied } from "../list/apply.ts";
import type { Refusal } from "../list/refusal.ts";
import type { List } from "../list/types.ts";
import type { Edit } from "../store/entries.ts";
import type { StoreHooks } from "../store/hooks.ts";
import type { Journal } from "../store/journal.ts";
import type { Saved } from "../store/save-change.ts";
import type { LinesAround } from "../text.ts";

/** What the model's side asks of a feature that extends the list. */
export interface ModelHooks extends StoreHooks {
	/** Saves a call by the model or an extension, or refuses it. */
	aroundCall?(call: PendingCall): Promise<CallEnd>;
	/** Whether a completed task has been committed, or is still under the terms of the run that completed it. */
	claimOn?(task: Task): "committed" | "underTerms" | undefined;
	/** What goes with the plan when the model is sent that again. */
	planLines?(): LinesAround | undefined;
}

export interface AppliedToolCall extends Edit, Applied {
	before: List;
	completed: Task[];
	/** Why `next` was not started. */
	skippedNext?: string;
	/** Sentences for the reply, about anything that the call asked for and did not get. */
	remarks: string[];
}

export interface PendingCall {
	ctx: ExtensionContext;
	/** Undefined for another extension's call. */
	byModel?: { callId: string; ctx: ExtensionToolContext; signal?: AbortSignal };
	/** Applies the call and saves nothing, so it can be repeated. It throws a Refusal. */
	makeEdit(journal: Journal): Promise<AppliedToolCall>;
	/** What the list does with the call by itself. */
	save(): Promise<CallEnd>;
}

export interface CallEnd {
	result: Saved<AppliedToolCall> | Refusal | { error: string; taskId?: number };
	/** For the reply: what follows its first line, and what follows the rest. */
	confirmations?: string[];
	remarks?: string[];
	/** The list has changed again since, and the remarks say what the model is to do next. */
	isOvertaken?: boolean;
	/** Further fields of the result's `details`. */
	details?: SideEffects;
}
