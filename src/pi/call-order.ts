// Decides the order in which the tool calls of one message take effect. By default, Pi runs them all at once.
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";
import { createQueue } from "../queue.ts";
import { TOOL_NAME } from "../upstream/schema.ts";

export interface CallOrder {
	/** The model's own `todo` calls always wait for each other, even while one of them is slow. */
	inTurn<T>(call: () => Promise<T>): Promise<T>;
	/** A `todo` call may also wait for the calls of other tools that are under way. */
	otherToolsEnded(): Promise<unknown>;
	/** Or Pi can be made to run every call in the order written, in any message that has a `todo` call. */
	setSequential(isSequential: boolean): void;
	isSequential: boolean;
	/** Set by `tool.ts`, which has to register the tool again for Pi to see the new mode. */
	onModeChange?(): void;
}

export function createCallOrder(pi: ExtensionAPI): CallOrder {
	const otherCalls = new Map<string, PromiseWithResolvers<void>>();
	pi.on("tool_execution_start", ({ toolName, toolCallId }) => {
		if (toolName !== TOOL_NAME) otherCalls.set(toolCallId, Promise.withResolvers());
	});
	pi.on("tool_execution_end", ({ toolCallId }) => {
		otherCalls.get(toolCallId)?.resolve();
		otherCalls.delete(toolCallId);
	});
	const order: CallOrder = {
		inTurn: createQueue(),
		otherToolsEnded: () => Promise.all([...otherCalls.values()].map(({ promise }) => promise)),
		isSequential: false,
		setSequential(isSequential) {
			if (isSequential === order.isSequential) return;
			order.isSequential = isSequential;
			order.onModeChange?.();
		},
	};
	return order;
}
