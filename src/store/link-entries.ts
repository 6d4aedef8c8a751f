import type { LinkChange } from "../host.ts";
import { isRecord, sameJson } from "../json.ts";
import type { Link, SyncedTask } from "../list/types.ts";

const orderOf = (link: Link | undefined): number[] | undefined => link?.syncedTasks.map(({ id }) => id);

export function linkDifference(before: Link | undefined, after: Link | undefined): LinkChange | null | undefined {
	if (before === after) return undefined;
	if (!after) return null;
	const old = new Map(before?.syncedTasks.map((synced) => [synced.id, synced]));
	const syncedTasks = after.syncedTasks.filter((synced) => !sameJson(synced, old.get(synced.id)));
	const isOrderSame = sameJson(orderOf(before), orderOf(after));
	if (isOrderSame && syncedTasks.length === 0 && before?.path === after.path) return undefined;
	return { path: after.path, boxes: syncedTasks, ...(!isOrderSame && { order: orderOf(after) }) };
}

const isSyncedTask = (synced: unknown): synced is SyncedTask =>
	isRecord(synced) &&
	typeof synced.id === "number" &&
	typeof synced.subject === "string" &&
	typeof synced.status === "string";

/** Up to format 6, a box could have changes that were yet to be written. */
type SavedBox = SyncedTask & { isUnwritten?: true; areChecksDue?: true; dueNotes?: unknown; answer?: unknown };

/** A task or a note that never reached the file stays in the session. Checks that are due are still written. */
function fromAnyFormat({
	isUnwritten,
	areChecksDue,
	dueNotes: _notes,
	answer: _answer,
	...box
}: SavedBox): SyncedTask[] {
	if (isUnwritten) return [];
	return [areChecksDue ? { ...box, hasIgnoredChecks: true } : box];
}

export function linkAfter(link: Link | undefined, difference: unknown): Link | undefined {
	if (difference === undefined) return link;
	if (!isRecord(difference) || typeof difference.path !== "string" || !Array.isArray(difference.boxes))
		return undefined;
	const known = new Map(
		[...(link?.syncedTasks ?? []), ...difference.boxes.filter(isSyncedTask).flatMap(fromAnyFormat)].map((synced) => [
			synced.id,
			synced,
		]),
	);
	const order = Array.isArray(difference.order) ? difference.order : (orderOf(link) ?? []);
	return { path: difference.path, syncedTasks: order.flatMap((id) => known.get(id) ?? []) };
}
