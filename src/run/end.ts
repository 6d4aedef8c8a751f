import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { isOpen } from "../list/tasks.ts";
import { translate } from "../settings/languages.ts";
import { notify } from "../ui/notify.ts";
import { commandsOf, namesOf } from "../ui/task-text.ts";
import { nameFiles } from "./git/repository.ts";
import { howToGoOn, reportFacts, summaryLines } from "./report.ts";
import { MOST_FRUITLESS } from "./stalls.ts";
import type { RunEnd, RunState } from "./state.ts";
import type { Verdict } from "./verdict.ts";

const EXIT = { error: 1, unfinished: 2 };
/** The endings for which no task is to blame. */
const ERRORS: RunEnd[] = ["error", "notRun", "gitFailed", "checkFailsAnyway"];

/** These never count as success: after a prompt or `off`, the model may go on changing files. */
const UNPROVEN: RunEnd[] = [...ERRORS, "prompt", "off"];

function endingLine({ halt }: RunState, why: RunEnd, { tasks, dueChecks, uncommitted }: Verdict): string {
	const hasLeftOut = tasks.some(({ outcome }) => outcome === "leftOut");
	return translate(why === "done" && hasLeftOut ? "run.requiredDone" : `run.${why}`, {
		tasks: namesOf(tasks.map(({ task }) => task).filter(isOpen)),
		most: MOST_FRUITLESS,
		commands: commandsOf([...dueChecks.keys()]),
		files: nameFiles(uncommitted),
		...halt?.values,
	});
}

/** Sets the exit code, saves what remains of the terms, and gives the person the report. */
export function concludeRun(state: RunState, cause: RunEnd, verdict: Verdict, ctx: ExtensionContext): void {
	const { store } = state;
	// The file may have changed since the reason to end was found, so only this verdict can make it "done".
	let why: RunEnd = cause === "done" ? "incomplete" : cause;
	if (cause === "unchecked" && verdict.dueChecks.size === 0 && verdict.uncommitted.length > 0) why = "uncommitted";
	why = state.halt?.why ?? why;
	if (verdict.isSuccess && !UNPROVEN.includes(why)) why = "done";
	// An earlier command's error outranks unfinished work.
	if (!ctx.hasUI && why !== "done")
		process.exitCode = ERRORS.includes(why) ? EXIT.error : process.exitCode || EXIT.unfinished;

	const remaining = why === "done" ? undefined : store.journal.terms;
	const tokens = state.trimmer.tokensTrimmed();
	const lines = [
		endingLine(state, why, verdict),
		...summaryLines(reportFacts(state, verdict, ctx)),
		...(tokens > 0 ? [translate("run.trimmed", { tokens })] : []),
		...(remaining ? [howToGoOn(remaining)] : []),
	];
	store.saveTerms(ctx, remaining && { ...remaining, isRunning: false });
	notify(ctx, lines.join("\n"), ["done", "off", "prompt"].includes(why) ? "info" : "warning");
}
