import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";
import { copyToClipboard } from "@earendil-works/pi-coding-agent";
import { exportInto, type History } from "../checklist/export.ts";
import { formatChecklist } from "../checklist/format.ts";
import type { Task } from "../host.ts";
import type { FileTurn } from "../linked-file/file-turn.ts";
import { checklistIn, type NamedFile, readBytes, readEditable, realPath, refuseFile } from "../linked-file/files.ts";
import { linkedFileOf } from "../linked-file/linked-file.ts";
import { allTasks, byId } from "../list/tasks.ts";
import { withBacklog } from "../list/views.ts";
import { decodeText } from "../settings/config-file.ts";
import { translate } from "../settings/languages.ts";
import { refuseCommand } from "../settings/user-error.ts";
import { type Change, touchedIds } from "../store/changes.ts";
import type { Journal } from "../store/journal.ts";
import { withLinkedFile } from "../store/save-change.ts";
import { withNamedFile } from "../ui/leftover-copies.ts";
import { notify } from "../ui/notify.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { addChecklist } from "./changes.ts";
import type { CommandRequest } from "./request.ts";

/** The file that a command's argument names. Before 1.11, Pi's editor completes a file name with `@` ahead of it. */
export function namedFile(input: string, cwd: string): NamedFile {
	const unquoted = (text: string): string => text.replace(/^["'“‘](.*)["'”’]$/s, "$1");
	const [firstPart] = input.split(/[\\/]/);
	const isAtInName = input.startsWith("@") && existsSync(resolve(cwd, firstPart));
	const source = unquoted(isAtInName ? input : input.replace(/^@/, "")) || "TODO.md";
	return { source, path: resolve(cwd, source.replace(/^~(?=[\\/])/, homedir)) };
}

export async function importFile(request: CommandRequest): Promise<void> {
	const file = namedFile(request.input, request.ctx.cwd);
	const text = decodeText(await withNamedFile(file, request.ctx, () => readBytes(file)));
	if (text.includes("\ufffd") || text.includes("\0")) refuseFile("error.encoding", file);
	return addChecklist(request, "import", checklistIn(text, file), file.source);
}

function tasksToWrite({ store, ctx }: CommandRequest): Task[] {
	const { tasks } = withBacklog(store.read(ctx).list);
	return tasks.length > 0 ? tasks : refuseCommand("error.emptyList");
}

function historyOf({ changes }: Journal): History {
	function versionsIn(change: Change): Task[] {
		const tasks = byId(allTasks(change.before));
		return touchedIds(change).flatMap((id) => tasks.get(id) ?? []);
	}
	const versions = changes.map(versionsIn);
	const lastClear = changes.findLastIndex(({ restartsIds }) => restartsIds);
	return { versions: versions.slice(lastClear + 1).flat(), everHad: versions.flat() };
}

export async function exportFile(request: CommandRequest): Promise<void> {
	const { store, ctx, input } = request;
	const file = namedFile(input, ctx.cwd);
	const count = tasksToWrite(request).length;
	const { link } = store.read(ctx).list;
	const isLinked = link && realPath(linkedFileOf(link, ctx.cwd).path) === realPath(file.path);
	function withList(text: string): string {
		const journal = store.read(ctx);
		const exported = exportInto(checklistIn(text, file), withBacklog(journal.list), historyOf(journal));
		if (typeof exported === "string") return exported;
		return refuseCommand(`error.${exported.problem}`, { source: file.source, line: exported.line ?? 0 });
	}
	async function write(turn: FileTurn): Promise<void> {
		const text = existsSync(file.path) ? readEditable(file, Infinity) : undefined;
		const exported = withList(text ?? "");
		if (exported !== text) await turn.write(text, exported);
	}
	// The linked file's edits are followed in the same turn, or the export would take another session's ticks back.
	if (isLinked && existsSync(file.path))
		await store.enqueue(() => withLinkedFile(store, ctx, async (steps) => steps?.rewrite(withList)));
	else await withNamedFile(file, ctx, write);
	notify(ctx, sanitizeTerminalText(translate("did.export", { count, source: file.source })));
}

export async function copy(request: CommandRequest): Promise<void> {
	const tasks = tasksToWrite(request);
	const checklist = formatChecklist(tasks);
	// Only the terminal copies. A host's user may be on another machine, and Pi's fallback would write an escape code to
	// the host's stdout.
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
