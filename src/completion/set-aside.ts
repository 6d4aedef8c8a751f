// `--commit`: when the task being worked on has to wait, its edits go into a stash, so that they cannot fail the tasks
// after it.
import { randomBytes } from "node:crypto";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { nameFiles } from "../git/repository.ts";
import { applyCall } from "../list/apply.ts";
import type { Call, TaskFields } from "../list/call.ts";
import { LIMITS } from "../list/limits.ts";
import { isWaiting, reasonOf } from "../list/marks.ts";
import { allTasks, currentTask, findTasks, formatIds, idsOf, isActive } from "../list/tasks.ts";
import { type CallContext, offeredList } from "../store/active-run.ts";
import { type Change, madeToWait } from "../store/changes.ts";
import { saveChange } from "../store/save-change.ts";
import { truncate } from "../text.ts";
import type { Task } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import type { Commits } from "./commits.ts";
import type { Completion } from "./state.ts";

/** Leaves room for the stash's name within the limit on a reason. */
const KEPT_REASON_LENGTH = LIMITS.reason - 100;

/** The tasks that a change has made wait, if the tree's uncommitted edits are likely to be theirs. */
export function abandonedBy(change: Change, { store, failures }: Completion): number[] {
	const wasInHand = (task: Task): boolean =>
		isActive(task) ||
		failures.lastOf(task.id) !== undefined ||
		currentTask(offeredList(change.before, store.run))?.id === task.id;
	return idsOf(madeToWait(change).filter(wasInHand));
}

async function updateTasks(
	{ store }: Completion,
	ctx: ExtensionContext,
	tasks: TaskFields[],
	callId?: string,
): Promise<void> {
	await saveChange(store, ctx, "run", async ({ list }) => {
		// The person may have answered meanwhile.
		const waiting = new Set(idsOf(allTasks(list).filter(isWaiting)));
		const call: Call = { action: "update", tasks: tasks.filter(({ id = 0 }) => waiting.has(id)) };
		return { op: "update", call, callId, list: (await applyCall(list, call)).list };
	});
}

/**
 * Stashes the tree's edits, and names the stash in the tasks' labels. Returns what to tell the model, if there were
 * any.
 */
async function stashEdits(
	completion: Completion,
	{ repository }: Commits,
	tasks: Task[],
	ctx: ExtensionContext,
	callId?: string,
): Promise<string | undefined> {
	const name = `todo-${tasks[0].id}-${randomBytes(3).toString("hex")}`;
	const message = `${name}: ${truncate(sanitizeTerminalText(tasks[0].subject), 80)}`;
	const files = await repository.stash(message, repository.pathOf(completion.store.journal.list.link));
	if (files.length === 0) return undefined;
	completion.checks.forgetPasses();
	const labelled = tasks.map((task) => ({
		id: task.id,
		reason: [truncate(reasonOf(task) ?? "", KEPT_REASON_LENGTH), `edits are in git stash ${name}`]
			.filter(Boolean)
			.join("; "),
	}));
	await updateTasks(completion, ctx, labelled, callId);
	return `The uncommitted edits went into git stash ${name} with ${formatIds(idsOf(tasks))}, so go on from the last commit. They were: ${nameFiles(files)}`;
}

/** The `--check` whose failures made one of these tasks wait, if it also fails now that their edits are gone. */
async function checkThatFailsAnyway(
	completion: Completion,
	tasks: Task[],
	callContext: CallContext,
): Promise<string | undefined> {
	const command = tasks.map(({ id }) => completion.failures.runCheckThatParked(id)).find(Boolean);
	if (!command) return undefined;
	const { status } = await completion.checks.run(command, callContext);
	return status === "failed" && !completion.store.run?.isOutOfTime() ? command : undefined;
}

async function putEditsBack({ store }: Completion, { repository }: Commits): Promise<void> {
	// What the check has just written could be in the way, and we discard nothing.
	const inTheWay = await repository.stash(
		"todo: files that the check wrote",
		repository.pathOf(store.journal.list.link),
	);
	await repository.popStash(inTheWay.length > 0 ? 1 : 0);
}

/** No other tool may be running. `callContext` is given during a call of the tool. Returns what to tell the model. */
export async function stashAbandonedWork(
	completion: Completion,
	commits: Commits,
	ids: number[],
	ctx: ExtensionContext,
	callContext?: CallContext,
): Promise<string[]> {
	const tasks = [...findTasks(completion.store.read(ctx).list, ids).values()].filter(isWaiting);
	if (tasks.length === 0) return [];
	const stashed = await stashEdits(completion, commits, tasks, ctx, callContext?.callId);
	await commits.beginTask();
	const command = callContext && (await checkThatFailsAnyway(completion, tasks, callContext));
	if (!command) return stashed ? [stashed] : [];

	if (stashed) await putEditsBack(completion, commits);
	await updateTasks(
		completion,
		ctx,
		tasks.map(({ id }) => ({ id, status: "pending" })),
		callContext.callId,
	);
	completion.halt = { why: "checkFailsAnyway", command, tasks };
	return [
		`The check fails on the last commit too, so ${formatIds(idsOf(tasks))} stays open with its edits, and the run ends`,
	];
}
