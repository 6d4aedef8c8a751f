import type { ExtensionContext, KeybindingsManager, Theme } from "@earendil-works/pi-coding-agent";
import {
	type Component,
	type Focusable,
	type Input,
	type Keybinding,
	type KeyId,
	matchesKey,
	type TUI,
	wrapTextWithAnsi,
} from "@earendil-works/pi-tui";
import type { Task } from "../../host.ts";
import { currentTask, isOpen } from "../../list/tasks.ts";
import { translate } from "../../settings/languages.ts";
import type { Change } from "../../store/changes.ts";
import { undoableAt } from "../../store/changes.ts";
import type { Journal } from "../../store/journal.ts";
import { sanitizeTerminalText } from "../../upstream/text.ts";
import { headingWithPhase } from "../heading.ts";
import type { MakeEdit, UiHooks } from "../hooks.ts";
import { shownTasks } from "../screen.ts";
import { allDetails } from "../task-text.ts";
import { undo } from "../undo.ts";
import {
	ACTION_NAMES,
	type ActionName,
	addTask,
	bindAction,
	bindUndo,
	TASK_ACTIONS,
	textPromptFor,
} from "./actions.ts";
import { type Field, lineField, linesField } from "./fields.ts";
import { detailLines, fitLine, footerLines, questionLines, rowLines, rule, scrollTop } from "./layout.ts";
import { boardRows, isTaskRow } from "./sections.ts";

/** Why a key changed nothing, or what an undo did. */
export interface BoardProblem {
	message: string;
	/** False if nothing was wrong with the edit. */
	isRefusal: boolean;
}

export interface BoardHost {
	journal(): Journal;
	/** Saves an edit. Returns what to tell the person if it was refused or changed nothing. */
	saveEdit(makeEdit: MakeEdit): Promise<BoardProblem | undefined>;
	extension: UiHooks;
	/** Runs the action of an extension's key. Returns the refusal, if any. */
	attempt(action: (ctx: ExtensionContext) => Promise<void>): Promise<BoardProblem | undefined>;
	close(): void;
}

/** Pi's footer, its working line and their spacing. */
const PI_ROWS = 5;
const DETAIL_ROWS = 4;
const MESSAGE_ROWS = 3;
/** The title, the task, a refusal and the field. */
const ROWS_BESIDE_QUESTION = 4;
const ALIASES: Partial<Record<ActionName, KeyId>> = { up: "shift+up", down: "shift+down" };

const isKey = (data: string, key: string): boolean =>
	matchesKey(data, (/^[A-Z]$/.test(key) ? `shift+${key.toLowerCase()}` : key) as KeyId);

const problemLines = (problem: BoardProblem | undefined, theme: Theme, width: number): string[] =>
	problem ? wrapTextWithAnsi(theme.fg(problem.isRefusal ? "error" : "warning", problem.message), width) : [];

