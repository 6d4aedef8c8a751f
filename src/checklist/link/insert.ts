import type { Task } from "../../host.ts";
import { depthOf } from "../../list/marks.ts";
import { contentOfTask } from "../../list/tasks.ts";
import type { Link, List, SyncedTask, TaskContent } from "../../list/types.ts";
import type { ChecklistEditor } from "../editor.ts";
import type { Checklist, ChecklistItem } from "../parse.ts";
import type { ItemPosition } from "../sections.ts";
import { splitLine, type TaskLine } from "../task-line.ts";

const PLAIN_LINE = splitLine("- [ ] ");

/** The index of a task's last own line: its description counts, and the tasks nested in it do not. */
export const ownEnd = ({ line, body, loose = Infinity }: ItemPosition): number =>
	body.findLast((index) => index < loose) ?? line;

function isWithin(place: ItemPosition | undefined, ancestor: ItemPosition): boolean {
	return place !== undefined && (place === ancestor || isWithin(place.parent, ancestor));
}

/** The last line of a task, its nested ones included, and whether a blank line should follow it. */
function endOf({ lines, items }: Checklist, place: ItemPosition): { end: number; isSpaced: boolean } {
	const index = items.findIndex((item) => item.place === place);
	const sibling = items.slice(0, index).findLast((item) => item.place.parent === place.parent)?.place;
	const subtree = items.filter((item) => isWithin(item.place, place));
	const end = Math.max(...subtree.map((item) => ownEnd(item.place)));
	const prose = place.body.filter((line) => line > end);
	const last = prose.at(-1) ?? end;
	const next = items[index + subtree.length]?.place;
	const isFollowedByTask = next !== undefined && lines.slice(last + 1, next.line).every(({ kind }) => kind === "blank");
	// Prose below a list's last item is a footer, unless it looks like a step's instructions.
	const isInstruction =
		isFollowedByTask || sibling?.loose !== undefined || prose.some((line) => lines[line].kind === "code");
	if (prose.length > 0 && isInstruction) return { end: last, isSpaced: true };
	const isSpaced = lines[place.line - 1]?.kind === "blank" && sibling?.headings.join() === place.headings.join();
	return { end, isSpaced: isSpaced || lines[place.line].kind === "heading" };
}

function nested(model: TaskLine, levels: number): TaskLine {
	if (levels <= 0) return model;
	if (model.lead.includes("#")) return { ...model, lead: "#".repeat(levels) + model.lead };
	return {
		...model,
		lead: model.lead.replace(/^[\s>]*/, (margin) => margin + " ".repeat(levels * (model.lead.length - margin.length))),
	};
}

const numberedOn = (model: TaskLine, steps: number): TaskLine => ({
	...model,
	lead: model.lead.replace(/\d+(?=[.)])/, (number) => String(Number(number) + steps)),
});

/**
 * Inserts new tasks between the items `above` and `below`. Their lines copy the style of whichever of the two has their
 * depth and phase.
 */
export function insertTasks(
	editor: ChecklistEditor,
	checklist: Checklist,
	contents: TaskContent[],
	above?: ChecklistItem,
	below?: ChecklistItem,
): void {
	const { lines, items } = checklist;
	const [{ depth = 0, phase }] = contents;
	const linesLike = (model: TaskLine, modelDepth: number, firstNumber: number): string[] =>
		contents.flatMap((content, index) =>
			editor.linesFor(content, nested(numberedOn(model, firstNumber + index), (content.depth ?? 0) - modelDepth)),
		);

	const opensPhase = below && phase === below.phase && phase !== above?.phase;
	if (below && (!above || opensPhase || (below.place.parent === above.place && depth > (above.depth ?? 0)))) {
		editor.insert("above", below.place.line, linesLike(lines[below.place.line].parts, below.depth ?? 0, 0));
	} else if (above) {
		const last = items.slice(0, items.indexOf(above) + 1).findLast((item) => (item.depth ?? 0) <= depth) ?? above;
		const { end, isSpaced } = endOf(checklist, last.place);
		const texts = linesLike(lines[last.place.line].parts, last.depth ?? 0, 1);
		if (below && below.place.line <= end) editor.insert("above", below.place.line, texts);
		else editor.insert("below", end, isSpaced ? ["", ...texts] : texts);
	} else editor.insert("above", lines.length, linesLike(PLAIN_LINE, 0, 0));
}

export const newBox = (task: Task, depth: number): SyncedTask => ({ id: task.id, ...contentOfTask(task), depth });

/**
 * Gives new tasks a place in the link, so that `push` writes them. They go after the nearest task above them that is in the file, or at the
 * file's end.
 */
export function withAddedTasks(list: List, link: Link, firstNewId: number): List {
	const added = list.tasks.filter(({ id }) => id >= firstNewId);
	if (added.length === 0) return list;
	const start = list.tasks.indexOf(added[0]);
	const places = new Map(link.syncedTasks.map(({ id }, index) => [id, index]));
	const isLast = start + added.length === list.tasks.length;
	const above = list.tasks.slice(0, start).findLast(({ id }) => places.has(id));
	const place = isLast ? link.syncedTasks.length : (places.get(above?.id ?? 0) ?? -1) + 1;
	// A task that is added directly below a parent becomes its first child.
	const depth = isLast ? 0 : Math.max(link.syncedTasks[place - 1]?.depth ?? 0, link.syncedTasks[place]?.depth ?? 0);
	const syncedTasks = added.map((task) => newBox(task, depth + depthOf(task)));
	return { ...list, link: { ...link, syncedTasks: link.syncedTasks.toSpliced(place, 0, ...syncedTasks) } };
}
