import type { ExtensionAPI, ToolExecutionEndEvent, ToolExecutionStartEvent } from "@earendil-works/pi-coding-agent";
import { TOOL_NAME } from "../upstream/schema.ts";
import type { Completion } from "./state.ts";

/** A codemode script can change files only through other tools, whose calls have events of their own. */
const READ_ONLY_TOOLS = ["read", "grep", "find", "ls", "codemode", TOOL_NAME];

/** Returns the handler for the start and the end of every tool call. It follows what may change files. */
export function followTools(
	pi: ExtensionAPI,
	{ checks, writingCallIds }: Completion,
): (event: ToolExecutionStartEvent | ToolExecutionEndEvent) => void {
	const todoCallIds = new Set<string | undefined>();
	const canWrite = (name: string): boolean =>
		!READ_ONLY_TOOLS.includes(name) &&
		!pi.getAllTools().some((tool) => tool.name === name && tool.annotations?.readOnlyHint);

	return ({ type, toolName, toolCallId, parentToolCallId }) => {
		if (toolName === TOOL_NAME) todoCallIds.add(toolCallId);
		// A call that `todo` makes is one of our checks.
		if (todoCallIds.has(parentToolCallId) || !canWrite(toolName)) return;
		checks.forgetPasses();
		if (type === "tool_execution_start") writingCallIds.add(toolCallId);
		else writingCallIds.delete(toolCallId);
	};
}
