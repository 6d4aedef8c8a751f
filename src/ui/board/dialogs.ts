import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { escapeText } from "../../checklist/inline.ts";
import type { Task } from "../../host.ts";
import { isWaiting } from "../../list/marks.ts";
import { isOpen, openBlockers } from "../../list/tasks.ts";
import { translate } from "../../settings/languages.ts";
import type { Journal } from "../../store/journal.ts";
import { heading } from "../heading.ts";
import type { MakeEdit } from "../hooks.ts";
import { notify } from "../notify.ts";
import { shownTasks } from "../screen.ts";
import { PLAIN_THEME, taskInFull, taskRow } from "../task-text.ts";
import { ACTION_NAMES, type ActionName, addTask, bindAction, bindUndo, textPromptFor } from "./actions.ts";
import type { BoardHost } from "./board.ts";
import { boardRows, isTaskRow } from "./sections.ts";

const FOR_OPEN_TASKS: ActionName[] = ["tick", "start", "wait"];

function fits(name: ActionName, task: Task): boolean {
	if (name === "answer") return isWaiting(task);
	if (name === "drop") return task.status !== "deleted";
	return isOpen(task) || !FOR_OPEN_TASKS.includes(name);
}

/** The board for a host that has only dialogs: pick a task, pick what to do, and so on until a list is cancelled. */
export async function runDialogs(
	host: Pick<BoardHost, "journal" | "saveEdit" | "extension">,
	ctx: ExtensionContext,
	signal: AbortSignal,
): Promise<void> {
	let filter = "";

	async function pick<T>(title: string, options: [label: string, value: T][]): Promise<T | undefined> {
		const picked = await ctx.ui.select(
			title,
			options.map(([label]) => label),
			{ signal },
		);
		return options.find(([label]) => label === picked)?.[1];
	}

	const input = async (title: string): Promise<string | undefined> =>
		(await ctx.ui.input(title, undefined, { signal }))?.trim();

	async function saveEdit(makeEdit: MakeEdit): Promise<void> {
		const problem = signal.aborted ? undefined : await host.saveEdit(makeEdit);
		if (problem) notify(ctx, problem.message, "error");
	}

	async function steer(task: Task, seen: Journal, shown: Task[]): Promise<void> {
		const names = ACTION_NAMES.filter((name) => fits(name, task));
		const name = await pick(
			taskInFull(task, seen, host.extension),
			names.map((name) => [translate(`board.${name}`), name]),
		);
		if (!name) return;
		const [textPrompt, editFor] = [textPromptFor(name), bindAction(name, task, seen, shown)];
		if (!textPrompt) return saveEdit(editFor());
		const title = `${translate(`board.${name}`)} #${task.id}`;
		// Only Pi's editor dialog takes a starting text or several lines. It accepts no abort signal, so we race it against
		// ours.
		const dismissed = new Promise<undefined>((resolve) => signal.addEventListener("abort", () => resolve(undefined)));
		const text =
			name === "wait"
				? await input(title)
				: (await Promise.race([ctx.ui.editor(title, textPrompt.prefill?.(task, seen.list)), dismissed]))?.trim();
		if (text || (text === "" && textPrompt.isOptional)) await saveEdit(editFor(text));
	}

	async function add(): Promise<void> {
		const subject = await input(translate("board.add"));
		if (subject) await saveEdit(addTask(subject));
	}

	async function setFilter(): Promise<void> {
		filter = (await input(translate("board.filter"))) ?? filter;
	}

	while (!signal.aborted) {
		// A copy, since the journal moves on while a dialog is open.
		const seen = { ...host.journal(), changes: [...host.journal().changes] };
		const rows = boardRows(seen, filter);
		const tasks = rows.filter(isTaskRow);
		const blockersOf = openBlockers(seen.list);
		let section = "";
		const options = rows.flatMap((row): [string, () => Promise<void>][] => {
			if (!isTaskRow(row)) {
				section = ` · ${row}`;
				return [];
			}
			// pi-web draws an option as Markdown, images and all.
			const label = escapeText(taskRow(row, PLAIN_THEME, blockersOf(row)) + section);
			return [[label, () => steer(row, seen, tasks)]];
		});
		const chosen = await pick(heading(shownTasks(seen), PLAIN_THEME), [
			[`⊕ ${translate("board.add")}`, add],
			[`/ ${translate("board.filter")}`, setFilter],
			[`↶ ${translate("board.undo")}`, () => saveEdit(bindUndo(seen))],
			...options,
		]);
		if (!chosen) return;
		await chosen();
	}
}
