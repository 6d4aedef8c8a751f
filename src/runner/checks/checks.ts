import type { Look } from "../git/content.ts";
import type { CallContext } from "./bash.ts";
import { type CommandResult, runInBash } from "./bash.ts";

/** Under `--commit`, `look` is the files as the check left them. */
export type CheckResult = CommandResult & { look?: Look };

/**
 * Runs checks, and remembers which have passed on which files. Under `--commit` a pass belongs to the files' content.
 * Otherwise it holds until a tool that can write is called.
 */
export interface Checks {
	/** `takeLook` is given under `--commit`. */
	run(command: string, callContext: CallContext, takeLook?: () => Promise<Look | undefined>): Promise<CheckResult>;
	/** `look` is given under `--commit`. */
	passedOn(look: Look | undefined): Set<string>;
	/** Lets the passes on one content count for another. */
	carryPasses(fromContentId: string, toContentId: string): void;
	hasEverPassed(command: string): boolean;
	/** For the start and the end of anything that can write. */
	onWrite(): void;
	/** A new run trusts no earlier pass. */
	clear(): void;
}

export function createChecks(): Checks {
	const passesByFiles = new Map<string | number, Set<string>>();
	const everPassed = new Set<string>();
	let writes = 0;
	let bashLacksExitCode = false;

	/**
	 * Some extensions replace `bash` with one that reports success while a command is still running, and gives no exit
	 * code. There, only a marker that is printed after the command has succeeded proves a pass.
	 */
	async function runToItsEnd(command: string, callContext: CallContext): Promise<CommandResult> {
		if (!bashLacksExitCode) {
			const result = await runInBash(command, callContext);
			if (result.status !== "passed" || result.exitCode !== undefined) return result;
			bashLacksExitCode = true;
		}
		// The quotes split the marker, so that a reply which repeats the command does not contain it. The status is tested
		// apart, since ahead of `&&` a shell ignores `set -e`.
		const result = await runInBash(`(\n${command}\n); test $? = 0 && echo "todo-check"-passed`, callContext);
		if (result.status !== "passed" || result.output.includes("todo-check-passed")) return result;
		return { status: "failed", output: `${result.output}\nThe command was not seen to finish with success.` };
	}

	function passedOn(look: Look | undefined): Set<string> {
		const files = look?.contentId ?? writes;
		const passed = passesByFiles.get(files) ?? new Set();
		passesByFiles.set(files, passed);
		return passed;
	}

	return {
		async run(command, callContext, takeLook) {
			const writesBefore = writes;
			const result = await runToItsEnd(command, callContext);
			const look = await takeLook?.();
			if (result.status === "passed") everPassed.add(command);
			// If another tool ran meanwhile, the check may not have seen its work.
			if (result.status === "passed" && writes === writesBefore) passedOn(look).add(command);
			else passedOn(look).delete(command);
			return { ...result, look };
		},
		passedOn,
		carryPasses: (from, to) => void passesByFiles.set(to, new Set(passesByFiles.get(from))),
		hasEverPassed: (command) => everPassed.has(command),
		onWrite() {
			writes++;
		},
		clear() {
			passesByFiles.clear();
			everPassed.clear();
		},
	};
}
