import type { Task } from "../../host.ts";
import { checksOf } from "../../list/marks.ts";
import { translate } from "../../settings/languages.ts";
import type { LinesAround } from "../../text.ts";
import { commandsOf } from "../../ui/task-text.ts";
import { sanitizeLines, sanitizeTerminalText } from "../../upstream/text.ts";
import type { RunJournal } from "../state/record.ts";
import { shortHash } from "../state/text.ts";
import type { Work } from "../state/work.ts";

/** Whether a completed task passed a check. Nothing is said where no check or run has ever been in play. */
function checkedLines(task: Task, { checked, terms, ended }: RunJournal): string[] {
	if (task.status !== "completed") return [];
	if (checked.has(task.id)) return [translate("task.checked")];
	return terms || ended || checksOf(task).length > 0 ? [translate("task.notChecked")] : [];
}

function failureLines({ id, status }: Task, { failures }: Work): string[] {
	const failure = status !== "completed" && failures.get(id);
	if (!failure) return [];
	const output = sanitizeLines(failure.output).split("\n");
	return [translate("task.failure", { command: commandsOf([failure.command]) }), ...output.map((line) => `│ ${line}`)];
}

/** What has become of the work on a task. The output of a failure is long, so it comes last. */
export function workLines(task: Task, journal: RunJournal): LinesAround {
	const { work } = journal;
	const hash = work.commits.get(task.id)?.hash;
	const gitLines = [
		...(hash ? [translate("task.commit", { value: shortHash(hash) })] : []),
		...(work.stashes.get(task.id) ?? []).map((value) => translate("task.stash", { value })),
	];
	return {
		above: [...checkedLines(task, journal), ...gitLines.map((line) => sanitizeTerminalText(line))],
		below: failureLines(task, work),
	};
}
