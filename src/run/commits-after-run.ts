// `--commit` lasts as long as a run's terms do, so it also holds while the model works on after a prompt.
import type { ExtensionAPI, ExtensionContext, SessionBoundaryDraft } from "@earendil-works/pi-coding-agent";
import { takeUpLeftWork } from "../completion/left-work.ts";
import { prepareCommits } from "../completion/open-commits.ts";
import type { Completion } from "../completion/state.ts";
import { translate } from "../settings/languages.ts";
import { refuseCommand } from "../settings/user-error.ts";
import { COMMITS_OFF_ENTRY, runMessage } from "../store/entries.ts";
import { explain } from "../ui/errors.ts";
import { notify } from "../ui/notify.ts";
import { sanitizeLines } from "../upstream/text.ts";
import { gitLines } from "./git-lines.ts";
import { asEntry } from "./messages.ts";

/** Opens the commits for a prompt. If the person has been at work in the tree, it turns them off and says so. */
export async function resumeCommits(pi: ExtensionAPI, completion: Completion, ctx: ExtensionContext): Promise<void> {
	const { store } = completion;
	try {
		const git = await prepareCommits(completion, ctx, store.journal.list.link);
		if (!git.areFilesAsLeft || !git.isHeadAsLeft) {
			git.cancel();
			refuseCommand("run.treeChanged");
		}
		completion.halt = undefined;
		const left = await git.begin();
		// The model still knows what it was doing, unless the list has changed under it.
		if (completion.commits?.setAsides.taskInHand()?.id === left.task?.id) return;
		const { lines } = await takeUpLeftWork(completion, ctx, left);
		if (lines.length > 0) pi.sendMessage(runMessage(lines.join("\n")), { triggerTurn: false });
	} catch (error) {
		const cause = explain(error);
		store.saveEntry(ctx, COMMITS_OFF_ENTRY, {});
		notify(ctx, translate("run.commitsOff", { cause }), "warning");
	}
}

/** Between turns no tool is running. Returns what to tell the model. */
export async function setAsideBetweenTurns(
	{ commits }: Completion,
	ctx: ExtensionContext,
): Promise<SessionBoundaryDraft[]> {
	const lines = await commits?.setAsides.ifDue(ctx);
	return lines?.map((line) => asEntry(runMessage(line))) ?? [];
}

/** Closes the commits if they are open. No report follows, so a notice says what one would have said of git. */
export async function closeCommits(completion: Completion, ctx: ExtensionContext): Promise<void> {
	const { store, commits } = completion;
	if (!commits) return;
	completion.commits = undefined;
	await commits.close(ctx);
	const { halt } = completion;
	const { list, report } = store.journal;
	const lines = [
		...(halt?.why === "gitFailed" ? [translate("notice.gitFailed", { cause: sanitizeLines(halt.cause) })] : []),
		...gitLines(commits, list).filter((line) => !report?.includes(line)),
	];
	if (lines.length > 0) notify(ctx, lines.join("\n"), "warning");
}
