import { translate } from "../settings/languages.ts";
import { openBoard } from "../ui/board/open.ts";
import { notify } from "../ui/notify.ts";
import { taskInFull, withStateInSubject } from "../ui/task-text.ts";
import { upstreamListText } from "../upstream/intercept.ts";
import { someTasks } from "./changes.ts";
import type { Request } from "./request.ts";

export async function list({ store, ctx }: Request): Promise<void> {
	const { tasks, nextId } = store.read(ctx).list;
	notify(ctx, await upstreamListText({ tasks: tasks.map(withStateInSubject), nextId }));
}

export function show(request: Request): void {
	const { list } = request.store.read(request.ctx);
	const tasks = someTasks(request, request.input, list, true);
	notify(request.ctx, tasks.map((task) => taskInFull(task, list)).join("\n"));
}

export function board(request: Request): Promise<void> {
	const { ctx, store, screen, closing } = request;
	return ctx.hasUI ? openBoard(ctx, store, screen, closing) : list(request);
}

export function toggle({ ctx, screen }: Request): void {
	if (!screen.toggle()) notify(ctx, translate("did.nothingToToggle"));
}
