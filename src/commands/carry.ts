import { pull } from "../checklist/link/pull.ts";
import type { Checklist } from "../checklist/parse.ts";
import type { Task } from "../host.ts";
import { linkedFileOf } from "../linked-file/linked-file.ts";
import type { TaskFields } from "../list/call.ts";
import { explain } from "../list/explain.ts";
import { ownMetadata } from "../list/marks.ts";
import { contentOfTask } from "../list/tasks.ts";
import type { Link, List } from "../list/types.ts";
import { fileIds } from "../list/views.ts";
import { translate } from "../settings/languages.ts";
import { refuseCommand } from "../settings/user-error.ts";
import type { Leftovers } from "../store/leftovers.ts";
import * as edits from "../ui/edits.ts";
import type { PersonEdit } from "../ui/hooks.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { saveFromCommand } from "./changes.ts";
import { latestLeftovers, otherSessionFiles } from "./earlier-sessions.ts";
import type { CommandRequest } from "./request.ts";
import { linkConfirmation, readLinkable } from "./sync.ts";

const asNew = (task: Task): TaskFields => ({ ...task, ...contentOfTask(task), metadata: ownMetadata(task) });

/**
 * Carries the tasks and links their file. If the file was edited since the other session last read it, those edits are
 * applied to the carried tasks.
 */
async function carryWithLink(list: List, leftovers: Leftovers, link: Link, checklist: Checklist): Promise<PersonEdit> {
	const backlog = new Set(leftovers.backlog);
	const items = leftovers.tasks.filter((task) => !backlog.has(task)).map(asNew);
	const { realIds, ...carried } = await edits.carry(list, items, leftovers.name);
	const syncedTasks = link.syncedTasks.flatMap((synced) => {
		const id = realIds.get(synced.id);
		return id ? { ...synced, id } : [];
	});
	const { list: linked } = await pull(carried.list, { path: link.path, syncedTasks }, checklist.items);
	return {
		...carried,
		list: linked,
		said: `${carried.said} · ${linkConfirmation(carried.list, linked, link.path, checklist)}`,
	};
}

async function carryInto(list: List, leftovers: Leftovers, cwd: string): Promise<PersonEdit> {
	const { name, tasks, link } = leftovers;
	let remark = "";
	if (link && link.path !== list.link?.path) {
		try {
			if (list.link) refuseCommand("error.linkedElsewhere", { source: list.link.path });
			return await carryWithLink(list, leftovers, link, readLinkable(linkedFileOf(link, cwd)));
		} catch (error) {
			remark = ` · ${translate("did.carryUnlinked", { source: sanitizeTerminalText(link.path), cause: explain(error) })}`;
		}
	}
	// A file that is linked here too knows better than the other session what has become of its tasks.
	const ofFile = link?.path === list.link?.path ? fileIds(leftovers) : new Set();
	const carried = await edits.carry(list, tasks.filter(({ id }) => !ofFile.has(id)).map(asNew), name);
	return { ...carried, said: carried.said + remark };
}

export async function carryCommand(request: CommandRequest): Promise<void> {
	const { ctx } = request;
	const leftovers =
		request.leftovers ??
		(await latestLeftovers(await otherSessionFiles(ctx), ctx)) ??
		refuseCommand("error.nothingToCarry");
	if (leftovers.tasks.length === 0) refuseCommand("error.nothingLeft", { source: leftovers.name });
	await saveFromCommand(request, ({ list }) => carryInto(list, leftovers, ctx.cwd));
}
