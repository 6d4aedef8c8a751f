// Watches the model's tool calls for as long as a run's options apply, also in a chat after the run has stopped. It
// makes sure that each check and commit sees exactly the work that came before it.

import type { ExtensionContext, ToolExecutionEndEvent, ToolExecutionStartEvent } from "@earendil-works/pi-coding-agent";
import { isRecord } from "../json.ts";
import { itemsOf } from "../list/call.ts";
import { Refusal } from "../list/refusal.ts";
import { todoCallsIn } from "../model/other-writers.ts";
import { actionSent } from "../model/repair/prepare.ts";
import { repair } from "../model/repair/repair.ts";
import { guardStale } from "../pi/stale.ts";
import { TOOL_NAME } from "../upstream/schema.ts";
import { forgetOwnCommits } from "./commits/between-runs.ts";
import { oldTextsOf } from "./git/old-texts.ts";
import { makesCommits, mayMoveRefs, namesGit, onlyCommits, pushes } from "./git/verbs.ts";
import type { Run } from "./run/run.ts";
import type { Runner } from "./runner.ts";
import { faultOf } from "./state/outcome.ts";

/** A codemode script can change files only through other tools, whose calls have events of their own. */
const READ_ONLY_TOOLS = ["read", "grep", "find", "ls", "codemode", TOOL_NAME];
const SKIPPED =
	"Skipped, because a task was not completed earlier in this message, and later work would end up in its commit. " +
	"Deal with that task first.";

/** Whether these raw arguments would complete a task. Those that cannot be read may have been meant to. */
function asksToComplete(args: unknown): boolean {
	try {
		return itemsOf(repair(args).call).some(({ status }) => status === "completed");
	} catch (error) {
		if (!(error instanceof Refusal)) throw error;
		return actionSent(args) !== "create";
	}
}

/** For the start of one of the model's shell commands in a run. Returns what to call at its end. */
async function followHead(run: Run, command: string): Promise<(() => Promise<void>) | undefined> {
	const { journal } = run.store;
	// A commit in the message that completes a task is how the model gives that task's commit its title.
	const isTitle =
		makesCommits(command) &&
		onlyCommits(command) &&
		todoCallsIn(journal).some((call) => asksToComplete(call.arguments));
	const mayBePersonsWish = run.hints.mayBeWorkingForPerson(journal.list) && !isTitle;
	if (!run.commits || !(mayBePersonsWish || mayMoveRefs(command))) return undefined;
	const hasMovedHead = await run.commits.onCommand(command, mayBePersonsWish);
	return async () => {
		if (await hasMovedHead()) await run.endNow({ why: "handedOver" });
	};
}

/** For the start of one of the model's shell commands. Returns what to call at its end. */
async function followCommand(runner: Runner, command: string, ctx: ExtensionContext): Promise<() => Promise<void>> {
	const { store } = runner;
	const { link } = namesGit(command) ? (await store.refresh(ctx)).list : {};
	const { run } = runner;
	const [afterInRun, isOldText] = await Promise.all([
		run && followHead(run, command),
		link && oldTextsOf(ctx.cwd, link.path),
	]);
	const followFile =
		isOldText &&
		(await store.reverts.onGitCommand(async (text) => (text === undefined ? !!run?.commits : isOldText(text)), ctx));
	return async () => {
		await followFile?.();
		await afterInRun?.();
		if (!run && pushes(command)) await forgetOwnCommits(store.journal.list, ctx);
	};
}

/** Skips the calls that follow a refused completion in the model's message, where their work would be committed. */
function skipAfterRefusal(runner: Runner): void {
	const { pi, store } = runner;
	const completingCallIds = new Set<string>();
	let isRefused = false;
	pi.on("turn_start", () => {
		isRefused = false;
	});
	pi.on("tool_execution_start", ({ toolName, toolCallId, args }) => {
		if (store.journal.terms?.options.commit && toolName === TOOL_NAME && asksToComplete(args))
			completingCallIds.add(toolCallId);
	});
	pi.on("tool_execution_end", ({ toolCallId, isError }) => {
		if (completingCallIds.delete(toolCallId))
			isRefused = isError && (runner.run !== undefined || runner.hasDeferredToRun);
	});
	// A script that catches the refusal has seen it, and may mend the task.
	pi.on("tool_call", ({ parentToolCallId }) =>
		isRefused && !parentToolCallId ? { block: true, reason: SKIPPED } : undefined,
	);
}

/** Adds the handlers, which act from `runner.beginWorkUnderTerms` until the model stops. */
export function superviseTools(runner: Runner): void {
	const { pi, store, checks, callOrder } = runner;
	const todoCallIds = new Set<string | undefined>();
	const afterCommand = new Map<string, () => Promise<void>>();
	const canWrite = (name: string): boolean =>
		!READ_ONLY_TOOLS.includes(name) &&
		!pi.getAllTools().some((tool) => tool.name === name && tool.annotations?.readOnlyHint);

	const underTerms = <Event>(handle: (event: Event, ctx: ExtensionContext) => Promise<void> | void) =>
		guardStale(async (event: Event, ctx: ExtensionContext) => {
			try {
				if (runner.isWorkUnderTerms) await handle(event, ctx);
			} catch (error) {
				runner.run?.stop(faultOf(error));
				throw error;
			}
		});

	async function onStart(
		{ toolName, toolCallId, parentToolCallId, args }: ToolExecutionStartEvent,
		ctx: ExtensionContext,
	): Promise<void> {
		if (toolName === TOOL_NAME) todoCallIds.add(toolCallId);
		// A call that `todo` makes is one of our checks, or our commit.
		if (todoCallIds.has(parentToolCallId) || !canWrite(toolName)) return;
		checks.onWrite();
		checks.writingCallIds.add(toolCallId);
		if (toolName === "bash" && isRecord(args))
			afterCommand.set(toolCallId, await followCommand(runner, String(args.command), ctx));
	}

	async function onEnd({ toolCallId }: ToolExecutionEndEvent): Promise<void> {
		todoCallIds.delete(toolCallId);
		if (!checks.writingCallIds.has(toolCallId)) return;
		checks.onWrite();
		try {
			await afterCommand.get(toolCallId)?.();
		} finally {
			afterCommand.delete(toolCallId);
			checks.writingCallIds.delete(toolCallId);
		}
	}

	async function onStopped(_event: unknown, ctx: ExtensionContext): Promise<void> {
		runner.isWorkUnderTerms = false;
		callOrder.setSequential(false);
		await store.reverts.undo(ctx);
	}

	store.subscribe(() => runner.isWorkUnderTerms && runner.beginWorkUnderTerms());
	pi.on("tool_execution_start", underTerms(onStart));
	pi.on("tool_execution_end", underTerms(onEnd));
	pi.on("user_bash", () => checks.onWrite());
	pi.on("agent_settled", underTerms(onStopped));
	pi.on("session_shutdown", underTerms(onStopped));
	pi.on("input", () => {
		runner.hasDeferredToRun = false;
	});
	skipAfterRefusal(runner);
}
