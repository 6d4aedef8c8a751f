import type { Task } from "../host.ts";
import { sameJson } from "../json.ts";
import { checksOf, phaseOf } from "../list/marks.ts";
import { pairWithTasks } from "../list/pair-by-subject.ts";
import { allTasks, byId, contentOfTask, subjectKey } from "../list/tasks.ts";
import type { List, TaskContent } from "../list/types.ts";
import { normalize } from "../text.ts";
import { isSameStateInFile, openEditor } from "./editor.ts";
import { formatBlock } from "./format.ts";
import { plainText } from "./inline.ts";
import { labelIn } from "./label.ts";
import type { Checklist, ChecklistItem } from "./parse.ts";
import { bodyLinesOf, checkIn, parseChecklist } from "./parse.ts";
import { BLOCK_START, type Line } from "./scan.ts";

/**
 * Finds the task that each item stands for: by the task's present subject, or else by a subject that it had in
 * `earlier`.
 */
function tasksFor(items: ChecklistItem[], tasks: Task[], list: List, earlier: Task[]): Map<ChecklistItem, Task> {
	const wanted = Map.groupBy(items, ({ subject }) => normalize(subject));
	const live = Map.groupBy(list.tasks, subjectKey);
	const archived = new Set(list.unlisted);
	// An archived task must not take the box of a listed task that has the same subject.
	const isSurplus = (task: Task): boolean =>
		archived.has(task) && (live.get(subjectKey(task))?.length ?? 0) >= (wanted.get(subjectKey(task))?.length ?? 0);
	const pairs = pairWithTasks(
		items,
		tasks.filter((task) => !isSurplus(task)).sort((left, right) => left.id - right.id),
	);

	const taken = new Set(pairs.values());
	const free = byId(tasks.filter((task) => !taken.has(task)));
	const renamed = pairWithTasks(
		items.filter((item) => !pairs.has(item)),
		earlier.filter(({ id }) => free.has(id)),
	);
	for (const [item, { id }] of renamed) {
		const task = free.get(id);
		if (task) pairs.set(item, task);
		free.delete(id);
	}
	return pairs;
}

/** A task for the block, with the lines and checks that were typed under its old box there, which no task has ever had. */
function withTypedWords(task: Task, item: ChecklistItem | undefined, versions: Task[]): TaskContent {
	const content = contentOfTask(task);
	if (!item?.description && !item?.checks) return content;
	const known = new Set(
		[task, ...versions].flatMap((each) => [...(each.description?.split("\n") ?? []), ...checksOf(each)]),
	);
	const [lines, checks] = [item.description?.split("\n"), item.checks].map(
		(texts) => texts?.filter((text) => !known.has(text)) ?? [],
	);
	const description = [content.description ?? [], lines].flat().join("\n").trim() || undefined;
	return { ...content, ...(lines.length > 0 && { description }), checks: [...checksOf(task), ...checks] };
}

/** The lines of the block that are neither ours nor part of a task. */
function strayLines({ lines, items }: Checklist, start: number, end: number): string[] {
	const owned = new Set(
		items.flatMap(({ place, copy }) => [place, copy?.place ?? place].flatMap(({ line, body }) => [line, ...body])),
	);
	const isStray = ({ kind }: Line, index: number): boolean =>
		index > start && index < end && !owned.has(index) && !["blank", "heading", "rule"].includes(kind);
	return lines.filter(isStray).map(({ text }) => text);
}

export interface History {
	/** Earlier versions of the tasks that have these ids now. */
	versions: Task[];
	/** Every task that the session has ever changed or removed, as it was before. */
	everHad: Task[];
}

/** The first label whose words no version of its task has had. A person has typed it, and a new state would replace it. */
function typedLabelIn(pairs: Map<ChecklistItem, Task>, { lines }: Checklist, versions: Task[]): number | undefined {
	const versionsById = Map.groupBy(versions, ({ id }) => id);
	const typed = [...pairs].find(([item, task]) => {
		const hasState = (version: Task): boolean => isSameStateInFile(contentOfTask(version), item);
		const hasLabel = item.status !== "in_progress" && labelIn(lines[item.place.line].parts.title);
		return hasLabel && ![task, ...(versionsById.get(task.id) ?? [])].some(hasState);
	});
	return typed?.[0].place.line;
}

