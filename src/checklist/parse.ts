// `checklist/` reads and writes Markdown checklists, as text alone. Start here: `parseChecklist` classifies each line (`scan.ts`), finds
// the tasks among them (`outline.ts`), and reads each task's line (`task-line.ts`). `editor.ts` changes an existing
// checklist, and `format.ts` writes a new one.

import type { TaskFields } from "../list/call.ts";
import { refuseOversizedFields } from "../list/enforce-limits.ts";
import { HEADING_SEPARATOR } from "../list/headings.ts";
import { LIMITS } from "../list/limits.ts";
import { pickMarks } from "../list/marks.ts";
import { childrenIn } from "../list/nesting.ts";
import { pairBySubject } from "../list/pair-by-subject.ts";
import { keepRefusal, Refusal } from "../list/refusal.ts";
import type { TaskContent } from "../list/types.ts";
import { truncate, truncateBytes } from "../text.ts";
import { unescapeText } from "./inline.ts";
import { bareTitle, hasLabelStart } from "./label.ts";
import { findLegend } from "./legend.ts";
import { outline } from "./outline.ts";
import { type Line, scanLines } from "./scan.ts";
import type { ItemPosition } from "./sections.ts";
import { findUnreadSteps } from "./sections.ts";
import { BULLET, splitLine, stateOfLine, subjectOf, withTickInTail } from "./task-line.ts";

export interface ChecklistItem extends TaskContent {
	place: ItemPosition;
	/** The same task again, inside the exported block. Early releases repeated every box there. */
	copy?: ChecklistItem;
}

export interface Checklist {
	byteOrderMark: string;
	lines: Line[];
	items: ChecklistItem[];
	/** Line numbers, counted from 1, of what looked like a task and was not read as one. */
	leftOut: number[];
	/** Those among them that are bullets naming a step which is not done, and which no task stands for. */
	unreadSteps: number[];
	/** Line numbers of checks that were not read, because they are under no task or have no command in backticks. */
	unreadChecks: number[];
	/** Line numbers of labels that were not read, because they are not whole on their task's line. */
	unreadLabels: number[];
	/** Line numbers of the boxes that only explain the file's marks. */
	legend: number[];
	hasPlainBullets: boolean;
	/** `[-]` means in progress here, rather than dropped. */
	isDashActive: boolean;
}

const BEGINNING_LENGTH = 200;
const BULLETED = new RegExp(String.raw`^[ \t]*${BULLET}[ \t]`, "mu");
const CHECK_START = /^[*_]{0,2}check[*_]{0,2}\s?[:：][*_]{0,2}\s*/i;
const CHECK = new RegExp(`${CHECK_START.source}(?:\`([^\`]+)\`|\`\` (.+) \`\`)\\.?$`, "i");

const proseOf = ({ kind, parts }: Line): string => (kind === "text" || kind === "bullet" ? parts.title : "");

export function checkIn(line: Line): string | undefined {
	const [, plain, withBackticks] = CHECK.exec(proseOf(line)) ?? [];
	return (plain ?? withBackticks)?.trim();
}

const hasBox = (line: string): boolean => splitLine(line).box !== "";

export const looksLikeChecklist = (text: string): boolean =>
	text.trim().includes("\n") ? BULLETED.test(text) || text.split("\n").some(hasBox) : hasBox(text);

/** A stricter test than `looksLikeChecklist`: `[!] Urgent`, or a sentence with bullets under it, is a single task. */
export function looksLikePastedList(text: string): boolean {
	const [first, ...rest] = text.trim().split("\n");
	if (rest.length === 0) return BULLETED.test(first) && hasBox(first);
	return BULLETED.test(first) || (first.startsWith("#") && BULLETED.test(text)) || [first, ...rest].some(hasBox);
}

export const bodyLinesOf = ({ body, section }: ItemPosition): number[] => (section ? [...body, ...section.body] : body);

/** The text of these lines, without any checks among them. Code is kept exactly as written. */
function textOf(indexes: number[], lines: Line[]): string {
	const body = indexes.filter((index) => !checkIn(lines[index]));
	const margin = lines[body[0]]?.indent ?? 0;
	const texts = body.map((index, position) => {
		const { text, kind, indent } = lines[index];
		const gap = position > 0 && lines[index - 1].kind === "blank" ? "\n" : "";
		if (kind === "code") return gap + text.replace(new RegExp(`^[ \\t]{0,${indent}}`), "");
		const inset = Math.max(0, text.length - text.trimStart().length - margin);
		return gap + " ".repeat(inset) + unescapeText(text.trim());
	});
	return texts.join("\n");
}

/** A line that is too long to name a task or a phase is named by its beginning. */
const withinLimit = (name: string): string => (name.length > LIMITS.subject ? truncate(name, BEGINNING_LENGTH) : name);

function descriptionOf({ line, body, loose, section }: ItemPosition, lines: Line[]): string {
	const subject = subjectOf(lines[line].parts);
	const paragraph = withinLimit(subject) !== subject && subject;
	const description = [paragraph, textOf(body, lines), textOf(section?.body ?? [], lines)].filter(Boolean).join("\n\n");
	// Prose that merely follows a task is cut to the limit, so that a long essay does not make us refuse the file.
	const isProse = paragraph || section || loose !== undefined || lines[line].kind !== "box" || body[0] !== line + 1;
	return isProse ? truncateBytes(description, LIMITS.description, "… (cut; the file has the rest)") : description;
}

