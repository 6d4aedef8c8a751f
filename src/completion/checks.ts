import type { CallContext } from "../store/active-run.ts";
import { type CommandResult, runInBash } from "./bash.ts";

/** Runs checks, and remembers which have passed on the files as they are now. */
export interface Checks {
	run(command: string, callContext: CallContext): Promise<CommandResult>;
	/** The checks that have passed since a tool that can write last ran. */
	passed(): ReadonlySet<string>;
	forgetPasses(): void;
}

export function createChecks(): Checks {
	let passed = new Set<string>();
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
		// The quotes split the marker, so that a reply which repeats the command does not contain it.
		const result = await runInBash(`(\n${command}\n) && echo "todo-check"-passed`, callContext);
		if (result.status !== "passed" || result.output.includes("todo-check-passed")) return result;
		return { status: "failed", output: `${result.output}\nThe command was not seen to finish with success.` };
	}

	return {
		async run(command, callContext) {
			// If another tool runs meanwhile, `forgetPasses` replaces the set. This pass then goes into the old set, and
			// rightly does not count.
			const passedAtStart = passed;
			passedAtStart.delete(command);
			const result = await runToItsEnd(command, callContext);
			if (result.status === "passed") passedAtStart.add(command);
			return result;
		},
		passed: () => passed,
		forgetPasses() {
			passed = new Set();
		},
	};
}
