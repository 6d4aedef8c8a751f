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
	{ list, op, call, moved = [], callId, said, checked }: Edit,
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

async function pushAndSave<T extends Edit>(
	store: Store,
	ctx: ExtensionContext,
	edit: T,
	by: Author,
	file?: FileSteps,
): Promise<Saved<T>> {
	refuseUnchecked(edit);
	const archiveAndLimit = (list: List): List => archiveAndEnforceLimits(store, { ...edit, list }, by);
	const pushed = file ? await file.push(edit, archiveAndLimit) : { ...edit, list: archiveAndLimit(edit.list) };
	const entry = entryFor(store.journal.list, pushed, by);
	if (entry) store.save(ctx, entry);
	return { ...edit, list: entry ? pushed.list : store.journal.list, isSaved: entry !== undefined };
}

/** Waits for earlier changes, saves any edits of the linked file, and then runs `work` before any later change. */
export function inTurn<T>(
	store: Store,
	ctx: ExtensionContext,
	work: (journal: Journal, file?: FileSteps) => Promise<T>,
): Promise<T> {
	async function pullAndWork(file?: FileSteps): Promise<T> {
		await file?.pull((edit) => pushAndSave(store, ctx, edit, "file", file));
		const journal = store.read(ctx);
		// An edit sees the backlog as part of the list.
		return work({ ...journal, list: withBacklog(journal.list) }, file);
	}
	return store.enqueue(async () => {
		const { link } = store.read(ctx).list;
		return link ? (await store.linkedFile()).open(link, ctx, pullAndWork) : pullAndWork();
	});
}

/**
 * The only way to change a list, whoever changes it. It runs `makeEdit` in its turn, writes the result to the linked
 * file, and saves it in the session if it differs. It throws a Refusal if the result is over a limit.
 */
export function saveChange<T extends Edit>(
	store: Store,
	ctx: ExtensionContext,
	by: Author,
	makeEdit: (journal: Journal) => Promise<T> | T,
): Promise<Saved<T>> {
	return inTurn(store, ctx, async (journal, file) => {
		const edit = await makeEdit(journal);
		if (edit.list === journal.list) return { ...edit, list: store.journal.list, isSaved: false };
		return pushAndSave(store, ctx, edit, by, file);
	});
}
