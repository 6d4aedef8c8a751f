import type { KeybindingsManager, Theme } from "@earendil-works/pi-coding-agent";
import { type Keybinding, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import type { Task } from "../../host.ts";
import { depthOf } from "../../list/marks.ts";
import { openBlockers } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";
import { type StringKey, translate } from "../../settings/languages.ts";
import { sanitizeTerminalText } from "../../upstream/text.ts";
import { taskRow } from "../task-text.ts";
import { isTaskRow, type Row } from "./sections.ts";

const MAX_INDENTS = 6;
const KEY_SIGNS: Record<string, string> = { up: "↑", down: "↓", escape: "esc" };

const keyHints = (keyOf: (action: Keybinding) => string): [keys: string, label: StringKey][] => [
	[`${keyOf("tui.select.up")} ${keyOf("tui.select.down")}`.replace("↑ ↓", "↑↓"), "board.select"],
	["space", "board.tick"],
	[keyOf("tui.select.cancel"), "board.close"],
	["s", "board.start"],
	["a", "board.add"],
	["e", "board.edit"],
	["n", "board.note"],
	["w", "board.wait"],
	["d", "board.drop"],
	["r", "board.reopen"],
	["K/J", "board.move"],
	["/", "board.filter"],
	["u", "board.undo"],
	[keyOf("tui.select.confirm"), "board.details"],
	["E", "board.describe"],
	["A", "board.answer"],
];

export const fitLine = (line: string, width: number): string => truncateToWidth(line, width, "…");

function packed(hints: string[], width: number): string[] {
	const lines: string[] = [];
	for (const hint of hints) {
		const joined = `${lines.at(-1)}  ${hint}`;
		if (lines.length > 0 && visibleWidth(joined) <= width) lines[lines.length - 1] = joined;
		else lines.push(hint);
	}
	return lines;
}

/** The keys, in at most `height` lines. If they need more, `?` turns to the next `page`. */
export function footerLines(
	theme: Theme,
	keybindings: KeybindingsManager,
	extraKeys: { key: string; label: StringKey }[],
	width: number,
	height: number,
	page: number,
): string[] {
	const hint = (keys: string, label: StringKey): string =>
		`${theme.fg("accent", keys)} ${theme.fg("dim", translate(label))}`;
	function keyOf(action: Keybinding): string {
		const [key = ""] = keybindings.getKeys(action);
		return KEY_SIGNS[key] ?? key;
	}
	const hints = [
		...keyHints(keyOf).map(([keys, label]) => hint(keys, label)),
		...extraKeys.map(({ key, label }) => hint(key, label)),
	];
	const all = packed(hints, width);
	if (all.length <= height) return all;
	const more = `  ${hint("?", "board.more")}`;
	const lines = packed(hints, width - visibleWidth(more));
	const first = (page % Math.ceil(lines.length / height)) * height;
	const shown = lines.slice(first, first + height);
	return shown.with(-1, shown.at(-1) + more);
}

/** The first row to draw, so that the cursor and its heading are in view and the list moves no more than it must. */
export function scrollTop(rows: Row[], cursor: number, top: number, height: number): number {
	const above = height > 1 && cursor > 0 && !isTaskRow(rows[cursor - 1]) ? cursor - 1 : cursor;
	return Math.max(0, Math.min(Math.max(top, cursor - height + 1), above, rows.length - height));
}

export function rowLines(rows: Row[], selected: Task | undefined, list: List, theme: Theme): string[] {
	const blockersOf = openBlockers(list);
	return rows.map((row) => {
		if (!isTaskRow(row)) return theme.bold(theme.fg("muted", row));
		const indent = "  ".repeat(Math.min(depthOf(row), MAX_INDENTS));
		return `${row === selected ? theme.fg("accent", "›") : " "} ${indent}${taskRow(row, theme, blockersOf(row))}`;
	});
}

/** A task's details, and its whole row if the list had to cut that. */
export function detailLines(task: Task, detailTexts: string[], theme: Theme, width: number): string[] {
	const row = taskRow(task, theme);
	const details = detailTexts.map((line) => theme.fg("muted", line));
	const lines = visibleWidth(row) + 2 > width ? [...details, row] : details;
	return lines.flatMap((line) => wrapTextWithAnsi(line, Math.max(1, width - 2))).map((line) => `  ${line}`);
}

export function questionLines(question: string | undefined, theme: Theme, width: number, height: number): string[] {
	const lines = question ? wrapTextWithAnsi(theme.fg("accent", sanitizeTerminalText(question)), width) : [];
	return lines.length > height ? [...lines.slice(0, height - 1), "…"] : lines;
}

export const rule = (title: string, theme: Theme, width: number): string =>
	title +
	theme.fg(
		"borderMuted",
		`${title ? " " : ""}${"─".repeat(Math.max(0, width - visibleWidth(title) - (title ? 1 : 0)))}`,
	);
