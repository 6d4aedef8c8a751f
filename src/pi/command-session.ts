import type { ExtensionAPI, ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { AutocompleteItem } from "@earendil-works/pi-tui";
import { completeArguments, isAtFileName } from "../commands/complete.ts";
import { runCommand } from "../commands/dispatch.ts";
import { beginAnswer, jsonRequestIn } from "../commands/json-answer.ts";
import { subcommandNamed, subcommandsWith } from "../commands/subcommands.ts";
import { linkAutomatically } from "../commands/sync.ts";
import { keepLinkedFile } from "../linked-file/linked-file.ts";
import { explain } from "../list/explain.ts";
import type { Config } from "../settings/config.ts";
import { translate } from "../settings/languages.ts";
import type { Leftovers } from "../store/leftovers.ts";
import type { LinkedFile } from "../store/store.ts";
import { openBoard } from "../ui/board/open.ts";
import { followFileEdits } from "../ui/file-edits.ts";
import { reportLeftoverCopies } from "../ui/leftover-copies.ts";
import { notify, warnDuringChange } from "../ui/notify.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { dismissFailedReply } from "./failed-reply.ts";
import type { LoadedSession } from "./loaded-session.ts";
import { messageOf } from "./stale.ts";

/** What the commands need of a session beside its list. */
export interface SessionState {
	/** Aborted by session_shutdown. Pi invalidates contexts only later, and by then the UI may be another session's. */
	lifetime: AbortController;
	/** The open tasks of the session that `/new` replaced. */
	leftovers?: Leftovers;
}

export interface Commands {
	/** False if the command was refused. */
	run(input: string, ctx: ExtensionCommandContext): Promise<boolean>;
	openBoard(ctx: ExtensionContext): Promise<void>;
	complete(input: string): AutocompleteItem[] | null;
	isAtFileName(input: string): boolean;
	isSubcommand(word: string): boolean;
	linkAutomatically(path: string, ctx: ExtensionContext): Promise<void>;
	showFileEdits(ctx: ExtensionContext): Promise<void>;
	linkedFile: LinkedFile;
}

export function createCommands(
	pi: ExtensionAPI,
	session: SessionState,
	loaded: LoadedSession,
	config: Config,
): Commands {
	const { store, screen } = loaded;
	const { boardKey } = config;
	const subcommands = subcommandsWith(store.extension);

	/** Undefined `input` only brings the list up to date. */
	async function run(
		input: string | undefined,
		ctx: ExtensionCommandContext,
		answerEarly?: () => void,
	): Promise<boolean> {
		const { lifetime, leftovers } = session;
		// An earlier process's failure says nothing of this command.
		dismissFailedReply(pi, ctx, performance.timeOrigin);
		await store.refresh(ctx);
		const commandSession = { store, screen, boardKey, leftovers, answerEarly, closing: lifetime.signal };
		const isAccepted = input === undefined || (await runCommand(input, ctx, commandSession));
		// The command may have written the file, or linked it again.
		await store.refresh(ctx);
		screen.draw(ctx);
		return isAccepted;
	}

	return {
		async run(input, ctx) {
			const request = jsonRequestIn(input);
			if (!request) return run(input, ctx);
			const answer = beginAnswer(request, store, ctx);
			let isAccepted = false;
			try {
				isAccepted = await run(request.input || undefined, ctx, () => answer(true));
				return isAccepted;
			} catch (error) {
				notify(ctx, messageOf(error), "error");
				throw error;
			} finally {
				answer(isAccepted);
			}
		},
		async openBoard(ctx) {
			await store.refresh(ctx);
			await store.extension.beforeSubcommand?.("board", "", ctx);
			await openBoard(ctx, { store, screen, closing: session.lifetime.signal });
		},
		linkAutomatically: (path, ctx) => linkAutomatically(store, path, ctx),
		showFileEdits: followFileEdits(store, screen),
		linkedFile: keepLinkedFile(store, {
			onTurn(turn, ctx) {
				screen.showUnsaved(ctx, undefined);
				return reportLeftoverCopies(turn, ctx);
			},
			onProblem(problem, { source }, ctx) {
				const values = { cause: explain(problem), source: sanitizeTerminalText(source) };
				warnDuringChange(store, ctx, translate("notice.outOfStep", values));
			},
		}),
		isAtFileName: (input) => isAtFileName(subcommands, input),
		isSubcommand: (word) => Boolean(subcommandNamed(subcommands, word) ?? jsonRequestIn(word)),
		complete: (input) => completeArguments(subcommands, input, store.journal.list),
	};
}
