import type { FileEdit, Task } from "../../host.ts";
import { checksOf, isOptional, isWaiting } from "../../list/marks.ts";
import { beginsPlan } from "../../list/plans.ts";
import { allTasks, byId, findTasks, isOpen } from "../../list/tasks.ts";
import { boxesById } from "../../list/views.ts";
import type { Change } from "../../store/changes.ts";
import { owesOpenTasks, scopeTest, type Terms } from "./terms.ts";

/**
 * Whether a change ends a run's terms: the person has cleared the list, or a new plan has begun with nothing left to do
 * for the old one.
 */
function endsTerms(change: Change, terms: Terms | undefined): boolean {
	const { restartsIds, by, planBefore, before, after, isPersonsBatch, undid } = change;
	if (!terms || undid) return false;
	if (restartsIds) return by === "user";
	// A box that is added to the linked file belongs to the same work.
	if (terms.isRunning || by === "file") return false;
	return beginsPlan(planBefore, before, after, isPersonsBatch) && !owesOpenTasks(terms, before);
}

function fileEditOf(old: Task, task: Task): FileEdit[] {
	const { id } = task;
	const edits: FileEdit[] = [];
	if (old.subject !== task.subject) edits.push({ id, formerSubject: old.subject });
	if (isWaiting(old) && !isWaiting(task)) edits.push({ id, endedWait: true });
	if (!isOptional(old) && isOptional(task)) edits.push({ id, madeOptional: true });
	return edits;
}

/** The edits of check lines that a change of the file has brought, and that the tasks have not taken over. */
function ignoredCheckEdits({ by, before, after }: Change): FileEdit[] {
	const ignored = (by === "file" && after.link?.syncedTasks.filter((box) => box.hasIgnoredChecks)) || [];
	if (ignored.length === 0) return [];
	const [tasks, oldBoxes] = [byId(allTasks(after)), boxesById(before)];
	return ignored.flatMap(({ id, checks = [] }) => {
		const task = tasks.get(id);
		if (!task || oldBoxes.get(id)?.hasIgnoredChecks) return [];
		return { id, replacedChecks: checks.filter((command) => !checksOf(task).includes(command)) };
	});
}

function followTasks(terms: Terms, change: Change, isByPerson: boolean): Terms {
	const { ids, before, after, by } = change;
	const [was, is] = [findTasks(before, ids), findTasks(after, ids)];
	const owed = new Set(terms.owed);
	const fileEdits = [...terms.fileEdits, ...ignoredCheckEdits(change)];
	let { lost } = terms;
	const isInScope = scopeTest(after, terms.options);
	for (const id of ids) {
		const [old, task] = [was.get(id), is.get(id)];
		if (owed.has(id) && old) {
			if (isByPerson && (!task || (task.status === "deleted" && old.status !== "deleted"))) owed.delete(id);
			else if (!task) {
				owed.delete(id);
				lost = [...lost, by === "file" ? { ...old, hadBox: true } : old];
			} else if (by === "file" && !isByPerson) fileEdits.push(...fileEditOf(old, task));
		} else if (task && (by === "user" || by === "file")) {
			const returned = lost.find((each) => each.id === id && each.subject === task.subject);
			const isNewWork = terms.isRunning && isOpen(task) && !(old && isOpen(old)) && isInScope(id);
			if (returned || isNewWork) owed.add(id);
			if (returned) lost = lost.filter((each) => each !== returned);
		}
	}
	return { ...terms, owed, lost, fileEdits };
}

/** We cannot see who edits a linked file, only whether the model has been at work since it was last read. */
export const mayBeModelsEdit = (terms: Terms, isDuringCall: boolean): boolean => terms.isRunning || isDuringCall;

/** A run's terms after a change, given those that held before it and before each earlier one. */
export function termsAfter(change: Change, termsBefore: ReadonlyMap<Change, Terms | undefined>): Terms | undefined {
	const { undid, restartsIds, by, before, ids, isDuringCall } = change;
	const terms = termsBefore.get(change);
	if (undid && (restartsIds || (!terms && endsTerms(undid, termsBefore.get(undid))))) return termsBefore.get(undid);
	if (!terms || endsTerms(change, terms)) return undefined;
	if (restartsIds) {
		const lost = [...terms.lost, ...findTasks(before, terms.owed).values()];
		return {
			...terms,
			options: { ...terms.options, only: terms.options.only && [] },
			owed: new Set(),
			lost,
			fileEdits: [],
		};
	}
	const followed = followTasks(
		terms,
		change,
		by === "user" || (by === "file" && !mayBeModelsEdit(terms, isDuringCall)),
	);
	const { only } = terms.options;
	if (!only || by !== "model" || !terms.isRunning) return followed;
	// The tasks that the model adds for itself are part of the work that `--only` chose.
	return { ...followed, options: { ...terms.options, only: [...only, ...ids.filter((id) => id >= before.nextId)] } };
}
