// `linked-file/` reads and writes checklists on disk. Start here: this file adds the linked file to each change of the
// list. `file-turn.ts` takes turns with other writers, and `write-file.ts` writes safely.

import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import { withAddedTasks, withDueChecks, withDueNote, withUndoneTasks } from "../checklist/link/membership.ts";
import { pull } from "../checklist/link/pull.ts";
import { pushWhatReadsBack } from "../checklist/link/read-back.ts";
import { type GoneBox, removedBoxes } from "../checklist/link/returning.ts";
import type { Checklist } from "../checklist/parse.ts";
import type { Operation } from "../host.ts";
import { headingLineIn } from "../list/headings.ts";
import { Refusal } from "../list/refusal.ts";
import { findTask, formatIds } from "../list/tasks.ts";
import type { Link, List, SyncedTask } from "../list/types.ts";
import { translate } from "../settings/languages.ts";
import { UserError } from "../settings/user-error.ts";
import type { Edit } from "../store/entries.ts";
import type { StoreHooks } from "../store/hooks.ts";
import type { Journal } from "../store/journal.ts";
import { saveChange } from "../store/save-change.ts";
import type { FileSteps, LinkedFile, Store } from "../store/store.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import type { FileTurn, OpenedFile } from "./file-turn.ts";
import { openFile, withFileTurn } from "./file-turn.ts";
import { checklistIn, type NamedFile, refuseFile } from "./files.ts";

export interface FileHooks extends StoreHooks {
	/** Reads the linked file, in its turn. Undefined leaves that to the list. */
	openFile?(turn: FileTurn, ctx: ExtensionContext): Promise<OpenedFile | undefined>;
}

/** File timestamps are coarse, so a second edit within this time of the first may leave them unchanged. */
const CLOCK_TICK_MS = 50;

const SYNC = { op: "sync", call: { action: "update" } } as const;

export const linkedFileOf = ({ path }: Link, cwd: string): NamedFile => ({ source: path, path: resolve(cwd, path) });

/**
 * A string that changes whenever the file does. Undefined if the file is missing, or was changed too recently to tell.
 */
function stampOf({ path }: NamedFile): string | undefined {
	try {
		const { ino, size, mtimeMs, ctimeMs } = statSync(path);
		return Math.abs(Date.now() - ctimeMs) > CLOCK_TICK_MS ? `${path} ${ino} ${size} ${mtimeMs} ${ctimeMs}` : undefined;
	} catch {
		return undefined;
	}
}

/** Whether a file can be linked. Plain bullets are not enough, since they have no box to tick. */
export const hasBoxes = ({ lines, items }: Checklist): boolean =>
	items.some(({ place }) => lines[place.line].kind !== "bullet");

const addsNote = (op: Operation): boolean => op === "note" || op === "answer";

/** The edit's list, with its link updated if the person added a task, wrote under one or undid a change. */
function withPersonsEdit({ op, call, list }: Edit, { list: before, undoable }: Journal, link: Link): List {
	if (op === "add") return withAddedTasks(list, link, before.nextId);
	if (op === "check") return call.id ? withDueChecks(list, call.id) : list;
	if (addsNote(op)) return withDueNote(list, before, list, false);
	if (op !== "undo" || !undoable) return list;
	const restored = withUndoneTasks(list, before, link, undoable.by === "file");
	if (addsNote(undoable.op)) return withDueNote(restored, undoable.before, undoable.after, true);
	return undoable.op === "check" ? undoable.ids.reduce(withDueChecks, restored) : restored;
}

/** The list with a link that remembers these boxes in place of its own. What has yet to be written under them stays. */
function withBoxes(list: List, boxes: Map<number, SyncedTask> | undefined): List {
	if (!list.link || !boxes) return list;
	const syncedTasks = list.link.syncedTasks.map((old) =>
		boxes.has(old.id) ? { ...old, ...boxes.get(old.id), dueNotes: old.dueNotes, areChecksDue: old.areChecksDue } : old,
	);
	return { ...list, link: { ...list.link, syncedTasks } };
}

/** Operations whose confirmation needs no word on where the change is kept. */
const ABOUT_THE_LINK: Operation[] = ["sync", "carry", "undo", "clear done"];

