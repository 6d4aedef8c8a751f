// `linked-file/` reads and writes checklists on disk. Start here: this file adds the linked file to each change of the
// list. `file-turn.ts` takes turns with other writers, and `write-file.ts` writes safely.

import { statSync } from "node:fs";
import { resolve } from "node:path";
import type { ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { CheckProtection, Pulled } from "../checklist/link/pull.ts";
import { pull } from "../checklist/link/pull.ts";
import { boxesToRepair } from "../checklist/link/push.ts";
import { type GoneBox, removedBoxes } from "../checklist/link/returning.ts";
import type { Checklist } from "../checklist/parse.ts";
import { keepRefusal } from "../list/refusal.ts";
import type { Link, List, SyncedTask } from "../list/types.ts";
import { withWholeFile } from "../list/views.ts";
import type { Edit } from "../store/entries.ts";
import type { StoreHooks } from "../store/hooks.ts";
import type { Journal } from "../store/journal.ts";
import { archiveAndEnforceLimits, saveWritten } from "../store/save-change.ts";
import type { FileSteps, LinkedFile, Store } from "../store/store.ts";
import type { FileTurn, OpenedFile } from "./file-turn.ts";
import { openFile, withFileTurn } from "./file-turn.ts";
import { checklistIn, type NamedFile, readEditable, refuseFile } from "./files.ts";
import type { Reading } from "./write-edit.ts";
import { isFileProblem, writeBoxes, writeEdit } from "./write-edit.ts";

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
	/** The file's state and the list's link, as of when the two were last known to match. */
	let lastInSync: { stamp?: string; text?: string; link?: Link } = {};
	let previewed: { stamp?: string; list?: List } = {};
	/** The problem that the person was last told of, until it has passed. */
	const reported: { reading?: string; repairing?: string } = {};

	function parse(text: string, file: NamedFile, syncedTasks: SyncedTask[]): Checklist {
		const subjects = syncedTasks.map(({ subject }) => subject);
		if (parsed?.text !== text || parsed.path !== file.path)
			parsed = { path: file.path, text, checklist: checklistIn(text, file, subjects) };
		return parsed.checklist;
	}

	/** Runs `work`. If the file turns out to be unusable, tells the person once and returns the problem. */
	async function attempt<T>(
		kind: keyof typeof reported,
		file: NamedFile,
		ctx: ExtensionContext,
		work: () => Promise<T>,
	): Promise<T | Error> {
		try {
			const result = await work();
			reported[kind] = undefined;
			return result;
		} catch (error) {
			if (!isFileProblem(error)) throw error;
			const problem = `${error.message} ${file.path}`;
			if (reported[kind] !== problem) notices.onProblem(error, file, ctx);
			reported[kind] = problem;
			lastInSync = {};
			return error;
		}
	}

	const limitFileEdit = (edit: Edit): List => archiveAndEnforceLimits(store, edit, "file");

	function pullText(text: string, file: NamedFile, link: Link, protection?: CheckProtection): Promise<Pulled> {
		const { journal } = store;
		const checklist = parse(text, file, link.syncedTasks);
		// An editor may empty a file for a moment as it saves. A person who deletes the last box leaves the heading.
		const isPersonsEmptyBacklog = !protection && checklist.lines.some(({ kind }) => kind === "heading");
		const isWiped = link.syncedTasks.length > 0 && !isPersonsEmptyBacklog;
		if (!hasBoxes(checklist) && (isWiped || checklist.items.length > 0)) refuseFile("error.noTasksIn", file);
		return pull(journal.list, link, checklist.items, { goneBoxes: () => goneBoxes(journal), protection });
	}

	/** Reads the file, and saves its edits as a change of their own. */
	async function read(turn: FileTurn, link: Link, ctx: ExtensionContext): Promise<Reading> {
		const { file } = turn;
		const stamp = stampOf(file);
		const opened = (await store.extension.openFile?.(turn, ctx)) ?? openFile(turn);
		const { text, protection } = opened;
		if (lastInSync.text !== text || lastInSync.link !== link) {
			const { list, moved, ignored } = await pullText(text, file, link, protection);
			saveWritten(store, ctx, "file", { ...SYNC, moved, list: limitFileEdit({ ...SYNC, list, moved }) });
			if (ignored.length > 0) protection?.onIgnored(ignored);
		}
		lastInSync = { stamp, text, link: store.journal.list.link };
		const parseText = (newText: string, boxes: SyncedTask[]): Checklist => parse(newText, file, boxes);
		return { ...opened, file, checklist: parseText(text, link.syncedTasks), parse: parseText };
	}

	/** Makes the file say what the list does, where the runner has overruled it. False if there is no such place. */
	async function repair(reading: Reading, ctx: ExtensionContext): Promise<boolean> {
		const { list } = store.journal;
		const boxes = boxesToRepair(list);
		if (!list.link || boxes.tasks.size === 0) return false;
		const links = { read: list.link, wanted: list.link };
		const written = await writeBoxes(reading, boxes, links, list, (pulled) => limitFileEdit({ ...SYNC, list: pulled }));
		saveWritten(store, ctx, "file", { ...SYNC, list: written.list });
		return true;
	}

	function open<T>(firstLink: Link, ctx: ExtensionContext, work: (file: FileSteps) => Promise<T>): Promise<T> {
		const file = linkedFileOf(firstLink, ctx.cwd);
		// Each reading may save the file's edits, and with them a newer link.
		const link = (): Link => store.journal.list.link ?? firstLink;
		return withFileTurn(file, async (turn) => {
			await notices.onTurn(turn, ctx);
			const readNow = () => attempt("reading", file, ctx, () => read(turn, link(), ctx));
			const found = await readNow();
			const isRepaired =
				!(found instanceof Error) && (await attempt("repairing", file, ctx, () => repair(found, ctx))) === true;
			const reading = isRepaired ? await readNow() : found;
			return work({
				write: (edit, archiveAndLimit) =>
					writeEdit(file, reading, { ...store.journal.list, link: link() }, edit, archiveAndLimit),
				async rewrite(makeText) {
					if (reading instanceof Error) throw reading;
					const text = makeText(reading.text);
					if (text !== reading.text) await reading.write(text);
				},
			});
		});
	}

	async function follow(ctx: ExtensionContext): Promise<void> {
		const { link } = store.read(ctx).list;
		if (!link) return;
		const isUpToDate =
			lastInSync.link === link &&
			lastInSync.stamp !== undefined &&
			lastInSync.stamp === stampOf(linkedFileOf(link, ctx.cwd));
		// A file that never holds still is read at the next change.
		if (!isUpToDate) await open(link, ctx, async () => {}).catch(keepRefusal);
	}

	async function preview(ctx: ExtensionContext): Promise<List | undefined> {
		const { list } = store.read(ctx);
		const file = list.link && linkedFileOf(list.link, ctx.cwd);
		const stamp = file && stampOf(file);
		if (!list.link || !file || !stamp || (previewed.stamp === stamp && previewed.list === list)) return undefined;
		previewed = { stamp, list };
		try {
			return withWholeFile((await pullText(readEditable(file), file, list.link)).list);
		} catch (error) {
			// The file may be half saved. A lasting problem is reported at the next command or request.
			if (isFileProblem(error)) return undefined;
			throw error;
		}
	}

	return {
		open,
		preview,
		follow(ctx, rereads) {
			if (rereads) lastInSync = {};
			return store.enqueue(() => follow(ctx));
		},
		isReadable: () => reported.reading === undefined,
	};
}
