import type { ExtensionCommandContext } from "@earendil-works/pi-coding-agent";
import { translate } from "../i18n.ts";
import { sameJson } from "../json.ts";
import type { ListStore } from "../session/list-store.ts";
import { notify } from "../session/notify.ts";
import type { SessionView } from "../session/view.ts";
import { LimitRefusal } from "../tool/limits.ts";
import { showUpstreamList } from "../upstream/intercept.ts";
import type { Task, TaskState } from "../upstream/schema.ts";
import { sanitizeTerminalText } from "../upstream/text.ts";
import { EDITORS, misuse } from "./edits.ts";
import { CommandError } from "./ids.ts";
import { SUBCOMMAND_NAMES, SUBCOMMANDS, splitWord, subcommandNamed } from "./subcommands.ts";

function usage(): string {
	const line = (syntax: string, effect: string): string => `${`/todos ${syntax}`.padEnd(21)}${effect}`;
	const lines = SUBCOMMAND_NAMES.map((name) => line(`${name} ${SUBCOMMANDS[name].takes}`, translate(`help.${name}`)));
	const table = ["", line("", translate("help.show")), ...lines, "IDS: 3 | #3 | 1 2 | 1, 2 | 2-4"];
	return translate("error.usage", { usage: table.join("\n") });
}

function changedIds(before: TaskState, after: TaskState): number[] {
	const byId = ({ tasks }: TaskState): Map<number, Task> => new Map(tasks.map((task) => [task.id, task]));
	const [was, is] = [byId(before), byId(after)];
	return [...new Set([...was.keys(), ...is.keys()])].filter((id) => !sameJson(was.get(id), is.get(id)));
}

function edit(
	name: keyof typeof EDITORS,
	input: string,
	ctx: ExtensionCommandContext,
	store: ListStore,
): Promise<string> {
	return store.transact(ctx, async (before, save) => {
		const { list, call, message } = await EDITORS[name](input, before, ctx.sessionManager.getBranch());
		if (sameJson(before, list)) return translate("did.nothing");
		const edited = changedIds(before, list);
		save({ action: call.action, params: call, ...list, edited, ...(name === "undo" && { undo: true }) });
		return message;
	});
}

export async function runCommand(
	input: string,
	ctx: ExtensionCommandContext,
	{ store, overlay }: SessionView,
): Promise<void> {
	const [word, rest] = splitWord(input);
	if (!word) return showUpstreamList(store.read(ctx), ctx);
	const name = subcommandNamed(word);
	if (!name || name === "help") return notify(ctx, usage(), name ? "info" : "warning");
	try {
		if (name !== "toggle") notify(ctx, await edit(name, rest, ctx, store));
		else if (rest) misuse(name);
		else if (!overlay.toggle()) notify(ctx, translate("did.nothingToToggle"));
	} catch (error) {
		if (error instanceof CommandError) notify(ctx, sanitizeTerminalText(error.message), "error");
		else if (error instanceof LimitRefusal) notify(ctx, translate(limitKey(error)), "error");
		else throw error;
	}
}

/** A person sends only subjects, so no other field's limit can be reached. */
const limitKey = ({ limit }: LimitRefusal): "limit.subject" | "limit.tasks" | "limit.list" =>
	limit === "subject" || limit === "tasks" ? `limit.${limit}` : "limit.list";