export function createBoard(
	host: BoardHost,
	tui: TUI,
	theme: Theme,
	keybindings: KeybindingsManager,
): Component & Focusable {
	const { boardKeys: extraKeys = [] } = host.extension;
	let filter = "";
	let field: Field | undefined;
	let filterField: Input | undefined;
	let problem: BoardProblem | undefined;
	let footerPage = 0;
	/** Someone else's change that the last key has named, and that another `u` takes back. */
	let namedChange: Change | undefined;
	/** How far the details are scrolled, while they fill the board. */
	let detailTop: number | undefined;
	let [top, pageRows] = [0, 1];
	const { list: firstList } = host.journal();
	let cursor = { id: (currentTask(firstList) ?? firstList.tasks.find(isOpen))?.id, index: 0 };

	/**
	 * The board's rows and its selected task. The cursor follows its task, and keeps its position if that task is gone.
	 */
	function currentView(): { rows: ReturnType<typeof boardRows>; tasks: Task[]; selected?: Task } {
		const rows = boardRows(host.journal(), filter);
		const tasks = rows.filter(isTaskRow);
		const found = tasks.findIndex(({ id }) => id === cursor.id);
		const index = found < 0 ? Math.min(cursor.index, tasks.length - 1) : found;
		if (index >= 0) cursor = { id: tasks[index].id, index };
		return { rows, tasks, selected: tasks[index] };
	}

	function moveCursor(distance: number): void {
		if (detailTop !== undefined) {
			detailTop = Math.max(0, detailTop + distance);
			return;
		}
		const { tasks } = currentView();
		const index = Math.max(0, Math.min(cursor.index + distance, tasks.length - 1));
		cursor = { id: tasks[index]?.id, index };
	}

	async function saveEdit(makeEdit: MakeEdit): Promise<void> {
		problem = await host.saveEdit(makeEdit);
		tui.requestRender();
	}

	async function undoOrAsk(): Promise<void> {
		const journal = host.journal();
		const [change, makeEdit] = [undoableAt(journal.newestInEffect), bindUndo(journal)];
		const asksFirst = change && change.by !== "user" && change.entryId !== namedChange?.entryId;
		namedChange = change;
		// Saving the edit says why it is refused.
		const edit = await undo(journal).catch(() => undefined);
		if (edit && asksFirst) problem = { message: translate("board.undoAgain", { tasks: edit.tasks }), isRefusal: false };
		else await saveEdit(makeEdit);
		// The board hides the transcript, where the confirmation is.
		if (edit) problem ??= { message: edit.said, isRefusal: false };
		tui.requestRender();
	}

	async function attempt(action: (ctx: ExtensionContext) => Promise<void>): Promise<void> {
		problem = await host.attempt(action);
		tui.requestRender();
	}

	/**
	 * Opens a text field. If what was typed is refused, the field opens again with that text, so that nothing is lost.
	 */
	function openField(
		open: (text: string) => Field,
		prefill: string,
		submit: (text: string) => Promise<void> | void,
	): void {
		field = open(prefill);
		field.onSubmit = async (text) => {
			field = undefined;
			await submit(text.trim());
			if (problem?.isRefusal && !field) openField(open, text, submit);
		};
	}

	function act(name: ActionName): void {
		const { selected, tasks } = currentView();
		if (!selected) return;
		const editFor = bindAction(name, selected, host.journal(), tasks);
		const textPrompt = textPromptFor(name);
		if (!textPrompt) return void saveEdit(editFor());
		const label = `${translate(`board.${name}`)} #${selected.id}`;
		const open = (text: string): Field =>
			Object.assign(textPrompt.isLong ? linesField(label, text, tui, theme) : lineField(label, text), {
				question: textPrompt.question?.(selected),
			});
		openField(open, textPrompt.prefill?.(selected, host.journal().list) ?? "", (text) =>
			text || textPrompt.isOptional ? saveEdit(editFor(text)) : undefined,
		);
	}

	function askNewTask(): void {
		const { selected } = currentView();
		async function addAndSelect(subject: string): Promise<void> {
			if (!subject) return;
			await saveEdit(addTask(subject, selected));
			if (problem) return;
			filter = "";
			cursor.id = host.journal().list.nextId - 1;
		}
		openField((text) => lineField(translate("board.add"), text), "", addAndSelect);
	}

	function askFilter(): void {
		const input = lineField(translate("board.filter"), filter);
		filterField = input;
		openField(
			() => input,
			filter,
			() => {},
		);
	}

	function typeInField(typedIn: Field, data: string): void {
		const isCancelled = keybindings.matches(data, "tui.select.cancel");
		if (isCancelled) field = undefined;
		else typedIn.handleInput?.(data);
		if (typedIn === filterField) filter = isCancelled ? "" : filterField.getValue();
	}

	function back(): void {
		if (detailTop !== undefined) detailTop = undefined;
		else if (filter) filter = "";
		else host.close();
	}

	const bound = (action: Keybinding): KeyId[] => keybindings.getKeys(action);
	// The first match wins, so what a person has bound in Pi comes before our letters.
	const keys: [keys: string[], run: () => void][] = [
		[["ctrl+c"], host.close],
		[bound("tui.select.up"), () => moveCursor(-1)],
		[bound("tui.select.down"), () => moveCursor(1)],
		[bound("tui.select.pageUp"), () => moveCursor(-pageRows)],
		[bound("tui.select.pageDown"), () => moveCursor(pageRows)],
		[bound("tui.select.cancel"), back],
		[bound("tui.select.confirm"), () => (detailTop = detailTop === undefined ? 0 : undefined)],
		[["k"], () => moveCursor(-1)],
		[["j"], () => moveCursor(1)],
		[["home"], () => moveCursor(-Number.MAX_SAFE_INTEGER)],
		[["end"], () => moveCursor(Number.MAX_SAFE_INTEGER)],
		[["q"], host.close],
		[["a"], askNewTask],
		[["/"], askFilter],
		...extraKeys.map(({ key, run }): [string[], () => void] => [[key], () => attempt(run)]),
		[["u"], undoOrAsk],
		[["?", "shift+/", "shift+?"], () => footerPage++],
		...ACTION_NAMES.map((name): [string[], () => void] => [
			[TASK_ACTIONS[name].key, ALIASES[name] ?? []].flat(),
			() => act(name),
		]),
	];

	function body(width: number, height: number): string[] {
		const { rows, selected } = currentView();
		if (!selected) return [theme.fg("dim", `  ${translate(filter ? "board.noMatch" : "board.empty")}`)];
		const { list } = host.journal();
		const details = detailLines(selected, allDetails(selected, host.journal(), host.extension), theme, width);
		if (detailTop !== undefined) {
			pageRows = Math.max(1, height - 1);
			detailTop = Math.max(0, Math.min(detailTop, details.length - pageRows));
			return [...rowLines([selected], selected, list, theme), ...details.slice(detailTop, detailTop + pageRows)];
		}
		// The pane keeps its size, so that the rows do not jump as the cursor moves.
		const hasRule = height > 2 * DETAIL_ROWS;
		const paneRows = hasRule ? DETAIL_ROWS - 1 : Number(height > 2);
		pageRows = Math.min(rows.length, height - paneRows - Number(hasRule));
		top = scrollTop(rows, rows.indexOf(selected), top, pageRows);
		const pane = Array.from({ length: paneRows }, (_, index) => details[index] ?? "");
		if (details.length > paneRows && paneRows > 0) pane[paneRows - 1] += " …";
		return [
			...rowLines(rows.slice(top, top + pageRows), selected, list, theme),
			...(hasRule ? [rule("", theme, width)] : []),
			...pane,
		];
	}

	const board = {
		focused: false,
		// Page keys belong to the board, and not to the transcript behind it.
		capturesViewportInput: true,
		invalidate() {},
		handleInput(data: string) {
			problem = undefined;
			if (!isKey(data, "u")) namedChange = undefined;
			if (field) typeInField(field, data);
			else keys.find(([names]) => names.some((name) => isKey(data, name)))?.[1]();
			tui.requestRender();
		},
		render(width: number) {
			const height = Math.max(3, tui.terminal.rows - PI_ROWS);
			if (field) field.focused = board.focused;
			const footer = [
				...problemLines(problem, theme, width).slice(0, field ? 1 : MESSAGE_ROWS),
				...questionLines(field?.question, theme, width, Math.max(1, height - ROWS_BESIDE_QUESTION)),
				...(field?.render(width) ?? footerLines(theme, keybindings, extraKeys, width, height > 10 ? 3 : 1, footerPage)),
			];
			const lines = body(width, Math.max(1, height - 1 - footer.length));
			const { tasks, selected } = currentView();
			const place = `${selected ? cursor.index + 1 : 0}/${tasks.length}${filter ? ` /${sanitizeTerminalText(filter)}` : ""}`;
			const title = `${headingWithPhase(shownTasks(host.journal()), theme, host.extension.activity?.())}  ${theme.fg("dim", `↕ ${place}`)}`;
			return [rule(title, theme, width), ...lines, ...footer].map((line) => fitLine(line, width));
		},
	};
	return board;
}
