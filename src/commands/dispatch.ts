import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { explain } from "../list/explain.ts";
import { refuseCommand } from "../settings/user-error.ts";
import { normalize } from "../text.ts";
import { notify } from "../ui/notify.ts";
import { refuseUnknownWord, syntaxOf } from "./help.ts";
import { type CommandSession, splitWord } from "./request.ts";
import { defaultSubcommandFor, subcommandNamed, subcommandsWith } from "./subcommands.ts";

/** Runs what was typed after `/todos`. Returns false if the command was refused. */
export async function runCommand(
	typed: string,
	ctx: ExtensionCommandContext,
	session: CommandSession,
): Promise<boolean> {
	const { extension } = session.store;
	const all = subcommandsWith(extension);
	const beginsWithId = /\d/.test(normalize(splitWord(typed)[0]));
	const line = beginsWithId
		? `${defaultSubcommandFor(all, "id")} ${typed}`
		: typed.trim() || `${defaultSubcommandFor(all, "nothing")}`;
	const [word, input] = splitWord(line);
	try {
		const name = subcommandNamed(all, word) ?? refuseUnknownWord(all, word);
		const refuseUsage = (): never => refuseCommand("error.usage", { usage: syntaxOf(all, name) });
		if (input && !all[name].syntax) refuseUsage();
		await extension.beforeSubcommand?.(name, input, ctx);
		await all[name].run({ ...session, ctx, input, rawInput: line.slice(word.length + 1), refuseUsage });
		return true;
	} catch (error) {
		notify(ctx, explain(error), "error");
		return false;
	}
}
