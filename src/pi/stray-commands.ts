// A `/todos` command that Pi does not recognise would go to the model as a prompt, and `pi -p` would then exit with 0.
// This file refuses such a line, and says why it was not run.

import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import type { StringKey } from "../settings/languages.ts";
import { COMMAND_NAME } from "../upstream/schema.ts";
import type { Session } from "./session.ts";
import { failProcess, guardStale } from "./stale.ts";

export const COMMAND_DESCRIPTION = "Show, edit or run the todo list";

/** Git Bash turns the argument `/todos run` into a path such as `C:/Program Files/Git/todos run`. */
const GIT_BASH_PATH = /^[a-z]:(?:[\\/].*?\S)??[\\/]todos(?::\d+)? +(\S+)/i;

/** If another extension registers `/todos` too, Pi renames the two commands `/todos:1` and `/todos:2`. */
export const ownCommandName = (pi: ExtensionAPI): string =>
	pi.getCommands().find(({ description }) => description === COMMAND_DESCRIPTION)?.name ?? COMMAND_NAME;

const beginsWithCommand = (text: string, name: string): boolean => text.trimStart().split(/\s/, 1)[0] === `/${name}`;

export function refuseStrayCommands(pi: ExtensionAPI, session: Session): void {
	async function refusalOf(prompt: string, ctx: ExtensionContext): Promise<StringKey | undefined> {
		const name = ownCommandName(pi);
		// Pi puts piped input and `@file` text ahead of its first message. The process's arguments tell that apart from a
		// prompt which only mentions `/todos`.
		const typed = ctx.hasUI ? [] : process.argv.filter((argument) => prompt.endsWith(argument));
		if (name !== COMMAND_NAME && [prompt, ...typed].some((line) => beginsWithCommand(line, COMMAND_NAME)))
			return "error.commandRenamed";
		if (typed.some((line) => beginsWithCommand(line, name))) return "error.buriedCommand";
		for (const line of ctx.hasUI ? [] : [prompt, ...typed]) {
			const word = GIT_BASH_PATH.exec(line)?.[1];
			if (word && (await session.commands()).isSubcommand(word)) return "error.gitBashPath";
		}
		return undefined;
	}

	pi.on(
		"input",
		guardStale(async ({ text }, ctx) => {
			const refusal = await refusalOf(text, ctx);
			if (!refusal) return undefined;
			if (!ctx.hasUI) failProcess();
			(await session.load()).tell(ctx, "error", refusal, { name: ownCommandName(pi) });
			return { action: "handled" as const };
		}),
	);
	pi.on(
		"session_start",
		guardStale(async ({ reason }, ctx) => {
			const name = ownCommandName(pi);
			if (name !== COMMAND_NAME && ctx.hasUI && (reason === "startup" || reason === "reload"))
				(await session.load()).tell(ctx, "warning", "notice.commandRenamed", { name });
		}),
	);
}
