import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { sameJson } from "../json.ts";
import { archiveFinished } from "../list/archive.ts";
import type { Call } from "../list/call.ts";
import { withinLimits } from "../list/limits.ts";
import { beginsPlan } from "../list/plans.ts";
import { byId, changedIds, idsOf, isSameList, type List } from "../list/tasks.ts";
import { isPersonsBatch } from "./changes.ts";
import type { Author, Operation, StateEntry } from "./entries.ts";
import type { Journal } from "./journal.ts";
import { linkDifference } from "./link-entries.ts";
import type { Store } from "./store.ts";

/** A change that is yet to be saved. */
export interface Edit {
	list: List;
	op: Operation;
	/** The call, or the nearest one, for hosts that read the entry. */
	call: Call;
	/** The tasks that it moved, which a comparison of the lists could not single out. */
	moved?: number[];
	callId?: string;
	said?: string;
	checked?: number[];
}

function archiveDifference({ archive: before }: List, { archive: after }: List): Partial<StateEntry> {
	if (before === after) return {};
	const [was, is] = [byId(before), byId(after)];
	const archived = after.filter((task) => !sameJson(task, was.get(task.id)));
	const unarchived = idsOf(before.filter((task) => !sameJson(task, is.get(task.id))));
	return { ...(archived.length > 0 && { archived }), ...(unarchived.length > 0 && { unarchived }) };
}

/** The entry that leads from one list to the other, unless they are the same. */
function entryFor(
	before: List,
	{ list, op, call, moved = [], callId, said, checked }: Edit,
	by: Author,
): StateEntry | undefined {
	const archive = archiveDifference(before, list);
	const link = linkDifference(before.link, list.link);
	const isSame = isSameList(before, list) && !archive.archived && !archive.unarchived && link === undefined;
	if (isSame && op !== "undo") return undefined;
	const changed = [...new Set([...changedIds(before, list), ...moved])];
	return {
		action: call.action,
		params: { ...call },
		tasks: list.tasks,
		nextId: list.nextId,
		by,
		op,
		changed,
		...(callId && { callId }),
		...(by === "user" && { edited: changed, said }),
		...(op === "undo" && { undo: true }),
		...(checked?.length && { checked }),
		...archive,
		...(link !== undefined && { link }),
	};
}

/** Archives what is due, and checks the limits. An undo brings back a list as it was, even one past a limit. */
export function fitted(
	{ list: before, plan }: Journal,
	{ list, op, call }: Edit,
	by: Author,
	keepFinished: number,
	fold: (list: List) => List = (unlinked) => unlinked,
): List {
	if (list === before) return list;
	if (op === "undo") return fold(list);
	const isNewPlan = beginsPlan(plan, before, list, isPersonsBatch(by, call));
	return withinLimits(before, fold(isNewPlan ? archiveFinished(list, before.nextId, keepFinished) : list));
}

export type Saved<T> = T & { isSaved: boolean };

export function saveEdit<T extends Edit>(store: Store, ctx: ExtensionContext, by: Author, edit: T): Saved<T> {
	const { list } = store.journal;
	const entry = entryFor(list, edit, by);
	if (!entry) return { ...edit, list, isSaved: false };
	store.save(ctx, entry);
	return { ...edit, isSaved: true };
}

/**
 * The one way in which a list changes, whoever changes it. It runs `makeEdit` after all earlier commits, and saves the
 * result if that differs. Past a limit it throws a Refusal.
 */
export function commit<T extends Edit>(
	store: Store,
	ctx: ExtensionContext,
	by: Author,
	makeEdit: (journal: Journal) => Promise<T> | T,
): Promise<Saved<T>> {
	return store.enqueue(async () => {
		const journal = store.read(ctx);
		if (journal.list.link) return (await store.linkedFile()).commit(journal.list.link, ctx, by, makeEdit);
		const edit = await makeEdit(journal);
		return saveEdit(store, ctx, by, { ...edit, list: fitted(journal, edit, by, store.keepFinished) });
	});
}
