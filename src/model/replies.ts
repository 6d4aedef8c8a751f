import type { State, Task } from "../host.ts";
import type { Applied } from "../list/apply.ts";
import { batchOf, type Call, itemsOf } from "../list/call.ts";
import { isWaiting, reasonOf, stateOf, takesReason } from "../list/marks.ts";
import {
	findTasks,
	formatIds,
	fullName,
	idsOf,
	isActive,
	isWorkable,
	openBlockers,
	openTasks,
	openTasksWithSameSubject,
	readyTasks,
	shortName,
} from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { truncate } from "../text.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";

/** What the reply to a successful create or update is made from. */
export interface ReplyFacts extends Applied {
	call: Call;
	before: List;
	isSaved: boolean;
	/** They follow the reply, and say what the call asked for and did not get. */
	remarks: string[];
	/** Why `next` was not started. */
	skippedNext?: string;
	skippedTasks: Task[];
	confirmations?: string[];
	/** Later lines say what to do next, so these must not say that all is done. */
	isOvertaken?: boolean;
	/** The list as far as the model should work on it. */
	offered: List;
	/** Given if older tasks are open and not offered. Returns those among them that are the model's own. */
	leftBehind?(): Task[];
	/** Whether someone other than the model last edited this task. */
	isByOthers(task: Task): boolean;
}

export function nameTasks(tasks: Task[], max: number, name: (task: Task) => string = shortName): string {
	const rest = tasks.length > max ? [`+${tasks.length - max} more`] : [];
	return [...tasks.slice(0, max).map(name), ...rest].join("; ");
}

const line = (label: string, tasks: Task[], name: (task: Task) => string = shortName): string[] =>
	tasks.length > 0 ? [`${label} ${nameTasks(tasks, 3, name)}`] : [];

/** A task that the call named, after the call and before it. */
interface Touched {
	task: Task;
	old?: Task;
}

function batchLine({ call, isSaved, remarks }: ReplyFacts, tasks: Task[]): string {
	const named = formatIds(idsOf(tasks));
	if (!isSaved) return `No change: ${named}${remarks.length > 0 ? "" : " already as requested"}`;
	// New tasks are pending unless the reply says otherwise, and a later line names those that were started.
	if (call.action === "create" && tasks.every(isWorkable)) return `Created ${named}`;
	const groups = [...Map.groupBy(tasks, stateOf)].map(([state, group]) => `${formatIds(idsOf(group))} (${state})`);
	return `${call.action === "create" ? "Created" : "Updated"} ${groups.join("; ")}`;
}

/** The first line of the reply to a call about one task, in upstream's wording. */
function singleLine({ call, isSaved, skippedNext, remarks }: ReplyFacts, { task, old }: Touched): string {
	const state = stateOf(task);
	if (!old) return `Created #${task.id}: ${sanitizeTerminalText(task.subject)} (${state})`;
	// Most calls of a plan take this form, so it is the shortest.
	if ((call.next || skippedNext) && !isWaiting(task) && !isWaiting(old)) {
		return `${call.status === "completed" ? "Completed" : "Updated"} #${task.id}`;
	}
	if (!isSaved && remarks.length > 0) return `No change: #${task.id}`;
	if (!isSaved) return `No change: #${task.id} already matches the requested values (status: ${state})`;
	return stateOf(old) === state ? `Updated #${task.id}` : `Updated #${task.id} (${stateOf(old)} → ${state})`;
}

export function whatIsLeft(list: List, alreadyNamed: Task[], hasOlderTasks = false): string[] {
	const open = openTasks(list);
	if (open.length === 0) return [hasOlderTasks ? "All done in this plan" : "All done"];
	const ahead = [...line("In progress:", open.filter(isActive)), ...line("Next:", readyTasks(list))];
	if (ahead.length > 0) return ahead;
	const { waiting = [], pending = [] } = Object.groupBy(open, stateOf);
	const stillWaiting = waiting.filter((task) => !alreadyNamed.includes(task));
	return [...line("Blocked:", pending), ...line("Still waiting:", stillWaiting)];
}

