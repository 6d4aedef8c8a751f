import type { ToolDefinition } from "@earendil-works/pi-coding-agent";
import { type Component, Text } from "@earendil-works/pi-tui";
import { isRecord } from "../json.ts";
import { readList } from "../session/history.ts";
import { renderTodoCall, renderTodoResult } from "../upstream/rendering.ts";
import type { TaskState } from "../upstream/schema.ts";
import { sanitizeLines } from "../upstream/text.ts";
import { batchOf, clip, type Fields, resultText, TOOL_NAME } from "./call.ts";
import { repair } from "./repair.ts";
import { findTask } from "./tasks.ts";

export type Cards = Required<Pick<ToolDefinition, "renderCall" | "renderResult">>;

function summarise(items: Fields[], list: TaskState): string {
	const subjects = items.slice(0, 3).map((item) => item.subject ?? findTask(list, item.id)?.subject ?? `#${item.id}`);
	return subjects.map((subject) => clip(subject, 40)).join(", ") + (items.length > 3 ? `, +${items.length - 3}` : "");
}

/** Upstream echoes one task's status and trusts the details. Given none, as for a batch, it draws a plain tick. */
function singleCallDetails(details: unknown): object | undefined {
	const list = readList(details);
	const call = repair(isRecord(details) && details.params);
	return list && !call.refused && !batchOf(call) ? { action: call.action, params: call, ...list } : undefined;
}

export function createCards(currentList: () => TaskState): Cards {
	const buildCall: Cards["renderCall"] = (args, theme, context) => {
		const call = repair(args);
		if (call.refused) return new Text(theme.fg("toolTitle", theme.bold(TOOL_NAME)), 0, 0);
		// The list in the call's own result keeps the card right after a clear has freed its id.
		const list = readList(context.state.details) ?? currentList();
		const items = batchOf(call);
		if (!items) return renderTodoCall({ ...call }, theme, list);
		// Upstream draws one task, so a batch poses as one.
		const batch = { id: 0, subject: summarise(items, list), status: "pending" as const };
		return renderTodoCall({ action: call.action, ...batch }, theme, { tasks: [batch], nextId: 1 });
	};

	return {
		// Built at the first paint, when renderResult has had its turn.
		renderCall(args, theme, context) {
			let card: Component | undefined;
			return {
				render(width) {
					card ??= buildCall(args, theme, context);
					return card.render(width);
				},
				invalidate() {
					card = undefined;
				},
			};
		},
		renderResult(result, _options, theme, context) {
			context.state.details = result.details;
			// Upstream saved its errors as successes.
			const failed = context.isError || (isRecord(result.details) && result.details.error);
			if (!failed) return renderTodoResult({ details: singleCallDetails(result.details) }, theme);
			return new Text(theme.fg("error", `✗ ${sanitizeLines(resultText(result))}`), 0, 0);
		},
	};
}
