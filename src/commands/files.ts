import { isUtf8 } from "node:buffer";
import { existsSync, readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { resolve, sep } from "node:path";
import { copyToClipboard } from "@earendil-works/pi-coding-agent";
import { formatChecklist, withBlock } from "../list/markdown/format.ts";
import { parseChecklist } from "../list/markdown/parse.ts";
import { decodeText } from "../settings/config-file.ts";
import { translate } from "../settings/languages.ts";
import { refuseCommand } from "../ui/errors.ts";
import { notify } from "../ui/notify.ts";
import type { Task } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { addChecklist, CHECKLIST_BYTES } from "./changes.ts";
import type { Request } from "./request.ts";

/** `@` is how Pi's editor completes a file name. */
function namedFile({ input, ctx }: Request): { source: string; path: string } {
	const source = input.replace(/^@/, "").replace(/^["'“‘](.*)["'”’]$/s, "$1") || "TODO.md";
	return { source, path: resolve(ctx.cwd, source.replace(/^~(?=[\\/])/, homedir)) };
}

function readBytes(path: string, source: string, mostBytes = Infinity): Buffer {
	let problem: "error.notAFile" | "error.tooLarge";
	try {
		const stats = statSync(path);
		if (stats.isFile() && stats.size <= mostBytes) return readFileSync(path);
		problem = stats.isFile() ? "error.tooLarge" : "error.notAFile";
	} catch (error) {
		const { code, message } = error as NodeJS.ErrnoException;
		return code === "ENOENT"
			? refuseCommand("error.noFile", { path })
			: refuseCommand("error.unreadable", { source, cause: message });
	}
	return refuseCommand(problem, { source });
}

export function importFile(request: Request): Promise<void> {
	const { path, source } = namedFile(request);
	const text = decodeText(readBytes(path, source, CHECKLIST_BYTES));
	if (text.includes("\ufffd") || text.includes("\0")) refuseCommand("error.encoding", { source });
	return addChecklist(request, "import", parseChecklist(text, path.split(sep).includes(".kiro")), source);
}

function tasksToWrite({ store, ctx }: Request): Task[] {
	const { tasks } = store.read(ctx).list;
	return tasks.length > 0 ? tasks : refuseCommand("error.emptyList");
}

export async function exportFile(request: Request): Promise<void> {
	const { default: writeFileAtomic } = await import("write-file-atomic");
	const { path, source } = namedFile(request);
	const tasks = tasksToWrite(request);
	const bytes = existsSync(path) ? readBytes(path, source) : Buffer.alloc(0);
	// In any other encoding the rest of the file could not be written back as it was.
	if (!isUtf8(bytes) || bytes.includes(0)) refuseCommand("error.encoding", { source });
	const document = withBlock(bytes.toString(), tasks) ?? refuseCommand("error.markers", { source });
	try {
		writeFileAtomic.sync(path, document);
	} catch (error) {
		refuseCommand("error.unwritable", { source, cause: (error as Error).message });
	}
	notify(request.ctx, sanitizeTerminalText(translate("did.export", { count: tasks.length, source })));
}

export async function copy(request: Request): Promise<void> {
	const tasks = tasksToWrite(request);
	const checklist = formatChecklist(tasks);
	// A host's person may be on another machine, and Pi's last resort is an escape code on stdout.
	const isCopied =
		request.ctx.mode === "tui" &&
		(await copyToClipboard(checklist).then(
			() => true,
			() => false,
		));
	const { DISPLAY, WAYLAND_DISPLAY } = process.env;
	if (!isCopied) return notify(request.ctx, checklist);
	// Without a display Pi can only ask the terminal, which may ignore it.
	const isCertain = process.platform !== "linux" || DISPLAY || WAYLAND_DISPLAY;
	notify(
		request.ctx,
		isCertain ? translate("did.copy", { count: tasks.length }) : `${translate("did.copyMaybe")}\n${checklist}`,
	);
}
