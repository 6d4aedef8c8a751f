import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, relative } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { unlinked } from "../checklist/link/backlog.ts";
import { pull } from "../checklist/link/pull.ts";
import type { Checklist } from "../checklist/parse.ts";
import { checklistIn, type NamedFile, readEditable, refuseFile } from "../linked-file/files.ts";
import { hasBoxes, linkedFileOf } from "../linked-file/linked-file.ts";
import { explain } from "../list/explain.ts";
import { stateOf } from "../list/marks.ts";
import { allTasks, byId, dropTasks, formatIds, idsOf } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { fileIds } from "../list/views.ts";
import { alwaysLinkFile, readAlwaysLink } from "../settings/config-file.ts";
import { translate } from "../settings/languages.ts";
import { refuseCommand } from "../settings/user-error.ts";
import type { Journal } from "../store/journal.ts";
import { saveChange } from "../store/save-change.ts";
import type { Store } from "../store/store.ts";
import { normalize, truncate } from "../text.ts";
import { checklistRemarks, savePersonEdit } from "../ui/edits.ts";
import type { PersonEdit } from "../ui/hooks.ts";
import { withNamedFile } from "../ui/leftover-copies.ts";
import { notify } from "../ui/notify.ts";
import { countByState, namesOf, stateLabel } from "../ui/task-text.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { saveFromCommand } from "./changes.ts";
import { namedFile } from "./files.ts";
import type { CommandRequest } from "./request.ts";

const MAX_NAMED = 5;

/**
 * The path to save for a link. It is relative where possible, so that a session forked into another worktree follows
 * that worktree's copy.
 */
function linkPath({ path }: NamedFile, cwd: string): string {
	const inside = relative(cwd, path);
	return inside.startsWith("..") || isAbsolute(inside) ? path : inside;
}

/** Names the tasks that were listed already, and have taken their box's state. */
function restatedRemark(before: List, after: List): string {
	const was = byId(allTasks(before));
	const restated = allTasks(after).filter((task) => stateOf(was.get(task.id) ?? task) !== stateOf(task));
	const groups = [...Map.groupBy(restated, stateOf)].map(([state, tasks]) => {
		const names = tasks.length > MAX_NAMED ? formatIds(idsOf(tasks)) : namesOf(tasks, MAX_NAMED);
		return `${names} (${stateLabel(state)})`;
	});
	return groups.length > 0 ? ` · ${translate("did.restated", { tasks: groups.join("; ") })}` : "";
}

export function linkConfirmation(before: List, list: List, path: string, checklist: Checklist): string {
	const ids = fileIds(list);
	const tasks = allTasks(list).filter(({ id }) => ids.has(id));
	return (
		translate("did.sync", { source: sanitizeTerminalText(path), count: countByState(tasks) }) +
		restatedRemark(before, list) +
		checklistRemarks(checklist)
	);
}

export function readLinkable(file: NamedFile): Checklist {
	const checklist = checklistIn(readEditable(file), file);
	if (hasBoxes(checklist)) return checklist;
	const { items } = checklist;
	if (items.length === 0) refuseFile("error.noTasksIn", file);
	return refuseCommand("error.noBoxes", { ...file, count: items.length, first: truncate(items[0].subject, 60) });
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
		if (list.link?.path === path) return list;
		return (await pull(unlinked(list), { path, syncedTasks: [] }, checklist.items)).list;
	}

	async function makeEdit({ list: withItsBacklog }: Journal): Promise<PersonEdit> {
		const isLinkedAlready = withItsBacklog.link?.path === path;
		const list = await applyTo(isLinkedAlready ? withItsBacklog : store.journal.list);
		const said = linkConfirmation(withItsBacklog, list, path, checklist);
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
	const { ctx, input } = request;
	const name = input.replace(/^--always(?:\s+|$)|\s+--always$/i, "");
	const isAlways = name !== input;
	if (normalize(name) === "off") return isAlways ? setAlwaysLink(undefined, ctx) : unlink(request);
	const file = namedFile(name, ctx.cwd);
	if (!existsSync(file.path)) refuseFile("error.noFileToLink", file);
	await (await prepareLink(request, name)).save();
	if (isAlways) setAlwaysLink(linkPath(file, ctx.cwd), ctx);
}

/** Chooses the file that new terminal sessions in this folder link, or forgets that choice. */
function setAlwaysLink(path: string | undefined, ctx: ExtensionContext): void {
	const choice = alwaysLinkFile(ctx.cwd);
	try {
		if (path) mkdirSync(dirname(choice), { recursive: true });
		if (path) writeFileSync(choice, path);
		else rmSync(choice, { force: true });
	} catch (error) {
		refuseFile("error.unwritable", { path: choice, source: choice }, (error as Error).message);
	}
	notify(ctx, path ? translate("did.always", { source: sanitizeTerminalText(path) }) : translate("did.alwaysOff"));
}

/** Links the file of `/todos sync --always` in a new session. It counts as the file's change, so no undo takes it back. */
export async function linkAutomatically(store: Store, path: string, ctx: ExtensionContext): Promise<void> {
	const link = { path, syncedTasks: [] };
	const file = linkedFileOf(link, ctx.cwd);
	if (!existsSync(file.path)) return;
	try {
		const checklist = await withNamedFile(file, ctx, () => checklistIn(readEditable(file), file));
		if (checklist.items.length > 0 && !hasBoxes(checklist)) refuseFile("error.noTasksIn", file);
		await saveChange(store, ctx, "file", async ({ list }) => ({
			op: "sync",
			call: { action: "create", tasks: [] },
			list: (await pull(list, link, checklist.items)).list,
		}));
	} catch (error) {
		notify(
			ctx,
			translate("notice.notLinked", { source: sanitizeTerminalText(path), cause: explain(error) }),
			"warning",
		);
	}
}

function unlink(request: CommandRequest): Promise<void> {
	return saveFromCommand(request, () => {
		const { list, isFileDormant } = request.store.journal;
		const source = sanitizeTerminalText(list.link?.path ?? refuseCommand("error.notLinked"));
		// Nobody has asked for a dormant file's tasks, so they must not stay behind as the session's own.
		const leaving = isFileDormant ? fileIds(list) : new Set();
		const advice = readAlwaysLink(request.ctx.cwd) ? ` ${translate("did.stillAlways")}` : "";
		return {
			op: "sync off",
			call: { action: "update" },
			list: unlinked(dropTasks(list, ({ id }) => leaving.has(id))),
			said: translate("did.unlink", { source }) + advice,
		};
	});
}
