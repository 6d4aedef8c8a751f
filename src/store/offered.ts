import type { List } from "../list/types.ts";
import { withBacklog } from "../list/views.ts";
import type { ListExtension } from "../seam.ts";

/**
 * The list with only the tasks that the model should work on in `tasks`. That includes a long file's backlog, and
 * excludes whatever an extension does not offer.
 */
export function offeredList(list: List, extension: Pick<ListExtension, "offer"> | undefined): List {
	const whole = withBacklog(list);
	const offered = extension?.offer?.(whole)?.offered;
	if (!offered) return whole;
	const { inside = [], outside = [] } = Object.groupBy(whole.tasks, ({ id }) =>
		offered.has(id) ? "inside" : "outside",
	);
	return { ...whole, tasks: inside, unlisted: [...whole.unlisted, ...outside] };
}
