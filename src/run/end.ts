import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { optionsToKeep } from "../store/kept-options.ts";
import { notify } from "../ui/notify.ts";
import { reportOf } from "./report.ts";
import type { RunEnd, RunState } from "./state.ts";
import type { Verdict } from "./verdict.ts";

const EXIT = { error: 1, unfinished: 2 };
/** The endings for which no task is to blame. */
const ERRORS: RunEnd[] = ["error", "notRun", "gitFailed", "checkFailsAnyway"];

/** These never count as success: after a prompt or `off`, the model may go on changing files. */
const UNPROVEN: RunEnd[] = [...ERRORS, "prompt", "off"];

function whatClosingLacks({ completion }: RunState, { dueChecks, uncommitted, hasLooseEnds }: Verdict): RunEnd {
	// Files that change after the closing commit also outdate the checks, but they are the cause.
	if (dueChecks.size > 0 && !completion.commits?.hasClosingCommit()) return "unchecked";
	if (uncommitted.length > 0) return "uncommitted";
	return hasLooseEnds ? "looseEnds" : "unchecked";
}

/** Sets the exit code, saves what remains of the terms, and gives the person the report. */
export function concludeRun(state: RunState, cause: RunEnd, verdict: Verdict, ctx: ExtensionContext): void {
	const { store } = state;
	// The file may have changed since the reason to end was found, so only this verdict can make it "done".
	let why: RunEnd = cause === "done" ? "incomplete" : cause;
	if (cause === "unchecked") why = whatClosingLacks(state, verdict);
	why = state.completion.halt?.why ?? why;
	if (verdict.isSuccess && !UNPROVEN.includes(why)) why = "done";
	// If an earlier command has set the exit code to 1, that is kept.
	if (!ctx.hasUI && why !== "done")
		process.exitCode = ERRORS.includes(why) ? EXIT.error : process.exitCode || EXIT.unfinished;

	const report = reportOf(state, why, verdict, ctx);
	const remaining = why === "done" ? undefined : store.journal.terms;
	const kept = why === "done" ? optionsToKeep(state.options, store.journal.list) : undefined;
	store.saveTerms(ctx, remaining && { ...remaining, isRunning: false }, { report, ...(kept && { kept }) });
	notify(ctx, report, ["done", "off", "prompt"].includes(why) ? "info" : "warning");
}
