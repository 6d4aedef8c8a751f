// `checks/` runs the shell commands that must pass before a task is completed. `protection.ts` stops an edit of the
// linked file from skipping them.

import type { Snapshot } from "../git/content.ts";
import type { CallContext, CommandResult } from "./bash.ts";
import { runInBash } from "./bash.ts";

/** Under `--commit`, `snapshot` is the files as the check left them. */
export type CheckResult = CommandResult & { snapshot?: Snapshot };

/**
 * Runs one session's checks, and remembers which have passed on which files. Under `--commit` a pass belongs to the
 * files' content. Otherwise it holds until a tool that can write is called.
 */
export class Checks {
	/** The tool calls and background jobs that can write, and are running now. It is kept only under a run's terms. */
	readonly writingCallIds = new Set<string>();
	private readonly passesByFiles = new Map<string | number, Set<string>>();
	private readonly everPassed = new Set<string>();
	private writes = 0;
	private bashLacksExitCode = false;

	/** `takeSnapshot` is given under `--commit`. */
	async run(
		command: string,
		callContext: CallContext,
		takeSnapshot?: () => Promise<Snapshot | undefined>,
	): Promise<CheckResult> {
		const writesBefore = this.writes;
		const result = await this.runToItsEnd(command, callContext);
		const snapshot = await takeSnapshot?.();
		if (result.status === "passed") this.everPassed.add(command);
		// If another tool ran meanwhile, the check may not have seen its work.
		if (result.status === "passed" && this.writes === writesBefore) this.passedOn(snapshot).add(command);
		else this.passedOn(snapshot).delete(command);
		return { ...result, snapshot };
	}

	/** The commands that have passed on the files as they are. `snapshot` is given under `--commit`. */
	passedOn(snapshot: Snapshot | undefined): Set<string> {
		const files = snapshot?.contentId ?? this.writes;
		const passed = this.passesByFiles.get(files) ?? new Set();
		this.passesByFiles.set(files, passed);
		return passed;
	}

	/** Lets the passes on one content count for another. */
	carryPasses(fromContentId: string, toContentId: string): void {
		this.passesByFiles.set(toContentId, new Set(this.passesByFiles.get(fromContentId)));
	}

	hasEverPassed(command: string): boolean {
		return this.everPassed.has(command);
	}

	/** For the start and the end of anything that can write. */
	onWrite(): void {
		this.writes++;
	}

	/** A new run trusts no earlier pass. */
	clear(): void {
		this.passesByFiles.clear();
		this.everPassed.clear();
	}

	/**
	 * Some extensions replace `bash` with one that reports success while a command is still running, and gives no exit
	 * code. There, only a marker that is printed after the command has succeeded proves a pass.
	 */
	private async runToItsEnd(command: string, callContext: CallContext): Promise<CommandResult> {
		if (!this.bashLacksExitCode) {
			const result = await runInBash(command, callContext);
			if (result.status !== "passed" || result.exitCode !== undefined) return result;
			this.bashLacksExitCode = true;
		}
		// The quotes split the marker, so that a reply which repeats the command does not contain it. The status is tested
		// apart, since ahead of `&&` a shell ignores `set -e`.
		const result = await runInBash(`(\n${command}\n); test $? = 0 && echo "todo-check"-passed`, callContext);
		if (result.status !== "passed" || result.output.includes("todo-check-passed")) return result;
		return { status: "failed", output: `${result.output}\nThe command was not seen to finish with success.` };
	}
}

/** If a command runs twice in one call, its last result counts. */
export function showCheckOnCard({ sideEffects }: CallContext, command: string, { status }: CommandResult): void {
	const others = sideEffects.checks?.filter((check) => check.command !== command) ?? [];
	sideEffects.checks = [...others, { command, passed: status === "passed" }];
}
