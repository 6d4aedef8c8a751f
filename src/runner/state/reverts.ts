// The model's `git checkout`, `reset` or `stash` may take the linked file back to an older text. The person did not
// make that edit, so the list goes on as if the file were unchanged. The newer text is restored with our next write.
// Restoring it sooner would make the model's `git stash pop` fail.

import { existsSync, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Revert } from "../../host.ts";
import type { FileTurn, OpenedFile } from "../../linked-file/file-turn.ts";
import { type NamedFile, readEditable } from "../../linked-file/files.ts";
import type { Store } from "../../store/store.ts";
import { REVERT_ENTRY } from "./entries.ts";
import { mergeTexts } from "./merge-text.ts";
import { withRunRecord } from "./record.ts";

/** Whether one of the model's git commands gave the linked file this text, or deleted it if there is none. */
type IsGitsDoing = (text: string | undefined) => Promise<boolean>;

export interface Reverts {
	/** The file with the text that it has, or would have if git had left it alone. */
	open(turn: FileTurn, ctx: ExtensionContext): Promise<OpenedFile>;
	/** For the start of one of the model's git commands. Returns what to call at its end. */
	onGitCommand(isGitsDoing: IsGitsDoing, ctx: ExtensionContext): Promise<() => Promise<void>>;
	/** Gives the linked file its text back, if the model's git has reverted it. */
	undo(ctx: ExtensionContext): Promise<void>;
}

export function followReverts(store: Store): Reverts {
	/** One for each of the model's git commands that is running. */
	const gitCommands = new Set<IsGitsDoing>();
	/** Whether the model is still at work since its last git command. If not, a reading gives the file its text back. */
	let mayWait = false;
	let last: { source: string; text: string } | undefined;

	/** What the file held when it was last read or written. */
	let onDisk: string | undefined;

	function revertOf({ source }: NamedFile): Revert | undefined {
		const { revert } = withRunRecord(store.journal);
		return revert?.path === source ? revert : undefined;
	}

	function settle(file: NamedFile, text: string, ctx: ExtensionContext): string {
		last = { source: file.source, text };
		if (revertOf(file)) store.saveEntry(ctx, REVERT_ENTRY, {});
		return text;
	}

	async function writeBack({ file, write }: FileTurn, text: string): Promise<void> {
		// `git clean -d` takes the file's folder too.
		if (revertOf(file)) mkdirSync(dirname(file.path), { recursive: true });
		await write(onDisk, text);
		onDisk = text;
	}

	async function isGitsDoing(): Promise<boolean> {
		const answers = await Promise.all([...gitCommands].map((ask) => ask(onDisk)));
		return answers.includes(true);
	}

	/** Saved in the session, so that a crash does not lose what the file said. */
	async function noteAnyRevert(file: NamedFile, ctx: ExtensionContext): Promise<void> {
		const earlier = revertOf(file);
		const text = earlier?.text ?? (last?.source === file.source ? last.text : undefined);
		if (text === undefined || onDisk === text || (earlier && onDisk === earlier.revertedTo)) return;
		if (await isGitsDoing()) store.saveEntry(ctx, REVERT_ENTRY, { path: file.source, text, revertedTo: onDisk });
	}

	async function read(turn: FileTurn, ctx: ExtensionContext): Promise<string> {
		const { file } = turn;
		onDisk = existsSync(file.path) ? readEditable(file) : undefined;
		await noteAnyRevert(file, ctx);
		const revert = revertOf(file);
		const isAsReverted = revert !== undefined && onDisk === revert.revertedTo;
		if (isAsReverted && mayWait) return revert.text;
		// If the file is missing, this throws the error that says so.
		const found = isAsReverted ? revert.text : (onDisk ?? readEditable(file));
		// The reverted file may have been edited since.
		const text = revert?.revertedTo === undefined ? found : mergeTexts(revert.revertedTo, revert.text, found);
		if (text !== onDisk) await writeBack(turn, text);
		return settle(file, text, ctx);
	}

	const follow = async (ctx: ExtensionContext, rereads: boolean): Promise<void> =>
		(await store.linkedFile()).follow(ctx, rereads);

	return {
		open: async (turn, ctx) => ({
			text: await read(turn, ctx),
			async write(text) {
				await writeBack(turn, text);
				settle(turn.file, text, ctx);
			},
		}),
		async onGitCommand(isGitsDoing, ctx) {
			// The list may have read the file by itself so far.
			if (!last) await follow(ctx, true);
			mayWait = true;
			gitCommands.add(isGitsDoing);
			return () => follow(ctx, false).finally(() => gitCommands.delete(isGitsDoing));
		},
		async undo(ctx) {
			mayWait = gitCommands.size > 0;
			if (withRunRecord(store.read(ctx)).revert) await follow(ctx, true);
		},
	};
}
