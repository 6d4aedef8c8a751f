import type {
	ExtensionAPI,
	ExtensionContext,
	ToolExecutionEndEvent,
	ToolExecutionStartEvent,
} from "@earendil-works/pi-coding-agent";
import { isRecord } from "../../json.ts";
import { itemsOf } from "../../list/call.ts";
import { Refusal } from "../../list/refusal.ts";
import { actionSent } from "../../model/repair/prepare.ts";
import { repair } from "../../model/repair/repair.ts";
import { TOOL_NAME } from "../../upstream/schema.ts";
import { forgetOwnCommits } from "../commits/between-runs.ts";
import { oldTextsOf } from "../git/old-texts.ts";
import { namesGit, pushes } from "../git/verbs.ts";
import type { Completer } from "./completer.ts";

/** A codemode script can change files only through other tools, whose calls have events of their own. */
const READ_ONLY_TOOLS = ["read", "grep", "find", "ls", "codemode", TOOL_NAME];

interface ToolHandlers {
	onStart(event: ToolExecutionStartEvent, ctx: ExtensionContext): Promise<void>;
	onEnd(event: ToolExecutionEndEvent): Promise<void>;
}

/** For the start of one of the model's shell commands. Returns what to call at its end. */
async function onCommand(
	{ store, currentRun }: Completer,
	command: string,
	ctx: ExtensionContext,
): Promise<() => Promise<void>> {
	const { link } = namesGit(command) ? (await store.refresh(ctx)).list : {};
	const run = currentRun();
	const [followRun, isOldText] = await Promise.all([
		run?.followCommand(command),
		link && oldTextsOf(ctx.cwd, link.path),
	]);
	const followFile =
		isOldText &&
		(await store.reverts.onGitCommand(async (text) => (text === undefined ? !!run?.commits : isOldText(text)), ctx));
	return async () => {
		await followFile?.();
		await followRun?.();
		if (!run && pushes(command)) await forgetOwnCommits(store.journal.list, ctx);
	};
}

/** Follows the model's calls that may change files, and those among them that run git. */
export function followTools(pi: ExtensionAPI, completion: Completer): ToolHandlers {
	const { checks, writingCallIds } = completion;
	const todoCallIds = new Set<string | undefined>();
	const afterCommand = new Map<string, () => Promise<void>>();
	const canWrite = (name: string): boolean =>
		!READ_ONLY_TOOLS.includes(name) &&
		!pi.getAllTools().some((tool) => tool.name === name && tool.annotations?.readOnlyHint);

	return {
		async onStart({ toolName, toolCallId, parentToolCallId, args }, ctx) {
			if (toolName === TOOL_NAME) todoCallIds.add(toolCallId);
			// A call that `todo` makes is one of our checks, or our commit.
			if (todoCallIds.has(parentToolCallId) || !canWrite(toolName)) return;
			checks.onWrite();
			writingCallIds.add(toolCallId);
			if (toolName === "bash" && isRecord(args))
				afterCommand.set(toolCallId, await onCommand(completion, String(args.command), ctx));
		},
		async onEnd({ toolCallId }) {
			todoCallIds.delete(toolCallId);
			if (!writingCallIds.has(toolCallId)) return;
			checks.onWrite();
			try {
				await afterCommand.get(toolCallId)?.();
			} finally {
				afterCommand.delete(toolCallId);
				writingCallIds.delete(toolCallId);
			}
		},
	};
}

/** Whether these raw arguments would complete a task. Those that cannot be read may have been meant to. */
export function asksToComplete(args: unknown): boolean {
	try {
		return itemsOf(repair(args).call).some(({ status }) => status === "completed");
	} catch (error) {
		if (!(error instanceof Refusal)) throw error;
		return actionSent(args) !== "create";
	}
}
