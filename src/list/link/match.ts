import { fold } from "../../text.ts";
import type { Item } from "../markdown/parse.ts";
import type { Box, Content } from "../types.ts";

type Pairs = Map<Item, Box>;
/** Gives the key by which the entry at an index of one side is paired. */
type Keying = (side: Content[]) => (index: number) => string;

/** Comparing every leftover with every other is for a few edits, not for another file. */
const MOST_COMPARISONS = 10_000;
const LEAST_LIKENESS = 0.5;

const named = ({ subject, phase }: Content): string => `${subject}\n${phase}`;

/** From the surest to the least sure. They differ only for namesakes, and for a task under another heading. */
const BY_SUBJECT: Keying[] = [
	(side) => {
		const namesakes = Map.groupBy(side, named);
		return (index) => `${named(side[index])}\n${namesakes.get(named(side[index]))?.length}`;
	},
	(side) => (index) => `${named(side[index])}\n${side[index].status}\n${side[index - 1]?.subject}`,
	(side) => (index) => `${named(side[index])}\n${side[index].status}`,
	(side) => (index) => named(side[index]),
	(side) => (index) => side[index].subject,
];

function pairBy(keying: Keying, items: Item[], boxes: Box[], pairs: Pairs): void {
	if (pairs.size === items.length || pairs.size === boxes.length) return;
	const taken = new Set(pairs.values());
	const [itemKey, boxKey] = [keying(items), keying(boxes)];
	const free = Map.groupBy(
		[...boxes.keys()].filter((index) => !taken.has(boxes[index])),
		boxKey,
	);
	for (const [index, item] of items.entries()) {
		const found = pairs.has(item) ? undefined : free.get(itemKey(index))?.shift();
		if (found !== undefined) pairs.set(item, boxes[found]);
	}
}

/** Keys a run of unpaired entries by its length and by the paired one above it. */
function byGap(pairs: Pairs): Keying {
	const ids = new Map<Content, number>(
		[...pairs].flatMap(([item, box]) => [
			[item, box.id],
			[box, box.id],
		]),
	);
	return (side) => {
		let above = 0;
		const gaps = side.map((entry) => {
			above = ids.get(entry) ?? above;
			return above;
		});
		const sizes = Map.groupBy(gaps, (gap) => gap);
		return (index) => `${gaps[index]} ${sizes.get(gaps[index])?.length}`;
	};
}

/** Pairs of letters, since Chinese has no spaces. */
function letterPairs({ subject }: Content): Set<string> {
	const text = fold(subject);
	return new Set(Array.from(text, (_letter, index) => text.slice(index, index + 2)));
}

function pairAlike(items: Item[], boxes: Box[], pairs: Pairs): void {
	const taken = new Set(pairs.values());
	const [newItems, lostBoxes] = [items.filter((item) => !pairs.has(item)), boxes.filter((box) => !taken.has(box))];
	if (newItems.length * lostBoxes.length > MOST_COMPARISONS) return;
	const lost = lostBoxes.map((box) => ({ box, letters: letterPairs(box) }));
	const candidates = newItems.flatMap((item) => {
		const own = letterPairs(item);
		return lost.map(({ box, letters }) => ({
			item,
			box,
			likeness: (2 * own.intersection(letters).size) / (own.size + letters.size),
		}));
	});
	for (const { item, box, likeness } of candidates.sort((left, right) => right.likeness - left.likeness)) {
		if (likeness < LEAST_LIKENESS || pairs.has(item) || taken.has(box)) continue;
		pairs.set(item, box);
		taken.add(box);
	}
}

/** Which box of the last reading each item is: one with its subject, one in its place, or one worded like it. */
export function matchBoxes(items: Item[], boxes: Box[]): Pairs {
	const pairs: Pairs = new Map();
	for (const keying of BY_SUBJECT) pairBy(keying, items, boxes, pairs);
	// With no box left in common it is another plan, and no task of this one.
	if (pairs.size > 0 || boxes.length === 1) pairBy(byGap(pairs), items, boxes, pairs);
	pairAlike(items, boxes, pairs);
	return pairs;
}
