// Where a larger feature joins the list. There is one such feature, `runner/`, and the list works without it.

import type { ExtensionContext, ExtensionToolContext, Theme } from "@earendil-works/pi-coding-agent";
import type { CheckProtection } from "./checklist/link/pull.ts";
import type { Subcommand } from "./commands/subcommands.ts";
import type { Answer, SideEffects, Task, TaskWork } from "./host.ts";
import type { NamedFile } from "./linked-file/files.ts";
import type { Refusal } from "./list/refusal.ts";
import type { List } from "./list/types.ts";
import type { AppliedToolCall } from "./model/apply-call.ts";
import type { StringKey } from "./settings/languages.ts";
import type { Journal } from "./store/journal.ts";
import type { Saved } from "./store/save-change.ts";
import type { MakeEdit } from "./ui/edits.ts";

export interface ListExtension {
	/** 1. Reading. Called before each request and command. The journal's `history` has all there is to read, however late. */
	catchUp?(ctx: ExtensionContext): Promise<void>;

	/** 2. Changing. Saves a call by the model or an extension, or refuses it. */
	aroundCall?(call: PendingCall): Promise<CallEnd>;
	/** Throws a UserError if the person may not make this edit. */
	refuseEdit?(makeEdit: MakeEdit, ctx: ExtensionContext): Promise<void>;

	/** 3. Which tasks the model is to work on. Undefined leaves that to the list. */
	offer?(list: List): Offer | undefined;

	/** 4. Reads the linked file, in its turn. Undefined leaves that to the list. */
	openFile?(file: NamedFile, ctx: ExtensionContext): Promise<OpenedFile | undefined>;

	/** 5. What a person can do and see. */
	subcommands?: Record<string, Subcommand>;
	/** Called before any subcommand, which it may refuse with a UserError. */
	beforeSubcommand?(name: string, input: string, ctx: ExtensionContext): Promise<void>;
	boardKeys?: { key: string; label: StringKey; run(ctx: ExtensionContext): Promise<void> }[];
	lines?: ExtraLines;

	/** 6. What a host can read. */
	answerFields?(journal: Journal): { run: Answer["run"]; workOn(task: Task): TaskWork } | undefined;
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

export interface Offer {
	offered: ReadonlySet<number>;
	/** The tasks whose wait only the person may end, and those nested in them. */
	held: ReadonlySet<number>;
	/** The completed tasks that the model may make wait after all. */
	reopenable: ReadonlySet<number>;
}

export interface OpenedFile {
	text: string;
	write(text: string): void;
	/** Given if the file's edits may be the model's. */
	protection?: CheckProtection;
}

export interface LinesAround {
	above: string[];
	below: string[];
}

export interface ExtraLines {
	/** A word for the heading of the overlay and the board. */
	heading(): string | undefined;
	/** For a task's details, and for the plan when the model is sent that again. */
	task(task: Task, journal: Journal): LinesAround | undefined;
	plan(): LinesAround | undefined;
	/** For a call's card. A call that has no `details` yet is still running, and takes one line. */
	card(call: { id: string; details?: Record<string, unknown>; redraw(): void }, theme: Theme): string[];
}
