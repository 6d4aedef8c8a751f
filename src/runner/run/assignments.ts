import type { Scope, Task } from "../../host.ts";
import { isOptional, isWaiting } from "../../list/marks.ts";
import { withNested } from "../../list/nesting.ts";
import { allTasks, currentTask, findTasks, idsOf } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";
import type { Change } from "../../store/changes.ts";
import { offeredList } from "../../store/offered.ts";
import type { RunInHand } from "../completion/completer.ts";
import type { RunStore } from "../state/store.ts";
import { scopeTest } from "../state/terms.ts";
import { detailsForModel } from "./messages.ts";

/** Decides which tasks a run gives to the model, and remembers what the model has been told of them. */
export interface Assignments extends Pick<RunInHand, "offer" | "takeTaskDetails"> {
	/** The whole plan is being sent again, so no details count as sent. Returns the current task's. */
	onPlanRestated(): string[];
	/** The task that the model is working on, or should go on with. */
	currentIn(list: List): Task | undefined;
	onChange(change: Change): void;
	/** The model is being sent back to this task. */
	onSentBack(task: Task): void;
	/** Gives up on a task that is optional, if the model has been sent back to it already. True if it did. */
	skipIfOptional(task: Task): boolean;
}

export function createAssignments(store: RunStore, scope: () => Scope): Assignments {
	/** The tasks that were waiting when the run began, or that the person has made wait since. */
	const personsWaits = new Set(idsOf(allTasks(store.journal.list).filter(isWaiting)));
	const completedByModel = new Set<number>();
	const optional = { sentBack: new Set<number>(), skipped: new Set<number>() };
	/** What the model has been told of each task beside its subject. */
	const detailsSent = new Map<number, string>();

	const assignments: Assignments = {
		offer(list) {
			const isInScope = scopeTest(list, scope());
			// `--only` may have chosen a task without the waiting one that it is nested in.
			const held = withNested(list, [...personsWaits].filter(isInScope)).union(personsWaits);
			const isOffered = (id: number): boolean =>
				isInScope(id) && (personsWaits.has(id) || !held.has(id)) && !optional.skipped.has(id);
			return { offered: new Set(idsOf(allTasks(list)).filter(isOffered)), held, reopenable: completedByModel };
		},
		currentIn: (list) => currentTask(offeredList(list, assignments)),
		takeTaskDetails(task) {
			const lines = detailsForModel(task, store.journal);
			if (!task || detailsSent.get(task.id) === lines.join()) return [];
			detailsSent.set(task.id, lines.join());
			return lines;
		},
		onPlanRestated() {
			detailsSent.clear();
			const task = assignments.currentIn(store.journal.list);
			assignments.takeTaskDetails(task);
			// The plan has just given its heading.
			return detailsForModel(task, store.journal, false);
		},
		onChange({ before, after, ids, op, by }) {
			const [was, is] = [findTasks(before, ids), findTasks(after, ids)];
			for (const id of ids) {
				const [old, task] = [was.get(id), is.get(id)];
				if (task?.status !== "completed") completedByModel.delete(id);
				else if (by === "model" && old?.status !== "completed") completedByModel.add(id);
				const isNewWait = !old || !isWaiting(old) || op === "wait";
				if (!task || !isWaiting(task)) personsWaits.delete(id);
				else if (isNewWait && (by === "user" || by === "file")) personsWaits.add(id);
			}
		},
		onSentBack(task) {
			if (isOptional(task)) optional.sentBack.add(task.id);
		},
		skipIfOptional({ id }) {
			if (optional.sentBack.has(id)) optional.skipped.add(id);
			return optional.skipped.has(id);
		},
	};
	return assignments;
}
