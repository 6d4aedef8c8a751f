// What a run does inside the model's `todo` calls, which are the only moments when Pi lets us run a command.

import { isOptional } from "../list/marks.ts";
import { isDirect } from "../model/other-writers.ts";
import type { CommandResult, RunRemarks, Shell } from "../store/active-run.ts";
import { commandsOf } from "../ui/task-text.ts";
import { closingFailureLines, runMessage } from "./messages.ts";
import type { RunState } from "./state.ts";

function haltIfNotRun(state: RunState, command: string, { status, output }: CommandResult): void {
	if (status === "notRun") state.halt = { why: "notRun", values: { command: commandsOf([command]), cause: output } };
}

export async function runTaskCheck(state: RunState, command: string, shell: Shell): Promise<CommandResult> {
	const result = await state.closingCheck.runCheck(command, shell);
	haltIfNotRun(state, command, result);
	return result;
}

/** Runs the closing check, if nothing else stands in the way of success. */
async function closeIfDue(state: RunState, shell: Shell): Promise<RunRemarks> {
	await shell.otherToolsEnded();
	const { isWorkDone, dueChecks } = await state.verdict(shell.ctx);
	if (!isWorkDone || dueChecks.size === 0) return { lines: [] };
	const failures = await state.closingCheck.runAll(dueChecks, shell);
	if (failures.length === 0) return { lines: ["The closing check passed"] };
	haltIfNotRun(state, failures[0].command, failures[0]);
	return { lines: closingFailureLines(failures), hasClosingCheckFailed: true };
}

export async function afterCall(state: RunState, shell: Shell, hasCompletedTasks: boolean): Promise<RunRemarks> {
	const next = state.currentTask();
	// With only optional tasks left the model may stop at any time, so the closing check does not wait for them.
	const mayClose = !state.halt && (!next || (hasCompletedTasks && isOptional(next)));
	const remarks = mayClose ? await closeIfDue(state, shell) : { lines: [] };
	// A script shows the model no reply.
	if (remarks.hasClosingCheckFailed && !isDirect(state.store.journal, shell.callId))
		state.pi.sendMessage(runMessage(remarks.lines.join("\n")), { triggerTurn: false });
	return remarks;
}
