import type { ExtensionAPI, ExtensionContext, SessionEntry } from "@earendil-works/pi-coding-agent";
import type { Change } from "./changes.ts";
import { STATE_ENTRY, type StateEntry } from "./entries.ts";
import { emptyJournal, type Journal, record } from "./journal.ts";

/** `said` is what confirms a person's change. */
export type Subscriber = (change: Change, ctx: ExtensionContext, said?: string) => void;

export interface Store {
	/** As last read, for what is called without a ctx. */
	readonly journal: Journal;
	readonly keepFinished: number;
	read(ctx: ExtensionContext): Journal;
	/** For `commit`, as is `save`, which also tells the subscribers. */
	enqueue<T>(work: () => Promise<T>): Promise<T>;
	save(ctx: ExtensionContext, entry: StateEntry): void;
	subscribe(subscriber: Subscriber): () => void;
}

/**
 * The branch is the only record of a session's list, so what is live cannot differ from what a restart finds. A
 * subscriber's error goes to `hold`, so that it cannot fail a change that was saved.
 */
export function createStore(pi: ExtensionAPI, keepFinished: number, hold: (error: unknown) => void): Store {
	let journal = emptyJournal();
	let lastEntryId: string | undefined;
	let queue: Promise<unknown> = Promise.resolve();
	const subscribers = new Set<Subscriber>();

	function read({ sessionManager }: ExtensionContext): Journal {
		const unread: SessionEntry[] = [];
		let entry = sessionManager.getLeafEntry();
		while (entry && entry.id !== lastEntryId) {
			unread.push(entry);
			entry = entry.parentId ? sessionManager.getEntry(entry.parentId) : undefined;
		}
		// The walk ended at the root, so this is another branch.
		if (!entry) journal = emptyJournal();
		for (const next of unread.reverse()) record(journal, next);
		lastEntryId = unread.at(-1)?.id ?? entry?.id;
		return journal;
	}

	function save(ctx: ExtensionContext, entry: StateEntry): void {
		pi.appendEntry(STATE_ENTRY, entry);
		const { changes } = read(ctx);
		for (const subscriber of subscribers) {
			try {
				subscriber(changes[changes.length - 1], ctx, entry.said);
			} catch (error) {
				hold(error);
			}
		}
	}

	return {
		get journal() {
			return journal;
		},
		keepFinished,
		read,
		enqueue(work) {
			const result = queue.then(work);
			queue = result.catch(() => {});
			return result;
		},
		save,
		subscribe(subscriber) {
			subscribers.add(subscriber);
			return () => subscribers.delete(subscriber);
		},
	};
}
