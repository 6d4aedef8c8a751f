// Finds each task's stashes by asking git. The session or the label that named a stash may be gone by now.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { likeness, MIN_LIKENESS, wordingOf } from "../../checklist/link/likeness.ts";
import type { Task } from "../../host.ts";
import { sameJson } from "../../json.ts";
import { reasonOf } from "../../list/marks.ts";
import { allTasks, byId } from "../../list/tasks.ts";
import { truncate } from "../../text.ts";
import { GitError, openRepository } from "../git/git.ts";
import { type FoundStash, readStashes, STASH_NAME } from "../git/stashes.ts";
import type { NamedTask } from "../git/work-tree.ts";
import type { RunStore } from "../state/store.ts";
import { subjectLine } from "./messages.ts";

/** Subjects are compared by their first 80 characters, since an older release cut a stash's title there. */
const startOf = (subject: string): string => truncate(subject, 80);

/** Returns a function that finds the tasks with a subject or, if it was only reworded, the one with its id. */
export function findNamedIn(tasks: Task[]): (named: NamedTask) => Task[] {
	const bySubject = Map.groupBy(tasks, (task) => startOf(subjectLine(task)));
	const tasksById = byId(tasks);
	return ({ id, subject }) => {
		const [namesakes, withId] = [bySubject.get(startOf(subject)), tasksById.get(id)];
		if (namesakes) return withId && namesakes.includes(withId) ? [withId] : namesakes;
		return withId && likeness(wordingOf(subject), wordingOf(withId.subject)) >= MIN_LIKENESS ? [withId] : [];
	};
}

/**
 * The names of each task's stashes. A stash belongs to the tasks that name it or are `known` to have it. Failing that,
 * one of this `linkedFile` belongs to the task in its title.
 */
export function stashesByTask(
	stashes: FoundStash[],
	tasks: Task[],
	known: ReadonlyMap<number, string[]>,
	linkedFile: string | undefined,
): Map<number, string[]> {
	const mentions = tasks.flatMap((task) => {
		const text = [reasonOf(task), task.description, ...(known.get(task.id) ?? [])].join(" ");
		return [...new Set(text.match(STASH_NAME))].map((label) => ({ label, task }));
	});
	const mentionsByLabel = Map.groupBy(mentions, ({ label }) => label);
	const findNamed = findNamedIn(tasks);

	function ownersOf(stash: FoundStash): Task[] {
		const naming = mentionsByLabel.get(stash.label);
		if (naming) return naming.map(({ task }) => task);
		return stash.linkedFile && stash.linkedFile !== linkedFile ? [] : findNamed(stash);
	}

	const found = new Map<number, string[]>();
	for (const stash of stashes)
		for (const { id } of ownersOf(stash)) found.set(id, [...(found.get(id) ?? []), stash.name]);
	return found;
}

/** Brings what the journal knows of the tasks' stashes up to date. It does nothing outside a repository. */
export async function refreshStashes(store: RunStore, ctx: ExtensionContext): Promise<void> {
	const { list, work } = store.read(ctx);
	if (!list.link && work.stashes.size === 0) return;
	try {
		const repository = await openRepository(ctx.cwd);
		const stashes = await readStashes(repository);
		const linkedFile = list.link && (await repository.pathOf(list.link.path));
		const tasks = allTasks(store.read(ctx).list);
		const found = stashesByTask(stashes, tasks, work.stashes, linkedFile);
		for (const { id } of tasks) {
			const names = found.get(id) ?? [];
			if (!sameJson(names, work.stashes.get(id) ?? [])) store.saveWork(ctx, { ids: [id], stashes: names });
		}
	} catch (error) {
		if (!(error instanceof GitError)) throw error;
	}
}