/**
 * Returns a function that gives a task's phase: its nearest heading. If that heading occurs under several others, the
 * one above it is included, as in `Server › Checks`.
 */
function phaseNamer(places: ItemPosition[]): (place: ItemPosition) => string {
	const parents = new Map<string | undefined, Set<string | undefined>>();
	for (const { headings } of places.filter(({ isExported }) => !isExported)) {
		parents.set(headings.at(-1), (parents.get(headings.at(-1)) ?? new Set<string | undefined>()).add(headings.at(-2)));
	}
	return ({ headings }) =>
		headings.slice((parents.get(headings.at(-1))?.size ?? 0) > 1 ? -2 : -1).join(HEADING_SEPARATOR);
}

const countAncestors = ({ parent }: ItemPosition): number => (parent ? countAncestors(parent) + 1 : 0);

/** What is nested in an optional task is optional too. */
const isStarred = ({ line, parent }: ItemPosition, lines: Line[]): boolean =>
	lines[line].parts.gap.includes("*") || (parent !== undefined && isStarred(parent, lines));

/**
 * Merges each box with its copy in the exported block. The copy's state is the newer one, unless the box itself is
 * ticked.
 */
function withoutCopies(items: ChecklistItem[]): ChecklistItem[] {
	const own = items.filter(({ place }) => !place.isExported);
	if (own.length === items.length) return items;
	const copies = pairBySubject(
		own,
		items.filter(({ place }) => place.isExported),
		(item) => item,
	);
	const copied = new Set(copies.values());
	return items
		.filter((item) => !copied.has(item))
		.map((item) => {
			const copy = copies.get(item);
			if (!copy) return item;
			const { status, reason } = item.status === "completed" ? item : copy;
			return {
				...item,
				status,
				reason,
				description: copy.description ?? item.description,
				checks: item.checks ?? copy.checks,
				copy,
			};
		});
}

/** `linkedSubjects` are those of the tasks that the file had when it was last read, if it is linked. */
export function parseChecklist(text: string, isDashActive = false, linkedSubjects: string[] = []): Checklist {
	const byteOrderMark = text.startsWith("\ufeff") ? "\ufeff" : "";
	const lines = scanLines(text.slice(byteOrderMark.length));
	const legend = findLegend(lines, linkedSubjects);
	for (const index of legend) lines[index].kind = "hidden";
	const { places, leftOut, hasPlainBullets } = outline(lines);
	for (const line of places.map((place) => lines[place.line]))
		if (line.kind === "heading") line.parts = withTickInTail(line.parts);
	const unreadSteps = findUnreadSteps(lines, places);
	const phaseAt = phaseNamer(places);
	const items = places.map((place): ChecklistItem => {
		const { parts } = lines[place.line];
		const checks = bodyLinesOf(place).flatMap((index) => checkIn(lines[index]) || []);
		const description = descriptionOf(place, lines);
		return {
			subject: withinLimit(subjectOf(parts)),
			...stateOfLine(parts, isDashActive),
			...(description && { description }),
			...pickMarks({
				phase: withinLimit(phaseAt(place)),
				depth: countAncestors(place),
				checks,
				optional: isStarred(place, lines),
			}),
			place,
		};
	});
	const lineNumbers = [...new Set([...leftOut, ...unreadSteps])]
		.sort((left, right) => left - right)
		.map((index) => index + 1);
	const owned = new Set(places.flatMap(bodyLinesOf));
	const isUnread = (line: Line, index: number): boolean =>
		CHECK_START.test(proseOf(line)) && !(owned.has(index) && checkIn(line));
	const numbersWhere = (test: (line: Line, index: number) => boolean): number[] =>
		[...lines.keys()].filter((index) => test(lines[index], index)).map((index) => index + 1);
	const hasUnreadLabel = ({ kind, parts }: Line, index: number): boolean =>
		kind === "box"
			? hasLabelStart(bareTitle(parts.title))
			: kind === "text" && owned.has(index) && hasLabelStart(parts.title);
	return {
		byteOrderMark,
		unreadChecks: numbersWhere(isUnread),
		unreadLabels: numbersWhere(hasUnreadLabel),
		legend: legend.map((index) => index + 1),
		lines,
		items: withoutCopies(items),
		leftOut: lineNumbers,
		unreadSteps: unreadSteps.map((index) => index + 1),
		hasPlainBullets,
		isDashActive,
	};
}

export const contentOf = ({ place: _place, copy: _copy, ...content }: ChecklistItem): TaskContent => content;

/**
 * The items as the fields of new tasks, with ids counted from 1. A parent is blocked by the tasks nested in it, unless
 * they are optional.
 */
export function fieldsOf(items: ChecklistItem[]): TaskFields[] {
	const children = childrenIn(items);
	return items.map((item, index) => ({
		...contentOf(item),
		id: index + 1,
		blockedBy: children[index].filter((child) => !items[child].optional).map((child) => child + 1),
	}));
}

/** For `catch`: if one of these items is over a limit, the refusal gets its line. */
export function refuseWithLine(error: unknown, items: ChecklistItem[]): never {
	if (!(error instanceof Refusal) || error.reason.code !== "limit") throw error;
	for (const item of items) {
		try {
			refuseOversizedFields(item);
		} catch (oversized) {
			throw Object.assign(keepRefusal(oversized), { line: item.place.line + 1 });
		}
	}
	throw error;
}
