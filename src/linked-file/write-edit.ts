// Writes a change of the list to the linked file. If the file cannot be written, the whole change is refused.

import { withFileText } from "../checklist/link/description.ts";
import { withAddedTasks } from "../checklist/link/insert.ts";
import { pull } from "../checklist/link/pull.ts";
import type { BoxEdits } from "../checklist/link/push.ts";
import { boxEditsBetween, push, readBack } from "../checklist/link/push.ts";
import type { Checklist } from "../checklist/parse.ts";
import type { Operation, Task } from "../host.ts";
import { headingLineIn } from "../list/headings.ts";
import { Refusal, refuse } from "../list/refusal.ts";
import { findTask } from "../list/tasks.ts";
import type { Link, List, SyncedTask } from "../list/types.ts";
import { translate } from "../settings/languages.ts";
import { UserError } from "../settings/user-error.ts";
import type { Edit } from "../store/entries.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import type { OpenedFile } from "./file-turn.ts";
import type { NamedFile } from "./files.ts";
import { refuseFile } from "./files.ts";
import { reversalOf, reversed } from "./reversal.ts";

/** The linked file as it is now, with what the list's link says of it. */
export interface Reading extends OpenedFile {
	file: NamedFile;
	checklist: Checklist;
	/** Reads a text of this file. */
	parse(text: string, syncedTasks: SyncedTask[]): Checklist;
}

/** Whether an error says that the file cannot be used, and not that we are at fault. */
export const isFileProblem = (error: unknown): error is UserError | Refusal =>
	error instanceof UserError || error instanceof Refusal;

/** Operations whose confirmation needs no word on where the change is kept. */
const ABOUT_THE_LINK: Operation[] = ["sync", "carry", "undo", "clear done"];

/** A person's confirmation, with where their change is kept. A file may be committed, and a session left behind. */
function withWhereabouts({ op, said, list }: Edit, isWritten: boolean, { source }: NamedFile): string | undefined {
	if (!said || ABOUT_THE_LINK.includes(op)) return said;
	const values = { source: sanitizeTerminalText(source) };
	if (!isWritten) return `${said} · ${translate("did.inSessionOnly", values)}`;
	const added = op === "add" && findTask(list, list.nextId - 1);
	const name = added && sanitizeTerminalText(headingLineIn(list)(added));
	if (name) return `${said} · ${translate("did.underHeading", { ...values, name })}`;
	return op === "check" || op === "note" ? `${said} · ${translate("did.inFile", values)}` : said;
}

/** Writes these boxes if the new text reads back as meant. Returns the list as that text gives it. */
export async function writeBoxes(
	{ file, checklist, parse, write, text: oldText }: Reading,
	boxes: BoxEdits,
	links: { read: Link; wanted: Link },
	list: List,
	archiveAndLimit: (list: List) => List,
): Promise<Pick<Edit, "list" | "reversal">> {
	const pushed = push(boxes, links.wanted, links.read, checklist);
	const { items } = parse(pushed.text, pushed.syncedTasks);
	const syncedTasks = readBack(pushed, items, boxes) ?? refuseFile("error.misread", file);
	// Reading it back gives a note its place in the description, and a new task its phase and its parent.
	const pulled = archiveAndLimit((await pull(list, { ...links.read, syncedTasks }, items)).list);
	await write(pushed.text);
	return { list: pulled, reversal: reversalOf(oldText, pushed.text) };
}

/** Writes an edit of the linked list `before`. `reading` is the problem instead, if the file cannot be read. */
export async function writeEdit(
	file: NamedFile,
	reading: Reading | Error,
	before: List & { link: Link },
	edit: Edit,
	archiveAndLimit: (list: List) => List,
): Promise<Edit> {
	async function writeOrRefuse<T>(tasks: Task[], write: (reading: Reading) => Promise<T>): Promise<T> {
		const refuseFor = (cause: Error): never => refuse({ code: "file", source: file.source, cause, tasks });
		if (reading instanceof Error) return refuseFor(reading);
		return write(reading).catch((error) => (isFileProblem(error) ? refuseFor(error) : Promise.reject(error)));
	}

	const { op, call, note, undid } = edit;
	if (undid?.reversal) {
		const restored =
			reading instanceof Error
				? ""
				: (reversed(reading.text, undid.reversal) ?? refuseFile("error.undoFileChanged", file));
		await writeOrRefuse([], ({ write }) => write(restored));
		return { ...edit, list: archiveAndLimit(edit.list) };
	}
	if (edit.list.link?.path !== before.link.path) return { ...edit, list: archiveAndLimit(edit.list) };

	const described = undid ? edit.list : withFileText(before, edit.list, note?.id);
	const list = archiveAndLimit(op === "add" ? withAddedTasks(described, before.link, before.nextId) : described);
	const boxes = boxEditsBetween(before, list, note, op === "check" ? call.id : undefined);
	const links = { read: before.link, wanted: list.link ?? before.link };
	const isWritten = boxes.tasks.size > 0;
	const written = isWritten
		? await writeOrRefuse([...boxes.tasks.values()], (current) =>
				writeBoxes(current, boxes, links, list, archiveAndLimit),
			)
		: { list };
	return { ...edit, ...written, said: withWhereabouts({ ...edit, ...written }, isWritten, file) };
}
