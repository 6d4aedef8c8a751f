import { existsSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { type ExtensionContext, withFileMutationQueue } from "@earendil-works/pi-coding-agent";
import { itemsOf } from "../list/call.ts";
import { folded } from "../list/link/backlog.ts";
import { type Box, type Link, unfolded } from "../list/link/link.ts";
import { withAddedBoxes, withAnswer, withUndoneBoxes } from "../list/link/membership.ts";
import { pull } from "../list/link/pull.ts";
import { push } from "../list/link/push.ts";
import { isSameStanding } from "../list/markdown/draft.ts";
import type { Checklist } from "../list/markdown/parse.ts";
import { Refusal } from "../list/refusal.ts";
import { isOpen, type List } from "../list/tasks.ts";
import { type Edit, fitted, saveEdit } from "./commit.ts";
import type { Author } from "./entries.ts";
import { FileRefusal, type NamedFile, refuseFile } from "./file-refusal.ts";
import { checklistIn, readEditable, writeText } from "./files.ts";
import type { Journal } from "./journal.ts";
import { checkProtection } from "./protection.ts";
import type { LinkedFile, Store } from "./store.ts";

/** A file's clock is coarse, so a second edit this soon after the first may leave its times as they were. */
const CLOCK_TICK_MS = 50;

const fileOf = ({ path }: Link, { cwd }: ExtensionContext): NamedFile => ({
	source: path,
	path: resolve(cwd, path),
});

/** Differs whenever the file does. Undefined if that cannot be told. */
function stampOf({ path }: NamedFile): string | undefined {
	try {
		const { ino, size, mtimeMs, ctimeMs } = statSync(path);
		return Math.abs(Date.now() - ctimeMs) > CLOCK_TICK_MS ? `${path} ${ino} ${size} ${mtimeMs} ${ctimeMs}` : undefined;
	} catch {
		return undefined;
	}
}

/** In Pi's file queue, so that its `edit` and `write` neither see nor cause half a change. */
async function inTurn<T>({ path }: NamedFile, work: () => Promise<T>): Promise<T> {
	// The queue rejects a path that it cannot resolve, which `work` then reports as a problem of the file.
	return existsSync(path) ? withFileMutationQueue(path, work) : work();
}

/** Plain bullets will not do, since they have no box to tick. */
export const hasBoxes = ({ lines, items }: Checklist): boolean =>
	items.some(({ place }) => lines[place.line].kind !== "bullet");

export interface FileNotices {
	/** Called once for each problem with the file. */
	onProblem(problem: Error, file: NamedFile, ctx: ExtensionContext): void;
	/** An edit of the file would have got round these tasks' checks. */
	onIgnoredEdit(ids: number[], ctx: ExtensionContext): void;
}

/** Keeps one session's list and its linked file in step. */
export function keepLinkedFile(store: Store, notices: FileNotices): LinkedFile {
	let parsed: { path: string; text: string; checklist: Checklist } | undefined;
	/** The file and the change that were last known to agree. */
	let agreed: { stamp?: string; text?: string; entryId?: string } = {};
	const reported: Record<"reading" | "writing", string | undefined> = { reading: undefined, writing: undefined };

	function parse(text: string, file: NamedFile): Checklist {
		if (parsed?.text !== text || parsed.path !== file.path)
			parsed = { path: file.path, text, checklist: checklistIn(text, file) };
		return parsed.checklist;
	}

	/** A problem changes nothing, and so gives undefined. */
	async function attempt<T>(
		kind: keyof typeof reported,
		file: NamedFile,
		ctx: ExtensionContext,
		work: () => Promise<T>,
	): Promise<T | undefined> {
		try {
			const result = await work();
			reported[kind] = undefined;
			return result;
		} catch (error) {
			if (!(error instanceof FileRefusal || error instanceof Refusal)) throw error;
			if (reported[kind] !== error.message) notices.onProblem(error, file, ctx);
			reported[kind] = error.message;
			agreed = {};
			return undefined;
		}
	}

	const lastEntryId = (): string | undefined => store.journal.changes.at(-1)?.entryId;

	function fit(edit: Edit, list: List, by: Author): List {
		const moved =
			edit.op === "move" ? edit.moved : itemsOf(edit.call).flatMap(({ id, before }) => (before && id) || []);
		const fold = (planned: List): List => folded(store.journal.list, planned, store.keepFinished, moved);
		return fitted(store.journal, { ...edit, list }, by, store.keepFinished, fold);
	}

	/** Saves an edit, and first writes to the file what that lacks. If it cannot, the next attempt catches up. */
	async function writeAndSave<T extends Edit>(
		edit: T,
		by: Author,
		read: Link,
		checklist: Checklist | undefined,
		ctx: ExtensionContext,
	) {
		const file = fileOf(read, ctx);
		const list = fit(edit, edit.list, by);
		const pushed = checklist && push(list, read, checklist);
		if (checklist && !pushed) reported.writing = undefined;
		if (!pushed) return saveEdit(store, ctx, by, { ...edit, list });
		const written = await attempt("writing", file, ctx, async () => {
			const { items } = parse(pushed.text, file);
			const isAsMeant = (box: Box, index: number): boolean =>
				box.subject === items[index].subject && isSameStanding(box, items[index]);
			if (items.length !== pushed.boxes.length || !pushed.boxes.every(isAsMeant))
				refuseFile("unwritable", file, "it would not read back the same");
			// Reading it back gives new tasks their phase and their parent.
			const boxes = pushed.boxes.map((box, index) => ({ ...box, status: items[index].status }));
			const pulled = fit(edit, (await pull(list, { ...read, boxes }, items)).list, by);
			writeText(file, pushed.text);
			agreed = { text: pushed.text };
			return pulled;
		});
		return saveEdit(store, ctx, by, { ...edit, list: written ?? list });
	}

	/** Brings in the file's edits as a change of their own, and gives the file's checklist if it can be used. */
	function read(link: Link, ctx: ExtensionContext): Promise<Checklist | undefined> {
		const file = fileOf(link, ctx);
		return attempt("reading", file, ctx, async () => {
			const [stamp, text] = [stampOf(file), readEditable(file)];
			const checklist = parse(text, file);
			if (agreed.text === text && agreed.entryId === lastEntryId()) {
				agreed.stamp = stamp;
				return checklist;
			}
			if (!hasBoxes(checklist) && (checklist.items.length > 0 || link.boxes.some(({ isUnwritten }) => !isUnwritten)))
				refuseFile("noTasksIn", file);
			const { journal } = store;
			const options = { lost: journal.terms?.lost, protection: checkProtection(journal, ctx) };
			const { list, moved, ignored } = await pull(journal.list, link, checklist.items, options);
			agreed = { stamp, text };
			await writeAndSave(
				{ op: "sync", call: { action: "update" }, list, moved },
				"file",
				list.link ?? link,
				checklist,
				ctx,
			);
			agreed.entryId = lastEntryId();
			if (ignored.length > 0) notices.onIgnoredEdit(ignored, ctx);
			return parse(agreed.text ?? text, file);
		});
	}

	function withBoxes({ op, list }: Edit, { list: before, undoable }: Journal, link: Link): List {
		if (op === "add") return withAddedBoxes(list, link, before.nextId);
		if (op === "answer") return withAnswer(list, before, list, false);
		if (op !== "undo" || !undoable) return list;
		const restored = withUndoneBoxes(list, before, link, undoable.by === "file");
		return undoable.op === "answer" ? withAnswer(restored, undoable.before, undoable.after, true) : restored;
	}

	return {
		async follow(link, ctx) {
			const file = fileOf(link, ctx);
			if (agreed.stamp && agreed.stamp === stampOf(file) && agreed.entryId === lastEntryId()) return;
			await inTurn(file, () => read(link, ctx));
		},
		isReadable: () => reported.reading === undefined,
		commit: (linked, ctx, by, makeEdit) =>
			inTurn(fileOf(linked, ctx), async () => {
				const checklist = await read(linked, ctx);
				const journal = store.read(ctx);
				const { list } = journal;
				const link = list.link ?? linked;
				// An edit sees the backlog as part of the list.
				const whole = unfolded(list, isOpen);
				const edit = await makeEdit({ ...journal, list: whole });
				if (edit.list === whole) return { ...edit, list, isSaved: false };
				const isRelinked = edit.list.link?.path !== link.path;
				if (isRelinked)
					return saveEdit(store, ctx, by, { ...edit, list: fitted(journal, edit, by, store.keepFinished) });
				const saved = await writeAndSave({ ...edit, list: withBoxes(edit, journal, link) }, by, link, checklist, ctx);
				agreed.entryId = lastEntryId();
				return saved;
			}),
	};
}
