import { isAbsolute, relative } from "node:path";
import { unlinked } from "../list/link/backlog.ts";
import { pull, withIgnoredChecks } from "../list/link/pull.ts";
import type { Checklist } from "../list/markdown/parse.ts";
import { allTasks } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { fileIds } from "../list/views.ts";
import { translate } from "../settings/languages.ts";
import { type NamedFile, refuseFile } from "../store/file-refusal.ts";
import { checklistIn, readEditable } from "../store/files.ts";
import { hasBoxes } from "../store/linked-file.ts";
import { fold } from "../text.ts";
import { checklistRemarks, commitEdit } from "../ui/edits.ts";
import { refuseCommand } from "../ui/errors.ts";
import { notify } from "../ui/notify.ts";
import { countByState } from "../ui/task-text.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { change } from "./changes.ts";
import { namedFile } from "./files.ts";
import type { Request } from "./request.ts";

/** Relative where it can be, so that a fork in another worktree follows its own copy. */
function linkPath({ path }: NamedFile, cwd: string): string {
	const inside = relative(cwd, path);
	return inside.startsWith("..") || isAbsolute(inside) ? path : inside;
}

function confirmation(list: List, path: string, checklist: Checklist): string {
	const ids = fileIds(list);
	const tasks = allTasks(list).filter(({ id }) => ids.has(id));
	return (
		translate("did.sync", { source: sanitizeTerminalText(path), count: countByState(tasks) }) +
		checklistRemarks(checklist)
	);
}

export async function linkFile({ store, ctx }: Request, name: string): Promise<void> {
	const file = namedFile(name, ctx.cwd);
	const path = linkPath(file, ctx.cwd);
	const checklist = checklistIn(readEditable(file), file);
	if (!hasBoxes(checklist)) refuseFile("noTasksIn", file);
	const { list } = store.read(ctx);
	if (list.link?.path === path) {
		const said = confirmation(list, path, checklist);
		const { isSaved } = await commitEdit(store, ctx, async ({ list: current }) => ({
			op: "check",
			call: { action: "update" },
			list: current.link ? await withIgnoredChecks(current, current.link) : current,
			said,
		}));
		return isSaved ? undefined : notify(ctx, said);
	}
	await commitEdit(store, ctx, async () => {
		const { list: linked } = await pull(unlinked(store.journal.list), { path, boxes: [] }, checklist.items);
		return {
			op: "sync",
			call: { action: "create", tasks: [] },
			list: linked,
			said: confirmation(linked, path, checklist),
		};
	});
}

export function sync(request: Request): Promise<void> {
	if (fold(request.input) !== "off") return linkFile(request, request.input);
	return change(request, () => {
		const { list } = request.store.journal;
		const source = sanitizeTerminalText(list.link?.path ?? refuseCommand("error.notLinked"));
		return {
			op: "sync off",
			call: { action: "update" },
			list: unlinked(list),
			said: translate("did.unlink", { source }),
		};
	});
}
