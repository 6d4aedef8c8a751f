import type { Fields } from "../list/call.ts";
import { contentOfTask } from "../list/markdown/format.ts";
import { ownMetadata } from "../list/marks.ts";
import * as edits from "../ui/edits.ts";
import { refuseCommand } from "../ui/errors.ts";
import type { Task } from "../upstream/schema.ts";
import { change } from "./changes.ts";
import { latestLeftovers } from "./earlier-sessions.ts";
import type { Request } from "./request.ts";

const asNew = (task: Task): Fields => ({ ...task, ...contentOfTask(task), metadata: ownMetadata(task) });

export async function carry(request: Request): Promise<void> {
	const { name, tasks } =
		request.leftovers ?? (await latestLeftovers(request.ctx)) ?? refuseCommand("error.nothingToCarry");
	if (tasks.length === 0) refuseCommand("error.nothingLeft", { source: name });
	await change(request, ({ list }) => edits.carry(list, tasks.map(asNew), name));
}
