import { withWholeFile } from "../list/views.ts";
import { translate } from "../settings/languages.ts";
import { refuseCommand } from "../settings/user-error.ts";
import { openBoard } from "../ui/board/open.ts";
import { listLines } from "../ui/list-text.ts";
import { notify } from "../ui/notify.ts";
import { taskInFull } from "../ui/task-text.ts";
import { someTasks } from "./changes.ts";
import { emptyListHints } from "./hints.ts";
import type { CommandRequest } from "./request.ts";

export async function list(request: CommandRequest): Promise<void> {
	const { store, ctx, screen } = request;
	screen.resend();
	const { list } = store.read(ctx);
	const hints = ctx.mode === "tui" && withWholeFile(list).tasks.length === 0 ? await emptyListHints(request) : [];
	notify(ctx, [...(await listLines(list, ctx)), ...hints].join("\n"));
}

export function show(request: CommandRequest): void {
	const journal = request.store.read(request.ctx);
	const tasks = someTasks(request, request.input, journal.list, true);
	notify(request.ctx, tasks.map((task) => taskInFull(task, journal, request.store.extension)).join("\n"));
}

export function board(request: CommandRequest): Promise<void> {
	if (request.answerEarly) refuseCommand("error.boardInJson");
	return request.ctx.hasUI ? openBoard(request.ctx, request) : list(request);
}

export function toggle({ ctx, screen }: CommandRequest): void {
	if (!screen.toggle(ctx)) notify(ctx, translate("did.nothingToToggle"));
}