/** The first heading, or comment beside a box, that a person has typed in the old block and that the new one lacks. */
function typedLineIn(oldBlock: Line[], newBlock: string[], everHad: Task[]): Line | undefined {
	const phases = new Set(everHad.map(phaseOf));
	const isLost = ({ kind, text, parts }: Line): boolean => {
		if (newBlock.includes(text)) return false;
		return kind === "heading" ? !phases.has(plainText(parts.title)) : kind === "box" && parts.tail.trim() !== "";
	};
	return oldBlock.find(isLost);
}

/** What decides how a run treats each box: the file's own boxes, and then those of the block. */
function boxesAsRead({ lines, items }: Checklist): { own: unknown[]; exported: unknown[] } {
	const own = items.filter(({ place }) => !place.isExported && lines[place.line].kind !== "bullet");
	const exported = items.flatMap((item) => (item.place.isExported ? item : (item.copy ?? [])));
	return {
		own: own.map(({ subject, place }) => [subject, bodyLinesOf(place).flatMap((line) => checkIn(lines[line]) ?? [])]),
		exported: exported.sort((left, right) => left.place.line - right.place.line).map(asMeant),
	};
}

const asMeant = ({ subject, status, checks = [] }: TaskContent): unknown[] => [subject, status, checks];

/** Why the list cannot be exported into a file. `line` counts from 1. */
export interface ExportProblem {
	problem: "markers" | "typedByHand" | "misread";
	line?: number;
}

/**
 * Returns the checklist's text with the list exported into it. A task that has its own box in the file gets that box
 * updated, and the other tasks go in the block between our markers.
 */
export function exportInto(checklist: Checklist, list: List, { versions, everHad }: History): string | ExportProblem {
	const { lines, items } = checklist;
	const markers = [...lines.keys()].filter((index) => lines[index].kind === "marker");
	const isStart = (index: number): boolean => lines[index].text.startsWith(BLOCK_START);
	const [start, end] = markers;
	if (markers.length > 0 && (markers.length !== 2 || !isStart(start) || isStart(end))) return { problem: "markers" };

	const editor = openEditor(checklist);
	const own = items.filter(({ place }) => !place.isExported && lines[place.line].kind !== "bullet");
	const boxed = tasksFor(own, allTasks(list), list, versions);
	for (const [item, task] of boxed) editor.setState(item, contentOfTask(task));

	const hasBox = new Set(boxed.values());
	const inBlock = items.flatMap((item) => (item.place.isExported ? item : (!boxed.has(item) && item.copy) || []));
	const blocked = tasksFor(
		inBlock,
		allTasks(list).filter((task) => !hasBox.has(task)),
		list,
		versions,
	);
	const removed = pairWithTasks(
		inBlock.filter((item) => !blocked.has(item)),
		everHad,
	);
	const oldItems = new Map([...blocked].map(([item, task]) => [task, item]));
	const versionsById = Map.groupBy(versions, ({ id }) => id);
	const contentFor = (task: Task): TaskContent =>
		withTypedWords(task, oldItems.get(task), versionsById.get(task.id) ?? []);
	const live = new Set(list.tasks);
	const kept = inBlock.flatMap((item) => {
		const task = blocked.get(item);
		if (task) return live.has(task) ? [] : contentFor(task);
		return removed.has(item) ? [] : item;
	});
	const rest = list.tasks.filter((task) => !hasBox.has(task));
	const contents = [...kept, ...rest.map(contentFor)];
	const block = contents.length > 0 ? formatBlock(contents).split("\n") : [];

	const typedLine =
		markers.length > 0 ? typedLineIn(lines.slice(start, end), block, [...everHad, ...allTasks(list)]) : undefined;
	const typedIndex = typedLine
		? lines.indexOf(typedLine)
		: typedLabelIn(new Map([...boxed, ...blocked]), checklist, versions);
	if (typedIndex !== undefined) return { problem: "typedByHand", line: typedIndex + 1 };

	if (markers.length > 0) {
		const stray = strayLines(checklist, start, end);
		if (stray.length > 0) block.unshift(...stray, "");
		const losesGap = block.length === 0 && lines[start - 1]?.kind === "blank";
		editor.remove(losesGap ? start - 1 : start, end);
		editor.insert("above", start, block);
	} else if (block.length > 0) editor.insert("above", lines.length, lines.length > 0 ? ["", ...block] : block);
	const text = editor.text();
	const meant = { own: boxesAsRead(checklist).own, exported: contents.map(asMeant) };
	return sameJson(boxesAsRead(parseChecklist(text, checklist.isDashActive)), meant) ? text : { problem: "misread" };
}
