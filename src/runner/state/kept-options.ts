import type { RunOptions } from "../../host.ts";
import { allTasks, isOpen } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";
import type { Change } from "../../store/changes.ts";

/** The options that a successful run leaves to the next one. Nothing is checked or committed in between. */
export interface KeptOptions {
	options: RunOptions;
	/** The change that finished the list. It ends them, unless it is undone. */
	endedBy?: Change;
}

const hasOpenTasks = (list: List): boolean => allTasks(list).some(isOpen);

/** All but the scope, if there is anything to keep and any work to keep it for. */
export function optionsToKeep(
	{ only: _only, heading: _heading, ...kept }: RunOptions,
	list: List,
): RunOptions | undefined {
	const { checks, ...others } = kept;
	return checks.length + Object.keys(others).length > 0 && hasOpenTasks(list) ? kept : undefined;
}

export function keptAfter({ options, endedBy }: KeptOptions, change: Change): KeptOptions {
	if (endedBy && change.undid !== endedBy) return { options, endedBy };
	return { options, endedBy: hasOpenTasks(change.after) ? undefined : change };
}

export const optionsInForce = (kept: KeptOptions | undefined): RunOptions | undefined =>
	kept?.endedBy ? undefined : kept?.options;
