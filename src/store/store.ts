// `store/` saves one session's list, and reads it back. Every change is an entry in Pi's session file, and the current
// state is derived from those entries (`journal.ts`). Start here for the store itself, and then read `save-change.ts`,
// through which every change passes.

import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { StateEntry } from "../host.ts";
import type { Link, List } from "../list/types.ts";
import { createQueue } from "../queue.ts";
import type { Change } from "./changes.ts";
import { type Edit, STATE_ENTRY } from "./entries.ts";
import type { StoreHooks } from "./hooks.ts";
import { emptyJournal, type Journal, record } from "./journal.ts";

/** Called after each saved change. For a person's change, `said` is the confirmation to show them. */
export type Subscriber = (change: Change, ctx: ExtensionContext, said?: string) => void;

/** The linked file, during one turn on it. Its own edits have been saved by then. */
export interface FileSteps {
	/**
	 * Writes the part of an edit that belongs in the file, or throws a Refusal. Returns the edit to save.
	 * `archiveAndLimit` archives what is due and enforces the limits.
	 */
	write(edit: Edit, archiveAndLimit: (list: List) => List): Promise<Edit>;
	/** Replaces the file's text, and saves nothing. It throws if the file cannot be used. */
	rewrite(makeText: (text: string) => string): Promise<void>;
}

export interface LinkedFile {
	/** Runs `work` in the file's turn, and again if another program has changed the file meanwhile. */
	open<T>(link: Link, ctx: ExtensionContext, work: (file: FileSteps) => Promise<T>): Promise<T>;
	/** Saves the file's edits, if it has any. With `rereads`, it reads the file even if that seems unchanged. */
	follow(ctx: ExtensionContext, rereads?: boolean): Promise<void>;
	/** The list as it would be with the file's edits. It saves and writes nothing. Undefined if there is no news. */
	preview(ctx: ExtensionContext): Promise<List | undefined>;
	/** False if the last attempt to read it failed. */
	isReadable(): boolean;
}

export interface StoreOptions<Hooks extends StoreHooks> {
	keepFinished: number;
	extension: Hooks;
	/** Keeps an error for the host to get later, so that it does not fail a change that has been saved. */
	deferError(error: unknown): void;
	/** Called after an entry of any type has been appended and read, and before anyone is told. */
	onAppended?(ctx: ExtensionContext, keepsSession?: boolean): void;
	/** Called only once a file is linked, so that no other session loads that code. */
	linkedFile(): Promise<LinkedFile>;
}

export interface Store<Hooks extends StoreHooks = StoreHooks> extends StoreOptions<Hooks> {
	/** The journal as of the last `read`, for callers that have no ctx. */
	readonly journal: Journal;
	read(ctx: ExtensionContext): Journal;
	/** Like `read`, but first applies any edits of the linked file. */
	refresh(ctx: ExtensionContext): Promise<Journal>;
	/** Runs `work` after every earlier change, and before any later one. */
	enqueue<T>(work: () => Promise<T>): Promise<T>;
	/** Like `enqueue`, for slow work such as a commit. Changes wait for it, and `refresh` goes on without the file. */
	hold<T>(work: () => Promise<T>): Promise<T>;
	isHeld(): boolean;
	/** For `saveChange` alone. It appends the entry and tells the subscribers. */
	save(ctx: ExtensionContext, entry: StateEntry): void;
	/** Appends an extension's own entry. With `keepsSession`, the session is saved even if it has had no prompt. */
	saveEntry(ctx: ExtensionContext, type: string, data: object, keepsSession?: boolean): void;
	subscribe(subscriber: Subscriber): () => void;
}

/** The session's entries are the only record of the list, so what is shown now is always what a restart would find. */
export function createStore<Hooks extends StoreHooks>(pi: ExtensionAPI, options: StoreOptions<Hooks>): Store<Hooks> {
	let journal = emptyJournal();
	let lastEntryId: string | undefined;
	let holds = 0;
	const subscribers = new Set<Subscriber>();

	function read({ sessionManager }: ExtensionContext, saved?: StateEntry): Journal {
		const unread: SessionEntry[] = [];
		let entry = sessionManager.getLeafEntry();
		while (entry && entry.id !== lastEntryId) {
			unread.push(entry);
			entry = entry.parentId ? sessionManager.getEntry(entry.parentId) : undefined;
		}
		// The walk reached the root without meeting the last entry that we read, so the session is on another branch.
		if (!entry) journal = emptyJournal();
		for (const next of unread.reverse()) {
			const isSaved = saved !== undefined && next.type === "custom" && next.data === saved;
			record(journal, next, isSaved ? { tasks: saved.tasks, nextId: saved.nextId } : undefined);
		}
		lastEntryId = unread.at(-1)?.id ?? entry?.id;
		return journal;
	}

	function save(ctx: ExtensionContext, entry: StateEntry): void {
		pi.appendEntry(STATE_ENTRY, entry);
		const { changes } = read(ctx, entry);
		options.onAppended?.(ctx);
		for (const subscriber of subscribers) {
			try {
				subscriber(changes[changes.length - 1], ctx, entry.said);
			} catch (error) {
				options.deferError(error);
			}
		}
	}

	const store: Store<Hooks> = {
		...options,
		get journal() {
			return journal;
		},
		read,
		async refresh(ctx) {
			if (read(ctx).list.link && holds === 0) await (await options.linkedFile()).follow(ctx);
			await options.extension.catchUp?.(ctx);
			return journal;
		},
		saveEntry(ctx, type, data, keepsSession) {
			pi.appendEntry(type, data);
			read(ctx);
			options.onAppended?.(ctx, keepsSession);
		},
		enqueue: createQueue(),
		hold(work) {
			holds++;
			return store.enqueue(work).finally(() => holds--);
		},
		isHeld: () => holds > 0,
		save,
		subscribe(subscriber) {
			subscribers.add(subscriber);
			return () => subscribers.delete(subscriber);
		},
	};
	return store;
}