/** A person's confirmation, with where their change is kept. A file may be committed, and a session left behind. */
function withWhereabouts(
	{ op, call, said, list }: Edit,
	isWritten: boolean,
	{ source }: NamedFile,
): string | undefined {
	const isRelinking = op === "check" && !call.id;
	if (!said || isRelinking || ABOUT_THE_LINK.includes(op)) return said;
	const values = { source: sanitizeTerminalText(source) };
	if (!isWritten) return `${said} · ${translate("did.inSessionOnly", values)}`;
	const added = op === "add" && findTask(list, list.nextId - 1);
	const name = added && sanitizeTerminalText(headingLineIn(list)(added));
	if (name) return `${said} · ${translate("did.underHeading", { ...values, name })}`;
	return op === "check" || op === "note" ? `${said} · ${translate("did.inFile", values)}` : said;
}

/** The boxes that have left the file since it was linked, each as it last was. */
function goneBoxes({ changes }: Journal): GoneBox[] {
	const linking = changes.findLastIndex(({ before, after }) => before.link?.path !== after.link?.path);
	const ofFile = changes.slice(linking + 1).filter(({ by }) => by === "file");
	const removed = ofFile.flatMap(({ ids, before, after }) => removedBoxes(ids, before, after));
	return [...new Map(removed.map((gone) => [gone.task.id, gone])).values()];
}

export interface FileNotices {
	/** Called as each turn on the file begins. */
	onTurn(turn: FileTurn, ctx: ExtensionContext): Promise<void>;
	/** Called once for each problem with the file. */
	onProblem(problem: Error, file: NamedFile, ctx: ExtensionContext): void;
}

