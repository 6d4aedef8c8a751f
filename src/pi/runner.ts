import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Runner } from "../commands/request.ts";
import { unfolded } from "../list/link/link.ts";
import { checksOf } from "../list/marks.ts";
import { allTasks, findTask, isOpen } from "../list/tasks.ts";
import { interruptedRun, RECORD_ENTRY, type RunOptions, type RunRecord } from "../run/record.ts";
import { tallyOf } from "../run/tally.ts";
import type { Config } from "../settings/config.ts";
import { translate } from "../settings/languages.ts";
import { refuseCommand } from "../ui/errors.ts";
import { notify } from "../ui/notify.ts";
import { commandsOf } from "../ui/task-text.ts";
import { type Task, TOOL_NAME } from "../upstream/schema.ts";
import type { LoadedSession } from "./loaded-session.ts";
import { type ActiveRun, launchRun } from "./run-loop.ts";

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

/** `/todos run`: decides whether a run can start, and on what. */
export function createRunner(pi: ExtensionAPI, loaded: LoadedSession, config: Config): Runner {
	const { store } = loaded;
	let active: ActiveRun | undefined;

	async function start(ctx: ExtensionContext, given?: RunOptions): Promise<void> {
		if (store.run) return notify(ctx, translate("run.already"));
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

		const notice = startNotice(ctx, tasks.length, commands, options, config.checkSeconds);
		active = await launchRun(
			pi,
			loaded,
			{ options, tally: tallyOf(tasks, lost), notice, trimAfter: config.trimAfter },
			ctx,
		);
		// Without a UI, Pi exits as soon as its last command returns.
		if (!ctx.hasUI) await active.over;
	}

	async function stop(ctx: ExtensionContext): Promise<void> {
		if (store.run) return active?.end(ctx, "off");
		if (!interruptedRun(ctx.sessionManager.getBranch(), store.read(ctx)))
			return notify(ctx, translate("run.notRunning"));
		pi.appendEntry(RECORD_ENTRY, { options: { checks: [] }, open: [], lost: [] } satisfies RunRecord);
		notify(ctx, translate("run.forgotten"));
	}

	return { start, stop };
}
