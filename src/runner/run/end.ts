import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { newBox } from "../../checklist/link/insert.ts";
import type { Task } from "../../host.ts";
import { isWaiting } from "../../list/marks.ts";
import type { Link, List } from "../../list/types.ts";
import { fileIds } from "../../list/views.ts";
import { dismissFailedReply } from "../../pi/failed-reply.ts";
import { messageOf } from "../../pi/stale.ts";
import { translate } from "../../settings/languages.ts";
import { creatorOf } from "../../store/changes.ts";
import { saveChange } from "../../store/save-change.ts";
import { notify, readsEntries } from "../../ui/notify.ts";
import { sanitizeLines } from "../../upstream/text.ts";
import { refreshStashes } from "../commits/find-stashes.ts";
import { shellOfReader } from "../report/next-steps.ts";
import { reportOf } from "../report/report.ts";
import type { DetailedOutcome } from "../state/outcome.ts";
import { faultOf } from "../state/outcome.ts";
import type { RunStore } from "../state/store.ts";
import { optionsToKeep, scopeTest } from "../state/terms.ts";
import { STOPPED_MESSAGE } from "./messages.ts";
import { outcomeOfRun } from "./outcome.ts";
import { countProgress } from "./progress.ts";
import type { Run } from "./run.ts";
import { judge, type Verdict } from "./verdict.ts";

/**
 * Gives a box in the linked file to each task that the model created and that waits. Its question would otherwise exist
 * only in this session.
 */
async function writeQuestionsToFile(store: RunStore, ctx: ExtensionContext): Promise<void> {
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
async function tidyUp(run: Run, ctx: ExtensionContext): Promise<Verdict> {
	const { store } = run;
	const onError = (error: unknown): undefined => void run.stop(faultOf(error));
	const steps = [
		() => store.reverts.undo(ctx),
		() => run.ending?.why !== "handedOver" && run.setAsides?.ifDue(ctx),
		() => run.commits?.close(!run.hints.mayHaveLeftFiles()),
		() => writeQuestionsToFile(store, ctx),
		() => refreshStashes(store, ctx),
		() => countProgress(run, ctx),
	];
	for (const step of steps) await Promise.resolve().then<unknown>(step).catch(onError);
	const unproven = { terms: run.terms, list: store.journal.list, isFileReadable: false };
	return (await run.verdict(ctx).catch(onError)) ?? judge({ ...unproven, passedChecks: new Set() });
}

/** Judges the run, saves what remains of its terms, and gives the person the report. */
async function judgeAndReport(run: Run, ctx: ExtensionContext): Promise<DetailedOutcome> {
	const { store } = run;
	const verdict = await tidyUp(run, ctx);
	const outcome = outcomeOfRun(run, run.ending ?? { why: "aborted" }, verdict, ctx);
	const report = reportOf(outcome, shellOfReader(ctx));
	const isDone = outcome.reason === "done";
	const remaining = isDone ? undefined : store.journal.terms;
	const kept = isDone ? optionsToKeep(run.options, store.journal.list) : undefined;
	store.saveTerms(ctx, remaining && { ...remaining, isRunning: false }, { report, outcome, ...(kept && { kept }) });
	// The terminal draws the entry itself, where no later notice can replace it.
	if (!readsEntries(ctx)) notify(ctx, report, ["done", "off", "prompt"].includes(outcome.reason) ? "info" : "warning");
	return outcome;
}

/** Reports on the run, and returns its exit code. If no report can be made, the person is at least told why. */
export async function concludeRun(run: Run, ctx: ExtensionContext): Promise<number> {
	// Reading throws if the session has been disposed of. Its run then ends as a crash would, with git left alone.
	run.store.read(ctx);
	try {
		const { exitCode } = await judgeAndReport(run, ctx);
		// Print mode takes a last reply that failed or was aborted for an error, and would replace our exit code.
		if (exitCode === 0) dismissFailedReply(run.pi, ctx);
		else if (run.ending?.why !== "aborted" && exitCode !== 1)
			dismissFailedReply(run.pi, ctx, Infinity, STOPPED_MESSAGE);
		return exitCode;
	} catch (error) {
		notify(ctx, translate("run.fault", { cause: sanitizeLines(messageOf(error)) }), "error");
		return 1;
	}
}
