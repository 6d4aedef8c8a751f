// Before and after each call of the `todo` tool, the runner may refuse the call or add to its reply.

import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Task } from "../host.ts";
import { isWaiting } from "../list/marks.ts";
import { keepRefusal, Refusal } from "../list/refusal.ts";
import { formatIds, isActive } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import type { AppliedToolCall, CallEnd, PendingCall } from "../model/hooks.ts";
import { isDirect } from "../model/other-writers.ts";
import { whatIsLeft } from "../model/replies.ts";
import { startedBy } from "../store/changes.ts";
import { hiddenMessage } from "../store/entries.ts";
import { offeredList } from "../store/offered.ts";
import { truncate } from "../text.ts";
import { notify } from "../ui/notify.ts";
import type { CallContext } from "./checks/bash.ts";
import { quoteCommand } from "./checks/bash.ts";
import { refreshStashes } from "./commits/find-stashes.ts";
import { type RefusedCompletion, saveCompleting } from "./complete.ts";
import { closeIfDue } from "./run/closing-check.ts";
import type { Run } from "./run/run.ts";
import type { Runner } from "./runner.ts";
import { faultOf } from "./state/outcome.ts";
import type { RunStore } from "./state/store.ts";
import { idsAre } from "./state/text.ts";
import { MAX_FAILURES } from "./state/work.ts";

/**
 * The task whose details go with the reply to a create or an update: the one that it started, or else the current one.
 */
function taskToDescribe({ call, ids, list }: AppliedToolCall, run: Run): Task | undefined {
	if (call.action !== "create" && call.action !== "update") return undefined;
	const offered = offeredList(list, run);
	return (
		offered.tasks.find((task) => isActive(task) && (task.id === call.next || ids.includes(task.id))) ??
		run.currentTask(list)
	);
}

/** The reply to a call whose tasks did not pass a check. */
function explainFailure({ failure, parked }: RefusedCompletion, list: List, run: Run | undefined): string {
	const { command, status, output, ids } = failure;
	const { advice = "A task may be completed in one call with the one that makes the check pass" } = failure;
	const what = status === "notRun" ? "could not be run" : "did not pass";
	const cause = `the check ${quoteCommand(command)} ${what}, so ${idsAre(ids)} not completed and the call was not applied\n${output}`;
	if (status === "notRun") return `${cause}\nOnly the user can mend that`;
	if (parked.length === 0) return `${cause}\nFix it and try again. ${advice}`;
	const offered = offeredList(list, run);
	return [
		cause,
		`After ${MAX_FAILURES} failures ${idsAre(parked)} waiting for the user`,
		...whatIsLeft(offered, []),
		...(run?.takeTaskDetails(run.currentTask(list)) ?? []),
	].join("\n");
}

/** Outside a run too, a task that the model starts comes with any earlier work on it. */
async function stashesOfStarted(
	store: RunStore,
	{ callId }: AppliedToolCall,
	ctx: ExtensionContext,
): Promise<string[]> {
	const change = store.journal.changes.at(-1);
	const started = change && change.callId === callId ? startedBy(change) : [];
	if (started.length > 0) await refreshStashes(store, ctx);
	return started.flatMap(
		({ id }) =>
			store.journal.work.stashes.get(id)?.map((name) => `Earlier work on #${id}: git stash apply ${name}`) ?? [],
	);
}

function callContextOf(runner: Runner, byModel: NonNullable<PendingCall["byModel"]>): CallContext {
	const { pi, store, config, callOrder, runningCommands } = runner;
	const isScripted = (): boolean => !isDirect(store.journal, byModel.callId);
	return {
		...byModel,
		timeoutSeconds: config.checkSeconds,
		sideEffects: {},
		async otherToolsEnded() {
			// Not for codemode: its parent call is still running, so waiting would deadlock.
			if (!isScripted()) await callOrder.otherToolsEnded();
		},
		tellIfScripted(text) {
			if (isScripted()) pi.sendMessage(hiddenMessage(text), { triggerTurn: false });
		},
		deferToRun(warning) {
			if (!runner.hasDeferredToRun) notify(byModel.ctx, warning, "warning");
			runner.hasDeferredToRun = true;
		},
		isOutOfTime: () => runner.run !== undefined && runner.run.msLeft() <= 0,
		showCommand(command) {
			if (command) runningCommands.set(byModel.callId, { command, startedAt: Date.now() });
			else runningCommands.delete(byModel.callId);
		},
	};
}

async function saveAndFollowUp(runner: Runner, { ctx, byModel, makeEdit }: PendingCall): Promise<CallEnd> {
	const { store } = runner;
	const callContext = byModel && callContextOf(runner, byModel);
	const saved = await saveCompleting(runner, ctx, makeEdit, callContext).catch(keepRefusal);
	const result =
		"failure" in saved
			? { error: explainFailure(saved, store.journal.list, runner.run), taskId: saved.failure.ids[0] }
			: saved;
	if (!callContext) return { result };

	// If a task cannot be made to wait, its edits would be committed with the next one.
	if (result instanceof Refusal && result.reason.code === "file" && result.reason.tasks.some(isWaiting))
		runner.run?.stop(faultOf(result));

	const done = "completed" in result ? result : undefined;
	const { run } = runner;
	// Work is set aside, and a run is closed, also after a call that was refused.
	const landed = run?.commits?.takeRemarks() ?? [];
	const setAside = (await run?.setAsides?.ifDue(ctx, callContext)) ?? [];
	const { lines: closing = [], hasClosingCheckFailed } = run
		? await closeIfDue(run, callContext, !!done?.completed.length)
		: {};
	const lines = [...landed, ...setAside, ...closing, ...(run?.commits?.takeRemarks() ?? [])];
	if (setAside.length > 0 || hasClosingCheckFailed) callContext.tellIfScripted(lines.join("\n"));
	// The model does not see the reply to a call that a codemode script made.
	const taskDetails =
		done && run && isDirect(store.journal, callContext.callId) ? run.takeTaskDetails(taskToDescribe(done, run)) : [];
	if (done && !run) taskDetails.push(...(await stashesOfStarted(store, done, ctx)));
	const confirmations = [...(done?.passedChecks ?? [])].map(
		([command, ids]) => `${formatIds(ids)} passed the check ${quoteCommand(truncate(command, 80))}`,
	);
	return {
		result,
		confirmations,
		remarks: [...lines, ...taskDetails],
		isOvertaken: hasClosingCheckFailed,
		details: callContext.sideEffects,
	};
}

/** An error that is no refusal and no abort stops a run, which would otherwise go on as if all were well. */
export function aroundCall(runner: Runner, call: PendingCall): Promise<CallEnd> {
	return saveAndFollowUp(runner, call).catch((error: unknown) => {
		if (!call.byModel?.signal?.aborted) runner.run?.stop(faultOf(error));
		return { result: keepRefusal(error) };
	});
}
