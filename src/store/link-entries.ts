import { isRecord, sameJson } from "../json.ts";
import type { Box, Link } from "../list/types.ts";

/** What a change did to the link. `null` ends it. */
export type LinkDifference = {
	path: string;
	/** Those that are new or changed. */
	boxes: Box[];
	/** All the ids, if they or their order changed. */
	order?: number[];
} | null;

const orderOf = (link: Link | undefined): number[] | undefined => link?.boxes.map(({ id }) => id);

export function linkDifference(before: Link | undefined, after: Link | undefined): LinkDifference | undefined {
	if (before === after) return undefined;
	if (!after) return null;
	const old = new Map(before?.boxes.map((box) => [box.id, box]));
	const boxes = after.boxes.filter((box) => !sameJson(box, old.get(box.id)));
	const isOrderSame = sameJson(orderOf(before), orderOf(after));
	if (isOrderSame && boxes.length === 0 && before?.path === after.path) return undefined;
	return { path: after.path, boxes, ...(!isOrderSame && { order: orderOf(after) }) };
}

const isBox = (box: unknown): box is Box =>
	isRecord(box) && typeof box.id === "number" && typeof box.subject === "string" && typeof box.status === "string";

export function linkAfter(link: Link | undefined, difference: unknown): Link | undefined {
	if (difference === undefined) return link;
	if (!isRecord(difference) || typeof difference.path !== "string" || !Array.isArray(difference.boxes))
		return undefined;
	const known = new Map([...(link?.boxes ?? []), ...difference.boxes.filter(isBox)].map((box) => [box.id, box]));
	const order = Array.isArray(difference.order) ? difference.order : (orderOf(link) ?? []);
	return { path: difference.path, boxes: order.flatMap((id) => known.get(id) ?? []) };
}
