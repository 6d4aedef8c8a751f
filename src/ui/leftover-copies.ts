import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { withFileTurn } from "../linked-file/file-turn.ts";
import type { NamedFile } from "../linked-file/files.ts";
import { leftoverCopies } from "../linked-file/safety-copies.ts";
import { translate } from "../settings/languages.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { notify } from "./notify.ts";

// Each process tells of a copy once, until the person deletes it.
const reported = new Set<string>();

export function reportLeftoverCopies(file: NamedFile, ctx: ExtensionContext): void {
	for (const copy of leftoverCopies(file).filter((path) => !reported.has(path))) {
		reported.add(copy);
		notify(ctx, sanitizeTerminalText(translate("notice.leftoverCopy", { source: file.source, copy })), "warning");
	}
}

/** A command's turn on a file that it names. A copy is reported first, since a torn file may refuse the command. */
export const withNamedFile = <T>(file: NamedFile, ctx: ExtensionContext, work: () => Promise<T> | T): Promise<T> =>
	withFileTurn(file, () => {
		reportLeftoverCopies(file, ctx);
		return work();
	});
