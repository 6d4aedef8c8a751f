import type { ExtensionAPI, ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { completeArguments, isAtFileName } from "../commands/complete.ts";
import { runCommand } from "../commands/dispatch.ts";
import { formatIds } from "../list/tasks.ts";
import { withBacklog } from "../list/views.ts";
import type { Completer } from "../runner/completion/completer.ts";
import { refusePersonsEarlyDone } from "../runner/completion/uncommitted.ts";
import { createRunner } from "../runner/life/life.ts";
import { createSupervisor } from "../runner/life/supervise.ts";
import { ignoredEditMessage } from "../runner/run/messages.ts";
import { owesOpenTasks } from "../runner/state/terms.ts";
import type { Config } from "../settings/config.ts";
import { translate } from "../settings/languages.ts";
import { runMessage } from "../store/entries.ts";
import type { Leftovers } from "../store/leftovers.ts";
import { keepLinkedFile } from "../store/linked-file.ts";
import type { LinkedFile } from "../store/store.ts";
import { openBoard } from "../ui/board/open.ts";
import { explain } from "../ui/errors.ts";
import { reportLeftoverCopies } from "../ui/leftover-copies.ts";
import { notify } from "../ui/notify.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { dismissFailedReply } from "./failed-reply.ts";
import type { LoadedSession } from "./loaded-session.ts";

export interface Commands {
	/** False if the command was refused. */
	run(input: string, ctx: ExtensionCommandContext): Promise<boolean>;
	openBoard(ctx: ExtensionContext): Promise<void>;
	complete(input: string): AutocompleteItem[] | null;
	isAtFileName(input: string): boolean;
	linkedFile: LinkedFile;
	/** Applies the last run's terms to the work that the model is about to do. */
	resumeTerms(ctx: ExtensionContext): Promise<void>;
}

/** The part of a session that commands need. Its fields may be replaced while the session lives. */
export interface SessionLifetime {
	/** Aborted by session_shutdown. Pi invalidates contexts only later, and by then the UI may be another session's. */
	lifetime: AbortController;
	/** The open tasks of the session that `/new` replaced. */
	leftovers?: Leftovers;
	/** Whether the calls of a message that has a `todo` call run one after another. `registerTool` provides it. */
	orderCalls?(isOrdered: boolean): void;
}

export function createCommands(
	pi: ExtensionAPI,
	session: SessionLifetime,
	loaded: LoadedSession,
	completion: Completer,
	config: Config,
): Commands {
	const { store, screen } = loaded;
	const { boardKey } = config;
	const supervise = createSupervisor(pi, completion, (isOrdered) => session.orderCalls?.(isOrdered));
	const runner = createRunner({ pi, store, completion, config }, screen, supervise);
	store.refuseEarlyEdit = async (makeEdit, ctx) => {
		const journal = store.read(ctx);
		if (journal.terms?.options.commit)
			await refusePersonsEarlyDone(completion, await makeEdit({ ...journal, list: withBacklog(journal.list) }), ctx);
	};

	/** A host that cannot show the warning must not fail the change that is being saved. */
	function warn(ctx: ExtensionContext, message: string): void {
		try {
			notify(ctx, message, "warning");
		} catch (error) {
			store.deferError(error);
		}
	}

	return {
		async run(input, ctx) {
			const { lifetime, leftovers } = session;
			// An earlier process's failure says nothing of this command.
			dismissFailedReply(pi, ctx, performance.timeOrigin);
			await store.refresh(ctx);
			const isAccepted = await runCommand(input, ctx, {
				store,
				screen,
				boardKey,
				runner,
				leftovers,
				closing: lifetime.signal,
			});
			// The command may have written the file, or linked it again.
			await store.refresh(ctx);
			screen.draw(ctx);
			return isAccepted;
		},
		async openBoard(ctx) {
			await store.refresh(ctx);
			await openBoard(ctx, { store, screen, runner, closing: session.lifetime.signal });
		},
		linkedFile: keepLinkedFile(store, {
			onTurn: reportLeftoverCopies,
			onProblem(problem, { source }, ctx) {
				warn(ctx, translate("notice.outOfStep", { cause: explain(problem), source: sanitizeTerminalText(source) }));
			},
			onIgnoredEdit(ids, ctx) {
				warn(ctx, translate("run.ignoredEdit", { ids: formatIds(ids) }));
				// Only during a turn. After the model's final answer, another message would stop print mode from printing that
				// answer.
				const isInTurn = !ctx.isIdle() && store.journal.model.pendingCallIds.length > 0;
				if (isInTurn) pi.sendMessage(runMessage(ignoredEditMessage(ids)), { triggerTurn: false });
			},
		}),
		async resumeTerms(ctx) {
			const { terms, list } = await store.refresh(ctx);
			if (terms && owesOpenTasks(terms, list)) supervise();
		},
		isAtFileName,
		complete: (input) => completeArguments(input, store.journal.list),
	};
}
