// Reads a shell command's text to tell which git subcommands it may run.

const GIT = String.raw`(?<![\w.-])git(?![\w/-])`;
const WORD = String.raw`(?:"[^"]*"|'[^']*'|[^\s"'])+`;
const OPTION = String.raw`\s+(?:(?:-[Cc]|--git-dir|--work-tree)\s+${WORD}|-${WORD})`;
const GIT_COMMAND = new RegExp(String.raw`${GIT}(?:${OPTION})*\s*([\w-]*)`, "g");

const COMMITTING = ["commit", "commit-tree", "merge", "cherry-pick", "revert", "rebase", "am", "pull"];
/** These move neither HEAD nor a branch. Any other word may, since it can be an alias. */
const LEAVING_REFS =
	"status diff log show blame grep ls-files ls-tree rev-parse describe add rm mv restore clean".split(" ");

const verbsIn = (command: string): string[] => [...command.matchAll(GIT_COMMAND)].map(([, verb]) => verb);

export const namesGit = (command: string): boolean => verbsIn(command).length > 0;
export const mayMoveRefs = (command: string): boolean => verbsIn(command).some((verb) => !LEAVING_REFS.includes(verb));
export const makesCommits = (command: string): boolean => verbsIn(command).some((verb) => COMMITTING.includes(verb));
export const pushes = (command: string): boolean => verbsIn(command).includes("push");

/** Whether all that the command does to the history is to add commits. */
export const onlyCommits = (command: string): boolean =>
	verbsIn(command).every((verb) => verb === "commit" || LEAVING_REFS.includes(verb));
