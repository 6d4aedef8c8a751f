import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { newBox } from "../../checklist/link/insert.ts";
import type { Task } from "../../host.ts";
import { isWaiting } from "../../list/marks.ts";
import type { Link, List } from "../../list/types.ts";
import { fileIds } from "../../list/views.ts";
import { creatorOf } from "../../store/changes.ts";
import { saveChange } from "../../store/save-change.ts";
import { notify, readsEntries } from "../../ui/notify.ts";
import { refreshStashes } from "../commits/find-stashes.ts";
import { faultOf } from "../completion/state.ts";
import { shellOfReader } from "../report/next-steps.ts";
import { reportOf } from "../report/report.ts";
import type { DetailedOutcome } from "../state/outcome.ts";
import type { RunStore } from "../state/store.ts";
import { optionsToKeep, scopeTest } from "../state/terms.ts";
import { outcomeOfRun } from "./outcome.ts";
import type { Run } from "./run.ts";
import { judge, type Verdict } from "./verdict.ts";

/**
 * Gives a box in the linked file to each task that the model created and that waits. Its question would otherwise exist
 * only in this session.
 */
export async function writeQuestionsToFile(store: RunStore, ctx: ExtensionContext): Promise<void> {
	await saveChange(store, ctx, "run", ({ list, changes }) => {
		const { terms } = store.journal;
		const [boxed, isInScope] = [fileIds(list), scopeTest(list, terms?.options ?? {})];
		const questions = list.tasks.filter(
			(task) => isWaiting(task) && !boxed.has(task.id) && isInScope(task.id) && creatorOf(task.id, changes) === "model",
		);
		const withBoxes = list.link && questions.length > 0 ? withBoxesAtEnd(list, list.link, questions) : list;
		return { op: "sync", call: { action: "update" }, list: withBoxes };
	});
}

/** Marks tasks of the list as belonging at the file's end. */
const withBoxesAtEnd = (list: List, link: Link, tasks: Task[]): List => ({
	...list,
	link: { ...link, syncedTasks: [...link.syncedTasks, ...tasks.map((task) => newBox(task, 0))] },
});

/** Puts the file and the work tree in order. A step that throws fails the run, and the others are still taken. */
async function tidyUp({ state, hints, progress }: Run, ctx: ExtensionContext): Promise<Verdict> {
	const { store, commits, life } = state;
	const onError = (error: unknown): undefined => void life.stop(faultOf(error));
	const steps = [
		() => store.reverts.undo(ctx),
		() => life.ending()?.why !== "handedOver" && commits?.setAsides.ifDue(ctx),
		() => commits?.close(!hints.mayHaveLeftFiles()),
		() => writeQuestionsToFile(store, ctx),
		() => refreshStashes(store, ctx),
		() => progress.record(ctx),
	];
	for (const step of steps) await Promise.resolve().then<unknown>(step).catch(onError);
	const unproven = { terms: state.terms(), list: store.journal.list, isFileReadable: false };
	return (await state.verdict(ctx).catch(onError)) ?? judge({ ...unproven, passedChecks: new Set() });
}

/** Judges the run, saves what remains of its terms, and gives the person the report. */
export async function concludeRun(run: Run, ctx: ExtensionContext): Promise<DetailedOutcome> {
	const { state } = run;
	const { store } = state;
	const verdict = await tidyUp(run, ctx);
	const ending = state.life.ending() ?? { why: "aborted" };
	const outcome = outcomeOfRun(state, ending, verdict, ctx);
	const report = reportOf(outcome, shellOfReader(ctx));
	const isDone = outcome.reason === "done";
	const remaining = isDone ? undefined : store.journal.terms;
	const kept = isDone ? optionsToKeep(state.options, store.journal.list) : undefined;
	store.saveTerms(ctx, remaining && { ...remaining, isRunning: false }, { report, outcome, ...(kept && { kept }) });
	// The terminal draws the entry itself, where no later notice can replace it.
	if (!readsEntries(ctx)) notify(ctx, report, ["done", "off", "prompt"].includes(outcome.reason) ? "info" : "warning");
	return outcome;
}
