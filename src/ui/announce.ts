import { formatChecklist } from "../checklist/format.ts";
import { byId } from "../list/tasks.ts";
import type { Store } from "../store/store.ts";
import { heading } from "./heading.ts";
import { notify } from "./notify.ts";
import { chooseRows } from "./rows.ts";
import { shownTasks } from "./screen.ts";
import { PLAIN_THEME } from "./task-text.ts";

const MAX_ROWS = 30;

/** For hosts that drop widgets: the plan as a Markdown notice, whenever a task starts or ends. */
export function announceProgress(store: Store): void {
	store.subscribe(({ ids, before, after }, ctx) => {
		const [was, is] = [byId(before.tasks), byId(after.tasks)];
		const hasMoved = (id: number): boolean => {
			const status = is.get(id)?.status ?? "pending";
			return status !== "pending" && status !== was.get(id)?.status;
		};
		if (!ids.some(hasMoved)) return;
		const plan = shownTasks(store.journal);
		const { shown, summary } = chooseRows(plan, MAX_ROWS, true);
		const checklist = formatChecklist(shown.map(({ description: _long, ...task }) => task));
		const text = [heading(plan, PLAIN_THEME), checklist, summary].filter(Boolean).join("\n\n");
		// pi-acp joins a notice to the model's text on either side of it.
		notify(ctx, ctx.mode === "tui" ? text : `\n\n${text}\n\n`);
	});
}
