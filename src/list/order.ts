import { bringIntoList, returnUnchanged } from "./archive.ts";
import { refuse } from "./refusal.ts";
import { byId } from "./tasks.ts";
import type { List } from "./types.ts";

export type Side = "before" | "after";

/** Moves tasks, in the order given, beside the task `anchor`. Without one they go before or after all others. */
export function moveTasks(list: List, ids: number[], side: Side, anchor?: number): List {
	const moving = new Set(ids);
	if (anchor && moving.has(anchor)) refuse({ code: "badPlace", id: anchor });
	const reachable = bringIntoList(list, anchor ? [...ids, anchor] : ids);
	const listed = byId(reachable.tasks);
	if (anchor && !listed.has(anchor)) refuse({ code: "noTask", message: `before: #${anchor} not found` });

	const rest = reachable.tasks.filter(({ id }) => !moving.has(id));
	let place = side === "before" ? 0 : rest.length;
	if (anchor) place = rest.findIndex(({ id }) => id === anchor) + (side === "before" ? 0 : 1);
	const moved = [...moving].flatMap((id) => listed.get(id) ?? []);
	return returnUnchanged(list, { ...reachable, tasks: rest.toSpliced(place, 0, ...moved) });
}
