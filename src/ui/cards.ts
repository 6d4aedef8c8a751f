import type { Theme, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { type Component, Text, truncateToWidth } from "@earendil-works/pi-tui";
import { isRecord } from "../json.ts";
import { isListedBy } from "../list/call.ts";
import { byId, shortName } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { translate } from "../settings/languages.ts";
import { readSnapshot } from "../store/snapshot.ts";
import { durationText, shortHash } from "../text.ts";
import { resultText, type Task, TOOL_NAME } from "../upstream/schema.ts";
import { sanitizeLines, sanitizeTerminalText } from "../upstream/text.ts";
import { commandsOf, taskDetails, taskRow } from "./task-text.ts";

type RenderResult = NonNullable<ToolDefinition["renderResult"]>;

interface Card {
	line: string;
	/** The tasks that `ctrl+o` shows in full. Without any, it shows the reply. */
	tasks?: Task[];
}

/** A check or a commit that a call is running. */
export interface RunningCommand {
	command: string;
	startedAt: number;
	/** Set while a repaint is due. */
	timer?: NodeJS.Timeout;
}

const MAX_NAMED = 3;

const titleIn = (theme: Theme): string => theme.fg("toolTitle", theme.bold(TOOL_NAME));

const counted = (count: number): string => translate(count === 1 ? "card.task" : "card.tasks", { count });

/**
 * The tasks that a saved call was about. They are looked up in that call's own list, since an id may mean another task
 * after a clear.
 */
function tasksOf(action: unknown, params: Record<string, unknown>, { tasks, nextId }: List): Task[] {
	const batch = params.tasks ?? params.todos;
	const items: unknown[] = Array.isArray(batch) ? batch : [params];
	const ids = items.map((item, index) =>
		action === "create" ? nextId - items.length + index : isRecord(item) && item.id,
	);
	const listed = byId(tasks);
	return [...new Set([...ids, params.next])].flatMap((id) => listed.get(id as number) ?? []);
}

function successCard(details: Record<string, unknown>, firstLine: string, list: List, theme: Theme): Card {
	const { action, params, unchanged } = details;
	const call = isRecord(params) ? params : {};
	// Upstream and earlier formats saved no count.
	const count = typeof details.count === "number" ? details.count : undefined;
	if (action === "list") {
		return { line: `☰ ${counted(count ?? list.tasks.filter((task) => isListedBy(call, task)).length)}` };
	}
	if (action === "clear")
		return { line: count === undefined ? firstLine : translate("card.cleared", { tasks: counted(count) }) };
	const tasks = tasksOf(action, call, list);
	if (tasks.length === 0) return { line: firstLine };
	const rows = (some: Task[]): string => some.map((task) => taskRow(task, theme)).join("  ");
	if (action === "get") return { line: `› ${rows(tasks)}` };

	const started = tasks.filter((task) => task.status === "in_progress").slice(0, MAX_NAMED);
	if (action === "create") {
		return {
			line: tasks.length === 1 ? `+ ${rows(tasks)}` : `+ ${counted(tasks.length)}  ${rows(started)}`.trimEnd(),
			tasks,
		};
	}
	const others = tasks.filter((task) => !started.includes(task));
	const glyph = others.every((task) => task.status === "completed") ? "✓" : "→";
	const line =
		tasks.length > MAX_NAMED ? `${glyph} ${counted(others.length)}  ${rows(started)}`.trimEnd() : rows(tasks);
	const moved = typeof call.before === "number" ? `  ${translate("card.before", { id: call.before })}` : "";
	return { line: unchanged ? `${line}  ${translate("did.nothing")}` : line + moved, tasks };
}

function errorCard({ taskId, error }: Record<string, unknown>, firstLine: string, list: List, theme: Theme): Card {
	const cause = typeof error === "string" ? sanitizeTerminalText(error.split("\n")[0]) : firstLine;
	const task = list.tasks.find(({ id }) => id === taskId);
	return { line: theme.fg("error", `✗ ${task ? `${shortName(task)}: ` : ""}${cause}`) };
}

const recordsIn = (value: unknown): Record<string, unknown>[] => [value].flat().filter(isRecord);

/** The lines under a card's first: its checks and commits, and what it set aside. */
function sideEffectLines({ checks, commits, setAside, error }: Record<string, unknown>, theme: Theme): string[] {
	const text = (value: unknown): string => sanitizeTerminalText(String(value));
	const landed = [
		...(Array.isArray(commits) ? commits : []).map((hash) =>
			theme.fg("muted", translate("task.commit", { value: shortHash(text(hash)) })),
		),
		// An error's first line names the check that failed.
		...recordsIn(checks)
			.filter(({ passed }) => passed || !error)
			.map(({ command, passed }) =>
				theme.fg(
					passed ? "success" : "error",
					translate(passed ? "card.passed" : "card.failed", { command: commandsOf([text(command)]) }),
				),
			),
	];
	const stashed = recordsIn(setAside).map(({ stash, files, count }) =>
		theme.fg(
			"warning",
			translate("card.setAside", {
				stash: text(stash),
				count: text(count),
				files: [files].flat().map(text).join(", "),
			}),
		),
	);
	return [...(landed.length > 0 ? [landed.join(" · ")] : []), ...stashed].map((line) => `  ${line}`);
}

/** The time comes first, since a long command is cut off. */
export function runningCard(
	running: RunningCommand,
	theme: Theme,
	{ outputPad = 0, invalidate }: Parameters<RenderResult>[3],
): Component {
	running.timer ??= setTimeout(() => {
		running.timer = undefined;
		invalidate();
	}, 1000).unref();
	const values = { time: durationText(Date.now() - running.startedAt), command: commandsOf([running.command]) };
	return unwrapped([`${titleIn(theme)} ${theme.fg("muted", translate("card.running", values))}`], outputPad);
}

export const renderCard: RenderResult = (result, { expanded }, theme, { isError, outputPad = 0 }): Component => {
	const details = isRecord(result.details) ? result.details : {};
	const snapshot = readSnapshot(details);
	const list = { unlisted: [], ...("damage" in snapshot ? { tasks: [], nextId: 1 } : snapshot) };
	const reply = sanitizeLines(resultText({ content: result.content.slice(0, 1) }));
	// Upstream saved its errors as successes.
	const card = (isError || details.error ? errorCard : successCard)(details, reply.split("\n")[0], list, theme);
	const lines = [`${titleIn(theme)} ${card.line}`, ...sideEffectLines(details, theme)];
	if (!expanded) return unwrapped(lines, outputPad);
	const inFull = (task: Task): string[] => [
		taskRow(task, theme, task.blockedBy),
		...taskDetails(task, list).map((text) => theme.fg("muted", `  ${text}`)),
	];
	const body = card.tasks?.flatMap(inFull) ?? reply.split("\n").map((text) => theme.fg("muted", text));
	return new Text([...lines, ...body.map((text) => `  ${text}`)].join("\n"), outputPad, 0);
};

/** Lines that are cut to the width. Pi repaints every card in the transcript for each frame, so they are cached. */
function unwrapped(lines: string[], padding: number): Component {
	let painted = { width: -1, lines: [""] };
	return {
		render(width) {
			if (painted.width !== width)
				painted = { width, lines: lines.map((line) => truncateToWidth(" ".repeat(padding) + line, width, "…")) };
			return painted.lines;
		},
		invalidate() {},
	};
}
