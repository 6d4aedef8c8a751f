import { stripVTControlCharacters } from "node:util";
import { selectOverlayLayout } from "../upstream/rendering.ts";
import type { Task, TaskStatus } from "../upstream/schema.ts";
import { formatStatusLabel, upstreamString } from "../upstream/text.ts";

const GLYPHS: Record<string, TaskStatus> = { "✓": "completed", "◐": "in_progress" };

/** Rows read "├─ ◐ …". Upstream keeps to itself which tasks it hides, so the row is all there is to go by. */
const statusOf = (row: string): TaskStatus => GLYPHS[stripVTControlCharacters(row).charAt(3)] ?? "pending";

/** Upstream's choice of rows for a budget, except that tasks in progress are the last to be cut. */
export function fitRows(rows: string[], budget: number): { shown: string[]; summary?: string } {
	if (rows.length <= budget) return { shown: rows };
	const tasks = rows.map((row, id): Task => ({ id, subject: row, status: statusOf(row) }));
	const activeFirst = tasks.toSorted(
		(left, right) => Number(right.status === "in_progress") - Number(left.status === "in_progress"),
	);
	const { visible, hiddenCompleted, truncatedTail } = selectOverlayLayout({ tasks: activeFirst, nextId: 0 }, budget);
	const counts = [
		hiddenCompleted > 0 && `${hiddenCompleted} ${formatStatusLabel("completed")}`,
		truncatedTail > 0 && `${truncatedTail} ${formatStatusLabel("pending")}`,
	].filter(Boolean);
	return {
		// The summary takes over the corner from the last row.
		shown: visible
			.toSorted((left, right) => left.id - right.id)
			.map((task) => task.subject.replace(/^([^├]*?)└/, "$1├")),
		summary: `+${rows.length - visible.length} ${upstreamString("overlay.more", "more")} (${counts.join(", ")})`,
	};
}
