import { looksLikeChecklist } from "../../checklist/parse.ts";
import type { Task } from "../../host.ts";
import { batchOf, blockersIn, type Call, itemsOf, renumber, type TaskFields } from "../../list/call.ts";
import { findTask, isOpen, shortName, subjectKey } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";
import { normalize } from "../../text.ts";
import { nameTasks } from "../replies.ts";
import type { RepairedCall } from "./repair.ts";
import { refuseCall, toId } from "./values.ts";

const updateFor = (id: number, { status }: TaskFields): string =>
	`{"action":"update","id":${id},${status ? `"status":"${status}"` : "…"}}`;

/**
 * Returns a function that finds the listed tasks with a given subject. Most calls have no subject, so the index is
 * built on first use.
 */
function subjectIndex(list: List): (subject: string | undefined) => Task[] {
	let index: Map<string, Task[]> | undefined;
	return (subject) => {
		if (!subject) return [];
		index ??= Map.groupBy(list.tasks, subjectKey);
		return (index.get(normalize(subject)) ?? []).filter((task) => task.status !== "deleted");
	};
}

const isSubjectOf = (task: Task | undefined, { subject }: TaskFields): boolean =>
	!!task && !!subject && subjectKey(task) === normalize(subject);

function refuseUnclearCreate({ call, isPlain }: RepairedCall, list: List): void {
	const items = itemsOf(call);
	const listedAs = subjectIndex(list);
	const repeats = items.flatMap((item) => {
		const labelled = item.id ? findTask(list, item.id) : undefined;
		if (labelled && isSubjectOf(labelled, item) && (isOpen(labelled) || item.status === "completed")) {
			return [{ task: labelled, item }];
		}
		// Finished work may be planned again, but not be reported as finished again.
		const isResent = (task: Task): boolean => isOpen(task) || item.status === "completed" || !!call.todos;
		return (isPlain ? [] : listedAs(item.subject).filter(isResent)).map((task) => ({ task, item }));
	});
	if (repeats.length > 0) {
		const { task, item } = repeats.find(({ task }) => isOpen(task)) ?? repeats[0];
		const named = nameTasks([...new Set(repeats.map(({ task }) => task))], 20);
		refuseCall(`already listed: ${named}. Change one with ${updateFor(task.id, item)}; create only new tasks`);
	}
	if (isPlain) return;

	const isNumberedAfresh = items.every(({ id }, index) => !id || id === index + 1);
	for (const item of items) {
		const byLabel = isNumberedAfresh ? undefined : item.id;
		const meant = findTask(list, byLabel ?? (item.status && toId(item.subject)));
		if (meant && isOpen(meant)) {
			refuseCall(
				`did you mean ${shortName(meant)}? Send ${updateFor(meant.id, item)}, or action create for a new task`,
			);
		}
		if (item.subject?.includes("\n") && looksLikeChecklist(item.subject)) {
			refuseCall('the subject is a list; send {"action":"create","tasks":[{"subject":"…"}]}');
		}
	}
}

function refuseUnclearRetitles({ call, isPlain, saysUpdate, mayBeRemark }: RepairedCall, list: List): void {
	const listedAs = subjectIndex(list);
	for (const item of itemsOf(call)) {
		// A checklist's own numbers, as in "2. Garden", are easily taken for ids.
		const mayMistakeNumber = item.status && /^\p{L}*\s*\d/u.test(item.subject ?? "");
		if (isPlain && call.action === "update" && !mayMistakeNumber) continue;
		const task = item.subject ? findTask(list, item.id) : undefined;
		if (!task || isSubjectOf(task, item)) continue;
		const [other] = listedAs(item.subject);
		if (other) {
			const instead = call.action === "delete" ? "delete" : "update";
			refuseCall(
				`id is ${shortName(task)}, but that subject is already listed as #${other.id}; send ${instead} with id alone`,
			);
		}
		if (isPlain) continue;
		if (mayBeRemark)
			refuseCall(`that would retitle ${shortName(task)}; send a remark as description, a new title as subject`);
		const isEvident = batchOf(call) ? saysUpdate && isOpen(task) : saysUpdate || isOpen(task);
		if (call.action === "update" && !isEvident) {
			refuseCall(
				`that would retitle ${shortName(task)}; to do so send action update with id and subject, else action create`,
			);
		}
	}
}

/**
 * A batch may give its items ids of its own, and refer to them in `blockedBy` or `next`. This replaces those with the
 * ids that the items will really get.
 */
function withRealIds(call: Call, list: List): Call {
	const items = itemsOf(call);
	const labelled = Map.groupBy(items.keys(), (index) => items[index].id);
	const pointedAt = new Set([call.next, ...items.flatMap(blockersIn)]);
	return renumber(call, (id) => {
		if (id < 0) return list.nextId - id - 1;
		const places = batchOf(call) && pointedAt.has(id) ? labelled.get(id) : undefined;
		if (!places || (places.length === 1 && id === list.nextId + places[0])) return id;
		if (places.length === 1 && !findTask(list, id)) return list.nextId + places[0];
		return refuseCall(`new tasks are numbered from #${list.nextId}; leave id out and use those numbers in blockedBy`);
	});
}

/**
 * Guards against a repair that misreads the call. A repaired call may create, retitle or delete a task only if that is
 * its one evident meaning, given the list. A call that needed no repair is applied as it is, unless its ids contradict
 * it.
 */
export function resolveMeaning(repaired: RepairedCall, list: List): Call {
	const { call, isPlain } = repaired;
	const isNewList = !isPlain && call.tasks?.every(({ id, subject }) => subject && id && id >= list.nextId);
	if (call.action === "create" || isNewList) {
		const creating: Call = { ...call, action: "create" };
		refuseUnclearCreate({ ...repaired, call: creating }, list);
		return withRealIds(creating, list);
	}
	refuseUnclearRetitles(repaired, list);
	if (call.action !== "delete") return call;
	const { subject: _confirmsTheId, ...deleting } = call;
	return deleting;
}
