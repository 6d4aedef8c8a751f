import { isWaiting, stateOf } from "../list/marks.ts";
import { withWholeFile } from "../list/views.ts";
import { translate } from "../settings/languages.ts";
import { openBoard } from "../ui/board/open.ts";
import { notify } from "../ui/notify.ts";
import { taskInFull, WAITING_SIGN, withStateInSubject } from "../ui/task-text.ts";
import { upstreamListText } from "../upstream/intercept.ts";
import type { Task } from "../upstream/schema.ts";
import { formatStatusLabel } from "../upstream/text.ts";
import { someTasks } from "./changes.ts";
import { emptyListHints } from "./hints.ts";
import type { CommandRequest } from "./request.ts";

const upstreamLines = async (tasks: Task[]): Promise<string[]> =>
	(await upstreamListText({ tasks: tasks.map(withStateInSubject), nextId: 0 })).split("\n");

/** Upstream's text counts a waiting task as pending. Hosts parse that text, but the terminal can tell the two apart. */
async function linesWithWaitingSection(tasks: Task[]): Promise<string[]> {
	const shown = tasks.filter(({ status }) => status !== "deleted");
	const { completed = [], in_progress = [], pending = [], waiting = [] } = Object.groupBy(shown, stateOf);
	const counts = [
		completed.length > 0 && `${completed.length}/${shown.length} ${formatStatusLabel("completed")}`,
		in_progress.length > 0 && `${in_progress.length} ${formatStatusLabel("in_progress")}`,
		pending.length > 0 && `${pending.length} ${formatStatusLabel("pending")}`,
		`${waiting.length} ${translate("task.waiting")}`,
	];
	const [_counts, ...otherSections] = await upstreamLines([...pending, ...in_progress, ...completed]);
	const waitingRows = (await upstreamLines(waiting)).slice(2).map((row) => row.replace("○", WAITING_SIGN));
	return [
		counts.filter(Boolean).join(" · "),
		...otherSections,
		`── ${translate("task.waitingSection")} ──`,
		...waitingRows,
	];
}

export async function list(request: CommandRequest): Promise<void> {
	const { store, ctx, screen } = request;
	screen.resend();
	const { tasks } = withWholeFile(store.read(ctx).list);
	const hasWaitingSection = ctx.mode === "tui" && tasks.some(isWaiting);
	const text = (await (hasWaitingSection ? linesWithWaitingSection(tasks) : upstreamLines(tasks))).join("\n");
	const hints = ctx.mode === "tui" && tasks.length === 0 ? await emptyListHints(request) : [];
	notify(ctx, [text, ...hints].join("\n"));
}

export function show(request: CommandRequest): void {
	const journal = request.store.read(request.ctx);
	const tasks = someTasks(request, request.input, journal.list, true);
	notify(request.ctx, tasks.map((task) => taskInFull(task, journal, request.store.extension)).join("\n"));
}

export function board(request: CommandRequest): Promise<void> {
	return request.ctx.hasUI ? openBoard(request.ctx, request) : list(request);
}

export function toggle({ ctx, screen }: CommandRequest): void {
	if (!screen.toggle(ctx)) notify(ctx, translate("did.nothingToToggle"));
}
