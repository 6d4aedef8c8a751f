import type { Applied } from "../list/apply.ts";
import { batchOf, type Call, itemsOf } from "../list/call.ts";
import { reasonOf, stateOf, takesReason } from "../list/marks.ts";
import {
	findTask,
	formatIds,
	idsOf,
	isActive,
	type List,
	namesakesOf,
	openBlockers,
	openTasks,
	readyTasks,
	shortName,
	wholeName,
} from "../list/tasks.ts";
import { clip } from "../text.ts";
import type { Task } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";

/** A create or an update that succeeded. */
export interface Outcome extends Applied {
	call: Call;
	before: List;
	isSaved: boolean;
	/** Why `next` was not started. */
	skippedNext?: string;
	passedOver: Task[];
	/** The model did not write this task as it stands. */
	isByOthers(task: Task): boolean;
}

export function nameTasks(tasks: Task[], most: number, name = shortName): string {
	const rest = tasks.length > most ? [`+${tasks.length - most} more`] : [];
	return [...tasks.slice(0, most).map(name), ...rest].join("; ");
}

const line = (label: string, tasks: Task[], name = shortName): string[] =>
	tasks.length > 0 ? [`${label} ${nameTasks(tasks, 3, name)}`] : [];

/** A single call's is worded as upstream words it. */
function firstLine({ call, before, list, ids, isSaved, skippedNext }: Outcome): string {
	const named = formatIds([...new Set(ids)]);
	const [old, task] = [findTask(before, ids[0]), findTask(list, ids[0])];
	if (batchOf(call) || !task) {
		if (!isSaved) return `No change: ${named} already as requested`;
		return `${call.action === "create" ? "Created" : "Updated"} ${named}`;
	}
	if (!old) return `Created ${named}: ${sanitizeTerminalText(task.subject)} (${task.status})`;
	// Most calls of a plan take this form, so it is the shortest.
	if (call.next || skippedNext) return `${call.status === "completed" ? "Completed" : "Updated"} ${named}`;
	if (!isSaved) return `No change: ${named} already matches the requested values (status: ${task.status})`;
	return old.status === task.status ? `Updated ${named}` : `Updated ${named} (${old.status} → ${task.status})`;
}

function whatIsLeft(list: List, alreadyNamed: Task[]): string[] {
	const open = openTasks(list);
	if (open.length === 0) return ["All done"];
	const ahead = [...line("In progress:", open.filter(isActive)), ...line("Next:", readyTasks(list))];
	if (ahead.length > 0) return ahead;
	const { waiting = [], pending = [] } = Object.groupBy(open, stateOf);
	const stillWaiting = waiting.filter((task) => !alreadyNamed.includes(task));
	return [...line("Blocked:", pending), ...line("Still waiting:", stillWaiting)];
}

const withReason = (task: Task): string => {
	const reason = reasonOf(task);
	return reason ? `#${task.id} (${clip(sanitizeTerminalText(reason), 80)})` : `#${task.id}`;
};

/** What happened, then what to do next. */
export function reply(outcome: Outcome): string {
	const { call, before, list, ids, skippedNext } = outcome;
	const items = itemsOf(call);
	const named = new Set([...ids, call.next]);
	const touched = list.tasks.filter(({ id }) => named.has(id));
	const was = new Map(touched.map((task) => [task, task.id < before.nextId ? findTask(before, task.id) : undefined]));
	const stateBefore = (task: Task): string | undefined => {
		const old = was.get(task);
		return old && stateOf(old);
	};
	const entered = (state: string): Task[] =>
		touched.filter((task) => stateOf(task) === state && stateBefore(task) !== state);

	const started = touched.filter(
		(task) => isActive(task) && (stateBefore(task) !== task.status || task.id === call.next),
	);
	const waiting = entered("waiting");
	const titled = touched.filter((task) => was.get(task)?.subject !== task.subject);
	const isSetAside = call.action === "update" && (entered("completed").length > 0 || waiting.length > 0);
	// The model may know such a task only by the start of its subject.
	const isUnfamiliar = (task: Task): boolean =>
		was.get(task) !== undefined && (shortName(task) !== wholeName(task) || outcome.isByOthers(task));

	const lines = [firstLine(outcome), ...line("Waiting:", waiting, withReason)];
	const resumed = entered("pending").filter((task) => stateBefore(task) === "waiting");
	if (resumed.length > 0) lines.push(`No longer waiting: ${formatIds(idsOf(resumed))}`);
	lines.push(
		...line(
			"Renamed",
			titled.filter((task) => was.get(task)),
		),
	);
	for (const [target, moved] of Map.groupBy(ids.keys(), (index) => items[index].before)) {
		const verb = call.action === "create" ? "Placed" : "Moved";
		if (target && outcome.isSaved)
			lines.push(`${verb} ${formatIds(moved.map((index) => ids[index]))} before #${target}`);
	}
	if (items.some(({ reason, status }) => reason && (status || call.action === "create") && !takesReason(status))) {
		lines.push("reason is kept only with waiting or deleted");
	}
	lines.push(...line("Same subject as", namesakesOf(titled, list)), ...(skippedNext ? [skippedNext] : []));

	if (isSetAside || call.next || started.some(isUnfamiliar)) lines.push(...line("Started", started, wholeName));
	else if (started.length > 0 && batchOf(call)) lines.push(`Started ${formatIds(idsOf(started))}`);
	if (started.length === 0 && (isSetAside || skippedNext)) lines.push(...whatIsLeft(list, waiting));
	const blockersOf = openBlockers(list);
	for (const task of started.filter((task) => blockersOf(task).length > 0).slice(0, 3)) {
		lines.push(`#${task.id} is still blocked by ${formatIds(blockersOf(task))}`);
	}
	return [...lines, ...line("The user put ahead of it:", outcome.passedOver)].join("\n");
}
