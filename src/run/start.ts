import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { unfolded } from "../list/link/link.ts";
import { checksOf } from "../list/marks.ts";
import { allTasks, findTask, isOpen } from "../list/tasks.ts";
import { translate } from "../settings/languages.ts";
import type { Store } from "../store/store.ts";
import { refuseCommand } from "../ui/errors.ts";
import { notify } from "../ui/notify.ts";
import { commandsOf } from "../ui/task-text.ts";
import { type Task, TOOL_NAME } from "../upstream/schema.ts";
import { interruptedRun, RECORD_ENTRY, type RunOptions, type RunRecord } from "./record.ts";
import { createRun, type Run, type RunSession } from "./run.ts";
import { tallyOf } from "./tally.ts";

function startNotice(
	ctx: ExtensionContext,
	count: number,
	commands: string[],
	{ minutes, cost }: RunOptions,
	seconds: number,
): string {
	const limits = [minutes && `--minutes ${minutes}`, cost && `--cost ${cost}`].filter(Boolean).join(" ");
	const parts = [
		translate("run.started", { count }),
		commands.length > 0 && translate("run.checks", { commands: commandsOf(commands), seconds }),
		limits && `(${limits})`,
		ctx.hasUI && translate("run.howToStop"),
	];
	return parts.filter(Boolean).join(" ");
}

/** Decides whether a run can start, and on what. Gives none if it had nothing to work on and has ended already. */
export async function startRun(
	session: RunSession,
	ctx: ExtensionContext,
	given?: RunOptions,
): Promise<Run | undefined> {
	const { pi, store, config } = session;
	if (!pi.getActiveTools().includes(TOOL_NAME)) refuseCommand("run.noTool");
	if (!ctx.model) refuseCommand("run.noModel");
	const list = unfolded(store.read(ctx).list, isOpen);
	const earlier = given ? undefined : interruptedRun(ctx.sessionManager.getBranch(), store.journal);
	const options = given ?? earlier?.options ?? { checks: [] };
	const tasks = list.tasks.filter((task) => isOpen(task) && (options.only?.includes(task.id) ?? true));
	const isBack = ({ id, subject }: Task): boolean => {
		const task = findTask(list, id);
		return task?.subject === subject && task.status !== "deleted";
	};
	const lost = earlier?.lost.filter((task) => !isBack(task)) ?? [];
	const hasBeenDone = allTasks(list).some(({ status }) => status === "completed");
	if (tasks.length + lost.length === 0 && !hasBeenDone) refuseCommand("run.empty");
	const commands = [...options.checks, ...tasks.flatMap(checksOf)];
	if (commands.length > 0 && !pi.getActiveTools().includes("bash")) refuseCommand("run.noBash");

	const run = createRun(session, options, tallyOf(tasks, lost), ctx);
	store.run = run;
	const lack = run.lackOfWork();
	if (lack) return void (await run.end(ctx, lack));
	pi.appendEntry(RECORD_ENTRY, run.record());
	notify(ctx, startNotice(ctx, tasks.length, commands, options, config.checkSeconds));
	return run;
}

/** `/todos run off` with no run on. */
export function forgetRun(pi: ExtensionAPI, store: Store, ctx: ExtensionContext): void {
	const hasEarlierRun = interruptedRun(ctx.sessionManager.getBranch(), store.read(ctx)) !== undefined;
	if (hasEarlierRun) pi.appendEntry(RECORD_ENTRY, { options: { checks: [] }, open: [], lost: [] } satisfies RunRecord);
	notify(ctx, translate(hasEarlierRun ? "run.forgotten" : "run.notRunning"));
}
