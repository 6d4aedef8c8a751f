import type { ExtensionContext, Theme } from "@earendil-works/pi-coding-agent";
import type { Task } from "../host.ts";
import type { StringKey } from "../settings/languages.ts";
import type { Edit } from "../store/entries.ts";
import type { StoreHooks } from "../store/hooks.ts";
import type { Journal } from "../store/journal.ts";
import type { LinesAround } from "../text.ts";

/** A person's change, with the words that confirm it. Commands, the board and dialogs all make these. */
export type PersonEdit = Edit & { said: string };

export type MakeEdit = (journal: Journal) => Promise<PersonEdit> | PersonEdit;

/** What the person's side asks of a feature that extends the list. */
export interface UiHooks extends StoreHooks {
	/** Throws a UserError if the person may not make this edit. */
	refuseEdit?(makeEdit: MakeEdit, ctx: ExtensionContext): Promise<void>;
	boardKeys?: { key: string; label: StringKey; run(ctx: ExtensionContext): Promise<void> }[];
	/** A word for the heading of the overlay and the board. */
	activity?(): string | undefined;
	/** What goes with a task's details. */
	taskLines?(task: Task, journal: Journal): LinesAround | undefined;
	/** For a call's card. A call that has no `details` yet is still running, and takes one line. */
	cardLines?(call: { id: string; details?: Record<string, unknown>; redraw(): void }, theme: Theme): string[];
}
