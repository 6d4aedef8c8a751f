import type { Theme, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { type Component, Text, truncateToWidth } from "@earendil-works/pi-tui";
import type { Task } from "../host.ts";
import { isRecord } from "../json.ts";
import { isListedBy } from "../list/call.ts";
import { byId, shortName } from "../list/tasks.ts";
import type { List } from "../list/types.ts";
import { translate } from "../settings/languages.ts";
import { readSnapshot } from "../store/snapshot.ts";
import { resultText, TOOL_NAME } from "../upstream/schema.ts";
import { sanitizeLines, sanitizeTerminalText } from "../upstream/text.ts";
import type { UiHooks } from "./hooks.ts";
import { taskDetails, taskRow } from "./task-text.ts";

type RenderResult = NonNullable<ToolDefinition["renderResult"]>;

interface Card {
	line: string;
	/** The tasks that `ctrl+o` shows in full. Without any, it shows the reply. */
	tasks?: Task[];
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

export const runningCard = (line: string, theme: Theme, outputPad = 0): Component =>
	unwrapped([`${titleIn(theme)} ${line}`], outputPad);

export function renderCard(
	extension: UiHooks,
	...[result, { expanded }, theme, context]: Parameters<RenderResult>
): Component {
	const { isError, outputPad = 0, toolCallId: id, invalidate: redraw } = context;
	const details = isRecord(result.details) ? result.details : {};
	const snapshot = readSnapshot(details);
	const list = { unlisted: [], ...("damage" in snapshot ? { tasks: [], nextId: 1 } : snapshot) };
	const reply = sanitizeLines(resultText({ content: result.content.slice(0, 1) }));
	// Upstream saved its errors as successes.
	const card = (isError || details.error ? errorCard : successCard)(details, reply.split("\n")[0], list, theme);
	const lines = [`${titleIn(theme)} ${card.line}`, ...(extension.cardLines?.({ id, details, redraw }, theme) ?? [])];
	if (!expanded) return unwrapped(lines, outputPad);
	const inFull = (task: Task): string[] => [
		taskRow(task, theme, task.blockedBy),
		...taskDetails(task, list).map((text) => theme.fg("muted", `  ${text}`)),
	];
	const body = card.tasks?.flatMap(inFull) ?? reply.split("\n").map((text) => theme.fg("muted", text));
	return new Text([...lines, ...body.map((text) => `  ${text}`)].join("\n"), outputPad, 0);
}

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
