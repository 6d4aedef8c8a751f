import type { Theme } from "@earendil-works/pi-coding-agent";
import { truncateToWidth, visibleWidth } from "@earendil-works/pi-tui";
import type { Task } from "../host.ts";
import { phaseOf } from "../list/marks.ts";
import { currentTask, isActive, isOpen } from "../list/tasks.ts";
import { sanitizeTerminalText, upstreamString } from "../upstream/text.ts";
import { taskRow } from "./task-text.ts";

const MIN_TASK_WIDTH = 16;

export function heading(plan: Task[], theme: Theme, isTitled = true): string {
	const count = `${plan.filter((task) => task.status === "completed").length}/${plan.length}`;
	const [color, icon] = plan.some(isOpen) ? (["accent", "●"] as const) : (["dim", "○"] as const);
	return theme.fg(
		color,
		isTitled ? `${icon} ${upstreamString("overlay.heading", "Todos")} (${count})` : `${icon} ${count}`,
	);
}

export function headingWithPhase(plan: Task[], theme: Theme, activity: string | undefined, leading = plan): string {
	const current = currentTask({ tasks: leading, nextId: 0 }) ?? leading.find(isOpen);
	const phase = current && phaseOf(current);
	const mark = activity ? theme.fg("success", ` ▶ ${activity}`) : "";
	return heading(plan, theme) + mark + (phase ? theme.fg("muted", ` · ${sanitizeTerminalText(phase)}`) : "");
}

export const expandHint = (key: string | undefined): string =>
	key
		? upstreamString("overlay.expandHint", "{key} to expand").replace("{key}", () => key)
		: upstreamString("overlay.collapsed", "collapsed");

/**
 * The collapsed overlay: the count, the active task and the hint. If the terminal is too narrow, the title is dropped
 * first, and then the task is shortened.
 */
export function collapsedLine(
	plan: Task[],
	theme: Theme,
	key: string | undefined,
	width: number,
	activity: string | undefined,
): string {
	const hint = (activity ? theme.fg("success", "▶ ") : "") + theme.fg("dim", expandHint(key));
	const active = plan.find(isActive);
	if (!active) return `${heading(plan, theme)}  ${hint}`;
	const roomBeside = (head: string): number => width - visibleWidth(`${head}   ${hint}`);
	const head = heading(plan, theme, roomBeside(heading(plan, theme)) >= MIN_TASK_WIDTH);
	return `${head} ${truncateToWidth(taskRow(active, theme), Math.max(roomBeside(head), 6), "…")}  ${hint}`;
}
