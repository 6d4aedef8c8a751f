import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { unlistSurplus } from "../checklist/link/backlog.ts";
import type { Author, StateEntry } from "../host.ts";
import { sameJson } from "../json.ts";
import { archiveFinished } from "../list/archive.ts";
import { itemsOf } from "../list/call.ts";
import { enforceLimits } from "../list/enforce-limits.ts";
import { checksOf } from "../list/marks.ts";
import { beginsPlan } from "../list/plans.ts";
import { refuse } from "../list/refusal.ts";
import { byId, changedIds, formatIds, idsOf, isSameList } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { withBacklog } from "../list/views.ts";
import { isPersonsBatch } from "./changes.ts";
import type { Edit } from "./entries.ts";
import type { Journal } from "./journal.ts";
import { linkDifference } from "./link-entries.ts";
import type { FileSteps, Store } from "./store.ts";

function unlistedDifference({ unlisted: before }: List, { unlisted: after }: List): Partial<StateEntry> {
	if (before === after) return {};
	const [was, is] = [byId(before), byId(after)];
	const archived = after.filter((task) => !sameJson(task, was.get(task.id)));
	const unarchived = idsOf(before.filter((task) => !sameJson(task, is.get(task.id))));
	return { ...(archived.length > 0 && { archived }), ...(unarchived.length > 0 && { unarchived }) };
}

/** The session entry that records an edit, or undefined if the edit changed nothing. */
function entryFor(
	before: List,
	{ list, op, call, moved = [], callId, said, checked, undid, reversal }: Edit,
	by: Author,
): StateEntry | undefined {
	const unlisted = unlistedDifference(before, list);
	const link = linkDifference(before.link, list.link);
	const isSame = isSameList(before, list) && !unlisted.archived && !unlisted.unarchived && link === undefined;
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
		...(by === "user" && { said }),
		...(checked?.length && { checked }),
		...unlisted,
		...(link !== undefined && { link }),
		...(reversal && { reversal }),
		...(undid && { undid: undid.entryId }),
	};
}

/** The tasks that an edit has moved to a chosen position, or put new ones ahead of. They must not go to the backlog. */
const placedBy = ({ op, moved, call }: Edit): number[] | undefined =>
	op === "move" ? moved : [call, ...itemsOf(call)].flatMap(({ id, before }) => (before ? (id ?? before) : []));

export function archiveAndEnforceLimits({ journal, keepFinished }: Store, edit: Edit, by: Author): List {
	const { list: before, plan } = journal;
	const isUndo = edit.op === "undo";
	const isNewPlan = !isUndo && beginsPlan(plan, before, edit.list, isPersonsBatch(by, edit.call));
	const archived = isNewPlan ? archiveFinished(edit.list, before.nextId, keepFinished) : edit.list;
	const list = unlistSurplus(before, archived, keepFinished, placedBy(edit));
	// An undo brings back a list as it was, even one past a limit.
	return isUndo ? list : enforceLimits(before, list);
}

/** The list cannot run a check, so it takes a call's word only with the ids of the tasks whose checks have passed. */
function refuseUnchecked({ completed = [], checked = [] }: Edit): void {
	const ids = idsOf(completed.filter((task) => checksOf(task).length > 0 && !checked.includes(task.id)));
	if (ids.length > 0)
		refuse({
			code: "unreadable",
			advice: `only the user can complete a task whose check was not run: ${formatIds(ids)}`,
		});
}

export type Saved<T> = T & { isSaved: boolean };

/** Runs `work` on the newest list, once any edits of the linked file are saved. The caller has the store's queue. */
export async function withLinkedFile<T>(
	store: Store,
	ctx: ExtensionContext,
	work: (file?: FileSteps) => Promise<T>,
): Promise<T> {
	const { link } = store.read(ctx).list;
	return link ? (await store.linkedFile()).open(link, ctx, work) : work();
}

export type MakeChange<T> = (journal: Journal) => Promise<T> | T;

/** The first half of a change: makes the edit, and writes it to the linked file. `written` is what to save, if anything. */
export function writeChange<T extends Edit>(
	store: Store,
	ctx: ExtensionContext,
	by: Author,
	makeEdit: MakeChange<T>,
): Promise<{ edit: T; written?: Edit }> {
	return withLinkedFile(store, ctx, async (file) => {
		const journal = store.read(ctx);
		// An edit sees the backlog as part of the list.
		const list = withBacklog(journal.list);
		const edit = await makeEdit({ ...journal, list });
		if (edit.list === list) return { edit };
		refuseUnchecked(edit);
		const archiveAndLimit = (edited: List): List => archiveAndEnforceLimits(store, { ...edit, list: edited }, by);
		return {
			edit,
			written: file ? await file.write(edit, archiveAndLimit) : { ...edit, list: archiveAndLimit(edit.list) },
		};
	});
}

/** The second half: saves an edit in the session. False if it changed nothing. */
export function saveWritten(store: Store, ctx: ExtensionContext, by: Author, written: Edit | undefined): boolean {
	const entry = written && entryFor(store.journal.list, written, by);
	if (entry) store.save(ctx, entry);
	return entry !== undefined;
}

/**
 * Changes a list, whoever changes it. It runs `makeEdit` in its turn, writes the result to the linked file, and only then
 * saves it in the session. It throws a Refusal if the result is over a limit, or the file cannot take it.
 */
export function saveChange<T extends Edit>(
	store: Store,
	ctx: ExtensionContext,
	by: Author,
	makeEdit: MakeChange<T>,
): Promise<Saved<T>> {
	return store.enqueue(async () => {
		const { edit, written } = await writeChange(store, ctx, by, makeEdit);
		const isSaved = saveWritten(store, ctx, by, written);
		return { ...edit, list: store.journal.list, isSaved };
	});
}
