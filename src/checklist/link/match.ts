import { childrenIn } from "../../list/nesting.ts";
import type { SyncedTask, TaskContent } from "../../list/types.ts";
import type { ChecklistItem } from "../parse.ts";
import { likeness, MIN_LIKENESS, wordingOf } from "./likeness.ts";

/** A task in one of the two readings of the file. */
interface Entry {
	content: TaskContent;
	index: number;
	previous?: TaskContent;
	parent?: Entry;
	hasChildren: boolean;
	/** The same task in the other reading, once that is found. */
	partner?: Entry;
}

/** The old reading's entries, and the new one's. */
type Sides = [old: Entry[], now: Entry[]];

/** Past this many comparisons, a reworded box is looked for only near its old place. */
const MAX_COMPARISONS = 10_000;
const MIN_NEIGHBOURS = 5;
/** Enough to decide between candidates that are about equally alike. */
const SAME_PARENT_BONUS = 0.05;

function entriesOf(contents: TaskContent[]): Entry[] {
	const children = childrenIn(contents);
	const entries = contents.map(
		(content, index): Entry => ({
			content,
			index,
			previous: contents[index - 1],
			hasChildren: children[index].length > 0,
		}),
	);
	for (const parent of entries) for (const child of children[parent.index]) entries[child].parent = parent;
	return entries;
}

const pathOf = ({ content, parent }: Entry): string => `${parent ? pathOf(parent) : ""}\n${content.subject}`;

const unpaired = (entries: Entry[]): Entry[] => entries.filter(({ partner }) => !partner);

function pair(old: Entry, now: Entry): void {
	old.partner = now;
	now.partner = old;
}

/** "Write tests" under a parent that was removed is not "Write tests" under one that was added. */
const isUnderReplacedParent = (old: Entry, now: Entry): boolean =>
	[old, now].every(({ parent }) => parent && !parent.partner);

/** Pairs entries that have the same key, in order. An entry with no key is left alone. */
function pairByKey([old, now]: Sides, keyOf: (entry: Entry) => string | undefined): void {
	const free = Map.groupBy(unpaired(old), keyOf);
	free.delete(undefined);
	for (const entry of free.size > 0 ? unpaired(now) : []) {
		const found = free.get(keyOf(entry))?.shift();
		if (found) pair(found, entry);
	}
}

/**
 * Pairs entries that have the same subject, phase and parent. Where several share all three, their state and their
 * neighbour tell them apart.
 */
function pairSiblings(sides: Sides, parentKey: (parent: Entry) => string | undefined): void {
	const names = new Map<Entry, string | undefined>();
	const counts = new Map<Entry, number>();
	for (const side of sides.map(unpaired)) {
		for (const entry of side) {
			const { content, parent } = entry;
			const under = parent ? parentKey(parent) : "";
			names.set(entry, under === undefined ? undefined : `${content.subject}\n${content.phase}\n${under}`);
		}
		for (const namesakes of Map.groupBy(side, (entry) => names.get(entry)).values())
			for (const entry of namesakes) counts.set(entry, namesakes.length);
	}
	const details: ((entry: Entry) => unknown)[] = [
		// If there are as many of them as before, they are paired in order.
		(entry) => counts.get(entry),
		({ content, previous }) => `${content.status}\n${previous?.subject}`,
		({ content }) => content.status,
		() => "",
	];
	for (const detail of details)
		pairByKey(sides, (entry) => names.get(entry) && `${names.get(entry)}\n${detail(entry)}`);
}

function pairAlike(sides: Sides): void {
	const [lost, added] = sides.map((side) =>
		unpaired(side).map((entry) => ({ entry, wording: wordingOf(entry.content.subject) })),
	);
	const reach = Math.max(MIN_NEIGHBOURS, Math.ceil(MAX_COMPARISONS / added.length));
	const candidates = added.flatMap((now, index) => {
		const middle = Math.round((index * lost.length) / added.length);
		return lost.slice(Math.max(0, middle - reach), middle + reach).flatMap((old) => {
			const score = likeness(old.wording, now.wording);
			if (score < MIN_LIKENESS || isUnderReplacedParent(old.entry, now.entry)) return [];
			const bonus = old.entry.parent?.partner === now.entry.parent ? SAME_PARENT_BONUS : 0;
			return { old: old.entry, now: now.entry, score: score + bonus };
		});
	});
	for (const { old, now } of candidates.sort((left, right) => right.score - left.score)) {
		if (!old.partner && !now.partner) pair(old, now);
	}
}

/** A key that both entries of a pair share. It is undefined for an entry that has no partner yet. */
const pairKey = ({ index, partner }: Entry, old: Entry[]): string | undefined =>
	partner && `#${old[partner.index] === partner ? partner.index : index}`;

/** For entries that were reworded or moved, or whose parent or heading was. */
function pairChanged(sides: Sides, old: Entry[]): void {
	pairSiblings(sides, (parent) => pairKey(parent, old));
	const hasKnownPlace = ({ parent }: Entry): boolean => !parent || parent.partner !== undefined;
	pairByKey(sides, (entry) => (hasKnownPlace(entry) ? `${entry.content.subject}\n${entry.content.phase}` : undefined));
	pairByKey(sides, (entry) => (hasKnownPlace(entry) ? entry.content.subject : undefined));
	pairAlike(sides);
}

/**
 * Finds, for each item that is in the file now, the task that it was when the file was last read: one with the same
 * subject, or else one that is worded like it. Position never decides alone, so an item that resembles nothing is a new
 * task.
 */
export function matchItems(items: ChecklistItem[], syncedTasks: SyncedTask[]): Map<ChecklistItem, SyncedTask> {
	// After a tick, which is the usual edit, there is nothing to search for.
	const isInPlace = ({ subject, phase, depth }: ChecklistItem, index: number): boolean =>
		subject === syncedTasks[index].subject && phase === syncedTasks[index].phase && depth === syncedTasks[index].depth;
	if (items.length === syncedTasks.length && items.every(isInPlace))
		return new Map(items.map((item, index) => [item, syncedTasks[index]]));

	const [old, now] = [entriesOf(syncedTasks), entriesOf(items)];
	pairSiblings([old, now], pathOf);
	// Parents go first, outermost first, since they tell their children apart.
	const parentsByDepth = Map.groupBy(
		unpaired(now).filter(({ hasChildren }) => hasChildren),
		({ content }) => content.depth ?? 0,
	);
	const oldParents = old.filter(({ hasChildren }) => hasChildren);
	for (const [, parents] of [...parentsByDepth].sort(([left], [right]) => left - right))
		pairChanged([oldParents, parents], old);
	pairChanged([old, now], old);
	return new Map(now.flatMap(({ index, partner }) => (partner ? [[items[index], syncedTasks[partner.index]]] : [])));
}
