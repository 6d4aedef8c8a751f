import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { notify, readsEntries } from "../../ui/notify.ts";
import { refreshStashes } from "../completion/find-stashes.ts";
import { faultOf } from "../completion/state.ts";
import { shellOfReader } from "../report/next-steps.ts";
import { reportOf } from "../report/report.ts";
import { optionsToKeep } from "../state/kept-options.ts";
import type { DetailedOutcome } from "../state/outcome.ts";
import { outcomeOfRun } from "./outcome.ts";
import { writeQuestionsToFile } from "./questions.ts";
import type { Run } from "./run.ts";
import { judge, type Verdict } from "./verdict.ts";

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
