// Sessions in several processes may share a checklist, and an editor may change it at any moment.
import { createHash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { withFileMutationQueue } from "@earendil-works/pi-coding-agent";
import { refuse } from "../list/refusal.ts";
import { type NamedFile, refuseFile } from "./files.ts";

/** A lock that has not been renewed for this long was left by a process that was killed. */
const STALE_MS = 5000;
const WAIT = { retries: 5000, minTimeout: 2, maxTimeout: 20, randomize: true, maxRetryTime: 2 * STALE_MS };
const MAX_ATTEMPTS = 50;

// Loading it natively is quicker than through jiti.
const load = createRequire(import.meta.url);

/** Thrown by a write that finds the file changed since it was read. */
export class FileChanged extends Error {}

function realPath(path: string): string {
	if (existsSync(path)) return realpathSync.native(path);
	return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

/** The same for every spelling of a file's path, and fit to be part of a name. */
export const fileKey = ({ path }: NamedFile): string =>
	createHash("sha256").update(realPath(path)).digest("hex").slice(0, 16);

function lock(file: NamedFile): Promise<() => Promise<void>> {
	const lockfile: typeof import("proper-lockfile") = load("proper-lockfile");
	const lockfilePath = join(tmpdir(), `rpiv-todo-lean-${fileKey(file)}.lock`);
	// A lock that is lost, as when the machine sleeps, does no harm: each write compares the file first.
	const options = { lockfilePath, realpath: false, stale: STALE_MS, retries: WAIT, onCompromised() {} };
	return lockfile
		.lock(lockfilePath, options)
		.catch(({ code, message }: NodeJS.ErrnoException) =>
			code === "ELOCKED"
				? refuse({ code: "fileBusy", source: file.source })
				: refuseFile("error.unwritable", file, message),
		);
}

/**
 * Runs one read, change and write of a file, in turn with other processes and with Pi's `edit` and `write`. An editor
 * takes no turn, so `work` begins again if its write finds the file changed.
 */
export function withFileTurn<T>(file: NamedFile, work: () => Promise<T> | T): Promise<T> {
	async function workWhileLocked(): Promise<T> {
		const unlock = await lock(file);
		try {
			for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
				try {
					return await work();
				} catch (error) {
					if (!(error instanceof FileChanged)) throw error;
				}
			}
			return refuse({ code: "fileBusy", source: file.source });
		} finally {
			await unlock().catch(() => {});
		}
	}
	// Pi's queue rejects a path that it cannot resolve, and `work` has a clearer error for that.
	return existsSync(file.path) ? withFileMutationQueue(file.path, workWhileLocked) : workWhileLocked();
}
