// Sessions in several processes may share a checklist, and an editor may change it at any moment. So each reads and
// writes the file in its own turn, and starts again if the file has changed meanwhile.

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { withFileMutationQueue } from "@earendil-works/pi-coding-agent";
import type { CheckProtection } from "../checklist/link/pull.ts";
import { refuse } from "../list/refusal.ts";
import type { NamedFile } from "./files.ts";
import { CHECKLIST_BYTES, readEditable, realPath, refuseFile } from "./files.ts";
import { FileChanged, replaceText } from "./write-file.ts";

/** A lock that has not been renewed for this long was left by a process that was killed. */
const STALE_MS = 5000;
const WAIT_MS = { toWrite: 2 * STALE_MS, toRead: 100, step: 5 };
const MAX_ATTEMPTS = 50;

// Loading it natively is quicker than through jiti.
const load = createRequire(import.meta.url);

/** One read, change and write of a file. */
export interface FileTurn {
	file: NamedFile;
	/** Keeps other Pi processes from writing until the turn ends. */
	lock(): Promise<void>;
	/** Takes the lock, and replaces `oldText`, which is undefined for a new file. Every write goes through this. */
	write(oldText: string | undefined, text: string): Promise<void>;
}

type Unlock = () => Promise<void>;

/** The lock is an empty folder beside the file, so every process finds it and git does not see it. */
async function takeLock({ path, source }: NamedFile): Promise<Unlock> {
	const lockfile: typeof import("proper-lockfile") = load("proper-lockfile");
	const deadline = Date.now() + WAIT_MS.toWrite;
	while (Date.now() < deadline) {
		try {
			return await lockfile.lock(realPath(path), { realpath: false, stale: STALE_MS, onCompromised() {} });
		} catch (error) {
			// A folder that cannot take the lock, or a lock that is lost, stops no write: each compares the file first.
			if ((error as NodeJS.ErrnoException).code !== "ELOCKED") return async () => {};
		}
		await sleep(WAIT_MS.step);
	}
	return refuse({ code: "fileBusy", source });
}

/** Reading takes no lock, but waits a moment for another process's write, which it might otherwise see half done. */
async function letOtherWriteEnd({ path }: NamedFile): Promise<void> {
	const deadline = Date.now() + WAIT_MS.toRead;
	while (existsSync(`${realPath(path)}.lock`) && Date.now() < deadline) await sleep(WAIT_MS.step);
}

/**
 * Runs `work` in turn with Pi's `edit` and `write`. If its write finds that another program has changed the file,
 * `work` begins again, and this time has the lock from the start.
 */
export function withFileTurn<T>(file: NamedFile, work: (turn: FileTurn) => Promise<T> | T): Promise<T> {
	let unlock: Unlock | undefined;
	const turn: FileTurn = {
		file,
		async lock() {
			unlock ??= await takeLock(file);
		},
		async write(oldText, text) {
			// We could not read our own text again. A larger file that is only exported to may grow.
			if (Buffer.byteLength(text) > CHECKLIST_BYTES && Buffer.byteLength(oldText ?? "") <= CHECKLIST_BYTES)
				refuseFile("error.wouldBeTooLarge", file);
			await turn.lock();
			replaceText(file, oldText, text);
		},
	};

	async function workUntilWritten(): Promise<T> {
		await letOtherWriteEnd(file);
		try {
			for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
				try {
					return await work(turn);
				} catch (error) {
					if (!(error instanceof FileChanged)) throw error;
				}
			}
			return refuse({ code: "fileBusy", source: file.source });
		} finally {
			await unlock?.().catch(() => {});
		}
	}

	// Pi's queue rejects a path that it cannot resolve, and `work` has a clearer error for that.
	return existsSync(file.path) ? withFileMutationQueue(file.path, workUntilWritten) : workUntilWritten();
}

export interface OpenedFile {
	text: string;
	write(text: string): Promise<void>;
	/** Given if the file's edits may be the model's. */
	protection?: CheckProtection;
}

/** Reads a file that may then be written, in the same turn. */
export function openFile(turn: FileTurn): OpenedFile {
	let onDisk = readEditable(turn.file);
	return {
		text: onDisk,
		async write(text) {
			await turn.write(onDisk, text);
			onDisk = text;
		},
	};
}
