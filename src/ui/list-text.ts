import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Task } from "../host.ts";
import { isWaiting, stateOf } from "../list/marks.ts";
import type { List } from "../list/types.ts";
import { withWholeFile } from "../list/views.ts";
import { translate } from "../settings/languages.ts";
import { upstreamListText } from "../upstream/intercept.ts";
import { formatStatusLabel } from "../upstream/text.ts";
import { WAITING_SIGN, withStateInSubject } from "./task-text.ts";

const upstreamLines = async (tasks: Task[]): Promise<string[]> =>
	(await upstreamListText({ tasks: tasks.map(withStateInSubject), nextId: 0 })).split("\n");

/** Upstream's text counts a waiting task as pending. Hosts parse that text, but the terminal can tell the two apart. */
async function linesWithWaitingSection(tasks: Task[]): Promise<string[]> {
	const shown = tasks.filter(({ status }) => status !== "deleted");
	const { completed = [], in_progress = [], pending = [], waiting = [] } = Object.groupBy(shown, stateOf);
	const counts = [
		completed.length > 0 && `${completed.length}/${shown.length} ${formatStatusLabel("completed")}`,
		in_progress.length > 0 && `${in_progress.length} ${formatStatusLabel("in_progress")}`,
		pending.length > 0 && `${pending.length} ${formatStatusLabel("pending")}`,
		`${waiting.length} ${translate("task.waiting")}`,
	];
	const [_counts, ...otherSections] = await upstreamLines([...pending, ...in_progress, ...completed]);
	const waitingRows = (await upstreamLines(waiting)).slice(2).map((row) => row.replace("○", WAITING_SIGN));
	return [
		counts.filter(Boolean).join(" · "),
		...otherSections,
		`── ${translate("task.waitingSection")} ──`,
		...waitingRows,
	];
}

/** What a bare `/todos` shows. */
export function listLines(list: List, { mode }: ExtensionContext): Promise<string[]> {
	const { tasks } = withWholeFile(list);
	return mode === "tui" && tasks.some(isWaiting) ? linesWithWaitingSection(tasks) : upstreamLines(tasks);
}
