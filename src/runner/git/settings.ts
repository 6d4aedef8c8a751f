// The person's git config may change what a command prints, sees or runs. Our own commands pin all of that here.
import { devNull } from "node:os";

/** From git 2.54 hooks can also be defined in config. These are the events that our commands can cause. */
const HOOK_EVENTS = ["reference-transaction", "post-index-change", "post-checkout", "pre-auto-gc"];

const SETTINGS = [
	// Hooks are the repository's code, and may run only through Pi's `bash`. The file system monitor is a hook too.
	`core.hooksPath=${devNull}`,
	"core.fsmonitor=",
	...HOOK_EVENTS.map((event) => `hook.${event}.enabled=false`),
	"log.showSignature=false",
];

/** A submodule's own `ignore` setting gives way only to an option. */
const SEE_SUBMODULES = "--ignore-submodules=none";

const OPTIONS_BY_COMMAND: Record<string, string[]> = {
	status: [SEE_SUBMODULES],
	"diff-tree": [SEE_SUBMODULES],
	"diff-index": [SEE_SUBMODULES],
	"diff-files": [SEE_SUBMODULES],
	// Otherwise a new file outside a sparse checkout's cone fails the command.
	add: ["--sparse"],
};

/** A command's arguments, with the settings ahead of them and the command's own options after its name. */
export function withPinnedSettings(args: string[]): string[] {
	const afterName = args.findIndex((argument) => !argument.startsWith("-")) + 1;
	const options = OPTIONS_BY_COMMAND[args[afterName - 1]] ?? [];
	// Without the first option, a mere `git status` would write the index.
	return [
		"--no-optional-locks",
		...SETTINGS.flatMap((setting) => ["-c", setting]),
		...args.toSpliced(afterName, 0, ...options),
	];
}
