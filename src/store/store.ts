import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import { findTask, isWorkable } from "../list/tasks.ts";
import type { Link, List } from "../list/types.ts";
import type { ActiveRun } from "./active-run.ts";
import type { Change } from "./changes.ts";
import type { Edit } from "./entries.ts";
import { STATE_ENTRY, type StateEntry, TERMS_ENTRY } from "./entries.ts";
import { emptyJournal, type Journal, record } from "./journal.ts";
import { type Terms, termsEntry } from "./terms.ts";

/** `said` is what confirms a person's change. */
export type Subscriber = (change: Change, ctx: ExtensionContext, said?: string) => void;

/** The two steps that a linked file adds to a commit. */
export interface FileSteps {
	/** Finds the file's edits, and hands them to `save` as a change of their own. */
	pull(save: (edit: Edit) => Promise<unknown>): Promise<void>;
	/** Writes an edit to the file, and gives the list to save. `archiveAndLimit` archives what is due and enforces the limits. */
	push(edit: Edit, archiveAndLimit: (list: List) => List): Promise<List>;
}

export interface LinkedFile {
	/** Runs `work` in Pi's queue for the file, so that its `edit` and `write` neither see nor cause half a change. */
	open<T>(link: Link, ctx: ExtensionContext, work: (file: FileSteps) => Promise<T>): Promise<T>;
	/** Commits the file's edits, if it has any. */
	follow(ctx: ExtensionContext): Promise<void>;
	/** False if the last attempt to read it failed. */
	isReadable(): boolean;
}

export interface StoreOptions {
	keepFinished: number;
	/** Takes an error that must not fail a change that was saved, such as a subscriber's. */
	deferError(error: unknown): void;
	/** Called only once a file is linked, so that no other session loads that code. */
	linkedFile(): Promise<LinkedFile>;
}

export interface Store extends StoreOptions {
	/** As last read, for what is called without a ctx. */
	readonly journal: Journal;
	run?: ActiveRun;
	/** Another extension has replaced `bash` with one that reports no exit code. */
	bashLacksExitCode?: boolean;
	/** How often each open task has failed its check. */
	readonly failedChecks: Map<number, number>;
	read(ctx: ExtensionContext): Journal;
	/** Reads after bringing in what has changed in the linked file. */
	refresh(ctx: ExtensionContext): Promise<Journal>;
	/** For `commit`, as is `save`, which also tells the subscribers. */
	enqueue<T>(work: () => Promise<T>): Promise<T>;
	save(ctx: ExtensionContext, entry: StateEntry): void;
	/** Undefined ends the terms. A run that has ended gives its `report`. */
	saveTerms(ctx: ExtensionContext, terms: Terms | undefined, report?: string): void;
	subscribe(subscriber: Subscriber): () => void;
}

/** The branch is the only record of a session's list, so what is live cannot differ from what a restart finds. */
export function createStore(pi: ExtensionAPI, options: StoreOptions): Store {
	let journal = emptyJournal();
	let lastEntryId: string | undefined;
	let queue: Promise<unknown> = Promise.resolve();
	const failedChecks = new Map<number, number>();
	const subscribers = new Set<Subscriber>();

	function read({ sessionManager }: ExtensionContext, saved?: StateEntry): Journal {
		const unread: SessionEntry[] = [];
		let entry = sessionManager.getLeafEntry();
		while (entry && entry.id !== lastEntryId) {
			unread.push(entry);
			entry = entry.parentId ? sessionManager.getEntry(entry.parentId) : undefined;
		}
		// The walk ended at the root, so this is another branch.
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
		const { changes, list } = read(ctx, entry);
		for (const id of failedChecks.keys()) {
			const task = findTask(list, id);
			if (!task || !isWorkable(task)) failedChecks.delete(id);
		}
		for (const subscriber of subscribers) {
			try {
				subscriber(changes[changes.length - 1], ctx, entry.said);
			} catch (error) {
				options.deferError(error);
			}
		}
	}

	function enqueue<T>(work: () => Promise<T>): Promise<T> {
		const result = queue.then(work);
		queue = result.catch(() => {});
		return result;
	}

	const store: Store = {
		...options,
		failedChecks,
		get journal() {
			return journal;
		},
		read,
		async refresh(ctx) {
			if (read(ctx).list.link) await (await options.linkedFile()).follow(ctx);
			// Pi was killed during a run. Now that the file has been read, any later edit of it is the person's.
			if (journal.terms?.isRunning && !store.run) store.saveTerms(ctx, { ...journal.terms, isRunning: false });
			return journal;
		},
		saveTerms(ctx, terms, report) {
			pi.appendEntry(TERMS_ENTRY, { ...termsEntry(terms, read(ctx).list), ...(report && { report }) });
			read(ctx);
		},
		enqueue,
		save,
		subscribe(subscriber) {
			subscribers.add(subscriber);
			return () => subscribers.delete(subscriber);
		},
	};
	return store;
}
