// What the model is told about git under `--commit`.

import type { Task } from "../../host.ts";
import { formatIds, idsOf } from "../../list/tasks.ts";
import { truncate } from "../../text.ts";
import { sanitizeTerminalText } from "../../upstream/text.ts";
import type { Obstacle } from "../git/obstacles.ts";
import type { SetAside } from "../git/set-aside.ts";
import type { NamedTask } from "../git/work-tree.ts";
import { nameFiles } from "../report/task-lines.ts";
import { shortHash } from "../state/text.ts";

const TITLE_LENGTH = 200;

export const REMAINS_MESSAGE = "Commit what remained after the last task";

export const HOOK_ADVICE =
	"The work is uncommitted now. To choose the message, commit by yourself in the message that completes the task";

export const subjectLine = ({ subject }: Task): string => sanitizeTerminalText(subject).trim();

export const namedTask = (task: Task): NamedTask => ({ id: task.id, subject: subjectLine(task) });

export function messageFor(tasks: Task[]): string {
	const subjects = tasks.map(subjectLine);
	const title = truncate(subjects.join("; "), TITLE_LENGTH);
	return title === subjects[0] ? title : `${title}\n\n${subjects.map((subject) => `- ${subject}`).join("\n")}`;
}

export function commitRules(recentTitles: string[]): string {
	const titles = recentTitles.map((title) => JSON.stringify(truncate(sanitizeTerminalText(title), 72)));
	return (
		"Completing a task commits all changed files, so complete it before you edit for the next one. " +
		"The calls of a message run in order only if one of them is todo. " +
		"If its check cannot pass until later tasks are done, go on, and complete them in one call. " +
		`The commit's title is the task's subject. Recent titles: ${titles.join(", ")}. ` +
		"If this repository wants another form, git commit by yourself (--allow-empty if need be) in the message that " +
		"completes the task, ahead of the todo call."
	);
}

/** The cause, and the way out. */
export function explainObstacle(obstacle: Obstacle): { output: string; advice: string } {
	const files = "files" in obstacle ? nameFiles(obstacle.files) : "";
	switch (obstacle.kind) {
		case "operation":
			return {
				output: `A ${obstacle.operation} is in progress`,
				advice: `Finish it, or run git ${obstacle.operation} --abort`,
			};
		case "unmerged":
			return { output: `These files are unmerged: ${files}`, advice: "Resolve them, and git add them" };
		case "markers":
			return {
				output: `These files have new conflict markers: ${files}`,
				advice: "Remove them. If they are meant, give the file conflict-marker-size=32 in .gitattributes",
			};
		case "nested":
			return {
				output: `These are git repositories of their own, whose files no commit would hold: ${files}`,
				advice: "Remove their .git, ignore them, or add them as submodules",
			};
		case "elsewhere":
			return {
				output: `HEAD is not ${obstacle.branch ? `on ${obstacle.branch}` : "detached"}, as it was when the task began`,
				advice: `Bring your work back there, with git switch ${obstacle.branch ?? `--detach ${shortHash(obstacle.tip)}`}`,
			};
		case "rewritten":
			return {
				output: `The task began on ${shortHash(obstacle.base)}, which a reset, amend or rebase has taken out of the history`,
				advice: `Run git reset ${shortHash(obstacle.base)}, and git restore any change that is not this task's`,
			};
	}
}

export const keptOutLine = (paths: string[]): string =>
	`Kept out of git, since git ignored it earlier in the run (see .git/info/exclude): ${nameFiles(paths)}. To commit it, add a ! rule to .gitignore`;

export function setAsideLines(tasks: Task[], { stash, files, hasMovedHead, left }: SetAside): string[] {
	const ids = formatIds(idsOf(tasks));
	const lines = left.length > 0 ? [`No stash can take these, so leave them alone: ${nameFiles(left)}`] : [];
	if (stash)
		return [
			`The work went into git stash ${stash} with ${ids}, so go on from the last commit. It was: ${nameFiles(files)}`,
			...lines,
		];
	return hasMovedHead ? [`HEAD is back where ${ids} began`, ...lines] : lines;
}
