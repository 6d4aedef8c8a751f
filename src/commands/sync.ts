import { isAbsolute, relative } from "node:path";
import { unlinked } from "../list/link/backlog.ts";
import { pull, withIgnoredChecks } from "../list/link/pull.ts";
import type { Checklist } from "../list/markdown/parse.ts";
import { allTasks } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { fileIds } from "../list/views.ts";
import { translate } from "../settings/languages.ts";
import { refuseCommand } from "../settings/user-error.ts";
import type { NamedFile } from "../store/files.ts";
import { checklistIn, readEditable, refuseFile } from "../store/files.ts";
import type { Journal } from "../store/journal.ts";
import { hasBoxes } from "../store/linked-file.ts";
import { normalize } from "../text.ts";
import type { PersonEdit } from "../ui/edits.ts";
import { checklistRemarks, savePersonEdit } from "../ui/edits.ts";
import { withNamedFile } from "../ui/leftover-copies.ts";
import { notify } from "../ui/notify.ts";
import { countByState } from "../ui/task-text.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { saveFromCommand } from "./changes.ts";
import { namedFile } from "./files.ts";
import type { CommandRequest } from "./request.ts";

/**
 * The path to save for a link. It is relative where possible, so that a session forked into another worktree follows
 * that worktree's copy.
 */
function linkPath({ path }: NamedFile, cwd: string): string {
	const inside = relative(cwd, path);
	return inside.startsWith("..") || isAbsolute(inside) ? path : inside;
}

export function linkConfirmation(list: List, path: string, checklist: Checklist): string {
	const ids = fileIds(list);
	const tasks = allTasks(list).filter(({ id }) => ids.has(id));
	return (
		translate("did.sync", { source: sanitizeTerminalText(path), count: countByState(tasks) }) +
		checklistRemarks(checklist)
	);
}

export function readLinkable(file: NamedFile): Checklist {
	const checklist = checklistIn(readEditable(file), file);
	if (hasBoxes(checklist)) return checklist;
	return refuseFile(checklist.items.length > 0 ? "error.noBoxes" : "error.noTasksIn", file);
}

/** A file that has been read and found usable, but is not linked yet. */
export interface PendingLink {
	/** Returns the list as it would be with the link, and saves nothing. */
	applyTo(list: List): Promise<List>;
	save(): Promise<void>;
}

export async function prepareLink({ store, ctx }: CommandRequest, name: string): Promise<PendingLink> {
	const file = namedFile(name, ctx.cwd);
	const path = linkPath(file, ctx.cwd);
	const checklist = await withNamedFile(file, ctx, () => readLinkable(file));

	async function applyTo(list: List): Promise<List> {
		if (list.link?.path === path) return withIgnoredChecks(list, list.link);
		return (await pull(unlinked(list), { path, syncedTasks: [] }, checklist.items)).list;
	}

	async function makeEdit({ list: withItsBacklog }: Journal): Promise<PersonEdit> {
		const isLinkedAlready = withItsBacklog.link?.path === path;
		const list = await applyTo(isLinkedAlready ? withItsBacklog : store.journal.list);
		const said = linkConfirmation(list, path, checklist);
		if (isLinkedAlready) return { op: "check", call: { action: "update" }, list, said };
		return { op: "sync", call: { action: "create", tasks: [] }, list, said };
	}

	return {
		applyTo,
		async save() {
			const { isSaved, said } = await savePersonEdit(store, ctx, makeEdit);
			if (!isSaved) notify(ctx, said);
		},
	};
}

export async function sync(request: CommandRequest): Promise<void> {
	if (normalize(request.input) !== "off") return (await prepareLink(request, request.input)).save();
	return saveFromCommand(request, () => {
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
