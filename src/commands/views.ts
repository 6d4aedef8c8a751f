import { existsSync } from "node:fs";
import { join } from "node:path";
import { withWholeFile } from "../list/views.ts";
import { translate } from "../settings/languages.ts";
import { openBoard } from "../ui/board/open.ts";
import { refuseCommand } from "../ui/errors.ts";
import { notify } from "../ui/notify.ts";
import { taskInFull, withStateInSubject } from "../ui/task-text.ts";
import { upstreamListText } from "../upstream/intercept.ts";
import { sanitizeLines } from "../upstream/text.ts";
import { someTasks } from "./changes.ts";
import type { Request } from "./request.ts";

export async function list({ store, ctx }: Request): Promise<void> {
	const { tasks, nextId } = withWholeFile(store.read(ctx).list);
	const text = await upstreamListText({ tasks: tasks.map(withStateInSubject), nextId });
	const offersSync = ctx.mode === "tui" && tasks.length === 0 && existsSync(join(ctx.cwd, "TODO.md"));
	notify(ctx, offersSync ? `${text}\n${translate("notice.sync")}` : text);
}

export function show(request: Request): void {
	const journal = request.store.read(request.ctx);
	const tasks = someTasks(request, request.input, journal.list, true);
	notify(request.ctx, tasks.map((task) => taskInFull(task, journal)).join("\n"));
}

export function report({ store, ctx }: Request): void {
	notify(ctx, sanitizeLines(store.read(ctx).report ?? refuseCommand("error.noReport")));
}

export function board(request: Request): Promise<void> {
	return request.ctx.hasUI ? openBoard(request.ctx, request) : list(request);
}

export function toggle({ ctx, screen }: Request): void {
	if (!screen.toggle()) notify(ctx, translate("did.nothingToToggle"));
}
