import type { Task } from "../host.ts";
import { checksOf } from "../list/marks.ts";
import { pairWithTasks } from "../list/pair-by-subject.ts";
import { allTasks, byId, contentOfTask, subjectKey } from "../list/tasks.ts";
import type { List, TaskContent } from "../list/types.ts";
import { normalize } from "../text.ts";
import { openEditor } from "./editor.ts";
import { formatBlock } from "./format.ts";
import type { Checklist, ChecklistItem } from "./parse.ts";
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

/**
 * Returns the checklist's text with the list exported into it. A task that has its own box in the file gets that box
 * updated, and the other tasks go in the block between our markers. Returns undefined if the file has markers that are
 * not one pair.
 */
export function exportInto(checklist: Checklist, list: List, { versions, everHad }: History): string | undefined {
	const { lines, items } = checklist;
	const markers = [...lines.keys()].filter((index) => lines[index].kind === "marker");
	const isStart = (index: number): boolean => lines[index].text.startsWith(BLOCK_START);
	const [start, end] = markers;
	if (markers.length > 0 && (markers.length !== 2 || !isStart(start) || isStart(end))) return undefined;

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
	const block = kept.length + rest.length > 0 ? formatBlock([...kept, ...rest.map(contentFor)]).split("\n") : [];

	if (markers.length > 0) {
		const stray = strayLines(checklist, start, end);
		if (stray.length > 0) block.unshift(...stray, "");
		const losesGap = block.length === 0 && lines[start - 1]?.kind === "blank";
		editor.remove(losesGap ? start - 1 : start, end);
		editor.insert("above", start, block);
	} else if (block.length > 0) editor.insert("above", lines.length, lines.length > 0 ? ["", ...block] : block);
	return editor.text();
}