const withReason = (task: Task): string => {
	const reason = reasonOf(task);
	return reason ? `#${task.id} (${truncate(sanitizeTerminalText(reason), 80)})` : `#${task.id}`;
};

const tasksThat = (touched: Touched[], test: (each: Touched) => unknown): Task[] =>
	touched.filter(test).map(({ task }) => task);

const became =
	(state: State) =>
	({ task, old }: Touched): boolean =>
		stateOf(task) === state && (!old || stateOf(old) !== state);

/** What the call did beside setting states. */
function sideEffects({ call, list, ids, isSaved }: ReplyFacts, touched: Touched[]): string[] {
	const items = itemsOf(call);
	const lines = line(
		"Renamed",
		tasksThat(touched, ({ task, old }) => old && old.subject !== task.subject),
	);
	const verb = call.action === "create" ? "Placed" : "Moved";
	for (const [anchor, moved] of Map.groupBy(ids, (_id, index) => items[index].before)) {
		if (anchor && isSaved) lines.push(`${verb} ${formatIds(moved)} before #${anchor}`);
	}
	if (items.some(({ reason, status }) => reason && (status || call.action === "create") && !takesReason(status))) {
		lines.push("reason is kept only with waiting or deleted");
	}
	const titled = tasksThat(touched, ({ task, old }) => old?.subject !== task.subject);
	return [...lines, ...line("Same subject as", openTasksWithSameSubject(titled, list))];
}

function whatComesNext(
	{ call, list, offered, leftBehind, skippedNext, isByOthers }: ReplyFacts,
	touched: Touched[],
): string[] {
	const isNext = ({ task }: Touched): boolean => task.id === call.next && isActive(task);
	const started = tasksThat(touched, (each) => became("in_progress")(each) || isNext(each));
	const parked = tasksThat(touched, became("waiting"));
	const hasEndedWork = call.action === "update" && (parked.length > 0 || touched.some(became("completed")));
	if (started.length === 0 && !hasEndedWork && !skippedNext) return [];
	if (started.length === 0)
		return [...whatIsLeft(offered, parked, !!leftBehind), ...line("Left from before:", leftBehind?.() ?? [])];

	// The model may have seen such a task's subject only in shortened form, or not at all, so the reply gives it in full.
	const isUnfamiliar = ({ task, old }: Touched): boolean =>
		old !== undefined && started.includes(task) && (shortName(task) !== fullName(task) || isByOthers(task));
	let lines = batchOf(call) ? [`Started ${formatIds(idsOf(started))}`] : [];
	if (hasEndedWork || call.next || touched.some(isUnfamiliar)) lines = line("Started", started, fullName);
	const blockersOf = openBlockers(list);
	const blocked = started.filter((task) => blockersOf(task).length > 0).slice(0, 3);
	return [...lines, ...blocked.map((task) => `#${task.id} is still blocked by ${formatIds(blockersOf(task))}`)];
}

/** The reply to a create or an update: what happened, then what to do next. */
export function changeReply(facts: ReplyFacts): string {
	const { call, before, list, ids, skippedNext, confirmations = [] } = facts;
	const [was, is] = [findTasks(before, [...ids, call.next]), findTasks(list, [...ids, call.next])];
	const touched = [...new Set([...ids, call.next ?? 0])].flatMap((id): Touched[] => {
		const task = is.get(id);
		return task ? [{ task, old: was.get(id) }] : [];
	});
	const named = [...new Set(ids)].flatMap((id) => is.get(id) ?? []);
	return [
		batchOf(call) || named.length === 0 ? batchLine(facts, named) : singleLine(facts, touched[0]),
		...confirmations,
		...line("Waiting:", tasksThat(touched, became("waiting")), withReason),
		...sideEffects(facts, touched),
		...(skippedNext ? [skippedNext] : []),
		...(facts.isOvertaken ? [] : whatComesNext(facts, touched)),
		...line("The user put ahead of it:", facts.skippedTasks),
	].join("\n");
}
