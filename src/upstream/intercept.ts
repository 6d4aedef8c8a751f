// `upstream/` is the only folder that imports rpiv-todo, the extension that we wrap. Start here: this file lets
// rpiv-todo register its tool and command with a stand-in for Pi, and then calls them itself. `state.ts` gives them a
// session's list to work on. The other files re-export its schema, rendering and translations.

import type {
	ExtensionAPI,
	ExtensionCommandContext,
	ExtensionToolContext,
	RegisteredCommand,
	ToolDefinition,
} from "@earendil-works/pi-coding-agent";
import type { Task, TaskDetails } from "../host.ts";
import { upstream } from "./engine.ts";
import { resultText, type TaskState } from "./schema.ts";
import { standInSessionManager, withUpstreamState } from "./state.ts";

const { registerTodosCommand, registerTodoTool } = upstream.tool;
export const { detectCycle, isTransitionValid } = upstream.tool;

/** Upstream warns if it cannot parse the config file, which we read and report on ourselves. */
function withoutConfigWarning(use: () => void): void {
	const { warn } = console;
	console.warn = () => {};
	try {
		use();
	} finally {
		console.warn = warn;
	}
}

/** Lets upstream register with a stand-in for Pi, and returns what it registered. */
function intercept<T>(register: (pi: ExtensionAPI) => void, method: "registerTool" | "registerCommand"): T {
	let definition: unknown;
	const pi = {
		// From 2.13.5, upstream saves each of its changes through this. We ignore that, and save once when the whole call
		// has succeeded.
		appendEntry(): void {},
		[method]: (...args: unknown[]): void => {
			definition = args.at(-1);
		},
	};
	withoutConfigWarning(() => register(pi as unknown as ExtensionAPI));
	if (!definition) throw new Error(`@juicesharp/rpiv-todo did not call ${method}`);
	return definition as T;
}

const upstreamTool = intercept<ToolDefinition>(registerTodoTool, "registerTool");
const upstreamCommand = intercept<RegisteredCommand>(registerTodosCommand, "registerCommand");

export const prepareAsUpstream = (args: unknown): unknown => upstreamTool.prepareArguments?.(args) ?? args;

/** Runs one plain call through upstream's tool. `list` is left as it is; the new list is in `details`. */
export async function runUpstream(list: TaskState, params: object): Promise<{ text: string; details: TaskDetails }> {
	const ctx = { sessionManager: standInSessionManager } as ExtensionToolContext;
	const result = await withUpstreamState(list, () => upstreamTool.execute("", params, undefined, undefined, ctx));
	return { text: resultText(result), details: result.details as TaskDetails };
}

/**
 * Upstream's text for a `list` or a `get`. Upstream prints any status that it is given, so callers may pass "waiting".
 */
export async function upstreamText(
	tasks: (Omit<Task, "status"> & { status: string })[],
	params: object,
): Promise<string> {
	return (await runUpstream({ tasks: tasks as Task[], nextId: 0 }, params)).text;
}

/** What upstream's bare `/todos` prints. */
export async function upstreamListText(list: TaskState): Promise<string> {
	let text = "";
	const notify = (message: string): void => {
		text = message;
	};
	const ctx = { hasUI: true, ui: { notify }, sessionManager: standInSessionManager } as ExtensionCommandContext;
	await withUpstreamState(list, () => upstreamCommand.handler("", ctx));
	return text;
}
