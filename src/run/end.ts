import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { optionsToKeep } from "../store/kept-options.ts";
import { notify } from "../ui/notify.ts";
import { outcomeOfRun, type RunOutcome } from "./outcome.ts";
import { reportOf } from "./report.ts";
import type { RunEnd, RunState } from "./state.ts";
import type { Verdict } from "./verdict.ts";

/** Sets the exit code, saves what remains of the terms, and gives the person the report. */
export function concludeRun(state: RunState, cause: RunEnd, verdict: Verdict, ctx: ExtensionContext): RunOutcome {
	const { store } = state;
	const outcome = outcomeOfRun(state, cause, verdict);
	const { exitCode, reason } = outcome;
	// If an earlier command has set the exit code to 1, that is kept.
	if (!ctx.hasUI && exitCode > 0 && process.exitCode !== 1) process.exitCode = exitCode;

	const report = reportOf(state, outcome, verdict, ctx);
	const remaining = reason === "done" ? undefined : store.journal.terms;
	const kept = reason === "done" ? optionsToKeep(state.options, store.journal.list) : undefined;
	store.saveTerms(ctx, remaining && { ...remaining, isRunning: false }, { report, outcome, ...(kept && { kept }) });
	notify(ctx, report, ["done", "off", "prompt"].includes(reason) ? "info" : "warning");
	return outcome;
}
