// After Esc in the terminal, the next prompt is usually a correction. The person is asked whether the run goes on with it.

import type { ExtensionContext, InputEvent } from "@earendil-works/pi-coding-agent";
import { decodeKittyPrintable } from "@earendil-works/pi-tui";
import type { Task } from "../host.ts";
import { explain } from "../list/explain.ts";
import { currentTask, isWorkable, shortName } from "../list/tasks.ts";
import { withBacklog } from "../list/views.ts";
import { guardStale } from "../pi/stale.ts";
import { translate } from "../settings/languages.ts";
import { notify } from "../ui/notify.ts";
import type { Pause } from "./run/start.ts";
import { BARE_RUN } from "./run/start.ts";
import type { Runner } from "./runner.ts";
import type { RunJournal } from "./state/record.ts";

const QUESTION_MS = 60_000;
const PASTE_START = "\u001b[200~";

const isText = (keys: string): boolean =>
	/^\P{Cc}/u.test(keys) || keys.startsWith(PASTE_START) || !!decodeKittyPrintable(keys);

/** The task that the run would go on with. The person may have completed or dropped the one that it paused at. */
function taskToGoOnWith({ list, terms }: RunJournal, { taskId }: Pause): Task | undefined {
	const tasks = withBacklog(list).tasks.filter((task) => terms?.owed.has(task.id) || (terms && task.id === taskId));
	return tasks.find((task) => task.id === taskId && isWorkable(task)) ?? currentTask({ ...list, tasks });
}

async function goesOn(task: Task, isCommitting: boolean, ctx: ExtensionContext): Promise<boolean> {
	const yes = translate(isCommitting ? "run.goOnAndCommit" : "run.goOn", { id: task.id });
	const dismissal = new AbortController();
	// The question closes before Pi hands the key on, so the editor gets it.
	const stopListening = ctx.ui.onTerminalInput((keys) => void (isText(keys) && dismissal.abort()));
	const title = translate("run.goOnWithPrompt", { task: shortName(task) });
	const options = { timeout: QUESTION_MS, signal: dismissal.signal };
	return (await ctx.ui.select(title, [yes, translate("run.asChat")], options).finally(stopListening)) === yes;
}

export function askAtNextPrompt(runner: Runner): void {
	/** The prompt is sent in any case. If the run goes on, its first message is sent ahead of it. */
	async function onInput({ source }: InputEvent, ctx: ExtensionContext): Promise<undefined> {
		const { pause } = runner;
		if (!pause || source !== "interactive" || !ctx.isIdle()) return;
		runner.pause = undefined;
		const journal = await runner.store.refresh(ctx);
		const task = taskToGoOnWith(journal, pause);
		if (!task || !(await goesOn(task, journal.terms?.options.commit === true, ctx))) return;
		await runner.store.refresh(ctx);
		await runner.start(ctx, { ...BARE_RUN, pause }).catch((error) => notify(ctx, explain(error), "error"));
	}

	runner.pi.on("input", guardStale(onInput));
	runner.pi.on("session_tree", () => {
		runner.pause = undefined;
	});
}
