import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { FileTurn } from "../linked-file/file-turn.ts";
import { withFileTurn } from "../linked-file/file-turn.ts";
import type { NamedFile } from "../linked-file/files.ts";
import { leftoverCopies } from "../linked-file/safety-copies.ts";
import { keepRefusal } from "../list/refusal.ts";
import { translate } from "../settings/languages.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { notify } from "./notify.ts";

// Each process tells of a copy once, until the person deletes it.
const reported = new Set<string>();

export async function reportLeftoverCopies({ file, lock }: FileTurn, ctx: ExtensionContext): Promise<void> {
	const unreported = (): string[] => leftoverCopies(file).filter((path) => !reported.has(path));
	// The copy may be that of another process's write, which is over once we have the lock.
	if (unreported().length === 0 || (await lock().catch(keepRefusal))) return;
	for (const copy of unreported()) {
		reported.add(copy);
		notify(ctx, sanitizeTerminalText(translate("notice.leftoverCopy", { source: file.source, copy })), "warning");
	}
}

/** A command's turn on a file that it names. A copy is reported first, since a torn file may refuse the command. */
export function withNamedFile<T>(
	file: NamedFile,
	ctx: ExtensionContext,
	work: (turn: FileTurn) => Promise<T> | T,
): Promise<T> {
	return withFileTurn(file, async (turn) => {
		await reportLeftoverCopies(turn, ctx);
		return work(turn);
	});
}
