import type { ExtensionCommandContext, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { Answer, State, Task, TaskWork } from "../host.ts";
import type { StringKey } from "../settings/languages.ts";
import type { Journal } from "../store/journal.ts";
import type { Leftovers } from "../store/leftovers.ts";
import type { Store } from "../store/store.ts";
import type { UiHooks } from "../ui/hooks.ts";
import type { Screen } from "../ui/screen.ts";

export interface CommandSession {
	store: Store<CommandHooks>;
	screen: Screen;
	boardKey?: string;
	/** Aborts when the session ends. */
	closing: AbortSignal;
	/** The open tasks of the session that `/new` replaced. */
	leftovers?: Leftovers;
	/** Given under `--json`. A subcommand that goes on working calls it once it has begun. */
	answerEarly?(): void;
}

export interface CommandRequest extends CommandSession {
	ctx: ExtensionCommandContext;
	/** What follows the subcommand, trimmed. */
	input: string;
	/** The same, with its indentation. */
	rawInput: string;
	/** Refuses the command with its usage. */
	refuseUsage(): never;
}

export interface Subcommand {
	/** Where the help lists it. */
	group?: "everyday" | "tasks" | "files" | "runs";
	aliases?: string[];
	/** What the terminal says in a session with no list, if a recent session has an entry of this type. */
	hint?: { entryType: string; key: StringKey };
	/** What its own help says of each argument. */
	argumentHelp?: Record<string, StringKey>;
	/** Its arguments, as the help shows them. Without any, it accepts none. */
	syntax?: string;
	/** It is of no use without arguments, so completion adds a space. */
	needsInput?: true;
	/** The ids that completion offers first: those of tasks in these states, one or several. */
	ids?: { fits: State[]; several?: true };
	/** The words that completion offers, after the ids if it takes any. Another id follows those in `wordsBeforeId`. */
	words?: string[];
	wordsBeforeId?: string[];
	/** Its first argument may be a file, whose name Pi completes. */
	takesFile?: true;
	/** After the id, completion offers the task's subject. */
	offersSubject?: true;
	/** It also runs when its name is left out: for a bare `/todos`, or for `/todos 3`. */
	isDefaultFor?: "nothing" | "id";
	/** `boardKey` opens it too, so the help names that key. */
	hasShortcut?: true;
	run(request: CommandRequest): Promise<void> | void;
}

export type Subcommands = Record<string, Subcommand>;

/** What `/todos` asks of a feature that extends the list. */
export interface CommandHooks extends UiHooks {
	subcommands?: Subcommands;
	/** Called before any subcommand, which it may refuse with a UserError. */
	beforeSubcommand?(name: string, input: string, ctx: ExtensionContext): Promise<void>;
	/** What a host can read beside the list. */
	answerFields?(journal: Journal): { run: Answer["run"]; workOn(task: Task): TaskWork } | undefined;
}

/** The first word, and the rest as it was typed. */
export function splitWord(input: string): [word: string, rest: string] {
	const text = input.trim();
	const end = text.search(/\s|$/);
	return [text.slice(0, end), text.slice(end).trim()];
}
