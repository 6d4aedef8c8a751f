// Allows only one `--commit` run in a work tree. Each run creates a file named after its process, and then looks for
// other runs' files. Of two runs that start together, at least one therefore sees the other. The file of a process that
// has died is ignored.
import { randomUUID } from "node:crypto";
import { readdirSync, rmSync, statSync } from "node:fs";
import { uptime } from "node:os";
import { dirname, join } from "node:path";
import type { Repository } from "./git.ts";
import { ownFile, writeGitFile } from "./work-tree.ts";

const LOCK_NAME = /^lock-(\d+)-[\w-]+$/;

/** This process's locks. They are global, since sessions may not share modules. */
function locksOfThisProcess(): Set<string> {
	const globals = globalThis as Record<symbol, Set<string> | undefined>;
	const key = Symbol.for("rpiv-todo-lean.work-tree-locks");
	globals[key] ??= new Set();
	return globals[key];
}

function isHeld(path: string, processId: number): boolean {
	if (processId === process.pid) return locksOfThisProcess().has(path);
	try {
		// After a restart of the machine, the id may be another program's.
		return statSync(path).mtimeMs > Date.now() - uptime() * 1000 && process.kill(processId, 0);
	} catch (error) {
		return (error as NodeJS.ErrnoException).code === "EPERM";
	}
}

/** Returns the function that unlocks the work tree, or else the id of the process that has locked it. */
export function lockWorkTree(repository: Repository): (() => void) | number {
	const ownLock = ownFile(repository, `lock-${process.pid}-${randomUUID()}`);
	function remove(path: string): void {
		locksOfThisProcess().delete(path);
		rmSync(path, { force: true });
	}

	writeGitFile(ownLock, "");
	locksOfThisProcess().add(ownLock);
	for (const name of readdirSync(dirname(ownLock))) {
		const [path, processId] = [join(dirname(ownLock), name), Number(LOCK_NAME.exec(name)?.[1])];
		if (!processId || path === ownLock) continue;
		if (isHeld(path, processId)) {
			remove(ownLock);
			return processId;
		}
		remove(path);
	}
	return () => remove(ownLock);
}
