// Shows the person what an edit of the linked file brings.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { checksOf } from "../list/marks.ts";
import { changedIds, findTasks } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { translate } from "../settings/languages.ts";
import type { Store } from "../store/store.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { notify } from "./notify.ts";
import type { Screen } from "./screen.ts";
import { commandsOf } from "./task-text.ts";

/** For each task that has gained a check, a line that names its commands. */
function newCheckLines(before: List, after: List): string[] {
	const ids = changedIds(before, after);
	const old = findTasks(before, ids);
	return [...findTasks(after, ids).values()].flatMap((task) => {
		const was = old.get(task.id);
		const commands = checksOf(task).filter((command) => !was || !checksOf(was).includes(command));
		return commands.length > 0 ? `#${task.id} ${commandsOf(commands)}` : [];
	});
}

/**
 * Names each new check before it can run, since it may have come with a `git pull`. Returns a function that shows the
 * file's edits and saves nothing: saving would make an idle session the newest, and number half-typed tasks.
 */
export function followFileEdits(store: Store, screen: Screen): (ctx: ExtensionContext) => Promise<void> {
	/** The checks of the edits that have been shown and are yet to be saved. */
	let named: string[] = [];

	function nameNewChecks(before: List, after: List, ctx: ExtensionContext): void {
		const lines = newCheckLines(before, after);
		const checks = lines.filter((line) => !named.includes(line)).join("; ");
		named = lines;
		const source = sanitizeTerminalText(after.link?.path ?? "");
		if (checks) notify(ctx, translate("notice.newChecks", { source, checks }), "warning");
	}

	store.subscribe(({ by, before, after }, ctx) => {
		if (by !== "file") return;
		nameNewChecks(before, after, ctx);
		named = [];
	});
	return async (ctx) => {
		const saved = store.read(ctx).list;
		const list = await (await store.linkedFile()).preview(ctx);
		if (!list || store.journal.list !== saved) return;
		screen.showUnsaved(ctx, list);
		nameNewChecks(saved, list, ctx);
	};
}
