import { reasonOf } from "../../list/marks.ts";
import { findTask, findTasks, shortName } from "../../list/tasks.ts";
import type { List } from "../../list/types.ts";
import { translate } from "../../settings/languages.ts";
import { nameFirst, shortHash } from "../../text.ts";
import { sanitizeTerminalText } from "../../upstream/text.ts";
import { nameFiles } from "../completion/commit-text.ts";
import type { Commits } from "../completion/commits.ts";
import type { UnfoldedCommits } from "../git/work-tree.ts";
import type { RunJournal } from "../state/record.ts";

function unfoldedLine({ task, hashes }: UnfoldedCommits): string {
	const line = translate("report.unfolded", { commits: nameFirst(hashes, 10, shortHash) });
	return task ? `${shortName(task)}: ${line}` : line;
}

/** It gives no command to drop them, since their places in `git stash list` go stale. */
export function spentStashLines({ list, work }: RunJournal): string[] {
	const done = [...findTasks(list, work.stashes.keys()).values()].filter(({ status }) => status === "completed");
	const names = done.flatMap(({ id }) => work.stashes.get(id)?.map((name) => `${name} (#${id})`) ?? []);
	const stashes = nameFirst(names, 10, sanitizeTerminalText);
	return names.length > 0 ? [translate("report.spentStashes", { stashes })] : [];
}

/** The lines of a report about all that `--commit` did in the repository beside a task's commit or label. */
export function gitLines(commits: Commits | undefined, list: List): string[] {
	if (!commits) return [];
	const { tree, firstBranch, setAsides } = commits;
	const { branch } = tree.record.position;
	const lines = commits.leftOver?.unfolded.map(unfoldedLine) ?? [];
	for (const { task, stash, left } of setAsides.done) {
		const isInLabel = stash && reasonOf(findTask(list, task.id) ?? task)?.includes(stash);
		if (stash && !isInLabel) lines.push(translate("report.stash", { task: shortName(task), stash }));
		if (left.length > 0) lines.push(translate("report.left", { task: shortName(task), files: nameFiles(left) }));
	}
	if (tree.keptOut.size > 0) lines.push(translate("report.keptOut", { files: nameFiles([...tree.keptOut]) }));
	if (branch && branch !== firstBranch)
		lines.push(translate("report.newBranch", { branch: sanitizeTerminalText(branch) }));
	return lines;
}

export function leftFileLines(commits: Commits | undefined): string[] {
	const [task, files] = [commits?.tree.record.task, nameFiles(commits?.leftOver?.files ?? [])];
	if (!files) return [];
	return [
		task ? translate("report.cutShort", { task: shortName(task), files }) : translate("report.uncommitted", { files }),
	];
}
