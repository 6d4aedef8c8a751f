import type {
	ExtensionAPI,
	ExtensionContext,
	ToolExecutionEndEvent,
	ToolExecutionStartEvent,
} from "@earendil-works/pi-coding-agent";
import { oldTextsOf } from "../git/old-texts.ts";
import { isRecord } from "../json.ts";
import { TOOL_NAME } from "../upstream/schema.ts";
import type { Completion } from "./state.ts";

/** A codemode script can change files only through other tools, whose calls have events of their own. */
const READ_ONLY_TOOLS = ["read", "grep", "find", "ls", "codemode", TOOL_NAME];

const NAMES_GIT = /(?<![\w.-])git(?![\w/-])/;

interface ToolHandlers {
	onStart(event: ToolExecutionStartEvent, ctx: ExtensionContext): Promise<void>;
	onEnd(event: ToolExecutionEndEvent): Promise<void>;
}

/** For the start of one of the model's git commands. Returns what to call at its end. */
async function onGitCommand({ store, commits }: Completion, ctx: ExtensionContext): Promise<() => Promise<void>> {
	const { link } = (await store.refresh(ctx)).list;
	const [followCommits, isOldText] = await Promise.all([
		commits?.onGitCommand(),
		link && oldTextsOf(ctx.cwd, link.path),
	]);
	const followFile =
		isOldText &&
		(await store.linkedFile()).onGitCommand(async (text) => (text === undefined ? !!commits : isOldText(text)), ctx);
	return async () => {
		await followCommits?.();
		await followFile?.();
	};
}

/** Follows the model's calls that may change files, and those among them that run git. */
export function followTools(pi: ExtensionAPI, completion: Completion): ToolHandlers {
	const { checks, writingCallIds } = completion;
	const todoCallIds = new Set<string | undefined>();
	const afterGitCommand = new Map<string, () => Promise<void>>();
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
			if (toolName === "bash" && isRecord(args) && NAMES_GIT.test(String(args.command)))
				afterGitCommand.set(toolCallId, await onGitCommand(completion, ctx));
		},
		async onEnd({ toolCallId }) {
			todoCallIds.delete(toolCallId);
			if (!writingCallIds.has(toolCallId)) return;
			checks.onWrite();
			try {
				await afterGitCommand.get(toolCallId)?.();
			} finally {
				afterGitCommand.delete(toolCallId);
				writingCallIds.delete(toolCallId);
			}
		},
	};
}
