import type { Scope } from "../../host.ts";
import { headingsIn, isUnder } from "../../list/headings.ts";
import { withNested } from "../../list/nesting.ts";
import { allTasks, idsOf } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";

/** Returns a function that tells whether a task of this list is in scope. */
export function scopeTest(list: List, { only, heading }: Scope): (id: number) => boolean {
	if (!only) return () => true;
	const headingsOf = headingsIn(list);
	const underHeading = heading ? allTasks(list).filter((task) => isUnder(headingsOf(task), heading)) : [];
	const ids = withNested(list, [...only, ...idsOf(underHeading)]);
	return (id) => ids.has(id);
}
