import { source } from "./source.ts";
import { listOf } from "./tasks.ts";

const { createStore } = await source("store/store.ts");
const { executeCall, prepareArguments } = await source("model/execute.ts");

/** The tool on real upstream, with an array for a session: for the many cases of a rule, which need no Pi. */
export function openList(items = []) {
	const branch = [];
	const append = (entry) => branch.push({ id: branch.length + 1, parentId: branch.length, ...entry });
	const appendEntry = (customType, data) => append({ type: "custom", customType, data });
	const ctx = { sessionManager: { getLeafEntry: () => branch.at(-1), getEntry: (id) => branch[id - 1] } };
	const store = createStore(
		{ appendEntry },
		{
			keepFinished: 20,
			extension: {},
			deferError(error) {
				throw error;
			},
		},
	);
	if (items.length > 0) appendEntry("rpiv-todo-state", { action: "create", params: {}, ...listOf(items) });

	const entries = () => branch.flatMap(({ data }) => data ?? []);
	return {
		entries,
		tasks: () => entries().at(-1)?.tasks ?? [],
		async todo(args) {
			const callId = `call_${branch.length}`;
			const content = [{ type: "toolCall", id: callId, name: "todo", arguments: args }];
			append({ type: "message", message: { role: "assistant", content } });
			const result = await executeCall(store, { args: prepareArguments(args), byModel: { callId } }, ctx);
			append({ type: "message", message: { role: "toolResult", toolName: "todo", toolCallId: callId, ...result } });
			return { isError: false, ...result, text: result.content[0].text };
		},
	};
}