/** Keeps one session's list and its linked file in step. */
export function keepLinkedFile(store: Store<FileHooks>, notices: FileNotices): LinkedFile {
	let parsed: { path: string; text: string; checklist: Checklist } | undefined;
	/** The file's state and the newest entry, as of when the file and the list were last known to match. */
	let lastInSync: { stamp?: string; text?: string; entryId?: string } = {};
	/** The problem that the person was last told of, until it has passed. */
	const reported: { waiting?: string; reading?: string; writing?: string; lines?: string } = {};

	/** Set while the file is held. These are its boxes that say something else than the saved link remembers. */
	let heldBoxes: Map<number, SyncedTask> | undefined;

	function parse(text: string, file: NamedFile, syncedTasks: SyncedTask[]): Checklist {
		if (parsed?.text !== text || parsed.path !== file.path)
			parsed = {
				path: file.path,
				text,
				checklist: checklistIn(
					text,
					file,
					syncedTasks.map(({ subject }) => subject),
				),
			};
		return parsed.checklist;
	}

	/** Runs `work`. If the file turns out to be unusable, tells the person once and returns undefined. */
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
			if (!(error instanceof UserError || error instanceof Refusal)) throw error;
			const problem = `${error.message} ${file.path}`;
			if (reported[kind] !== problem) notices.onProblem(error, file, ctx);
			reported[kind] = problem;
			lastInSync = {};
			return undefined;
		}
	}

	const lastEntryId = (): string | undefined => store.journal.changes.at(-1)?.entryId;

	function stepsFor(link: Link, turn: FileTurn, ctx: ExtensionContext): FileSteps {
		const { file } = turn;
		/** The file as it is now, if it can be used. */
		let checklist: Checklist | undefined;
		let opened: OpenedFile | undefined;
		let lastRead = link;

		async function readAndSave(save: (edit: Edit) => Promise<unknown>): Promise<Checklist> {
			const stamp = stampOf(file);
			opened = (await store.extension.openFile?.(turn, ctx)) ?? openFile(turn);
			const { text, protection } = opened;
			checklist = parse(text, file, link.syncedTasks);
			const isUnchanged = lastInSync.text === text && lastInSync.entryId === lastEntryId();
			lastInSync = { stamp, text, entryId: isUnchanged ? lastInSync.entryId : undefined };
			if (isUnchanged) return checklist;
			const hadBoxes = link.syncedTasks.some(({ isUnwritten }) => !isUnwritten);
			if (!hasBoxes(checklist) && (checklist.items.length > 0 || hadBoxes)) refuseFile("error.noTasksIn", file);
			const { journal } = store;
			const options = { goneBoxes: () => goneBoxes(journal), protection };
			const { list, moved, ignored } = await pull(journal.list, link, checklist.items, options);
			lastRead = list.link ?? link;
			await save({ ...SYNC, list, moved });
			lastInSync.entryId = lastEntryId();
			if (ignored.length > 0) protection?.onIgnored(ignored);
			return checklist;
		}

		async function write(list: List, current: Checklist, archiveAndLimit: (list: List) => List): Promise<List> {
			const parseNew = (text: string, syncedTasks: SyncedTask[]): Checklist => parse(text, file, syncedTasks);
			const { written, unwritableIds } = pushWhatReadsBack(list, lastRead, current, parseNew);
			await attempt("lines", file, ctx, async () => {
				if (unwritableIds.length > 0) refuseFile("error.unwritableLines", file, formatIds(unwritableIds));
			});
			if (!written) return list;
			const { text, syncedTasks } = written;
			// Reading it back gives new tasks their phase and their parent.
			const pulled = archiveAndLimit((await pull(list, { ...link, syncedTasks }, written.checklist.items)).list);
			await opened?.write(text);
			checklist = written.checklist;
			lastInSync = { text };
			return pulled;
		}

		const steps: FileSteps = {
			async rewrite(makeText) {
				const { text, write } = opened ?? openFile(turn);
				const rewritten = makeText(text);
				if (rewritten !== text) await write(rewritten);
			},
			async pull(save) {
				if (heldBoxes) return;
				checklist = await attempt("reading", file, ctx, () => readAndSave(save));
				lastRead = store.journal.list.link ?? link;
			},
			async push(edit, archiveAndLimit) {
				if (edit.list.link?.path !== link.path) {
					lastInSync = {};
					return { ...edit, list: archiveAndLimit(edit.list) };
				}
				const list = archiveAndLimit(withBoxes(withPersonsEdit(edit, store.journal, lastRead), heldBoxes));
				const current = checklist;
				const pushed = current && (await attempt("writing", file, ctx, () => write(list, current, archiveAndLimit)));
				// If the file cannot be written the list is saved all the same, and a later change catches up.
				if (!pushed) return { ...edit, list };
				const said = reported.lines
					? edit.said
					: withWhereabouts({ ...edit, list: pushed }, checklist !== current, file);
				return { ...edit, list: pushed, said };
			},
			async pushAndHold(edit, archiveAndLimit) {
				const written = (await steps.push(edit, archiveAndLimit)).list.link?.syncedTasks ?? [];
				const saved = new Set(lastRead.syncedTasks);
				heldBoxes = new Map(written.filter((synced) => !saved.has(synced)).map((synced) => [synced.id, synced]));
				return () => release(ctx);
			},
		};
		return steps;
	}

	/** Saves what the held file says, if no edit has done so. Where the list says otherwise, the file then follows it. */
	async function release(ctx: ExtensionContext): Promise<void> {
		try {
			await saveChange(store, ctx, "file", ({ list }) => ({ ...SYNC, list: { ...list } }));
		} finally {
			heldBoxes = undefined;
			lastInSync = {};
		}
		await follow(ctx);
	}

	function isUpToDate(ctx: ExtensionContext): boolean {
		const { link } = store.read(ctx).list;
		return (
			!link ||
			(lastInSync.stamp !== undefined &&
				lastInSync.stamp === stampOf(linkedFileOf(link, ctx.cwd)) &&
				lastInSync.entryId === lastEntryId())
		);
	}

	async function follow(ctx: ExtensionContext, rereads = false): Promise<void> {
		if (rereads) lastInSync = {};
		if (await store.enqueue(async () => isUpToDate(ctx))) return;
		const { link } = store.journal.list;
		const saveEdits = () => saveChange(store, ctx, "file", ({ list }) => ({ ...SYNC, list }));
		if (link) await attempt("waiting", linkedFileOf(link, ctx.cwd), ctx, saveEdits);
	}

	return {
		open(link, ctx, work) {
			const file = linkedFileOf(link, ctx.cwd);
			return withFileTurn(file, async (turn) => {
				await notices.onTurn(turn, ctx);
				// An attempt that had to begin again may have saved the file's edits.
				const result = await work(stepsFor(store.journal.list.link ?? link, turn, ctx));
				lastInSync.entryId = lastEntryId();
				return result;
			});
		},
		follow,
		isReadable: () => reported.reading === undefined && reported.waiting === undefined,
	};
}
